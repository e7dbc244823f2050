"""The list of events while it is being written. A recent event can be taken back, if it proves to be a flicker."""

import copy
import dataclasses
from typing import NamedTuple

from hopfloom.knots.strands import Strand
from hopfloom.stories.naming import name_of
from hopfloom.stories.story import Cause, Event, Lifeline, Story

FLICKER = 8  # a change that is undone in fewer ticks than this is left out of the story
SPECK = 24  # the length of the rings that noise makes by chance, and that a line sheds where it is sharply bent

Strands = dict[int, Strand]  # by serial number. A flicker uses up a number, so these are not yet the ids.


class Record(NamedTuple):
    event: Event  # in serial numbers
    outcomes: dict[int, tuple[str, bool]]  # the name of each result, and whether it is closed


class Recent(NamedTuple):
    """An event of the last few ticks, with what it takes to undo it."""

    key: int
    event: Event
    sources: Strands  # those that changed, as they were
    results: set[int]
    tracks: int  # how many of the sources were the tracks of cut strands

    @property
    def is_closure(self) -> bool:
        """Whether it only closed tracks, or made strands from nothing."""
        return self.tracks == len(self.sources)


class Chronicle:
    def __init__(self) -> None:
        self._records: dict[int, Record] = {}
        self._recent: dict[int, Recent] = {}  # by the same keys
        self._keys_of: dict[int, tuple[int, ...]] = {}  # of each strand's recent events
        self._next_key = 0

    def copy(self) -> "Chronicle":
        twin = Chronicle()
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin

    def add(self, event: Event, sources: Strands, results: Strands, partners: Strands, tracks: int) -> None:
        """The `partners` did not change, but they are part of a link that did."""
        key, self._next_key = self._next_key, self._next_key + 1
        self._records[key] = Record(event, {k: (name_of(s), s.closed) for k, s in (results | partners).items()})
        self._recent[key] = Recent(key, event, sources, set(results), tracks)
        for serial in {*event.sources, *event.results}:
            self._keys_of[serial] = (*self._keys_of.get(serial, ()), key)

    def settle(self, tick: int) -> None:
        """Make the events that are old enough by this tick permanent."""
        self._recent = {key: recent for key, recent in self._recent.items() if tick - recent.event.tick < FLICKER}
        kept = {serial: tuple(filter(self._recent.__contains__, keys)) for serial, keys in self._keys_of.items()}
        self._keys_of = {serial: keys for serial, keys in kept.items() if keys}

    def latest(self, serial: int) -> Recent | None:
        """The last event in which a strand had a part, if that is recent."""
        return next(filter(None, map(self._recent.get, reversed(self._keys_of.get(serial, ())))), None)

    def take_back(self, recent: Recent) -> None:
        del self._records[recent.key], self._recent[recent.key]

    def strike_out(self, recent: Recent, ring: int) -> None:
        """Take a ring out of the event in which it came off other strands. That may leave nothing to tell."""
        after, outcomes = recent.event.after.copy(), self._records[recent.key].outcomes
        after.remove(outcomes[ring][0])
        event = dataclasses.replace(recent.event, results=[k for k in recent.event.results if k != ring], after=after)
        is_same = (event.sources, sorted(event.before)) == (event.results, sorted(event.after))
        is_same = is_same and all(outcomes[k][0] == name_of(strand) for k, strand in recent.sources.items())
        if is_same and recent.tracks == len(event.sources) == 1:
            event = dataclasses.replace(event, kind="healed")
        self._records[recent.key] = Record(event, outcomes)
        self._recent[recent.key] = recent._replace(event=event, results=recent.results - {ring})
        is_exchange = sum(strand.length > SPECK for strand in recent.sources.values()) > 1
        if is_same and not recent.tracks and not is_exchange:
            self.take_back(recent)

    def story(self, last_tick: int, title: str) -> Story:
        """Numbers the strands in order of birth, and draws up their lifelines."""
        lifelines: dict[Cause, Lifeline] = {}
        events = []
        for event, outcomes in self._records.values():
            for serial in set(event.sources) - set(event.results):
                is_cut = event.kind == "cut" and not event.results
                _set_closed(lifelines[serial], event.tick, not is_cut)
                lifelines[serial].last = last_tick if is_cut else event.tick - 1
            for serial in event.results:
                name, is_closed = outcomes[serial]
                line = lifelines.setdefault(serial, Lifeline(len(lifelines), event.tick, last_tick))
                _set_closed(line, event.tick, is_closed)
                if name != next(reversed(line.names.values()), None):
                    line.names[event.tick] = name
            sources, results = (sorted(lifelines[k].id for k in side) for side in (event.sources, event.results))
            known = {cause: s for cause, s in event.blame.items() if isinstance(cause, str) or cause in lifelines}
            blame = {
                cause if isinstance(cause, str) else lifelines[cause].id: round(share / sum(known.values()), 3)
                for cause, share in known.items()
            }
            events.append(dataclasses.replace(event, sources=sources, results=results, blame=blame))
        return Story(events, list(lifelines.values()), last_tick, title)


def _set_closed(line: Lifeline, tick: int, is_closed: bool) -> None:
    is_cut = bool(line.cuts) and tick in line.cuts[-1]
    if is_closed and is_cut:
        line.cuts[-1] = range(line.cuts[-1].start, tick)
    elif not is_closed and not is_cut:
        line.cuts.append(range(tick, line.last + 1))
