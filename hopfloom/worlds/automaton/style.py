"""How an automaton is drawn and pointed at. Its colourings and brushes follow from its law."""

import functools
import secrets
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from hopfloom.base.parameters import Real
from hopfloom.core.actions.clear import Clear
from hopfloom.core.actions.fill import Fill
from hopfloom.core.engine import Register
from hopfloom.core.grid import Nodes
from hopfloom.render.camera import Camera
from hopfloom.render.fog import box_edges, fog_of, joined
from hopfloom.render.quantities import QuantityView, quantity_colourings, scale_of
from hopfloom.render.shapes import Array, Balls, Drawing
from hopfloom.render.slicing import slab_light, slice_shapes
from hopfloom.render.style import Aim, Style, Tool, style_of
from hopfloom.render.textures import plain_skin
from hopfloom.worlds.automaton.vortex_tools import with_vortex_tools
from hopfloom.worlds.automaton.world import Automaton

BLOOM, SLICE_BLOOM = 0.3, 0.15
BALL = 1.05  # the radius at which the balls on neighbouring sites merge into a surface


@dataclass(frozen=True)
class AutomatonView(QuantityView):
    level: Annotated[float | None, Real(-1e38, 1e38), "In 3D, the value beyond which nodes are solid."] = None


def draw(world: Automaton, view: AutomatonView, camera: Camera) -> Drawing:
    if (grid := world.grid).dimensions == 2:
        return plain_skin(world, view, camera)
    shapes, sliced = slice_shapes(world, view), view.mode == "slice"
    paint = functools.partial(style_of(world).colourings[view.color].paint, world, view)
    if view.level is None or view.color not in style_of(world).colourings:
        shapes.append(fog_of(grid, paint(None), view, camera))
    elif not (sliced and view.slab == 1):
        excess = _beyond_level(world, view, view.level)
        nodes = np.flatnonzero(excess > 0).astype(np.int32)
        nodes = nodes[slab_light(grid, view, grid.points(nodes), camera) == 1] if sliced else nodes
        # A ball grows as its value passes the level, so the surface moves smoothly and not by whole sites.
        radii, colours = BALL * np.minimum(1, 0.55 + 3 * excess[nodes]).astype(np.float32), paint(nodes)
        shapes.append(Balls(nodes, radii, colours, colours // 8))
    return Drawing([*shapes, joined(box_edges(grid))], SLICE_BLOOM if sliced else BLOOM)


def _beyond_level(world: Automaton, view: AutomatonView, level: float) -> Array:
    """How far each node is beyond the level, away from vacuum, as a share of the colour bar."""
    name = next(name for name in world.layout if name.lower() == view.color)
    low, high, vacuum = scale_of(world, view, name)
    return (world.read(name, None) - np.float32(level)) / np.float32(high - low if level >= vacuum else low - high)


def _matter(world: Automaton) -> Nodes:
    """The nodes that are at least half as far from vacuum as any."""
    distances = abs(world.read(name := _painted(world), None).astype(float) - world.layout[name].vacuum)
    return np.flatnonzero(distances > distances.max() / 2).astype(np.int32)


def _painted(world: Automaton) -> str:
    """The register that the brush sets at first: the one that the scene shows, or else the first."""
    return next(
        (name for name in world.registers if name == world.notes.view.get("color")), next(iter(world.registers))
    )


def _unlike_vacuum(register: Register) -> float:
    if issubclass(register.dtype, np.integer):
        return 1 if register.vacuum == 0 else 0
    return register.vacuum / 2 or 0.5


def _centered(_: object, aim: Aim, __: Automaton) -> dict[str, Any]:
    return {"center": aim.point.round(2)}


def _scattered(world: Automaton) -> Fill:
    value = _unlike_vacuum(world.layout[name := _painted(world)])
    return Fill(chance=0.3, seed=secrets.randbelow(10**6), values={name: value})


@functools.lru_cache(maxsize=16)
def _style_for(layout: tuple[tuple[str, Register], ...], painted: str) -> dict[str, Any]:
    registers = {name: register for name, register in layout if not register.derived}
    values = {name: register.vacuum for name, register in registers.items()}
    brush = Fill("ball", radius=4, values=values | {painted: _unlike_vacuum(registers[painted])})
    options = ("radius", "chance", *(name for name in registers if name not in vars(brush)))
    tools = {
        "paint": Tool("Click or drag to set the registers to these values.", brush, options, _centered, drags=True),
        "erase": Tool("Click or drag to make vacuum.", Clear("ball", radius=8), ("radius",), _centered, drags=True),
    }
    return {"colourings": quantity_colourings(dict(layout)), "tools": tools}


STYLE = Style(
    view=AutomatonView,
    colourings={},
    draw=draw,
    tools={},
    charted="",
    matter=_matter,
    continuous=True,
    fills={"clear": lambda _: Clear(), "random": _scattered},
    shelves={3: ("Your own law", ""), 2: ("Your own law", "gray-scott")},
    adapted=lambda world: with_vortex_tools(world, _style_for(tuple(world.layout.items()), _painted(world))),
)
