"""Everything that the user can ask of the controller. Buttons, keys, the help sheet and the window all read this."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hopfloom.app.controller import Controller
from hopfloom.render.colourings import COLOURINGS
from hopfloom.render.view import AXES, MODES


class Command(NamedTuple):
    name: str
    title: str
    key: str | None  # None for one that only a control gives
    run: Callable[..., None]


def _after(current: str, options: Iterable[str]) -> str:
    names = list(options)
    return names[(names.index(current) + 1) % len(names)]


def _next_mode(c: Controller) -> None:
    c.look({"mode": _after(c.view.mode, MODES[c.world.grid.dimensions])})


COMMANDS = {
    command.name: command
    for command in (
        Command("play", "Play or pause", "Space", lambda c: c.play(0 if c.playing else 1)),
        Command("reverse", "Play backwards", "B", lambda c: c.play(0 if c.playing < 0 else -1)),
        Command("back", "One tick back", "Left", lambda c: c.step(-1)),
        Command("forward", "One tick on", "Right", lambda c: c.step(1)),
        Command("far_back", "Ten ticks back", "Shift+Left", lambda c: c.step(-10)),
        Command("far_forward", "Ten ticks on", "Shift+Right", lambda c: c.step(10)),
        Command("rewind", "Rewind to the start", "Home", lambda c: c.seek(0)),
        Command("end", "Go to the end", "End", lambda c: c.seek(c.end)),
        Command("undo", "Undo", "Ctrl+Z", Controller.undo),
        Command("redo", "Redo", "Ctrl+Shift+Z", Controller.redo),
        Command("next_mode", "Volume or slice; torus or flat", "S", _next_mode),
        Command("next_axis", "Slice across the next axis", "X", lambda c: c.look({"axis": _after(c.view.axis, AXES)})),
        Command("slice_up", "Move the slice on", "Up", lambda c: c.move_slice(1)),
        Command("slice_down", "Move the slice back", "Down", lambda c: c.move_slice(-1)),
        Command("next_color", "Next colouring", "C", lambda c: c.look({"color": _after(c.view.color, COLOURINGS)})),
        Command("reset_camera", "Reset the camera", "R", Controller.reset_camera),
        Command("next_scene", "Next scene", "N", lambda c: c.open_scene(_after(c.scene, c.titles))),
        Command("throw", "Throw tool", "1", lambda c: c.choose_tool("throw")),
        Command("weave", "Weave tool", "2", lambda c: c.choose_tool("weave")),
        Command("weave_alone", "Weave in an emptied box", "W", Controller.weave_alone),
        Command("pause", "Pause", None, lambda c: c.play(0)),
        Command("scene", "Scene", None, Controller.open_scene),
        Command("seek", "Timeline", None, Controller.seek),
        Command("speed", "Ticks a second", None, Controller.set_speed),
        Command("look", "View", None, Controller.look),
        Command("options", "Tool", None, Controller.set_options),
        Command("configure", "Law", None, Controller.configure),
    )
}
KEYS = {command.key: command for command in COMMANDS.values() if command.key}
GESTURES = {"Click": "Throw or weave there", "Drag": "Orbit", "Shift+drag": "Pan", "Wheel": "Zoom"}
HELP = GESTURES | {key: command.title for key, command in KEYS.items()}
