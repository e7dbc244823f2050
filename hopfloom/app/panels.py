"""The controller as plain data, for the page to show."""

from collections.abc import Collection
from typing import Any

from hopfloom.app.commands import COMMANDS, HELP
from hopfloom.app.controller import TOOLS, Controller
from hopfloom.parameters import Checked, Flag, Real, Whole
from hopfloom.render.colourings import COLOURINGS
from hopfloom.render.view import AXES, MODES

MOST_MARKS = 200
DOWNLOADS = {".vti": "Volume", ".vtp": "Closed strands", ".vtu": "Every node", ".png": "Picture"}


def _legend(color: str) -> dict[str, Any]:
    title, colours, labels = COLOURINGS[color].legend(None, None)
    return {"title": title, "stops": ",".join(f"#{bytes(colour).hex()}" for colour in colours), "labels": labels}


CONSTANTS = {
    "commands": {name: {"title": command.title, "key": command.key} for name, command in COMMANDS.items()},
    "help": HELP,
    "tools": list(TOOLS),
    "legends": {color: _legend(color) for color in COLOURINGS},
    "axes": list(AXES),
    "speeds": [5, 15, 30, 60, 120, 480],
    "downloads": DOWNLOADS,
}


def describe(controller: Controller) -> dict[str, Any]:
    world, view = controller.world, controller.view
    described = {
        **controller.readout(),
        "tool": controller.tool,
        "playing": controller.playing,
        "speed": controller.speed,
        "scene": {"name": controller.scene, "about": world.notes.about, "box": str(world.grid)},
        "scenes": controller.titles,
        "modes": MODES[world.grid.dimensions],
        "view": {"mode": view.mode, "color": view.color},
        "marks": [[event.tick, event.label] for event in world.events[-MOST_MARKS:]],
        "forms": {
            "options": _controls(controller.options[controller.tool], TOOLS[controller.tool]),
            "configure": _controls(world.settings),
        },
        "slice": None,
        "trame__title": f"{world.notes.title} · hopfloom",
    }
    if view.mode == "slice":
        axis, position = view.plane(world.grid)
        described["slice"] = {"axis": view.axis, "position": position, "last": world.grid.size[axis] - 1}
    return described


def _controls(values: Checked, only: Collection[str] | None = None) -> list[dict[str, Any]]:
    controls = []
    for name, kind, line, _ in values.parameters():
        control = {"name": name, "help": line, "value": getattr(values, name)}
        if only is not None and name not in only:
            continue
        if isinstance(kind, Whole | Real):
            controls.append(
                {
                    **control,
                    "type": "number",
                    "min": kind.low,
                    "max": kind.high,
                    "step": 1 if isinstance(kind, Whole) else 0.5,
                }
            )
        elif isinstance(kind, Flag):
            controls.append({**control, "type": "checkbox"})
        elif isinstance(control["value"], str):
            controls.append({**control, "type": "text"})
    return controls
