"""What is left at the end of a run, as `hopfloom run` and sweeps report it."""

import contextlib
from typing import Any

from hopfloom.errors import HopfloomError
from hopfloom.knots.strands import Topology, topology
from hopfloom.worlds.field import Field
from hopfloom.worlds.world import World


def strands_left(world: World[Any]) -> tuple[Topology | None, dict[str, Any]]:
    """Only a loom has any."""
    if not isinstance(world, Field) or world.grid.dimensions != 3:
        return None, {}
    found, linking = topology(world), None
    with contextlib.suppress(HopfloomError):  # too many strands to link must not cost the rest of the report
        linking = found.total_linking
    return found, {"strands": len(found.strands), "knots": found.summary, "total_linking": linking}
