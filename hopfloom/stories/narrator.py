"""Turns the strands of one tick after another into events."""

import copy
import heapq
from collections import defaultdict
from typing import Any, NamedTuple, Self

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.knots.strands import Strand, topology
from hopfloom.stories import matching
from hopfloom.stories.causes import Break, HasCauses
from hopfloom.stories.chronicle import SPECK, Chronicle, Strands
from hopfloom.stories.edits import NamedEdit, weavers
from hopfloom.stories.naming import Names, gathered, name_of, names_of_change, own_names
from hopfloom.stories.story import Cause, Event

MAX_STRANDS = 20_000  # at one tick. A box of dense foam has 6,000. Noise has more, and takes half a minute a tick.
MOST_BYSTANDERS = 8  # the longest other strands, which are checked for links with those that reconnect
UNEXPLAINED = Break(None, {})


class Change(NamedTuple):
    """Some strands or tracks, and what they turned into. A result that carries on a source has its number."""

    sources: Strands
    results: Strands
    seam: Points | None = None  # where a result leaves the course of the sources
    has_only_moved: bool = False  # whether it is one strand that is still there
    weaver: str | None = None  # the edit that laid the first result


class Narrator:
    """The story so far, and all that is needed to carry it on.

    Args:
        world: It is read at each `take_in`, and must then be one tick further on.
    """

    def __init__(self, world: World[Any]) -> None:
        self.tick, self.chronicle = -1, Chronicle()
        self._world, self._tracker = world, world.tracker() if isinstance(world, HasCauses) else None
        self._present: Strands = {}
        self._tracks: Strands = {}  # the last shapes of the strands that are cut
        self._cut_at: dict[int, Points] = {}
        self._serials = 0

    def copy_for(self, world: World[Any] | None) -> Self:
        """An independent narrator at the same tick, which reads `world`. With None it can only be copied again."""
        twin: Any = copy.copy(self)
        for name in ("chronicle", "_present", "_tracks", "_cut_at"):
            setattr(twin, name, getattr(self, name).copy())
        twin._world, twin._tracker = world, self._tracker and self._tracker.copy_for(world)
        return twin

    def take_in(self, edits: list[NamedEdit]) -> None:
        """Note what has happened to the strands at the next tick."""
        self.tick += 1
        changed = False
        if not self._tracker or self._tracker.arrive(edits):
            found = topology(self._world)
            # In a world with tracks, the open strands are only debris.
            strands = found.strands + ([] if self._tracker else found.open_strands)
            if len(strands) > MAX_STRANDS:
                raise HopfloomError(
                    f"at tick {self.tick:,} there are {len(strands):,} strands, and a story follows at most "
                    f"{MAX_STRANDS:,} at once; use a smaller box or a smoother start, or count them with hl.topology"
                )
            now = {_key(strand): strand for strand in strands}
            gone = {serial: strand for serial, strand in self._present.items() if not now.pop(_key(strand), None)}
            if changed := bool(gone or now):
                self._explain(gone, list(now.values()), edits)
        if self._tracker:
            self._tracker.depart(list(self._present.values()) if changed else None)

    def _explain(self, gone: Strands, fresh: list[Strand], edits: list[NamedEdit]) -> None:
        """Record the events that turned the `gone` strands of the tick before into the `fresh` ones of this tick."""
        self.chronicle.settle(self.tick)
        earlier, serials = self._present.copy(), list(gone)
        moved = matching.carried(list(gone.values()), fresh)
        for n, k in moved.items():
            self._present[serials[k]] = fresh[n]
            del gone[serials[k]]
        fresh = [strand for n, strand in enumerate(fresh) if n not in moved]
        laid_by = weavers(fresh, edits)
        changes = self._changes(gone, fresh, laid_by)
        # Forgetting a flicker may bring back a track, so the strands are then matched again.
        upset = [(k, change) for change in changes if not change.has_only_moved for k in change.sources if k in gone]
        if flickers := [k for k, change in upset if self._forget_if_a_flicker(k, goes_on=k in change.results)]:
            changes = self._changes({k: gone[k] for k in gone.keys() - flickers}, fresh, laid_by)
        for change in changes:
            for serial in change.sources:
                self._present.pop(serial, None)
            if change.has_only_moved:
                self._present |= change.results

        longest = heapq.nlargest(MOST_BYSTANDERS, self._present.items(), key=lambda item: len(item[1].nodes))
        bystanders = {serial: (earlier[serial], strand) for serial, strand in longest if strand.is_loop_in_space}
        woven: dict[str, list[tuple[int, Strand]]] = defaultdict(list)
        for change in changes:
            if not change.results:
                self._lose(change)
            elif change.sources:
                self._reconnect(change, bystanders)
            elif change.weaver:
                woven[change.weaver] += change.results.items()
            else:
                self._record("formed", change, Names([], [*map(name_of, change.results.values())], {}))
        for weaver, laid in woven.items():
            for members, name in sorted(gathered([strand for _, strand in laid])):
                change = Change({}, dict(laid[k] for k in members))
                self._record("woven", change, Names([], [name], {}), Break(None, {weaver: 1.0}))

    def _changes(self, gone: Strands, fresh: list[Strand], laid_by: list[str | None]) -> list[Change]:
        """Match the fresh strands with the gone ones and the tracks, and give each fresh strand its number."""
        old = sorted(gone.items()) + list(self._tracks.items())
        strands, changes = [strand for _, strand in old], []
        for found in matching.match(strands[: len(gone)], strands[len(gone) :], fresh, list(map(bool, laid_by))):
            sources = dict(old[k] for k in found.old)
            results = {old[found.heirs[n]][0] if n in found.heirs else self._serial(): fresh[n] for n in found.new}
            is_one = len(sources) == len(results) == 1 and sources.keys() <= gone.keys()
            moved = is_one and len({(s.closed, s.winding) for s in (*sources.values(), *results.values())}) == 1
            changes.append(Change(sources, results, found.seam, moved, laid_by[found.new[0]] if results else None))
        return changes

    def _forget_if_a_flicker(self, serial: int, goes_on: bool) -> bool:
        """If a strand that has just changed appeared only a few ticks ago, take it out of the story and return True.

        `goes_on` says whether one of this tick's strands carries on its number.
        """
        recent, strand = self.chronicle.latest(serial), self._present[serial]
        if not recent or serial not in recent.results:
            return False
        event = recent.event
        was_shed = recent.sources and serial not in recent.sources and name_of(strand) in event.after
        if recent.is_closure and len(recent.results) == 1:
            if event.kind == "woven" and (strand.length > SPECK or self._inspect(strand).blame.keys() - event.blame):
                return False
            self.chronicle.take_back(recent)
            self._tracks |= recent.sources
            self._release(strand, serial if serial in recent.sources else event.cause)
        elif was_shed and not goes_on and strand.length <= SPECK:
            self.chronicle.strike_out(recent, serial)
            self._release(strand, min(recent.sources))
        else:
            return False
        del self._present[serial]
        return True

    def _lose(self, change: Change) -> None:
        """Record that a strand has been cut, or has vanished."""
        ((serial, strand),) = change.sources.items()
        damage = self._inspect(strand)
        self._record("vanished" if damage.point is None else "cut", change, Names([name_of(strand)], [], {}), damage)
        self._release(strand, serial)
        if damage.point is not None:
            self._tracks[serial], self._cut_at[serial] = strand, damage.point

    def _reconnect(self, change: Change, bystanders: dict[int, tuple[Strand, Strand]]) -> None:
        """Record that some strands, or their tracks, have turned into others, unless they have only moved."""
        sources, results, first = change.sources, change.results, min(change.sources)
        whole = {serial: strand for serial, strand in sources.items() if not self._tracks.pop(serial, None)}
        recent = self.chronicle.latest(first)
        for serial, strand in whole.items():
            if not (change.has_only_moved and recent and recent.is_closure):  # it may yet be forgotten
                self._release(strand, serial)
        if change.has_only_moved and (change.seam is None or (recent and recent.event.tick == self.tick)):
            return
        names = names_of_change(sources, results, bystanders)
        is_same = len(sources) == len(results) and sorted(names.before) == sorted(names.after)
        if is_same and own_names(whole) == own_names(results) and (change.has_only_moved or recent):
            self._present |= results  # it is the same knot, or else the same strands are still touching
            return
        if (  # It undoes a reconnection that has only just happened.
            recent
            and not recent.tracks
            and (recent.results, len(recent.sources)) == (set(sources), len(results))
            and sorted(names.after) == sorted(recent.event.before)
            and all(self.chronicle.latest(serial) is recent for serial in recent.event.results)
        ):
            self.chronicle.take_back(recent)
            self._present.pop(first, None)
            self._present |= zip(_in_order(recent.sources), _in_order(results).values(), strict=True)
            return

        kind, was_open = "reconnected", not any(strand.closed for strand in whole.values())
        if len(sources) == len(results) == 1 and was_open and (is_same or whole) and _are_closed(results):
            kind = "healed"
        elif _are_closed(sources) and not any(strand.closed for strand in results.values()):
            kind = "cut"
        if kind != "reconnected":
            names = names_of_change(sources, results, bystanders={})
        damage = max(map(self._inspect, whole.values()), key=lambda found: bool(found.blame), default=UNEXPLAINED)
        places = (change.seam, damage.point, self._cut_at.get(first))
        damage = damage._replace(point=next((place for place in places if place is not None), None))
        self._record(kind, change, names, damage, tracks=len(sources) - len(whole))

    def _record(self, kind: str, change: Change, names: Names, damage: Break = UNEXPLAINED, tracks: int = 0) -> None:
        point = _middle(change.results or change.sources) if damage.point is None else damage.point
        sources, results = (sorted(side | names.partners) for side in (change.sources, change.results))
        place = tuple(point.round(3).tolist())
        event = Event(self.tick, kind, sources, results, names.before, names.after, place, damage.blame)
        self.chronicle.add(event, change.sources, change.results, names.partners, tracks)
        self._present |= change.results

    def _inspect(self, strand: Strand) -> Break:
        return self._tracker.inspect(strand) if self._tracker else UNEXPLAINED

    def _release(self, strand: Strand, cause: Cause | None) -> None:
        if self._tracker and cause is not None:
            self._tracker.release(strand, cause)

    def _serial(self) -> int:
        self._serials += 1
        return self._serials


def _key(strand: Strand) -> tuple[bytes, int]:
    return strand.polygon.tobytes(), strand.charge


def _are_closed(strands: Strands) -> bool:
    return all(strand.closed for strand in strands.values())


def _in_order(strands: Strands) -> Strands:
    """By name and then by length, which pairs the strands from before and after a flicker."""
    return dict(sorted(strands.items(), key=lambda item: (name_of(item[1]), len(item[1].nodes))))


def _middle(strands: Strands) -> Points:
    """The mean of the strands' points, inside the box."""
    points = np.concatenate([strand.path for strand in strands.values()])
    return points.sum(axis=0) / len(points) % next(iter(strands.values())).grid.extent
