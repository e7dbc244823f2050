"""`Tow`, which drags a woven object through a field."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hopfloom._native import VACUUM_HEAT
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, POINT, Text
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.knots.strands import topology
from hopfloom.worlds.field.sites import within
from hopfloom.worlds.field.world import Field

CARRIED = ("quanta", "spin", "buffer", "heat")


@dataclass(frozen=True)
class Tow(Action):
    """Lifts the closed strands of a woven object and lays them one hop on. Schedule it with `every` to keep towing.

    This is an outside force: the law itself never moves a knot. A strand that has been cut is let go, and the object
    stops at an open or walled edge.
    """

    worlds = ("field",)

    direction: Annotated[tuple[float, ...], DIRECTION, "The way to go. Hops zigzag so as to follow it."]
    what: Annotated[str, Text(), "The name of the weave to tow; by default the latest one with no name."] = ""
    only: Annotated[tuple[float, ...] | None, POINT, "Keep hold of just the strand nearest to this point."] = None

    def resolve(self, world: Field) -> Edit:
        grid, last = world.grid, world.latest_edit(self.what)
        if last is None or "held" not in last.memo:
            wanted = f"named {self.what!r}" if self.what else "without a name"
            raise HopfloomError(f"there is no weave {wanted} to tow; give `what` the name of an earlier Weave")
        held = self._still_closed(world, last.memo["held"])
        hop, drift = self._next_hop(grid, last.memo.get("drift", np.zeros(3)))
        sites = grid.sites(held) + hop
        if not len(held) or not within(grid, sites).all():
            return Edit.of().about(self.what, held=held)

        landing = grid.nodes(sites)
        nodes = np.union1d(held, landing)
        lifted, laid = np.searchsorted(nodes, held), np.searchsorted(nodes, landing)
        values = {name: world.read(name, nodes).astype(np.int64) for name in CARRIED}
        load = {name: values[name][lifted] for name in CARRIED}
        for name in CARRIED:
            values[name][lifted] = VACUUM_HEAT if name == "heat" else 0

        # Where it lands on other matter the quanta add up, and the heavier of the two keeps its spin.
        ours, theirs = load["quanta"] + load["buffer"], (values["quanta"] + values["buffer"])[laid]
        values["spin"][laid] = np.where(theirs > ours, values["spin"][laid], load["spin"])
        values["heat"][laid] = np.maximum(values["heat"][laid], load["heat"])
        values["quanta"][laid] = np.minimum(ours + theirs, 255)
        values["buffer"][laid] = np.clip(ours + theirs - 255, 0, 255)
        return world.patch(nodes, values).about(self.what, held=landing, drift=drift)

    def _still_closed(self, world: Field, held: Nodes) -> Nodes:
        found = topology(world)
        whole = ~np.isin(found.owners, found.owners[~np.isin(found.nodes, held)])
        nodes, owners = found.nodes[whole], found.owners[whole]
        if len(nodes) and self.only is not None:
            distances = np.linalg.norm(world.grid.points(nodes) - world.grid.vector("only", self.only), axis=1)
            return nodes[owners == owners[distances.argmin()]]
        return nodes

    def _next_hop(self, grid: Grid, drift: Points) -> tuple[Nodes, Points]:
        """The next hop, and how far off its line the object then is. Of the forward hops, the one that strays least is
        taken.
        """
        heading = grid.vector("direction", self.direction)
        heading /= abs(heading).max()
        heading /= np.linalg.norm(heading)
        hops = grid.ports[grid.ports @ heading > 0.6]
        drifts = drift + hops - np.outer(hops @ heading, heading)
        best = np.linalg.norm(drifts, axis=1).round(9).argmin()
        return hops[best], drifts[best]
