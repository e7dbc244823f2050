"""What a kind of world supplies so that the cuts in its story have causes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from hopfloom.core.grid import Nodes, Points
from hopfloom.core.timeline import Event, Scheduled
from hopfloom.knots.strands import Strand
from hopfloom.stories.story import Cause


class NamedEdit(NamedTuple):
    """An edit that writes to nodes, with the name by which a story blames it."""

    name: str
    registers: list[str]  # the names of what it writes
    nodes: Nodes | None  # None if it writes to all


class Break(NamedTuple):
    """How a strand stopped being what it was."""

    point: Points | None  # where it broke, or None if nothing is left of it
    blame: dict[Cause, float]  # a weight for each cause, with the largest first


class Tracker(Protocol):
    """Follows a world's matter through a run. Each tick begins with `arrive` and ends with `depart`."""

    def copy_for(self, world: object) -> Self:
        """An independent tracker in the same state, which reads another world with the same past."""

    def arrive(self, edits: list[NamedEdit]) -> bool:
        """Take in a new tick and its edits. Returns False only if the strands are sure to be as they were."""

    def inspect(self, strand: Strand) -> Break:
        """What happened to a strand of the tick before, which is no longer there."""

    def release(self, strand: Strand, cause: Cause) -> None:
        """From now on, blame `cause` for the matter that this strand held."""

    def depart(self, strands: list[Strand] | None) -> None:
        """End the tick, with its closed strands, or with None if they are as they were."""


@runtime_checkable
class HasCauses(Protocol):
    """A world in which a cut strand leaves a track, along which it may close again, and debris that can be followed."""

    def tracker(self) -> Tracker: ...


def named_edits(events: Sequence[Event], repeating: Sequence[Scheduled]) -> list[NamedEdit]:
    """Names the edits of one tick. All the edits of an action that repeats share a name, as in "beam from tick 0"."""
    named, seen = [], Counter[str]()
    for event in (event for event in events if event.edit.packed):
        starts = [ticks.start for action, ticks in repeating if event.tick in ticks and action.verb() == event.label]
        if starts and not event.by_hand:
            name = f"{event.label} from tick {starts[0]}"
        else:
            seen[event.label] += 1
            name = f"{event.label}{f' #{seen[event.label]}' * (seen[event.label] > 1)} at tick {event.tick}"
        arrays = dict(event.edit.packed)
        nodes = arrays.pop("nodes", None)
        named.append(NamedEdit(name, list(arrays), None if nodes is None else nodes.unpack()))
    return named


def weavers(strands: list[Strand], edits: list[NamedEdit]) -> list[str | None]:
    """For each strand, the name of the edit that completed it, if one tick's edits wrote to all of its nodes."""
    names: list[str | None] = [None] * len(strands)
    if strands and edits:
        nodes = np.concatenate([strand.nodes for strand in strands])
        starts, written = np.cumsum([0, *(len(strand.nodes) for strand in strands)])[:-1], np.zeros(len(nodes), bool)
        for name, _, edited in edits:
            touched = np.ones(len(nodes), bool) if edited is None else np.isin(nodes, edited)
            written |= touched
            completed = np.logical_and.reduceat(written, starts) & np.logical_or.reduceat(touched, starts)
            names = [earlier or (name if is_done else None) for earlier, is_done in zip(names, completed, strict=True)]
    return names
