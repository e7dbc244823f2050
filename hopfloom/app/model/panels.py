"""The controller as plain data, for the page to show."""

import contextlib
from typing import Any

from hopfloom.app.model import downloads, forms, looking
from hopfloom.app.model.commands import COMMANDS, help_for
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.library import shelves
from hopfloom.app.model.steering import PRESETS
from hopfloom.base.errors import HopfloomError
from hopfloom.render.comparing import DIFFERENCE_LEGEND, LAYOUTS, shared_view
from hopfloom.render.palettes import TRANSPARENT, hex_colour
from hopfloom.render.quantities import colouring_of, legend_of, scale_of
from hopfloom.render.style import Legend
from hopfloom.render.view import AXES, STYLES, View, modes_of

SPEEDS = (1, 5, 15, 30, 60, 120, 480, 2000)
FIGURE = ("thickness", "cmap", "clim", "caption", "colorbar", "axes", "parallel")
CONSTANTS = {
    "styles": STYLES,
    "backgrounds": {"dark": View.background, "white": "#ffffff", "none": TRANSPARENT},
    "commands": {name: {"title": command.title, "key": command.key} for name, command in COMMANDS.items()},
    "gallery": shelves(),
    "layouts": LAYOUTS,
    "axes": list(AXES),
    "presets": ["home", *PRESETS],
}


def describe(controller: Controller) -> dict[str, Any]:
    session, world, view, style = controller.session, controller.world, controller.view, controller.style
    variants = style.variants(world) if session.built_in else {}
    own_options = [parameter.name for parameter in view.parameters()[len(View.parameters()) :]]
    return {
        **controller.studies(),
        "comparable": controller.what_if.possible,
        **_tools(controller),
        "playing": controller.transport.playing,
        "speed": controller.transport.speed,
        "speeds": sorted({*SPEEDS, controller.transport.speed}),
        "help": help_for(controller),
        "turning": controller.turning,
        "background_tasks": controller.background_tasks.running,
        "scene": {
            "name": session.name,
            "title": world.notes.title,
            "about": world.notes.about,
            "box": str(world.grid),
            "built_in": session.built_in,
            "unsaved": session.unsaved,
            "fills": list(style.fills),
            "variants": {key: {"options": names, "value": world.arguments[key]} for key, names in variants.items()},
        },
        "missing_actions": list(world.missing_actions),
        "yours": controller.library.yours(),
        "unsaved": controller.library.autosaver.offered,
        "downloads": downloads.offered(controller),
        "modes": modes_of(world),
        "colors": looking.colours(controller),
        "view": {
            "mode": view.mode,
            "color": view.color,
            "beside": view.beside or "",
            "style": view.style,
            "background": view.background,
        },
        "legends": [_plain(legend) for legend in legends(controller)],
        "slice": _slice(controller) if view.mode == "slice" else None,
        "surface": _surface(controller) if view.mode == "surface" else None,
        "figure": _figure(controller),
        "looks": forms.controls(view, own_options),
        "settings": forms.grouped(world.settings),
        "law": controller.law_editor.panel(world),
        "trame__title": f"{world.notes.title} · hopfloom",
    }


def legends(controller: Controller) -> list[Legend]:
    """One for each colouring in the picture."""
    world, view, what_if = controller.world, controller.view, controller.what_if
    if what_if.layout == "difference":
        return [DIFFERENCE_LEGEND]
    if what_if.layout:
        return [legend_of(world, shared_view(what_if.futures(), view))]
    return [legend_of(world, each) for each in ([view, view.second()] if view.beside else [view])]


def _plain(legend: Legend) -> dict[str, Any]:
    title, colours, labels = legend
    return {"title": title, "stops": ",".join(map(hex_colour, colours.tolist())), "labels": labels}


def _slice(controller: Controller) -> dict[str, Any]:
    view, grid = controller.view, controller.world.grid
    _, _, position, last = view.plane(grid)
    return {
        "axis": None if view.normal else view.axis,
        "normal": forms.controls(view, ["normal"])[0],
        "position": position,
        "last": last,
        "slab": view.slab,
    }


def _surface(controller: Controller) -> forms.Control:
    """The level's control, with a slider along the colour bar."""
    world, view = controller.world, controller.view
    control = forms.controls(view, ["level"])[0]
    if quantity := colouring_of(world, view).quantity:
        with contextlib.suppress(HopfloomError):  # the legend says why a law fails to work its quantity out
            control["min"], control["max"], *_ = scale_of(world, view, quantity)
    return control


def _figure(controller: Controller) -> list[forms.Control]:
    """The controls of a figure. A colouring that is not one number for each node has no map and no limits."""
    unscaled = () if colouring_of(controller.world, controller.view).quantity else ("cmap", "clim")
    flat = ("thickness",) if controller.world.grid.dimensions == 2 else ()
    return forms.controls(controller.view, [name for name in FIGURE if name not in unscaled + flat])


def _tools(controller: Controller) -> dict[str, Any]:
    tools, tool = controller.tools, controller.tools.chosen
    brushes: Any = controller.style.brushes and controller.brushes
    names = tool.options if tool else ()
    refused = {name: each.value for name, each in tools.refused.get(tools.name, {}).items()}
    lattice = controller.world.grid.lattice
    sampled = brushes.sampled if tool and tool.reads else None
    return {
        "tools": tools.help,
        "tool": tools.name,
        "options": forms.controls(tool.action, [name for name in names if name != "brush"], refused) if tool else [],
        "brushes": brushes.listed(lattice) if "brush" in names else [],
        "removed_brush": brushes.last_removed(lattice) if "brush" in names else None,
        "brush": brushes and brushes.chosen,
        "alone": bool(tool and tool.alone),
        "sampled": sampled and {name: f"{round(total, 2):,}" for name, total in sampled.totals.items()},
    }
