"""A gas as shapes: solid sites are balls, the rest is glowing fog, and quanta in flight are sparks."""

import functools

import numpy as np

from hopfloom.core.grid import Grid
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Balls, Drawing, Fade, Fog, Lines
from hopfloom.render.slicing import slab_light, slice_shapes
from hopfloom.worlds.gas.drawing.amounts import solid_weights
from hopfloom.worlds.gas.drawing.colourings import LOOKS, TOUCHING
from hopfloom.worlds.gas.drawing.lines import Segments, arrows, box_edges, light_sparks, mass_sparks
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

FOG = 50  # the light that white gives, along the mean side of the box
HAZE = 0.02  # fog that fills this share of the box is drawn half as bright, since a full box would hide itself
GHOST = 0.8  # the share of the fog that is left round a slice of one plane
LARGEST_BALL = 1.05
BLOOM, SLICE_BLOOM = 0.5, 0.2


def draw(gas: Gas, view: GasView, camera: Camera) -> Drawing:
    grid, look, sliced = gas.grid, LOOKS[view.color], view.mode == "slice"
    one_plane = sliced and view.slab == 1
    shapes = slice_shapes(gas, view)

    def kept(points: Array) -> Array:
        return slab_light(grid, view, points, camera) if sliced else np.ones(len(points), np.float32)

    solid = gas.weighed(solid_weights(gas))[0] if view.solids and not one_plane else np.empty(0, np.int32)
    nodes = np.flatnonzero(solid).astype(np.int32)
    nodes = nodes[kept(grid.points(nodes)) == 1] if sliced else nodes
    if len(nodes):
        radii = np.minimum(np.cbrt(solid[nodes] / TOUCHING) * 0.5**0.5, LARGEST_BALL).astype(np.float32)
        shapes.append(Balls(nodes, radii, *look.balls(gas, view, nodes)))

    fog = (look.fog if look.fog and view.solids else look.colouring.paint)(gas, view, None)
    shown = (fog * kept(_positions(grid))[:, None] ** 1.4).astype(np.uint8) if sliced else fog
    gain = GHOST / (1 + _filled(fog) / HAZE) if one_plane else 1 / (1 + _filled(shown) / HAZE)
    shapes.append(Fog(shown, FOG / np.cbrt(grid.extent.prod()) * gain))

    segments = [box_edges(grid), *([arrows(gas, view, camera.back)] if view.arrows else [])]
    if view.sparks and not one_plane:
        sparks = [mass_sparks(gas, view.color == "flow")] if look.mass_sparks else []
        sparks += [light_sparks(gas)] if look.light_sparks else []
        segments += [Segments(ends, light * kept(ends[:, 1])[:, None, None] ** 1.5) for ends, light in sparks]
    ends, light = (np.concatenate(part).reshape(-1, 3) for part in zip(*segments, strict=True))
    following = np.where(np.arange(len(ends)) % 2, -1, np.arange(len(ends)) + 1).astype(np.int32)
    shapes.append(Lines(ends, light, following, width=0.8, fade=Fade(0.9, 0.35, 0.4)))
    return Drawing(shapes, SLICE_BLOOM if one_plane else BLOOM)


@functools.lru_cache(maxsize=1)
def _positions(grid: Grid) -> Array:
    return grid.points(np.arange(grid.count)).astype(np.float32)


def _filled(fog: Array) -> float:
    """The share of the box that the fog fills, with each site weighted by its brightness."""
    light = np.square(fog[:: len(fog) // 30_000 | 1].sum(axis=1, dtype=np.float32))
    return float(light.mean() ** 2 / max(np.square(light).mean(), 1))
