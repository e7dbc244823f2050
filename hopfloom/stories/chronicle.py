"""The list of events while it is being written. A recent event can be taken back, if it proves to be a flicker."""

import dataclasses
import itertools
from typing import NamedTuple

from hopfloom.knots.strands import Strand
from hopfloom.stories.naming import name_of
from hopfloom.stories.story import Cause, Event, Lifeline, Story

FLICKER = 8  # a change that is undone in fewer ticks than this is left out of the story

Strands = dict[int, Strand]  # by serial number. A flicker uses up a number, so these are not yet the ids.


class Recent(NamedTuple):
    """An event of the last few ticks, with what it takes to undo it."""

    key: int
    event: Event
    sources: Strands  # those that changed, as they were
    results: set[int]
    reopens: bool  # whether it only closed tracks, or made strands from nothing
    earlier: dict[int, "Recent"]  # the recent event before it, for each of its strands that has one


class Chronicle:
    def __init__(self) -> None:
        # Each event in serial numbers, with the name of each of its results and whether that is closed.
        self._records: dict[int, tuple[Event, list[tuple[str, bool]]]] = {}
        self._recent: dict[int, Recent] = {}  # the latest, by strand
        self._keys = itertools.count()

    def copy(self) -> "Chronicle":
        twin = Chronicle()
        twin._records, twin._recent, twin._keys = self._records.copy(), self._recent.copy(), self._keys
        return twin

    def add(self, event: Event, sources: Strands, results: Strands, partners: Strands, reopens: bool) -> None:
        """The `partners` did not change, but they are part of a link that did."""
        key, after, involved = next(self._keys), results | partners, {*event.sources, *event.results}
        self._records[key] = event, [(name_of(after[serial]), after[serial].closed) for serial in event.results]
        earlier = {serial: self._recent[serial] for serial in involved if serial in self._recent}
        self._recent |= dict.fromkeys(involved, Recent(key, event, sources, set(results), reopens, earlier))

    def settle(self, tick: int) -> None:
        """Make the events that are old enough by this tick permanent."""
        self._recent = {k: recent for k, recent in self._recent.items() if tick - recent.event.tick < FLICKER}

    def latest(self, serial: int, tick: int) -> Recent | None:
        """The recent event that made a strand, unless any of its results has had a part in another since."""
        recent = self._recent.get(serial)
        if not recent or serial not in recent.results or tick - recent.event.tick >= FLICKER:
            return None
        return recent if all(self._recent.get(other) is recent for other in recent.results) else None

    def has_told_of(self, serial: int, tick: int) -> bool:
        return serial in self._recent and self._recent[serial].event.tick == tick

    def take_back(self, recent: Recent) -> None:
        del self._records[recent.key]
        for serial in {*recent.event.sources, *recent.event.results}:
            if self._recent.get(serial) is recent:
                del self._recent[serial]
                if serial in recent.earlier:
                    self._recent[serial] = recent.earlier[serial]

    def story(self, last_tick: int, title: str) -> Story:
        """Numbers the strands in order of birth, and draws up their lifelines."""
        lifelines: dict[Cause, Lifeline] = {}
        events = []
        for event, outcomes in self._records.values():
            for serial in set(event.sources) - set(event.results):
                is_cut = event.kind == "cut" and not event.results
                _set_closed(lifelines[serial], event.tick, not is_cut)
                lifelines[serial].last = last_tick if is_cut else event.tick - 1
            for serial, (name, is_closed) in zip(event.results, outcomes, strict=True):
                line = lifelines.setdefault(serial, Lifeline(len(lifelines), event.tick, last_tick))
                _set_closed(line, event.tick, is_closed)
                if name != next(reversed(line.names.values()), None):
                    line.names[event.tick] = name
            sources, results = (sorted(lifelines[k].id for k in side) for side in (event.sources, event.results))
            blame = {
                cause if isinstance(cause, str) else lifelines[cause].id: share
                for cause, share in event.blame.items()
                if isinstance(cause, str) or cause in lifelines
            }
            events.append(dataclasses.replace(event, sources=sources, results=results, blame=blame))
        return Story(events, list(lifelines.values()), last_tick, title)


def _set_closed(line: Lifeline, tick: int, is_closed: bool) -> None:
    is_cut = bool(line.cuts) and tick in line.cuts[-1]
    if is_closed and is_cut:
        line.cuts[-1] = range(line.cuts[-1].start, tick)
    elif not is_closed and not is_cut:
        line.cuts.append(range(tick, line.last + 1))
