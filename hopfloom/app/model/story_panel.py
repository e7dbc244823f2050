"""The run's story as the viewer shows it: a list of events in words, and a lifeline for each strand."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from hopfloom.app.model.analysis import plainly
from hopfloom.app.model.studies import Report, Study
from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.knots.naming import UNKNOT
from hopfloom.knots.strands import topology
from hopfloom.stories.story import Lifeline, Story
from hopfloom.stories.telling import Storyteller

TICKS_AT_ONCE = 4
MOST_EVENTS, MOST_STRANDS = 1000, 300
UNKNOT_COLOUR = "#e8a05a"
KNOT_COLOURS = ("#b79cff", "#6fd6c0", "#f08fb8", "#7fb2ff", "#d6de78", "#d9c2a8")  # in order of appearance


class StoryPanel(Study):
    def __init__(self, world: World[Any], on_report: Callable[[], object]) -> None:
        super().__init__(world, on_report)
        self._teller = Storyteller(self._fork)

    def panels(self, moving: bool) -> dict[str, Any]:
        """The story is apart from its progress, so that it is sent to the page only when something has happened."""
        progress = self.report(moving)
        return {"story": progress.pop("story", drawn(Story([], [], 0))), "told": progress}

    def _forget(self, tick: int) -> int:
        self._teller.advance(0)  # it goes back by itself, to shortly before that tick
        return self._teller.tick + 1

    def _advance(self) -> int:
        self._refuse_a_crowd(range(self._unread, min(self._unread + TICKS_AT_ONCE, self._fork.last_tick + 1)))
        self._teller.advance(TICKS_AT_ONCE)
        return self._teller.tick + 1

    def _refuse_a_crowd(self, ticks: range) -> None:
        """One edit, such as a random fill, can lay thousands of strands. A single tick of that could take minutes."""
        for tick in filter(self._fork.history.timeline.events_at, ticks):
            self._fork.seek(tick)
            if (count := len(topology(self._fork).strands)) > MOST_STRANDS:
                raise HopfloomError(f"At tick {tick} there are {count:,} strands, which is too many to follow here.")

    def _summary(self) -> Report:
        story = self._teller.story
        report: Report = {"story": drawn(story), "last": story.last_tick}
        if len(story.events) > MOST_EVENTS:
            report["trouble"] = (
                f"The viewer stops at {MOST_EVENTS:,} events. Save the run: hopfloom story tells it all."
            )
        return report


def drawn(story: Story) -> dict[str, Any]:
    """Each lifeline is a row of spans, coloured by the strand's name. A span that lasts to the end has no `until`."""
    events = story.events[:MOST_EVENTS]
    lifelines = story.lifelines[: 1 + max((strand for event in events for strand in event.results), default=-1)]
    names = list(dict.fromkeys([UNKNOT, *(name for line in lifelines for name in line.names.values())]))
    colours = dict(zip(names, itertools.chain([UNKNOT_COLOUR], itertools.cycle(KNOT_COLOURS)), strict=False))
    rows = _rows(lifelines)
    spans = [
        {
            "strand": line.id,
            "row": rows[line.id],
            "tick": tick,
            "until": until if until <= story.last_tick else None,
            "name": plainly(line.name_at(tick)),
            "color": colours[line.name_at(tick)],
            "cut": not line.is_closed_at(tick),
        }
        for line in lifelines
        for tick, until in _spans(line)
    ]
    listed = [
        {
            "tick": event.tick,
            "kind": event.kind,
            "words": plainly(event.words),
            "point": event.point,
            "rows": sorted({rows[strand] for strand in event.sources + event.results}),
        }
        for event in events
    ]
    counts = {kind: count for kind, count in story.counts.items() if count}
    return {"events": listed, "spans": spans, "rows": max(rows, default=0) + 1, "counts": counts}


def _rows(lifelines: list[Lifeline]) -> list[int]:
    """The row of each strand: the first that is free at its birth."""
    rows, busy_through = [], dict[int, int]()
    for line in lifelines:
        rows.append(next(row for row in itertools.count() if busy_through.get(row, -1) < line.first))
        busy_through[rows[-1]] = line.last
    return rows


def _spans(line: Lifeline) -> Iterator[tuple[int, int]]:
    """The stretches of a strand's life in which it keeps its name, and stays closed or stays cut."""
    changes = {line.first, line.last + 1, *line.names, *(tick for cut in line.cuts for tick in (cut.start, cut.stop))}
    return itertools.pairwise(sorted(tick for tick in changes if tick <= line.last + 1))
