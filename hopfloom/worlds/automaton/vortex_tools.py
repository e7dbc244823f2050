"""The viewer's tools under a law that has @weaving, such as the superfluid's."""

from typing import Any

from hopfloom.core.actions.throw import Throw
from hopfloom.knots.actions import Weave
from hopfloom.render.strands import traced
from hopfloom.render.style import Aim, Tool
from hopfloom.render.weave_tool import weave_tool
from hopfloom.worlds.automaton.world import Automaton


def _along_a_lattice_line(_: Throw, aim: Aim, world: Automaton) -> dict[str, Any]:
    """The ring flies along the line that the preview shows."""
    direction = world.grid.directions[world.grid.nearest_spin(aim.direction)]
    return {"target": aim.point.round(2), "direction": direction.round(4)}


THROW = Tool(
    "Click to throw a vortex ring at that place, or in 2D a pair.",
    Throw((0, 0), (1, 0), radius=8),
    ("radius",),
    _along_a_lattice_line,
    flies=True,
    slow=True,
)
WEAVE = weave_tool(
    "Click to weave a knotted vortex there.", Weave("3_1", radius=20), ("curves", "radius", "overwrite"), margin=4
)


def with_vortex_tools(world: Automaton, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a style, with these tools first if the law can weave. The pointer then hits the vortices."""
    if not world.can_weave:
        return fields
    tools = {"throw": THROW, "weave": WEAVE, **fields["tools"]}
    return fields | {"tools": tools, "matter": lambda world: traced(world).nodes}
