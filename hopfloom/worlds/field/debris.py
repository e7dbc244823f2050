"""Follows the quanta that edits and cut strands set loose, so that a story can say what cut each strand.

The native `Parcels` move the labels. The quanta that a strand was woven with have no label until it is cut.
"""

import copy
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import Parcels
from hopfloom.core.grid import Nodes
from hopfloom.knots.strands import Strand
from hopfloom.stories.causes import Break
from hopfloom.stories.edits import NamedEdit
from hopfloom.stories.story import Cause
from hopfloom.worlds.field.settings import DEADLOCK, MAX_FLUX

if TYPE_CHECKING:
    from hopfloom.worlds.field.world import Field

SMALLEST_SHARE = 0.05  # of the blame for a cut
NOWHERE = np.empty(0, np.int32)


class Debris:
    """The field's `Tracker`."""

    def __init__(self, field: "Field") -> None:
        self._field, self._parcels = field, Parcels(field.grid.native)
        self._causes: list[Cause] = []  # a parcel holds its cause's number in this list
        self._numbers: dict[Cause, int] = {}
        self._edits: list[NamedEdit] = []  # of this tick
        self._released: list[tuple[Nodes, Cause]] = []  # at this tick
        self._hold([])

    def copy_for(self, world: Any) -> Self:
        twin = copy.copy(self)
        twin._field, twin._parcels = world, self._parcels.copy()
        twin._causes, twin._numbers = self._causes.copy(), self._numbers.copy()
        return twin

    def arrive(self, edits: list[NamedEdit]) -> bool:
        self._edits, self._released = edits, []
        # If the strands hold all the matter, there can be no other strand.
        held = self._occupancy(self._held)
        return bool(
            held.sum() != self._field.ledger.present
            or not np.array_equal(self._field.read("spin", self._held), self._held_spins)
            or not np.add.reduceat(held, list(self._starts.values())).all()
        )

    def inspect(self, strand: Strand) -> Break:
        nodes = strand.nodes
        turned = nodes[self._field.read("spin", nodes) != self._held_spins[self._starts[strand] :][: len(nodes)]]
        is_left = self._occupancy(nodes) > 0
        for edit in self._edits:
            is_left &= ~edit.wrote_to(nodes)
        point = self._field.grid.points(turned[0]) if len(turned) and is_left.any() else None
        for edit in self._edits:
            if edit.wrote_to(turned if len(turned) else nodes).any():
                return Break(point, {edit.name: 1.0})
        amounts = self._parcels.suspects(turned, nodes)
        ranked = sorted(amounts, key=amounts.__getitem__, reverse=True)
        blamed = ranked[:1] + [k for k in ranked[1:] if amounts[k] > SMALLEST_SHARE * sum(amounts.values())]
        return Break(point, {self._causes[k]: amounts[k] for k in blamed})

    def release(self, strand: Strand, cause: Cause) -> None:
        self._released.append((strand.nodes, cause))

    def depart(self, strands: list[Strand] | None) -> None:
        if strands is not None:
            self._hold(strands)
        if claims := self._released + [(edit.filled, edit.name) for edit in self._edits if len(edit.filled)]:
            self._claim(claims[::-1])
        if self._parcels.count():
            settings, nodes = vars(self._field.settings), self._field.occupied()
            quanta, buffer, spin = (self._field.read(name, nodes) for name in ("quanta", "buffer", "spin"))
            limits = settings.get("flow_cap", MAX_FLUX), settings.get("deadlock", DEADLOCK)
            self._parcels.send(nodes, quanta, buffer, spin, *limits)
        else:
            self._parcels = Parcels(self._field.grid.native)  # to forget the last congestion

    def _hold(self, strands: list[Strand]) -> None:
        """Note the closed strands' nodes and spins, one strand after another."""
        self._held = np.concatenate([NOWHERE, *(strand.nodes for strand in strands)])
        self._held_spins = self._field.read("spin", self._held)
        self._starts = dict(
            zip(strands, accumulate((len(strand.nodes) for strand in strands), initial=0), strict=False)
        )

    def _claim(self, claims: list[tuple[Nodes, Cause]]) -> None:
        """Blame all the quanta on some nodes on the first cause that claims them, unless they are on a strand."""
        for _, cause in claims:
            if self._numbers.setdefault(cause, len(self._causes)) == len(self._causes):
                self._causes.append(cause)
        causes = np.array([self._numbers[cause] for _, cause in claims], np.int32).repeat([len(n) for n, _ in claims])
        nodes, first = np.unique(np.concatenate([nodes for nodes, _ in claims]), return_index=True)
        is_loose = ~np.isin(nodes, self._held)
        self._parcels.claim(nodes[is_loose], causes[first[is_loose]], self._occupancy(nodes[is_loose]))

    def _occupancy(self, nodes: Nodes) -> NDArray[np.int32]:
        return self._field.read("quanta", nodes).astype(np.int32) + self._field.read("buffer", nodes)
