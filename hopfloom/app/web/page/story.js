// The story of the run, as story_panel.py describes it. A click on an event goes to its tick and its place.

const MOST_LABELLED = 4; // rows; with more there is no room for names
const MOST_IN_KEY = 6;

export const story = {
  // The list in words. It keeps the latest event up to the present tick in sight.
  "x-events": {
    props: ["events"],
    computed: { latest: ({ events, ui }) => events.findLastIndex((event) => event.tick <= ui.now.tick) },
    watch: {
      latest: {
        flush: "post",
        handler(latest) {
          const row = this.$el.children[latest];
          if (row && !this.$el.matches(":hover")) this.$el.scrollTop = row.offsetTop - (this.$el.clientHeight - row.clientHeight) / 2;
        },
      },
    },
    template: `
      <div class="events">
        <button v-for="(event, number) in events" :key="number" v-memo="[event, Math.sign(number - latest)]" :class="[event.kind, { coming: number > latest }]"
                :aria-current="number === latest" @click="run('visit', event.tick, event.point)">
          <b>tick {{ event.tick.toLocaleString("en") }}:</b> {{ event.words }}
        </button>
        <p class="quiet" v-if="!events.length">Nothing has happened to a strand yet.</p>
      </div>`,
  },

  "x-lifelines": {
    props: ["story", "last"],
    computed: {
      end: ({ ui }) => ui.now.end || 1,
      labelled: ({ story }) => (story.rows <= MOST_LABELLED ? story.spans.filter((span) => !span.cut) : []),
      key: ({ story }) => [...new Map(story.spans.map((span) => [span.name, span.color]))].slice(0, MOST_IN_KEY),
      counts: ({ story }) => Object.entries(story.counts).map(([kind, count]) => `${count} ${kind}`).join(", "),
    },
    template: `
      <div class="track" id="lifelines" :style="{ '--rows': story.rows }">
        <div class="controls"><span>Lifelines</span><span class="small">{{ counts }}</span></div>
        <x-lane>
          <svg class="lifelines" :class="{ sharp: story.rows <= 24 }" :viewBox="'0 -0.5 ' + end + ' ' + story.rows" preserveAspectRatio="none">
            <path v-for="span in story.spans" :class="{ loose: span.cut }" :stroke="span.color" :d="'M' + span.tick + ' ' + span.row + 'H' + (span.until ?? last)">
              <title>strand {{ span.strand }}: {{ span.cut ? "cut" : span.name }}</title>
            </path>
            <g v-for="event in story.events" class="event" :class="event.kind" @click="run('visit', event.tick, event.point)">
              <title>tick {{ event.tick }}: {{ event.words }}</title>
              <path class="join" :d="'M' + event.tick + ' ' + event.rows[0] + 'V' + event.rows.at(-1)"></path>
              <path v-for="part in ['target', 'spot']" :class="part" :d="event.rows.map((row) => 'M' + event.tick + ' ' + row + 'h0').join('')"></path>
            </g>
          </svg>
          <b v-for="span in labelled" :style="{ '--at': span.tick, '--until': span.until ?? last, '--row': span.row }"><span>{{ span.name }}</span></b>
        </x-lane>
        <div class="readings small"><p><span v-for="[name, color] in key"><i class="dot" :style="{ background: color }"></i>{{ name }}</span></p></div>
      </div>`,
  },
};
