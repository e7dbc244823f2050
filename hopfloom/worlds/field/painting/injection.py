"""The injection matrix: how a stamp's registers meet those of the field. docs/skin.md states it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import BURST
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Nodes
from hopfloom.worlds.field.sites import within
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.world import Field, warm

Registers = Mapping[str, Any]  # each an array with a value for each node, or one number

DENSE = 180  # a node with more quanta takes no dose
HEAT_PER_LOSS = 10


class Doses(NamedTuple):
    """Each is 0 to 1, or None if its channel is off."""

    density: float | None
    heat: float | None
    spin: float | None


def inject(field: Field, nodes: Nodes, stamp: Registers, doses: Doses, replace: bool = False) -> Edit:
    """`stamp` has every register. With `replace`, each channel that is on acts as it does when all three are."""
    old = {name: field.read(name, nodes).astype(np.int32) for name in REGISTERS}
    new, spilt = {}, 0
    if replace or None not in doses:
        shares = dict.fromkeys(("quanta", "buffer", "tension"), doses.density) | {"heat": doses.heat}
        for name, share in shares.items():
            new[name] = np.rint(old[name] + (share or 0) * (stamp[name] - old[name]))
    else:
        dose = np.rint((doses.density or 0) * np.add(stamp["quanta"], stamp["buffer"], dtype=float))
        taken = np.where(old["quanta"] > DENSE, 0, np.minimum(dose, 510 - old["quanta"] - old["buffer"]))
        new["quanta"] = np.minimum(old["quanta"] + taken, 255)
        new["buffer"] = old["buffer"] + taken - (new["quanta"] - old["quanta"])
        if doses.heat is None:  # matter is still laid warm, or it would not show until the next tick
            heat = np.maximum(old["heat"], np.minimum(warm(taken), stamp["heat"]) * (taken > 0))
        else:
            heat = old["heat"] + np.rint(np.multiply(doses.heat, stamp["heat"]))
        new["heat"], spilt = np.minimum(heat + HEAT_PER_LOSS * (dose - taken), 65_535), int((dose - taken).sum())
    if doses.spin is not None:
        new["spin"] = _blended(field, nodes, np.broadcast_to(stamp["spin"], nodes.shape), doses.spin)
    arrays = {name: values.astype(field.registers[name]) for name, values in new.items()}
    return Edit.of({"nodes": nodes, **arrays, "thermalized": np.array([spilt], np.int64)})


def _blended(field: Field, nodes: Nodes, own: NDArray[Any], share: float) -> NDArray[Any]:
    if share == 1:
        return own
    grid, sites = field.grid, field.grid.sites(nodes)
    directions, ambient = grid.directions, np.zeros(sites.shape)
    for hop in grid.ports:
        ambient += directions[field.read("spin", grid.nodes(sites + hop)) * within(grid, sites + hop)]
    ambient = ambient.round(9) / np.maximum(np.linalg.norm(ambient, axis=1, keepdims=True), 1e-3)
    spins = grid.nearest_spins((1 - share) * ambient + share * directions[own])
    return np.where((own == BURST) & (share >= 0.5), BURST, spins)
