"""A field as shapes. In 3D, matter is streamlines along its flow, with a glow where it is dense or hot."""

import numpy as np

from hopfloom import _native
from hopfloom.core.grid import Nodes
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Drawing, Fade, Glows, Lines
from hopfloom.render.slicing import slab_light, slice_shapes
from hopfloom.render.strands import traced
from hopfloom.render.style import style_of
from hopfloom.render.textures import plain_skin
from hopfloom.render.view import View
from hopfloom.worlds.field.drawing.colourings import occupancy
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.world import Field

SMOOTHING_PASSES = 24  # raw lattice paths look like crumpled wire
CROWD = 60_000  # with more nodes than this, a streamline is too short and faint to be worth smoothing
MOST_GLOWS = 3000
FULL_GLOW_HEAT = 6000
BLOOM_NODES = 4500  # with more nodes than this, the bloom is lowered so that the picture does not turn white
CROWD_CELL = 4  # the side of the cubes within which glows share their light
SLICE_BLOOM = 0.15
FADE = Fade(0.75, 0.5, 0.35)


def draw(field: Field, view: View, camera: Camera) -> Drawing:
    if field.grid.dimensions == 2:
        return plain_skin(field, view, camera)
    nodes = field.occupied()
    crowded, sliced = len(nodes) > CROWD, view.mode == "slice"
    nodes, passes = (nodes, 0) if crowded else (_with_gaps(field, nodes), SMOOTHING_PASSES)
    points, following = _native.join_streamlines(field.grid.native, nodes, field.read("spin", nodes), passes)
    colours = style_of(field).colourings[view.color].paint(field, view, nodes)
    density = np.minimum(1, occupancy(field, nodes) / np.float32(MAX_FLUX))
    kept = slab_light(field.grid, view, points, camera) if sliced else np.ones(len(nodes), np.float32)
    lines = Lines(points, colours, following, kept * (0.8 + 0.2 * density), 0.8 if crowded else 1, FADE)

    bloom = min(1, (BLOOM_NODES / max(1, len(nodes))) ** 0.5)
    glow = np.maximum(density, np.minimum(1, field.read("heat", nodes) / np.float32(FULL_GLOW_HEAT)))
    glows = _glows(points, colours, glow, kept * bloom**0.3)
    return Drawing([*slice_shapes(field, view), glows, lines], SLICE_BLOOM if sliced else bloom)


def _glows(points: Array, colours: Array, glow: Array, brightness: Array) -> Glows:
    # Glows are slow to draw, so only the nodes that stand out get one. Their light fades in from that level.
    level = min(np.quantile(glow, 0.78), 0.3) if len(glow) else 0
    chosen = np.flatnonzero(glow > level)
    if len(chosen) > MOST_GLOWS:
        chosen = chosen[np.argpartition(glow[chosen], -MOST_GLOWS)[-MOST_GLOWS:]]
    strength = np.sqrt(glow[chosen]) * (1 - level / glow[chosen])
    # Where glows pile up their light would sum to flat white, so it is shared out and its colour deepened.
    cells = (points[chosen] // CROWD_CELL) @ np.array([1.0, 2**16, 2**32])
    _, cell, crowd = np.unique(cells, return_inverse=True, return_counts=True)
    share = np.minimum(1, (6 / crowd[cell]) ** 1.4)
    deep = 255 * (colours[chosen] / 255) ** 1.7
    light = deep * (np.minimum(1, 2 * strength) * share * brightness[chosen])[:, None]
    return Glows(points[chosen], light, 0.34 + 0.2 * strength, FADE)


def _with_gaps(field: Field, drawn: Nodes) -> Nodes:
    """Adds the empty nodes of closed strands, so that those are drawn whole."""
    on_strands = traced(field).nodes
    gaps = on_strands[occupancy(field, on_strands) == 0]
    return np.sort(np.concatenate([drawn, gaps])) if len(gaps) else drawn
