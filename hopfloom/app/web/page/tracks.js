// What is drawn along the timeline, on its scale of ticks.

export const tracks = {
  // Lines as charts.py describes them. A single line has the area under it filled.
  "x-chart": {
    props: ["chart"],
    template: `
      <svg class="chart" :viewBox="'0 -1.05 ' + (ui.now.end || 1) + ' 1.1'" preserveAspectRatio="none" v-memo="[chart.lines, ui.now.end]">
        <g transform="scale(1 -1)">
          <polygon v-if="chart.lines?.length === 1" :points="[0, 0, chart.lines[0], chart.last, 0].join()"></polygon>
          <polyline v-for="line in chart.lines" :points="line.join()"></polyline>
        </g>
      </svg>`,
  },

  // The middle of a track. It shows the present tick, and a click or a drag in it seeks.
  "x-lane": {
    methods: {
      press(event) {
        if (!event.button && !event.target.closest(".event")) this.$el.setPointerCapture(event.pointerId);
        this.scrub(event);
      },
      scrub(event) {
        if (!this.$el.hasPointerCapture(event.pointerId)) return;
        const box = this.$el.getBoundingClientRect();
        this.run("seek", Math.round(this.ui.now.end * Math.min(1, Math.max(0, (event.clientX - box.left) / box.width))));
      },
    },
    template: `<div class="lane" @pointerdown="press" @pointermove="scrub"><slot /><i class="playhead" :style="{ '--at': ui.now.tick }"></i></div>`,
  },

  // A chart with its controls on the left, and its scale and its present value on the right.
  "x-track": {
    props: ["chart", "value", "unit"],
    emits: ["close"],
    template: `
      <div class="track" :aria-busy="chart.working">
        <div class="controls"><slot /></div>
        <x-lane><p class="small" v-if="chart.trouble">{{ chart.trouble }}</p><x-chart :chart="chart" /></x-lane>
        <div class="readings">
          <span class="scale small"><span>{{ chart.high }}</span><span>{{ chart.low }}</span></span>
          <span class="stack"><output>{{ value }}</output><span class="small">{{ unit }}</span></span>
          <button class="icon" aria-label="Close" @click="$emit('close')"><x-icon name="close" /></button>
        </div>
      </div>`,
  },
};
