// Starts the page, and holds what its template calls.
import { components } from "./components.js";
import { watchConnection } from "./connection.js";
import { keepDrafts } from "./editor.js";
import { fileCommands } from "./files.js";
import { watchAim, watchKeys } from "./keys.js";
import { showFrames, watchPointer } from "./picture.js";

// What belongs to this tab alone. `now` comes with each picture.
const ui = Vue.reactive({ now: {}, toast: null, refusals: 0, offer: null, inspecting: false, editing: false, drafts: {}, stalled: false });
const SETTLE = 600; // milliseconds after the user has moved a slider, before it follows the server again
const sliders = new WeakMap();
let trame, toastTimer;

const send = (name, ...values) => trame.trigger(name, values);
const run = (...command) => send("run", ...command);
const toggle = (id) => document.getElementById(id).togglePopover();

const PAGE_KEYS = {
  A: ["Aim with the arrow keys", () => document.getElementById("aim").focus()],
  G: ["The gallery", () => toggle("gallery")],
  L: ["The law editor", () => (ui.editing = !ui.editing)],
  "Ctrl+O": ["Open a file", () => page.choose()],
  "Ctrl+S": ["Save the run", () => page.download(".hopf")],
  "?": ["This list", () => toggle("help")],
};

function toast(message, trouble) {
  ui.toast = { message: message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)), trouble };
  ui.refusals += trouble; // which puts the controls back to the values that hold
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (ui.toast = null), 4000 + 40 * message.length);
}

function shortcut(key) {
  const [name] = Object.entries(trame.state.get("commands")).find(([, command]) => command.key === key) ?? [];
  return name ? () => run(name) : PAGE_KEYS[key]?.[1];
}

const page = {
  help: Object.fromEntries(Object.entries(PAGE_KEYS).map(([key, [title]]) => [key, title])),
  worded: (name) => String(name).replaceAll("_", " "),
  signed: (number) => (number < 0 ? `−${-number}` : number ? `+${number}` : "0"),

  start(connection) {
    trame = connection;
    Object.assign(page, fileCommands(trame, ui, toast));
    trame.state.get("ready_files").forEach(page.collectIfOwn);
    ui.offer = trame.state.get("unsaved").find((each) => !each.saved);
    trame.client.getConnection().getSession().subscribe("hopfloom.toast", ([parts]) => toast(...parts));
    const canvas = document.getElementById("picture");
    const tab = Math.random();
    const point = (name, place, ...details) => send("pointer", tab, name, ...place, ...details);
    const onLost = watchConnection(trame, canvas, (stalled) => (ui.stalled = stalled));
    watchPointer(canvas, point, (...size) => send("resize", ...size));
    watchAim(document.getElementById("aim"), canvas, point);
    watchKeys(shortcut);
    keepDrafts(ui);
    showFrames(canvas, `${trame.state.get("routes")}/frames`, (now) => (ui.now = now), onLost);
  },

  // A slider shows the server's value, except while the user moves it, when late answers would pull it back.
  follow(slider, value) {
    if (!slider) return;
    if (!sliders.has(slider)) {
      sliders.set(slider, {});
      slider.addEventListener("input", () => {
        const state = sliders.get(slider);
        clearTimeout(state.settling);
        state.settling = setTimeout(() => ((state.settling = null), page.follow(slider, state.value)), SETTLE);
      });
    }
    const { settling } = Object.assign(sliders.get(slider), { value });
    if (!settling && !slider.matches(":active")) slider.value = value;
  },

  // Up to eight round numbers from 0 to the end of the timeline.
  roundTicks(end = 1) {
    const decade = 10 ** Math.max(0, Math.floor(Math.log10(end / 7)));
    const step = decade * [1, 2, 5, 10].find((factor) => end / (factor * decade) < 8);
    return Array.from({ length: end / step + 1 }, (_, count) => count * step);
  },

  closeAfterChoice(event) {
    if (event.target.closest("button")) event.currentTarget.hidePopover();
  },

  pickRow(event, { margin, rows }) {
    const row = Math.floor((rows * (event.offsetY / event.target.height - margin)) / (1 - margin));
    run("pick", row >= 0 && row < rows ? row : null);
  },
};

window.hopfloom = {
  install(app) {
    Object.assign(app.config.globalProperties, { ui, page, run });
    for (const [name, component] of Object.entries(components)) app.component(name, component);
  },
};
