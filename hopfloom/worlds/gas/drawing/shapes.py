"""A gas as shapes: solid sites are balls, the rest is glowing fog, and quanta in flight are sparks."""

import numpy as np

from hopfloom.render.camera import Camera
from hopfloom.render.fog import fog_of
from hopfloom.render.quantities import colouring_of, paint
from hopfloom.render.segments import Segments, box_lines, joined
from hopfloom.render.shapes import Array, Balls, Drawing
from hopfloom.render.slicing import slab_light, slice_shapes
from hopfloom.worlds.gas.drawing.amounts import solid_weights
from hopfloom.worlds.gas.drawing.colourings import LOOKS, TOUCHING, Look
from hopfloom.worlds.gas.drawing.lines import arrows, light_sparks, mass_sparks
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

LARGEST_BALL = 1.05
BLOOM = 0.5


def draw(gas: Gas, view: GasView, camera: Camera) -> Drawing:
    grid, look, sliced = gas.grid, LOOKS.get(view.color) or Look(colouring_of(gas, view)), view.mode == "slice"
    one_plane = sliced and view.slab == 1
    shapes = slice_shapes(gas, view, camera)

    def kept(points: Array) -> Array:
        return slab_light(grid, view, points, camera) if sliced else np.ones(len(points), np.float32)

    solid = gas.weighed(solid_weights(gas))[0] if view.solids and not one_plane else np.empty(0, np.int32)
    nodes = np.flatnonzero(solid).astype(np.int32)
    nodes = nodes[kept(grid.points(nodes)) == 1] if sliced else nodes
    if len(nodes):
        radii = np.minimum(np.cbrt(solid[nodes] / TOUCHING) * 0.5**0.5, LARGEST_BALL).astype(np.float32)
        shapes.append(Balls(nodes, radii, *look.balls(gas, view, nodes)))

    if not (one_plane and camera.solid):
        fog = (look.fog if look.fog and view.solids else paint)(gas, view, None)
        shapes.append(fog_of(grid, fog, view, camera))

    segments = [box_lines(grid), *([arrows(gas, view, camera.back)] if view.arrows else [])]
    if view.sparks and not one_plane:
        sparks = [mass_sparks(gas, view.color == "flow")] if look.mass_sparks else []
        sparks += [light_sparks(gas)] if look.light_sparks else []
        segments += [Segments(ends, light * kept(ends[:, 1])[:, None, None] ** 1.5) for ends, light in sparks]
    return Drawing([*shapes, joined(*segments)], 0 if one_plane else BLOOM)
