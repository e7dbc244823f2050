"""The viewer's tool for any world that can weave."""

from typing import Any

from hopfloom.core.world import World
from hopfloom.knots.actions import Weave
from hopfloom.render.style import Aim, Tool


def weave_tool(help_line: str, first: Weave, options: tuple[str, ...], margin: float) -> Tool:
    """It weaves where the user clicks, moved in so that the curves stay `margin` inside the box."""

    def inside_the_box(weave: Weave, aim: Aim, world: World[Any]) -> dict[str, Any]:
        reach = world.grid.center.clip(max=(weave.radius or 0) + margin)
        return {"center": aim.point.clip(reach, world.grid.extent - reach).round(2)}

    def alone(weave: Weave) -> tuple[Weave, Any, str]:
        return weave.replace({"radius": None}), weave.curves, "Woven alone in an emptied box."

    return Tool(help_line, first, options, inside_the_box, dimensions=(3,), alone=alone, slow=True)
