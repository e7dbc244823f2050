// What the page does by itself: keys, files and toasts.
import { components } from "./components.js";
import { showFrames, watchPointer } from "./picture.js";

// What belongs to this tab alone. `now` comes with each picture.
const ui = Vue.reactive({ now: {}, toast: null, refusals: 0, offer: null, inspecting: false });
const NOT_CONNECTED = -32099;
let trame, toastTimer;

const send = (name, ...values) => trame.trigger(name, values);
const run = (...command) => send("run", ...command);
const toggle = (id) => document.getElementById(id).togglePopover();
const post = (route, query, body) =>
  fetch(`${trame.state.get("routes")}/${route}?${new URLSearchParams(query)}`, { method: "POST", body });

const PAGE_KEYS = {
  G: ["The gallery", () => toggle("gallery")],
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

// trame would put an endless spinner in place of the page.
function mourn(canvas) {
  const notice = Object.assign(document.createElement("p"), { className: "card trouble", role: "alert" });
  notice.textContent = "The connection to hopfloom is lost. If it still runs, reload this page. If not, start it again: it will offer your autosaved edits.";
  const lost = Object.assign(document.createElement("div"), { className: "lost" });
  lost.append(canvas, notice);
  document.body.append(lost);
}
window.addEventListener("unhandledrejection", (event) => event.reason?.code === NOT_CONNECTED && event.preventDefault());

function press(event) {
  const named = event.key.replace(" ", "Space").replace("Arrow", "").replace(/^.$/, (letter) => letter.toUpperCase());
  const shifted = event.shiftKey && /^[A-Z]/.test(named); // other signs may need Shift to be typed at all
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (shifted ? "Shift+" : "") + named;
  const typing = event.target.matches("input[type=number], input[type=text], select");
  const pressesAButton = key === "Enter" && event.target.matches("button, summary, a");
  if (event.altKey || typing || pressesAButton) return;
  const [name] = Object.entries(trame.state.get("commands")).find(([, command]) => command.key === key) ?? [];
  if (!name && !PAGE_KEYS[key]) return;
  event.preventDefault();
  event.target.blur(); // or Space would also press the last button used
  name ? run(name) : PAGE_KEYS[key][1]();
}

const page = {
  help: Object.fromEntries(Object.entries(PAGE_KEYS).map(([key, [title]]) => [key, title])),
  worded: (name) => String(name).replaceAll("_", " "),

  start(connection) {
    trame = connection;
    ui.offer = trame.state.get("unsaved").find((each) => !each.saved);
    trame.client.getConnection().getSession().subscribe("hopfloom.toast", ([parts]) => toast(...parts));
    const canvas = document.getElementById("picture");
    watchPointer(canvas, send);
    showFrames(canvas, `${trame.state.get("routes")}/frames`, (now) => (ui.now = now), () => mourn(canvas));
    document.addEventListener("keydown", press);
  },

  // A slider shows the server's value, except under the user's hand, where late answers would pull it back.
  follow(slider, value) {
    if (slider && !slider.matches(":active")) slider.value = value;
  },

  closeAfterChoice(event) {
    if (event.target.closest("button")) event.currentTarget.hidePopover();
  },

  pickRow(event, { margin, rows }) {
    const row = Math.floor((rows * (event.offsetY / event.target.height - margin)) / (1 - margin));
    run("pick", row >= 0 && row < rows ? row : null);
  },

  choose(query) {
    const chooser = Object.assign(document.createElement("input"), { type: "file" });
    chooser.onchange = () => page.upload(chooser.files[0], query);
    chooser.click();
  },

  upload: (file, query) => file && post("upload", { name: file.name, ...query }, file),

  // When a file cannot be made, the server has already said why.
  async download(suffix) {
    const stem = suffix === ".json" ? "palette" : `${trame.state.get("scene").name.replace(/\.\w+$/, "")}-${ui.now.tick}`;
    const response = await post("download", { suffix });
    if (!response.ok) return;
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: stem + suffix }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  async copyScene() {
    const response = await post("download", { suffix: ".toml" });
    if (!response.ok) return;
    try {
      await navigator.clipboard.writeText(await response.text());
      toast("The scene is on the clipboard.", false);
    } catch {
      toast("This browser keeps the page from the clipboard. Export the scene as .toml instead.", true);
    }
  },
};

window.hopfloom = {
  install(app) {
    Object.assign(app.config.globalProperties, { ui, page, run });
    for (const [name, component] of Object.entries(components)) app.component(name, component);
  },
};
