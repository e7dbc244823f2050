"""The edits of each tick of a replay: the names by which a story blames them, and the nodes that they wrote to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.engine import Engine
from hopfloom.core.grid import Nodes
from hopfloom.core.timeline import NEVER, Event, Scheduled
from hopfloom.core.world import World
from hopfloom.knots.strands import Strand


class NamedEdit(NamedTuple):
    """An edit, with a name such as "throw at tick 20".

    A hand edit of whole arrays, such as `world["quanta"] = values`, counts only where it changed a value.
    """

    name: str
    nodes: Nodes  # that it wrote to, in order
    filled: Nodes  # those whose matter it laid

    def wrote_to(self, nodes: Nodes) -> NDArray[np.bool_]:
        return self.nodes.searchsorted(nodes, "right") > self.nodes.searchsorted(nodes, "left")


def replay(world: World[Any], ticks: Iterable[int]) -> Iterator[list[NamedEdit]]:
    """Takes a world to each tick in turn, and yields the edits of that tick."""
    timeline = world.history.timeline
    repeating = [entry for entry in timeline.schedule if entry.ticks.step != NEVER]
    for tick in ticks:
        unedited = _before_edits(world, tick) if any(map(_is_assignment, timeline.events_at(tick))) else None
        world.seek(tick)
        events, edits = timeline.events_at(tick), []
        for event, name in zip(events, _names(events, repeating), strict=True):
            if unedited and _is_assignment(event):
                edits.append(NamedEdit(name, *_write_and_compare(unedited, event)))
                continue
            if unedited:
                unedited.write(event.edit)
            if arrays := dict(event.edit.packed):
                nodes = np.sort(arrays["nodes"].unpack()) if "nodes" in arrays else _all_nodes(world)
                lays_matter = any(world.layout[key].amount for key in arrays if key in world.layout)
                edits.append(NamedEdit(name, nodes, nodes if lays_matter else nodes[:0]))
        yield edits


def weavers(strands: list[Strand], edits: list[NamedEdit]) -> list[str | None]:
    """For each strand, the name of the edit that completed it, if one tick's edits wrote to all of its nodes."""
    names: list[str | None] = [None] * len(strands)
    if strands and edits:
        nodes = np.concatenate([strand.nodes for strand in strands])
        starts, written = np.cumsum([0, *(len(strand.nodes) for strand in strands)])[:-1], np.zeros(len(nodes), bool)
        for edit in edits:
            written |= edit.wrote_to(nodes)
            for k in np.flatnonzero(np.logical_and.reduceat(written, starts)):
                names[k] = names[k] or edit.name
    return names


def _names(events: Sequence[Event], repeating: Sequence[Scheduled]) -> Iterator[str]:
    """Names the edits of one tick. All the edits of an action that repeats share a name, as in "beam from tick 0"."""
    seen = Counter[str]()
    for tick, label, by_hand, *_ in events:
        starts = [ticks.start for action, ticks in repeating if tick in ticks and action.verb() == label]
        if starts and not by_hand:
            yield f"{label} from tick {starts[0]}"
        else:
            seen[label] += 1
            noun, number = label.replace("set ", "change of ", 1), f" #{seen[label]}" if seen[label] > 1 else ""
            yield f"{noun}{number} at tick {tick}"


def _is_assignment(event: Event) -> bool:
    """Whether it is a hand edit that writes whole arrays."""
    return event.by_hand and bool(event.edit.packed) and "nodes" not in dict(event.edit.packed)


def _before_edits(world: World[Any], tick: int) -> Engine:
    """A spare engine that holds the law's result at a tick, without the edits of that tick."""
    engine = world.history.engine.sibling()
    if tick:
        world.seek(tick - 1)
        engine.restore(world.history.engine.snapshot())
        engine.advance(tick - 1, 1)
    else:
        world.history.keyframes.latest(0).restore(engine)
    return engine


def _write_and_compare(engine: Engine, event: Event) -> tuple[Nodes, Nodes]:
    """Applies an edit, and returns the nodes that it changed and those at which it added matter."""
    before = {name: engine.read(name, None) for name, _ in event.edit.packed if name in engine.layout}
    engine.write(event.edit)
    changed, grown = np.zeros((2, engine.grid.count), bool)
    for name, old in before.items():
        new, register = engine.read(name, None), engine.layout[name]
        changed |= register.any_by_node(new != old)
        grown |= register.any_by_node(new > old) & register.amount
    return np.flatnonzero(changed).astype(np.int32), np.flatnonzero(grown).astype(np.int32)


def _all_nodes(world: World[Any]) -> Nodes:
    return np.arange(world.grid.count, dtype=np.int32)
