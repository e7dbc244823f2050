"""Turns the strands of one tick after another into events."""

import copy
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.knots.naming import UNKNOT
from hopfloom.knots.strands import Strand, topology
from hopfloom.stories import matching
from hopfloom.stories.causes import Break, HasCauses, NamedEdit
from hopfloom.stories.naming import gathered, hands_of, name_of
from hopfloom.stories.story import Cause, Event

FLICKER = 8  # a change that is undone in fewer ticks than this is left out of the story
MOST_BYSTANDERS = 8  # the longest other strands, which are checked for links with those that reconnect

Cast = dict[int, Strand]  # strands by serial number. A flicker uses up a number, so these are not yet the ids.


class Record(NamedTuple):
    """An event in serial numbers, with what the lifelines need to know of its results."""

    event: Event
    names: list[str]
    closed: list[bool]


class Recent(NamedTuple):
    """An event that may yet prove to be a flicker, with the strands that changed in it."""

    record: Record
    sources: Cast
    results: set[int]
    were_closed: bool  # whether any of the sources was there until then, and was not just a track


class Narrator:
    """The story so far, and all that is needed to carry it on.

    Args:
        world: It is read at each `take_in`, and must then be one tick further on.
    """

    def __init__(self, world: World[Any]) -> None:
        self.tick, self.records = -1, list[Record]()
        self._world, self._tracker = world, world.tracker() if isinstance(world, HasCauses) else None
        self._present: Cast = {}
        self._tracks: Cast = {}  # the last shapes of the strands that are cut
        self._recent: list[Recent] = []
        self._serials = 0

    def copy_for(self, world: World[Any] | None) -> Self:
        """An independent narrator at the same tick, which reads `world`. With None it can only be copied again."""
        twin: Any = copy.copy(self)
        twin.records, twin._present, twin._tracks = self.records.copy(), self._present.copy(), self._tracks.copy()
        twin._recent, twin._world = self._recent.copy(), world
        twin._tracker = self._tracker and self._tracker.copy_for(world)
        return twin

    def take_in(self, edits: list[NamedEdit]) -> None:
        """Note what has happened to the strands at the next tick."""
        self.tick += 1
        self._recent = [recent for recent in self._recent if self.tick - recent.record.event.tick < FLICKER]
        changed = False
        if not self._tracker or self._tracker.arrive(edits):
            found = topology(self._world)
            # In a world with tracks, the open strands are only debris.
            now = {_key(strand): strand for strand in found.strands + ([] if self._tracker else found.open_strands)}
            gone = {serial: strand for serial, strand in self._present.items() if not now.pop(_key(strand), None)}
            if changed := bool(gone or now):
                self._explain(gone, list(now.values()), edits)
        if self._tracker:
            self._tracker.depart(list(self._present.values()) if changed else None)

    def _explain(self, gone: Cast, fresh: list[Strand], edits: list[NamedEdit]) -> None:
        earlier, serials = self._present.copy(), list(gone)
        moved = matching.carried(list(gone.values()), fresh)
        for n, k in moved.items():
            self._present[serials[k]] = fresh[n]
            del gone[serials[k]]
        fresh = [strand for n, strand in enumerate(fresh) if n not in moved]
        layers, old = _layers(fresh, edits), gone | self._tracks
        laid = [layer is not None for layer in layers]
        serials, changes = list(old), []
        woven: dict[str, list[Strand]] = {}
        for found in matching.match(list(gone.values()), list(self._tracks.values()), fresh, laid):
            sources = {serials[k]: old[serials[k]] for k in found.old}
            if len(found.old) == len(found.new) == 1 and _is_alike(
                gone.get(serials[found.old[0]]), fresh[found.new[0]]
            ):
                self._present[serials[found.old[0]]] = fresh[found.new[0]]
                if found.seam is None and not self._tracker:
                    continue
            elif not sources and (layer := layers[found.new[0]]):
                woven.setdefault(layer, []).append(fresh[found.new[0]])
                continue
            else:
                for serial in sources:
                    self._present.pop(serial, None)
            results = {serials[found.heirs[n]] if n in found.heirs else self._serial(): fresh[n] for n in found.new}
            changes.append((sources, results, found.seam))

        # Every break is inspected before any debris is released, so that the order of the strands does not matter.
        breaks = {serial: self._tracker.inspect(strand) for serial, strand in gone.items()} if self._tracker else {}
        steady = {serial: (earlier[serial], strand) for serial, strand in self._present.items()}
        for sources, results, seam in changes:
            if sources and results:
                self._reconnect(sources, results, seam, [breaks[k] for k in sources if k in breaks], steady)
            elif results:
                self._record("formed", {}, results, [], [*map(name_of, results.values())], _middle(results))
            else:
                ((serial, strand),) = sources.items()
                self._lose(serial, strand, breaks.get(serial, Break(None, {})))
        for layer, strands in woven.items():
            for members, name in sorted(gathered(strands)):
                results = {self._serial(): strands[k] for k in members}
                self._record("woven", {}, results, [], [name], _middle(results), {layer: 1.0})

    def _lose(self, serial: int, strand: Strand, damage: Break) -> None:
        """A strand has been cut, or has vanished."""
        heir: Cause | None = serial
        recent = self._latest({serial})
        if recent and _was_a_flicker(recent, serial, damage):
            self._take_back(recent)
            if not recent.were_closed:
                self._tracks |= recent.sources
                heir = serial if recent.sources else recent.record.event.cause
        else:
            kind, sources = "vanished" if damage.point is None else "cut", {serial: strand}
            point = _middle(sources) if damage.point is None else damage.point
            self._record(kind, sources, {}, [name_of(strand)], [], point, damage.blame)
            if kind == "cut":
                self._tracks[serial] = strand
        if self._tracker and heir is not None:
            self._tracker.release(strand, heir)

    def _reconnect(
        self,
        sources: Cast,
        results: Cast,
        seam: Points | None,
        breaks: list[Break],
        steady: dict[int, tuple[Strand, Strand]],
    ) -> None:
        """Some strands, or their tracks, have turned into others. `steady` has the rest, before and after."""
        were_closed = bool(sources.keys() - self._tracks.keys())
        for serial, strand in sources.items():
            if not self._tracks.pop(serial, None) and self._tracker:
                self._tracker.release(strand, serial)
        has_only_moved = sources.keys() == results.keys() <= steady.keys()
        if has_only_moved and (seam is None or self._is_told_already(sources)):
            return
        others = {serial: pair for serial, pair in steady.items() if serial not in sources}
        partners, before, after = _names(sources, results, others)
        is_same = len(sources) == len(results) and sorted(before) == sorted(after)
        if is_same and hands_of(list(sources.values())) != hands_of(list(results.values())):
            is_same, before, after = False, *([strand.label for strand in cast.values()] for cast in (sources, results))
        if has_only_moved and is_same:
            return
        recent = self._latest(set(sources))
        if recent and recent.were_closed and recent.results == sources.keys() and _is_undone(recent, results, after):
            self._take_back(recent)
            self._present |= zip(_by_length(recent.sources), _by_length(results).values(), strict=True)
            return

        all_closed = [all(strand.closed for strand in cast.values()) for cast in (sources, results)]
        kind = "healed" if is_same and not were_closed and len(sources) == 1 else "reconnected"
        if all_closed[0] and not any(strand.closed for strand in results.values()):
            kind = "cut"
        if kind == "healed":
            partners, before = {}, [*map(name_of, sources.values())]
            after = before.copy()
        if seam is None:
            seam = next((damage.point for damage in breaks if damage.point is not None), self._last_point(sources))
        blame = next((damage.blame for damage in breaks if damage.blame), {})
        self._record(kind, sources, results, before, after, seam, blame, partners, were_closed)

    def _record(
        self,
        kind: str,
        sources: Cast,
        results: Cast,
        before: list[str],
        after: list[str],
        point: Points,
        blame: Mapping[Cause, float] = {},
        partners: Mapping[int, Strand] = {},
        were_closed: bool = False,
    ) -> None:
        """Add an event. Its `partners` did not change, but they are part of a link that did."""
        involved = dict(sorted({**results, **partners}.items()))
        place = tuple(point.round(3).tolist())
        event = Event(self.tick, kind, sorted([*sources, *partners]), list(involved), before, after, place, dict(blame))
        record = Record(event, [*map(name_of, involved.values())], [strand.closed for strand in involved.values()])
        self.records.append(record)
        self._recent.append(Recent(record, sources, set(results), were_closed))
        self._present |= results

    def _latest(self, serials: set[int]) -> Recent | None:
        """The recent event that made these strands, unless any of its results has had a part in another since."""
        later = set[int]()
        for recent in reversed(self._recent):
            if serials <= recent.results:
                return None if later & recent.results else recent
            later.update(recent.record.event.sources)
        return None

    def _take_back(self, recent: Recent) -> None:
        self._recent = [other for other in self._recent if other is not recent]
        del self.records[next(k for k in range(-1, -len(self.records) - 1, -1) if self.records[k] is recent.record)]

    def _is_told_already(self, strands: Cast) -> bool:
        events = (recent.record.event for recent in self._recent)
        return any(event.tick == self.tick and strands.keys() & set(event.results) for event in events)

    def _last_point(self, strands: Cast) -> Points:
        """Where these strands were last cut, if they are tracks, and otherwise the middle of the shortest."""
        if self._tracker:
            for event in (record.event for record in reversed(self.records)):
                if event.kind == "cut" and event.sources[0] in strands:
                    return np.array(event.point)
        return _middle(strands)

    def _serial(self) -> int:
        self._serials += 1
        return self._serials


def _key(strand: Strand) -> tuple[bytes, int]:
    return strand.polygon.tobytes(), strand.charge


def _is_alike(old: Strand | None, new: Strand) -> bool:
    return old is not None and (old.closed, old.winding) == (new.closed, new.winding)


def _layers(strands: list[Strand], edits: list[NamedEdit]) -> list[str | None]:
    """For each strand, the name of the last of this tick's edits that wrote to all of its nodes."""
    layers: list[str | None] = [None] * len(strands)
    if strands and edits:
        nodes, starts = np.concatenate([s.nodes for s in strands]), np.cumsum([0, *(len(s.nodes) for s in strands)])
        written = np.zeros(len(nodes), bool)
        for name, _, edited in edits:
            touched = np.ones(len(nodes), bool) if edited is None else np.isin(nodes, edited)
            written |= touched
            whole = np.logical_and.reduceat(written, starts[:-1]) & np.logical_or.reduceat(touched, starts[:-1])
            layers = [name if is_laid else layer for layer, is_laid in zip(layers, whole, strict=True)]
    return layers


def _names(sources: Cast, results: Cast, others: dict[int, tuple[Strand, Strand]]) -> tuple[Cast, list[str], list[str]]:
    """The other strands that share a listed link with those that changed, and the names of all before and after."""
    nearby = sorted(others, key=lambda serial: -len(others[serial][1].nodes))[:MOST_BYSTANDERS]
    casts = [cast | {k: others[k][side] for k in nearby} for side, cast in enumerate((sources, results))]
    partners = {
        serial
        for cast, changed in zip(casts, (sources, results), strict=True)
        for members, _ in (gathered(list(cast.values()), only_listed=True) if nearby else [])
        if members[0] < len(changed)
        for serial in np.array(list(cast))[members].tolist()
        if serial in others
    }
    before, after = (
        [name for _, name in gathered([strand for k, strand in cast.items() if k not in others or k in partners])]
        for cast in casts
    )
    return {serial: others[serial][1] for serial in partners}, _knots_first(before), _knots_first(after)


def _knots_first(names: list[str]) -> list[str]:
    return sorted(names, key=UNKNOT.__eq__)


def _was_a_flicker(recent: Recent, lost: int, damage: Break) -> bool:
    """Whether the loss of a strand leaves things as they were before a recent event."""
    event = recent.record.event
    if recent.were_closed:  # a small ring that came off a strand, and left it as it was
        is_shed = len(recent.sources) == 1 and recent.results - {lost} == recent.sources.keys()
        return is_shed and Counter(event.after) == Counter([*event.before, UNKNOT])
    is_struck = event.kind == "woven" and damage.blame.keys() - event.blame.keys()
    return recent.results == {lost} and not is_struck


def _is_undone(recent: Recent, results: Cast, after: list[str]) -> bool:
    return len(results) == len(recent.sources) and sorted(after) == sorted(recent.record.event.before)


def _by_length(strands: Cast) -> Cast:
    return dict(sorted(strands.items(), key=lambda item: len(item[1].nodes)))


def _middle(strands: Cast) -> Points:
    shortest = next(iter(_by_length(strands).values()))
    return shortest.path.mean(axis=0) % shortest.grid.extent
