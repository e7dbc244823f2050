// The picture: frames in, and the pointer out.

export function showFrames(canvas, route, onReadouts, onLost) {
  const socket = new WebSocket(new URL(route, document.baseURI).href.replace("http", "ws"));
  const screen = canvas.getContext("bitmaprenderer");
  const ask = () => socket.readyState === WebSocket.OPEN && socket.send("");
  let drawing = Promise.resolve();
  socket.binaryType = "arraybuffer";
  socket.onopen = () => (ask(), ask()); // the server draws one while this tab decodes the other
  socket.onclose = onLost;
  socket.onmessage = ({ data }) => (drawing = drawing.then(() => draw(data)));

  // Four bytes of length, that much JSON, and a JPEG unless the picture is the same as before.
  async function draw(data) {
    const end = 4 + new DataView(data).getUint32(0);
    if (end < data.byteLength) {
      const bitmap = await createImageBitmap(new Blob([data.slice(end)]));
      for (const side of ["width", "height"]) if (canvas[side] !== bitmap[side]) canvas[side] = bitmap[side];
      screen.transferFromImageBitmap(bitmap);
    }
    onReadouts(Object.freeze(JSON.parse(new TextDecoder().decode(data.slice(4, end)))));
    canvas.dispatchEvent(new CustomEvent("frame", { detail: end < data.byteLength }));
    requestAnimationFrame(ask); // a hidden tab gets no animation frames, so the world waits for it
  }
}

export function watchPointer(canvas, point, resize) {
  // Tabs share one picture, which takes the size of the tab in use.
  const claim = () => document.hidden || resize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio >= 1.5);
  new ResizeObserver(claim).observe(canvas);
  canvas.addEventListener("pointerenter", claim);
  window.addEventListener("focus", claim);
  document.addEventListener("visibilitychange", claim);

  const send = (name, { clientX, clientY, shiftKey = false, ctrlKey = false }, detail = 0) => {
    const box = canvas.getBoundingClientRect();
    const place = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
    point(name, place, detail, shiftKey, ctrlKey);
  };

  // Two fingers pan by their middle, and zoom by their spread.
  const down = new Map();
  const pinch = () => {
    const [a, b] = down.values();
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1;
    return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, spread };
  };

  let waiting = null;
  const pressAtLast = () => (waiting && send("press", waiting), (waiting = null));

  canvas.onpointerdown = (event) => {
    document.activeElement.blur();
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    // A finger may be the first of two, so it presses only once it moves or lifts alone.
    waiting = down.size === 1 && event.pointerType === "touch" ? event : null;
    if (!waiting) down.size === 1 ? send("press", event, event.button) : send("press", pinch(), 1);
  };
  canvas.onpointermove = (event) => {
    if (waiting && Math.hypot(event.clientX - waiting.clientX, event.clientY - waiting.clientY) < 10) return;
    pressAtLast();
    const before = down.size > 1 && pinch();
    if (down.has(event.pointerId)) down.set(event.pointerId, event);
    if (!before) return send("move", event);
    send("move", pinch());
    send("wheel", pinch(), Math.log(pinch().spread / before.spread) / Math.log(1.12));
  };
  canvas.onpointerup = (event) => (pressAtLast(), send(down.size === 1 ? "release" : "leave", event), down.clear());
  canvas.onpointercancel = canvas.onpointerleave = (event) => (send("leave", event), down.clear(), (waiting = null));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => (event.preventDefault(), send("wheel", event, -event.deltaY / 100));
}
