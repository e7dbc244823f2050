"""Commands that change where the viewer looks."""

from collections.abc import Sequence

from hopfloom.app.model import steering
from hopfloom.app.model.controller import Controller
from hopfloom.base.parameters import POINT, Choice
from hopfloom.render.style import colour_names, numeric_colour_names
from hopfloom.render.view import CAMERA

TURN_RATE = 14  # degrees a second


def colours(controller: Controller) -> list[str]:
    """The colourings and registers that can be shown. A surface needs one number for each node."""
    return (numeric_colour_names if controller.view.mode == "surface" else colour_names)(controller.world)


def look_from(controller: Controller, preset: str) -> None:
    if (preset := Choice("home", *steering.PRESETS).check("camera", preset)) == "home":
        home = controller.session.home_view
        controller.look({name: getattr(home, name) for name in CAMERA})
    else:
        controller.look(dict(zip(CAMERA, steering.PRESETS[preset], strict=False)))
    controller.turning = False


def visit(controller: Controller, tick: int, point: Sequence[float]) -> None:
    """Go to an event of the story, and turn the camera to its place."""
    place = controller.world.grid.vector("point", POINT.check("point", point))
    controller.transport.seek(tick)
    controller.look(steering.facing(controller.view, controller.camera, place, controller.session.home_view.zoom))
    controller.turning, controller.visited = False, (tick, place)


def turn(controller: Controller, seconds: float) -> None:
    controller.turning = controller.view.mode != "flat"
    controller.look({"azimuth": (controller.view.azimuth + controller.turning * TURN_RATE * seconds) % 360})


def move_slice(controller: Controller, places: int) -> None:
    if controller.view.mode == "slice":
        plane = controller.view.plane(controller.world.grid)
        controller.look({"position": min(max(plane.position + places, 0), plane.last)})
