// The camera, the lights and the controls.

const LONGEST_SCALE = 140; // pixels
const canvas = element("picture");
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
const scene = Object.assign(new THREE.Scene(), { background: ground, fog: new THREE.Fog(ground) });
const camera = data.camera.parallel ? new THREE.OrthographicCamera() : new THREE.PerspectiveCamera();
const centre = new THREE.Vector3(...data.camera.centre);
const { distance, radius, flat } = data.camera;

// The lights move with the camera, so the side in sight is always lit from the upper left.
const [key, fill] = [new THREE.DirectionalLight(0xffffff, 2.3), new THREE.DirectionalLight(0xdde6ff, 0.6)];
const sky = new THREE.HemisphereLight(0xffffff, 0x555566, 1.1);
key.castShadow = true;
key.target.position.copy(centre);
Object.assign(key.shadow, { radius: 5, intensity: 0.5, normalBias: radius / 300 });
Object.assign(key.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near: 0, far: 4 * radius });
key.shadow.mapSize.set(2048, 2048);
const shown = new THREE.Group();
scene.add(key, key.target, fill, sky, shown);

let look;
function reset() {
  const { azimuth, elevation, focus } = data.camera;
  look = { azimuth, elevation, zoom: 1, focus: new THREE.Vector3(...focus) };
  redraw();
}

// Half the height of the picture, in the world's units.
const halfHeight = () => Math.max(data.camera.half[1], (data.camera.half[0] * canvas.clientHeight) / canvas.clientWidth) / look.zoom;

function axes() {
  const { azimuth, elevation } = look;
  const back = new THREE.Vector3(Math.cos(azimuth), Math.sin(azimuth), 0).multiplyScalar(Math.cos(elevation));
  const right = new THREE.Vector3(-Math.sin(azimuth), Math.cos(azimuth), 0);
  back.z = Math.sin(elevation);
  return [right, back.clone().cross(right), back];
}

function draw() {
  const basis = new THREE.Matrix4().makeBasis(...axes());
  const turned = (...vector) => new THREE.Vector3(...vector).applyMatrix4(basis);
  const [width, height, half] = [canvas.clientWidth, canvas.clientHeight, halfHeight()];
  const aspect = width / height;
  camera.quaternion.setFromRotationMatrix(basis);
  camera.position.copy(turned(0, 0, distance).add(look.focus));
  const depth = camera.position.clone().sub(centre).dot(turned(0, 0, 1));
  Object.assign(camera, { near: Math.max(distance / 50, depth - 2 * radius), far: depth + 2 * radius });
  // Zooming narrows the lens, so that the camera never ends up inside the world.
  if (data.camera.parallel) Object.assign(camera, { left: -half * aspect, right: half * aspect, bottom: -half, top: half });
  else Object.assign(camera, { aspect, fov: THREE.MathUtils.radToDeg(2 * Math.atan(half / distance)) });
  camera.updateProjectionMatrix();
  Object.assign(scene.fog, { near: depth - 0.2 * radius, far: depth + 2.4 * radius });
  key.position.copy(turned(-0.3, 0.42, 0.85).setLength(2 * radius).add(centre));
  fill.position.copy(turned(0.8, -0.3, 0.3));
  sky.position.copy(turned(0, 1, 0.3));
  const pixels = [width, height].map((side) => Math.round(side * Math.min(devicePixelRatio, 2)));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) renderer.setSize(...pixels, false);
  pictureHeight.value = pixels[1];
  renderer.render(scene, camera);
  if (data.axes) showAxes(height / 2 / half);
}

// The directions of the axes, and a bar of a round length. On the torus no one scale holds, so it says its size.
function showAxes(pixelsAUnit) {
  const [right, up] = axes().map((vector) => vector.toArray());
  const { colours, torus } = data.axes;
  const arms = colours.map((colour, k) => {
    const [x, y] = [right[k], -up[k]];
    return `<path d="M0 0L${0.9 * x} ${0.9 * y}" stroke="${colour}"/><text x="${1.2 * x}" y="${1.2 * y}" fill="${colour}">${"xyz"[k]}</text>`;
  });
  const most = LONGEST_SCALE / pixelsAUnit;
  const length = Math.max(...[1, 2, 5].map((step) => step * 10 ** Math.floor(Math.log10(most / step))));
  element("axes").hidden = false;
  element("axes").firstElementChild.innerHTML = torus ? "" : arms.join("");
  element("scale").textContent = torus ? torus.join("\n") : Number(length.toPrecision(1));
  element("scale").style = torus ? "border: none" : `width: ${length * pixelsAUnit}px`;
}

let drawing = null;
function redraw() {
  drawing ??= new Promise((done) => requestAnimationFrame(() => done((drawing = null), draw())));
  return drawing;
}

function zoomBy(factor) {
  look.zoom = THREE.MathUtils.clamp(look.zoom * factor, 0.1, 200);
  redraw();
}

function panBy(x, y) {
  const [right, up] = axes();
  const unit = (2 * halfHeight()) / canvas.clientHeight;
  look.focus.addScaledVector(right, -x * unit).addScaledVector(up, y * unit);
}

const pointers = new Map();
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
};
canvas.onlostpointercapture = (event) => pointers.delete(event.pointerId);
canvas.onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  const [x, y] = [event.clientX - before.clientX, event.clientY - before.clientY];
  const other = [...pointers.values()].find((each) => each !== event);
  if (other) {
    const apart = (each) => Math.hypot(each.clientX - other.clientX, each.clientY - other.clientY) + 1;
    panBy(x / 2, y / 2);
    zoomBy(apart(event) / apart(before));
  } else if (flat || event.shiftKey || event.buttons > 1) {
    panBy(x, y);
  } else {
    look.azimuth -= x / 150;
    look.elevation = THREE.MathUtils.clamp(look.elevation + y / 150, -Math.PI / 2, Math.PI / 2);
  }
  redraw();
};
canvas.onwheel = (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
};
canvas.ondblclick = reset;
canvas.oncontextmenu = (event) => event.preventDefault();

const timeline = Object.assign(element("timeline"), { max: data.frames.length - 1 });
let latest = 0; // counts the requests for a frame, so that a slow one does not replace a later one

async function show(number) {
  const [frame, request] = [data.frames[number], ++latest];
  timeline.value = number;
  const parts = await Promise.all(frame.parts.map(withArrays));
  if (request !== latest) return;
  shown.traverse((object) => [object.geometry?.dispose(), object.isInstancedMesh && object.dispose()]);
  shown.clear();
  for (const part of parts) shown.add(builders[part.draw](part));
  await redraw();
  element("caption").textContent = frame.caption;
  element("tick").textContent = `tick ${frame.tick.toLocaleString("en")}`;
  showLegend(data.legends[frame.legend]);
}

function showLegend(legend) {
  element("legend").hidden = !legend;
  if (!legend) return;
  element("legend").firstChild.textContent = legend.title;
  element("bar").style.background = `linear-gradient(to right, ${legend.colours})`;
  const labels = legend.labels.map((textContent) => Object.assign(document.createElement("span"), { textContent }));
  element("labels").replaceChildren(...labels);
}

// Frames follow the clock, so a slow machine skips some and keeps the pace.
let playing = null;
async function play(wanted) {
  const run = (playing = wanted ? {} : null);
  element("play").textContent = wanted ? "Pause" : "Play";
  const [start, first] = [performance.now(), timeline.valueAsNumber];
  while (run && run === playing) {
    const number = (first + Math.floor(((performance.now() - start) / 1000) * data.rate)) % data.frames.length;
    await (number === timeline.valueAsNumber ? new Promise(requestAnimationFrame) : show(number));
  }
}

function seek(number) {
  play(false);
  show(THREE.MathUtils.clamp(number, 0, data.frames.length - 1));
}

element("play").onclick = () => play(!playing);
timeline.oninput = () => seek(timeline.valueAsNumber);
onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === " " && !event.target.matches("button, summary")) play(!playing);
  else if (step && event.target !== timeline && !event.altKey) seek(timeline.valueAsNumber + step);
};

document.documentElement.style = `--ground: ${data.background}; --ink: ${data.paleness > 0.5 ? "#19191e" : "#e4e6ec"}`;
element("transport").hidden = data.frames.length < 2;
element("problem").hidden = true;
if (flat) element("help").textContent = element("help").textContent.replace("turn", "move");
reset();
new ResizeObserver(redraw).observe(canvas);
await show(0);
