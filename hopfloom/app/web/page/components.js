// The small parts of which page.html is made.
import { editor } from "./editor.js";
import { story } from "./story.js";
import { tracks } from "./tracks.js";

const ICONS = {
  rewind: "M6 6v12M18 6v12l-9-6z",
  back: "M14 7l-5 5 5 5",
  reverse: "M16 6v12l-9-6z",
  play: "M9 6v12l9-6z",
  pause: "M8 6h2v12H8zM14 6h2v12h-2z",
  forward: "M10 7l5 5-5 5",
  end: "M18 6v12M6 6v12l9-6z",
  down: "M8 10l4 4 4-4",
  undo: "M9 6L5 10l4 4M5 10h9a4 4 0 010 8h-3",
  redo: "M15 6l4 4-4 4M19 10h-9a4 4 0 000 8h3",
  panel: "M4 5h16v14H4zM14 5v14",
  turntable: "M15 16.7C18.5 16 21 14.2 21 12c0-2.8-4-5-9-5s-9 2.2-9 5 3.5 4.8 8 5M8.5 14l3 3-3 3",
  camera: "M4 8h4l1.5-2h5L16 8h4v10H4zM12 10a2.7 2.7 0 100 5.4A2.7 2.7 0 0012 10",
  orbit: "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  throw: "M16 4a4 4 0 100 8 4 4 0 000-8M11 13l-7 7M9 9l-4 4M15 15l-4 4",
  weave: "M9 12a4 4 0 10-1.2 2.9L16.2 9.1A4 4 0 1115 12",
  paint: "M20 4L11 13M11 13c-4-1-4 4-7 6 5 1 9 0 8-5z",
  sample: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M12 9a3 3 0 100 6 3 3 0 000-6",
  plot: "M4 4v16h16M7 15l3-6 4 7 3-9 3 3",
  close: "M8 8l8 8M16 8l-8 8",
  erase: "M9 19l-5-5 9-9 7 7-7 7zM9 19h11M8 10l7 7",
  pour: "M12 4c3 4 5.5 6.5 5.5 10a5.5 5.5 0 01-11 0c0-3.5 2.5-6 5.5-10",
  lump: "M12 4l7 4v8l-7 4-7-4V8zM5 8l7 4 7-4M12 12v8",
  jet: "M4 10h5v4H4zM12 12h8M12 9l7-3M12 15l7 3",
  flash: "M13 3L6 13h5l-1 8 8-11h-5z",
  well: "M3 7c6 0 6 12 9 12s3-12 9-12",
  disc: "M12 7c-5 0-9 2.2-9 5s4 5 9 5 9-2.2 9-5-4-5-9-5M11 12h2",
  site: "M12 4a8 8 0 100 16 8 8 0 000-16M12 8a4 4 0 100 8 4 4 0 000-8M12 12h0",
};
const OTHER_TOOL = "M12 4a8 8 0 100 16 8 8 0 000-16M12 8v8M8 12h8";
const WIDE = 100; // a range beyond this gets a slider that is finer at its low end

export const components = {
  "x-editor": editor,
  ...tracks,
  ...story,

  "x-icon": {
    props: ["name"],
    computed: { shape: ({ name }) => ICONS[name] ?? OTHER_TOOL },
    template: `<svg viewBox="0 0 24 24" aria-hidden="true"><path :d="shape"></path></svg>`,
  },

  "x-command": {
    props: ["name", "icon"],
    inject: ["trame"],
    computed: { about: ({ trame, name }) => trame.state.get("commands")[name] },
    template: `
      <button class="icon" :id="name" :aria-label="about.title" :title="about.title + ' (' + about.key + ')'" @click="run(name)">
        <x-icon :name="icon ?? name" />
      </button>`,
  },

  "x-select": {
    props: ["label", "value", "options", "unit"],
    emits: ["choose"],
    template: `
      <label class="select"><span>{{ label }}</span>
        <select :aria-label="label" :value="value" @change="$emit('choose', $event.target.value)">
          <option v-for="option in options" :value="option">{{ page.worded(option || "none") }}{{ unit }}</option>
        </select>
      </label>`,
  },

  // One field of the settings, the tool or the view, as forms.py describes it.
  "x-control": {
    props: ["control", "command"],
    computed: {
      optional: ({ command }) => command === "look", // an empty option of the view is automatic, and one of a tool is off
      span: ({ control }) => control.max - control.min,
      notches: ({ control, span, power }) => (control.whole && power === 1 ? span : null), // so that an arrow key moves it by one
      shown: ({ control: { type, value } }) => (type === "number" && value && Math.abs(value) < 0.001 ? value.toExponential() : value), // to fit its box
      power: ({ span }) => (span > WIDE ? 3 : 1),
      slides: ({ control, span }) => control.type === "number" && span < 100_000 && span > 0 && (control.min >= 0 || span <= WIDE),
    },
    methods: {
      send(value) {
        this.run(this.command, { [this.control.name]: value });
      },
      typed({ value, checked }) {
        const read = {
          checkbox: () => checked,
          number: () => (value === "" ? null : +value),
          color: () => value.match(/\w\w/g).map((pair) => parseInt(pair, 16)),
          list: () => (value.trim() || !this.optional ? value.split(/[\s,]+/).filter(Boolean).map(Number) : null),
          select: () => value || null,
        };
        this.send(read[this.control.type] ? read[this.control.type]() : value);
      },
      slid({ value }) {
        const exact = this.control.min + this.span * (value / (this.notches ?? 1)) ** this.power;
        const rounded = this.control.whole ? Math.round(exact) : +exact.toPrecision(this.span < 1 ? 3 : 2);
        return Math.min(Math.max(rounded, this.control.min), this.control.max);
      },
    },
    template: `
      <div class="control" :title="control.help" :key="ui.refusals">
        <span>{{ page.worded(control.name) }}</span>
        <input v-if="slides" type="range" min="0" :max="notches ?? 1" :step="notches ? 1 : 'any'" tabindex="-1" aria-hidden="true"
               :value="(notches ?? 1) * ((control.value - control.min) / span) ** (1 / power)" :class="{ off: control.value === null }"
               @input="$refs.field.value = slid($event.target)" @change="send(slid($event.target))" />
        <select v-if="control.options" :aria-label="page.worded(control.name)" :value="control.value ?? ''"
                @change="typed($event.target)">
          <option v-for="option in control.options" :value="option ?? ''">{{ page.worded(option ?? "auto") }}</option>
        </select>
        <input v-else ref="field" :type="control.type === 'list' ? 'text' : control.type" :aria-label="page.worded(control.name)"
               :value="shown" :checked="control.value === true" :placeholder="!optional ? 'off' : control.type === 'text' ? 'none' : 'auto'" :aria-invalid="control.refused" :step="control.whole ? 1 : 'any'"
               @keydown.enter.stop="$event.target.blur()" @change="typed($event.target)" />
      </div>`,
  },
};
