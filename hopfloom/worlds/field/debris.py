"""Follows the quanta that edits and cut strands set loose, so that a story can say what cut each strand.

A *parcel* is an amount of quanta on one node with one cause. Parcels move as step 1 of the law sends quanta, and a node
sends the same share of each that it holds. The quanta that a strand was woven with are in no parcel until it is cut.
"""

import copy
from collections import defaultdict
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import BURST
from hopfloom.core.grid import Nodes
from hopfloom.knots.strands import Strand
from hopfloom.stories.causes import Break, NamedEdit
from hopfloom.stories.story import Cause
from hopfloom.worlds.field.settings import DEADLOCK, MAX_FLUX

if TYPE_CHECKING:
    from hopfloom.worlds.field.world import Field

SMALLEST_PARCEL = 0.02  # quanta
SMALLEST_SHARE = 0.05  # of the blame for a cut
SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
NOWHERE = np.empty(0, np.int32)


class Parcels(NamedTuple):
    nodes: Nodes = NOWHERE
    causes: NDArray[np.int32] = NOWHERE
    amounts: NDArray[Any] = np.empty(0)

    def where(self, chosen: NDArray[Any] | list[int]) -> "Parcels":
        return Parcels(self.nodes[chosen], self.causes[chosen], self.amounts[chosen])

    def on(self, nodes: Nodes) -> list[int]:
        """The places of the parcels on some nodes. The parcels must be in order of node."""
        spans = (np.searchsorted(self.nodes, nodes, side).tolist() for side in SIDES)
        return [k for span in map(range, *spans) for k in span]

    def plus(self, *others: "Parcels") -> "Parcels":
        return Parcels(*map(np.concatenate, zip(self, *others, strict=True)))


class Debris:
    """The field's `Tracker`. It replaces its arrays and never changes them, so copies share them."""

    def __init__(self, field: "Field") -> None:
        self._field, self._grid = field, field.grid
        self._causes: list[Cause] = []  # a parcel holds its cause's place in this list
        self._places: dict[Cause, int] = {}
        self._parcels = Parcels()
        self._sent, self._senders = Parcels(), NOWHERE  # what is on its way to the next tick, and where it set out
        self._jammed = Parcels()  # those that lay on congested nodes
        self._edits: list[NamedEdit] = []
        self._released: list[tuple[Nodes, Cause]] = []
        self._held, self._held_starts, self._held_spins = NOWHERE, NOWHERE, NOWHERE.astype(np.uint8)  # by the strands

    def copy_for(self, world: Any) -> Self:
        twin = copy.copy(self)
        twin._field, twin._causes, twin._places = world, self._causes.copy(), self._places.copy()
        return twin

    def arrive(self, edits: list[NamedEdit]) -> bool:
        self._edits, self._released = edits, []
        if len(self._sent.nodes):
            self._parcels = self._merged(self._parcels.plus(self._sent))
        # If the strands hold all the matter, there can be no other strand.
        held = self._occupancy(self._held)
        return bool(
            held.sum() != self._field.ledger.present
            or not np.array_equal(self._field.read("spin", self._held), self._held_spins)
            or not np.add.reduceat(held, self._held_starts).all()
        )

    def inspect(self, strand: Strand) -> Break:
        nodes = strand.nodes
        turned = nodes[self._targets(nodes, self._field.read("spin", nodes)) != np.roll(nodes, -1)]
        point = self._grid.points(turned[0]) if len(turned) and self._occupancy(nodes).any() else None
        for name, _, edited in reversed(self._edits):
            if edited is None or np.isin(turned if len(turned) else nodes, edited).any():
                return Break(point, {name: 1.0})

        # A spin is turned by quanta that arrive from the side, or by a jam on a neighbour. Failing those, it was heat.
        around, arrivals = np.union1d(turned, self._neighbours(turned)), self._sent.on(turned)
        from_the_side = self._sent.where(arrivals).where(~np.isin(self._senders[arrivals], nodes))
        suspects = from_the_side.plus(self._jammed.where(self._jammed.on(around)))
        if not len(suspects.nodes):
            suspects = self._parcels.where(self._parcels.on(around))
        amounts: dict[int, float] = defaultdict(float)
        for number, amount in zip(suspects.causes.tolist(), suspects.amounts.tolist(), strict=True):
            amounts[number] += amount
        ranked = sorted(amounts, key=amounts.__getitem__, reverse=True)
        blamed = ranked[:1] + [k for k in ranked[1:] if amounts[k] > SMALLEST_SHARE * suspects.amounts.sum()]
        return Break(point, {self._causes[k]: amounts[k] for k in blamed})

    def release(self, strand: Strand, cause: Cause) -> None:
        self._released.append((strand.nodes, cause))

    def depart(self, strands: list[Strand] | None) -> None:
        if strands is not None:
            self._held = np.concatenate([NOWHERE, *(strand.nodes for strand in strands)])
            self._held_starts = np.cumsum([0, *(len(strand.nodes) for strand in strands)])[:-1]
            self._held_spins = self._field.read("spin", self._held)
        laid = [(nodes, name) for name, registers, nodes in self._edits if "quanta" in registers]
        if claims := self._released + [(self._field.occupied() if n is None else n, name) for n, name in laid]:
            self._claim(claims[::-1])
        if len(self._parcels.nodes):
            self._send()
        else:
            self._sent, self._senders, self._jammed = Parcels(), NOWHERE, Parcels()

    def _claim(self, claims: list[tuple[Nodes, Cause]]) -> None:
        """Blame all the quanta on some nodes on the first cause that claims them, unless they are on a strand."""
        for _, cause in claims:
            if self._places.setdefault(cause, len(self._causes)) == len(self._causes):
                self._causes.append(cause)
        causes = np.array([self._places[cause] for _, cause in claims], np.int32).repeat([len(n) for n, _ in claims])
        nodes, first = np.unique(np.concatenate([nodes for nodes, _ in claims]), return_index=True)
        claimed = Parcels(nodes, causes[first], self._occupancy(nodes).astype(float))
        claimed = claimed.where(~np.isin(nodes, self._held))
        self._parcels = self._merged(self._parcels.where(~np.isin(self._parcels.nodes, claimed.nodes)).plus(claimed))

    def _send(self) -> None:
        """Split the parcels into those that stay and those that are sent. Edits and losses shrink them first."""
        settings, degree = vars(self._field.settings), len(self._grid.ports)
        flow_cap, deadlock = settings.get("flow_cap", MAX_FLUX), settings.get("deadlock", DEADLOCK)
        nodes, of_parcel = np.unique(self._parcels.nodes, return_inverse=True)
        quanta, spins, occupancy = (
            self._field.read("quanta", nodes),
            self._field.read("spin", nodes),
            self._occupancy(nodes),
        )
        claimed = np.bincount(of_parcel, self._parcels.amounts)
        amounts = self._parcels.amounts * np.minimum(1, occupancy / np.maximum(claimed, 1e-9))[of_parcel]
        parcels = self._parcels._replace(amounts=amounts)
        self._jammed = parcels.where((occupancy > flow_cap)[of_parcel])

        targets = self._targets(nodes, spins)
        is_walled = self._grid.boundary == "wall"
        blocked = np.where(targets < 0, is_walled, self._occupancy(np.maximum(targets, 0)) > deadlock)
        sent = np.where(blocked | (spins == 0), 0, np.minimum(quanta, flow_cap) / np.maximum(occupancy, 1))
        bursting = (spins == BURST)[of_parcel]
        moving = np.where(bursting, 0, amounts * sent[of_parcel])
        sprayed = parcels.where(np.flatnonzero(bursting).repeat(degree))
        leaving = Parcels(targets[of_parcel], parcels.causes, moving).plus(
            Parcels(self._neighbours(parcels.nodes[bursting]).ravel(), sprayed.causes, sprayed.amounts / degree)
        )
        arriving = np.flatnonzero((leaving.nodes >= 0) & (leaving.amounts >= SMALLEST_PARCEL))
        arriving = arriving[np.argsort(leaving.nodes[arriving])]
        self._sent, self._senders = leaving.where(arriving), np.append(parcels.nodes, sprayed.nodes)[arriving]
        staying = parcels._replace(amounts=np.where(bursting, 0, amounts - moving))
        self._parcels = staying.where(staying.amounts >= SMALLEST_PARCEL)

    def _merged(self, parcels: Parcels) -> Parcels:
        keys, of_parcel = np.unique(parcels.nodes.astype(np.int64) << 32 | parcels.causes, return_inverse=True)
        return Parcels((keys >> 32).astype(np.int32), keys.astype(np.int32), np.bincount(of_parcel, parcels.amounts))

    def _occupancy(self, nodes: Nodes) -> NDArray[np.int32]:
        return self._field.read("quanta", nodes).astype(np.int32) + self._field.read("buffer", nodes)

    def _targets(self, nodes: Nodes, spins: NDArray[Any]) -> Nodes:
        """The node that each spin aims at, or -1 if it is not aimed or points out of the box."""
        grid = self._grid
        sites = grid.sites(nodes) + grid.ports.take(spins.astype(int) - 1, axis=0, mode="clip")
        inside = grid.boundary == "periodic" or ((sites >= 0) & (sites < grid.size)).all(axis=-1)
        return np.where(inside & (spins > 0) & (spins < BURST), grid.nodes(sites), -1)

    def _neighbours(self, nodes: Nodes) -> Nodes:
        if not len(nodes):
            return nodes
        return self._targets(nodes[:, None], np.arange(1, len(self._grid.ports) + 1))
