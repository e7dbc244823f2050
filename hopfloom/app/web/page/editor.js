// The law editor: a transparent text area over the same text in colour. What is typed stays until it is applied.

const TOKEN = /(#.*|"""[^]*?(?:"""|$)|"[^"\n]*")|(@\w+|\b(?:def|if|elif|else|for|in|return|and|or|not)\b)|(\b\d[\d_.]*(?:e-?\d+)?|\bTrue\b|\bFalse\b)|\w+|[^#"@\w]+|./g;
const INDENT = "    ";

// For each line, its pieces with their classes. Only a docstring spans lines.
function coloured(text) {
  const lines = [[]];
  for (const [token, quiet, keyword, number] of text.matchAll(TOKEN))
    token.split("\n").forEach((piece, later) => (later && lines.push([]), lines.at(-1).push([piece, { quiet, keyword, number }])));
  return lines;
}

// What is typed outlasts a reload of its tab.
export function keepDrafts(ui) {
  try {
    ui.drafts = JSON.parse(sessionStorage.drafts ?? "{}");
    Vue.watchEffect(() => (sessionStorage.drafts = JSON.stringify(ui.drafts)));
  } catch {} // a notebook's frame may have no storage
}

export const editor = {
  props: ["law", "scene"],
  computed: {
    text: ({ ui, law, scene }) => ui.drafts[scene] ?? law.text,
    lines: ({ text }) => coloured(text),
    changed: ({ text, law }) => text.trimEnd() !== law.text.trimEnd(),
    mistake: ({ text, law }) => (law.mistake?.text === text ? law.mistake : null),
  },
  watch: {
    // Once the world has the draft, the editor follows the world again, through undo and along the timeline.
    changed(now) {
      if (!now && this.text === this.law.text) delete this.ui.drafts[this.scene];
    },
    "law.text"() {
      if (!this.changed) delete this.ui.drafts[this.scene];
    },
    mistake: { flush: "post", handler() { this.$el.querySelector(".wrong")?.scrollIntoView({ block: "center", inline: "start" }); } },
  },
  methods: {
    type(event, text) {
      event.preventDefault();
      document.execCommand("insertText", false, text); // the only way that keeps the text area's own undo
    },
    newLine(event) {
      const line = this.text.slice(0, event.target.selectionStart).split("\n").at(-1);
      this.type(event, "\n" + line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? INDENT : ""));
    },
    indent(event) {
      this.type(event, INDENT);
    },
    download() {
      const href = URL.createObjectURL(new Blob([this.text]));
      Object.assign(document.createElement("a"), { href, download: "mine.law" }).click();
      URL.revokeObjectURL(href);
    },
  },
  template: `
    <section id="editor">
      <div class="sheet">
        <div aria-hidden="true" class="lines">
          <div v-for="(line, index) in lines" :class="{ wrong: mistake?.line === index + 1 }"><span v-for="[piece, kind] in line" :class="kind">{{ piece }}</span></div>
        </div>
        <textarea aria-label="The law" aria-describedby="verdict" :aria-invalid="!!mistake" spellcheck="false" autocapitalize="off" wrap="off" :value="text"
                  @input="ui.drafts[scene] = $event.target.value" @keydown.enter.exact="newLine" @keydown.tab.exact="indent" @keydown.esc="$refs.apply.focus()"
                  @keydown.enter.ctrl.prevent="run('apply_law', text)" @keydown.enter.meta.prevent="run('apply_law', text)"></textarea>
      </div>
      <p id="verdict" role="status" :class="mistake ? 'mistake' : 'quiet'">{{
        mistake?.message ?? (law.compiling ? "Compiling…" : changed ? "Not applied yet. Ctrl+Enter applies it at this tick." : "This is the law at this tick. Esc leaves the text.")
      }}</p>
      <div class="buttons">
        <button ref="apply" :aria-pressed="changed" title="Run this law from this tick on. Undo takes it back." @click="run('apply_law', text)">Apply</button>
        <button title="Start an empty world under this law, which may have other registers" @click="run('start_law', text)">New world</button>
        <button :disabled="!changed" title="Drop what you typed" @click="delete ui.drafts[scene]">Revert</button>
        <button title="Download the text as a .law file" @click="download">Download</button>
        <span class="gap"></span>
        <button title="Close the editor (L). What you typed is kept." @click="ui.editing = false">Close</button>
      </div>
    </section>`,
};
