"""What `Weave` lays in a field: closed paths of aimed nodes, with beads of quanta that circulate on them."""

import logging

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Grid, Nodes
from hopfloom.knots import weaving
from hopfloom.knots.actions import Weave

BETWEEN_BEADS = 0.2  # the share of a bead's quanta that the strand holds between beads
BEAD_NODES = 3.2  # from a bead's middle to where it has fallen to 1/e
GOLDEN = (5**0.5 - 1) / 2


def beaded_paths(
    weave: Weave, grid: Grid, taken: Nodes
) -> tuple[Nodes, NDArray[np.uint8], NDArray[np.float64], dict[str, NDArray[np.generic]]]:
    """The nodes of the strands, clear of `taken`, with their spins and quanta, and the notes that the edit keeps."""
    paths, skipped, inflated = weaving.weave(grid, weave.placement(grid), taken)
    if unproved := [check for check in skipped if "whole link" not in check]:
        logging.getLogger("hopfloom").warning("woven, but too tangled to check %s", " or ".join(unproved))
    nodes, spins = (np.concatenate(parts) for parts in zip(*paths, strict=True))
    peaks = np.linspace(weave.quanta, weave.quanta * (1 - weave.taper), len(paths))
    # Phases a golden ratio apart keep the beads of different strands from lining up.
    loads = [peaks[k] * _beads(weave.beads, len(path), k * GOLDEN) for k, (path, _) in enumerate(paths)]
    quanta = np.maximum(1, np.rint(np.concatenate(loads)))
    return nodes, spins, quanta, {"held": nodes, "skipped": np.array(skipped, str), "inflated": np.array(inflated)}


def _beads(count: int, length: int, phase: float) -> NDArray[np.float64]:
    if not count:
        return np.ones(length)
    spacing = length / count
    from_bead = (np.arange(length) + round(phase * spacing) + spacing / 2) % spacing - spacing / 2
    bead = np.exp(-((from_bead / min(BEAD_NODES, spacing / 4)) ** 2))
    return BETWEEN_BEADS + (1 - BETWEEN_BEADS) * bead
