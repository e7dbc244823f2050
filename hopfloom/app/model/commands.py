"""Everything that the user can ask of the controller. Buttons, keys, the help sheet and the window all read this."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from hopfloom.app.model import looking, opening
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.steering import PRESETS
from hopfloom.base.parameters import Choice
from hopfloom.render.comparing import LAYOUTS
from hopfloom.render.view import AXES, STYLES, modes_of

# Commands that seek; of several in quick succession, only the last is carried out.
SEEKS = ("back", "forward", "far_back", "far_forward", "rewind", "end", "seek")


class Command(NamedTuple):
    name: str
    title: str
    key: str | None  # None for a command that has no shortcut
    run: Callable[..., object]
    # Whether it suits the world on show; if not, the help leaves it out.
    applies: Callable[[Controller], bool] = lambda _: True


def run(controller: Controller, name: str, *arguments: Any) -> None:
    command = COMMANDS[Choice(*COMMANDS).check("command", name)]
    if command.name in SEEKS:
        controller.end_drag()
    else:
        controller.catch_up()
    command.run(controller, *arguments)


def _after(current: Any, options: Iterable[Any]) -> Any:
    names = list(options)
    return names[(names.index(current) + 1) % len(names) if current in names else 0]


def _samples(c: Controller) -> bool:
    return c.style.brushes is not None


def _weaves(c: Controller) -> bool:
    return any(tool.alone for tool in c.tools.all.values())


def _slices(c: Controller) -> bool:
    return c.world.grid.dimensions == 3


def _step(ticks: int, c: Controller) -> None:
    c.transport.step(c.world, ticks)


def _next_mode(c: Controller) -> None:
    c.look({"mode": _after(c.view.mode, modes_of(c.world)[:2])})


def _toggle_surface(c: Controller) -> None:
    c.look({"mode": "volume" if c.view.mode == "surface" else "surface"})


def _next_color(c: Controller) -> None:
    c.look({"color": _after(c.view.color, looking.colours(c))})


def _split(c: Controller) -> None:
    c.look({"beside": None if c.view.beside else _after(c.view.color, looking.colours(c))})


def _next_layout(c: Controller) -> None:
    c.what_if.show(_after(c.what_if.layout, (None, *LAYOUTS)))


def _next_preset(c: Controller) -> None:
    by_angles = {angles: name for name, angles in PRESETS.items()}
    looking.look_from(c, _after(by_angles.get((c.view.azimuth, c.view.elevation)), PRESETS))


def _next_brush(c: Controller) -> None:
    c.choose_brush(_after(c.brushes.chosen, [brush["name"] for brush in c.brushes.listed(c.world.grid.lattice)]))


def _forget_brush(c: Controller, name: str) -> None:
    c.brushes.forget(name)
    c.choose_brush(c.brushes.default if name == c.brushes.chosen else c.brushes.chosen)


def _restore_brush(c: Controller) -> None:
    c.choose_brush(c.brushes.restore(c.world.grid.lattice))


def _choose_number(number: int, c: Controller) -> None:
    c.tools.choose_number(number)


COMMANDS = {
    command.name: command
    for command in (
        Command("play", "Play or pause", "Space", lambda c: c.transport.toggle(1)),
        Command("reverse", "Play backwards", "B", lambda c: c.transport.toggle(-1)),
        Command("back", "One tick back", "Left", partial(_step, -1)),
        Command("forward", "One tick on", "Right", partial(_step, 1)),
        Command("far_back", "Ten ticks back", "Shift+Left", partial(_step, -10)),
        Command("far_forward", "Ten ticks on", "Shift+Right", partial(_step, 10)),
        Command("rewind", "Rewind to the start", "Home", lambda c: c.transport.seek(0)),
        Command("end", "Go to the end", "End", lambda c: c.transport.seek(c.world.end_tick)),
        Command("undo", "Undo", "Ctrl+Z", Controller.undo),
        Command("redo", "Redo", "Ctrl+Shift+Z", Controller.redo),
        Command("use", "Use the tool at the pointer", "Enter", lambda c: c.hover and c.click(*c.hover)),
        Command("smaller", "A smaller tool", "[", lambda c: c.tools.resize(0.8)),
        Command("larger", "A larger tool", "]", lambda c: c.tools.resize(1.25)),
        Command("next_brush", "Next brush", "P", _next_brush, _samples),
        Command(
            "keep_sample", "Use the sample as a brush", "K", lambda c: c.choose_brush(c.brushes.keep_sample()), _samples
        ),
        Command("clear", "Clear", "Delete", lambda c: c.fill("clear"), lambda c: "clear" in c.style.fills),
        Command("random", "Random fill", "F", lambda c: c.fill("random"), lambda c: "random" in c.style.fills),
        Command("weave_alone", "Weave in an emptied box", "W", Controller.weave_alone, _weaves),
        Command("next_mode", "Volume or slice; torus or flat", "S", _next_mode),
        Command("surface", "The surface at a level, or the volume", "U", _toggle_surface, _slices),
        Command("next_style", "Glow or solid", "Y", lambda c: c.look({"style": _after(c.view.style, STYLES)})),
        Command(
            "next_axis",
            "Slice across the next axis",
            "X",
            lambda c: c.look({"axis": _after(c.view.axis, AXES)}),
            _slices,
        ),
        Command("slice_up", "Move the slice on", "Up", lambda c: looking.move_slice(c, 1), _slices),
        Command("slice_down", "Move the slice back", "Down", lambda c: looking.move_slice(c, -1), _slices),
        Command("next_color", "Next colouring", "C", _next_color),
        Command("split", "Two colourings side by side", "D", _split),
        Command("what_if", "Compare with the old future", "I", _next_layout),
        Command("reset_camera", "Reset the camera", "R", lambda c: looking.look_from(c, "home")),
        Command("next_preset", "Look from the next side", "V", _next_preset),
        Command("turntable", "Turntable", "T", lambda c: setattr(c, "turning", not c.turning)),
        Command("next_scene", "Next scene", "N", opening.open_next_scene),
        *(Command(f"tool_{digit}", "Choose a tool", str(digit), partial(_choose_number, digit)) for digit in range(10)),
        Command("pause", "Pause", None, lambda c: c.transport.play(0)),
        Command("seek", "Timeline", None, lambda c, tick: c.transport.seek(tick)),
        Command("speed", "Ticks a second", None, lambda c, speed: c.transport.set_speed(speed)),
        Command("chart", "Chart", None, lambda c, name: c.inspector.chart(name)),
        Command("visit", "Go to an event", None, looking.visit),
        Command("plot", "Plot", None, lambda c, name: c.inspector.plot_quantity(name)),
        Command("compare", "Compare", None, lambda c, layout: c.what_if.show(layout)),
        Command("scene", "Scene", None, opening.open_scene),
        Command("restart", "Reset", None, opening.restart),
        Command("close", "Close", None, opening.close_scene),
        Command("recover", "Open unsaved work", None, opening.recover),
        Command("discard", "Discard", None, lambda c, key: c.library.autosaver.discard(key)),
        Command("look", "View", None, Controller.look),
        Command("preset", "Camera", None, looking.look_from),
        Command("pick", "Light a strand", None, lambda c, number: c.inspector.pick_strand(number)),
        Command("tool", "Tool", None, lambda c, name: c.tools.choose(name)),
        Command("options", "Tool options", None, lambda c, changes: c.tools.set_options(changes)),
        Command("brush", "Brush", None, Controller.choose_brush),
        Command("forget_brush", "Remove from the palette", None, _forget_brush),
        Command("restore_brush", "Restore the last removed sample", None, _restore_brush),
        Command("configure", "Law", None, Controller.configure),
        Command("apply_law", "Apply", None, Controller.apply_law),
        Command("start_law", "New world", None, opening.start_law),
        Command("unschedule", "Drop a scheduled action", None, Controller.drop_scheduled),
        Command("cancel", "Cancel", None, lambda c, number: c.background_tasks.cancel(number)),
    )
}
KEYS = {command.key: command for command in COMMANDS.values() if command.key}
GESTURES = {
    "Click": "Use the tool there",
    "Drag": "Orbit, or paint",
    "Right drag": "Orbit",
    "Shift+drag": "Pan",
    "Ctrl+drag": "Move the slice",
    "Wheel": "Zoom",
}


def help_for(controller: Controller) -> dict[str, str]:
    gestures = {key: title for key, title in GESTURES.items() if "slice" not in title or _slices(controller)}
    keys = {key: command.title for key, command in KEYS.items() if command.applies(controller)}
    return gestures | {"0 to 9" if key.isdigit() else key: title for key, title in keys.items()}
