// The keyboard: shortcuts, menus, and aiming without a pointer.

const ARROWS = { Left: [-1, 0], Right: [1, 0], Up: [0, 1], Down: [0, -1] };
const AIM_STEP = 20; // pixels; with Shift, one

function keyName(event) {
  const named = event.key.replace(" ", "Space").replace("Arrow", "").replace(/^.$/, (letter) => letter.toUpperCase());
  const shifted = event.shiftKey && /^[A-Z]/.test(named); // other signs may need Shift to be typed at all
  return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (shifted ? "Shift+" : "") + named;
}

// Whether the control that has the focus has its own use for a key.
function keepsKey(control, key) {
  if (control.matches("input:is([type=number], [type=text]), textarea")) return key !== "Ctrl+S" && key !== "Ctrl+O";
  if (control.matches("select")) return !key.startsWith("Ctrl+");
  if (control.matches("input[type=range]")) return key in ARROWS || key === "Home" || key === "End";
  return control.matches("input, button, summary, a") && (key === "Space" || key === "Enter");
}

// Returns whether the key belongs to the open menu. One with no buttons scrolls.
function steerMenu(menu, key, event) {
  const buttons = [...menu.querySelectorAll("button")];
  const place = buttons.indexOf(document.activeElement);
  const [previous, next] = [Math.max(place, 0) - 1, (place + 1) % buttons.length];
  const wanted = { Left: previous, Up: previous, Right: next, Down: next, Home: 0, End: -1 }[key];
  if (wanted === undefined) return key === "Space" || key === "Enter";
  if (buttons.length) event.preventDefault();
  (buttons.at(wanted) ?? menu).focus();
  return true;
}

// `shortcut` gives the function that a key runs, if it has one.
export function watchKeys(shortcut) {
  let pointing = false;
  document.addEventListener("pointerdown", () => (pointing = true), true);
  document.addEventListener("keydown", () => (pointing = false), true);
  // A button or a list that was worked by the pointer gives up the focus, so that Space goes on playing and pausing.
  document.addEventListener("click", ({ detail }) => detail && document.activeElement.matches("button, summary") && document.activeElement.blur());
  document.addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());

  document.addEventListener("keydown", (event) => {
    const key = keyName(event);
    const menu = document.querySelector(":popover-open");
    if (event.altKey || event.defaultPrevented || keepsKey(event.target, key) || (menu && steerMenu(menu, key, event))) return;
    const action = shortcut(key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

// While the crosshair has the focus, the arrows move it and Enter is the pointer's button.
export function watchAim(crosshair, canvas, point) {
  let place = [0.5, 0.5];
  let held = false;
  const move = (right, up) => {
    place = [place[0] + right / canvas.clientWidth, place[1] + up / canvas.clientHeight].map((share) => Math.min(1, Math.max(0, share)));
    Object.assign(crosshair.style, { left: `${100 * place[0]}%`, bottom: `${100 * place[1]}%` });
    point("move", place);
  };
  crosshair.onfocus = () => move(0, 0);
  crosshair.onblur = () => (point("leave", place), (held = false));
  crosshair.onkeyup = ({ key }) => key === "Enter" && held && (point("release", place), (held = false));
  crosshair.onkeydown = (event) => {
    if (document.querySelector(":popover-open")) return;
    const key = keyName(event).replace("Shift+", "");
    if (key in ARROWS) move(...ARROWS[key].map((way) => way * (event.shiftKey ? 1 : AIM_STEP)));
    else if (key === "Enter") held ||= (point("press", place), true);
    else if (["+", "=", "-"].includes(key)) point("wheel", place, key === "-" ? -1 : 1);
    else if (key === "Escape" || key === "A") crosshair.blur();
    else return;
    event.preventDefault();
  };
}
