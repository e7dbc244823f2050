"""A field as shapes. In 3D, strands are tubes and debris is thin lines, with a glow where matter is dense or hot."""

import numpy as np

from hopfloom import _native
from hopfloom.core.grid import Nodes
from hopfloom.render.camera import Camera
from hopfloom.render.quantities import paint
from hopfloom.render.shapes import Array, Drawing, Fade, Glows, Lines, Paths, Shape, Tubes
from hopfloom.render.slicing import GHOST, slab_light, slice_shapes
from hopfloom.render.strands import traced
from hopfloom.render.textures import plain_skin
from hopfloom.render.tubes import smoothed, tubes_along
from hopfloom.render.view import View
from hopfloom.worlds.field.drawing.colourings import is_crowded, occupancy
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.world import Field

STRAND_PASSES, DEBRIS_PASSES = 40, 4  # of smoothing, since raw lattice paths look like crumpled wire
SHORTEST_STRAND = 10  # nodes; a shorter open line is debris
MOST_SMOOTHED = 12_000  # nodes of open strands, and as many of debris
DEBRIS_RADIUS = 0.38  # no two edges of the lattice come nearer than twice this
MOST_GLOWS = 3000
FULL_GLOW_HEAT = 6000
BLOOM_NODES = 4500  # with more nodes than this, the bloom is lowered so that the picture does not turn white
CROWD_CELL = 4  # the side of the cubes within which glows share their light
BLOOM = 0.7  # a slice has none, so that its colours stay true
FADE = Fade(0.85, 0.45, 0.4)


def draw(field: Field, view: View, camera: Camera) -> Drawing:
    if field.grid.dimensions == 2:
        return plain_skin(field, view, camera)
    nodes, paths, is_strand = _streamlines(field)
    colours, in_strand = paint(field, view, nodes), is_strand.repeat(paths.counts)
    strands = tubes_along(paths.only(is_strand), colours[in_strand], view, camera, STRAND_PASSES)
    debris = paths.only(~is_strand)
    debris = smoothed(debris, DEBRIS_PASSES) if len(debris.points) <= MOST_SMOOTHED else debris
    points = paths.points
    points[in_strand], points[~in_strand] = strands.paths.points, debris.points

    shapes: list[Shape] = slice_shapes(field, view, camera)
    kept = slab_light(field.grid, view, points, camera) if shapes else np.ones(len(nodes), np.float32)
    if camera.solid:  # what a slice ghosts is thin
        crumbs = Tubes(debris, DEBRIS_RADIUS * np.maximum(kept[~in_strand], GHOST), colours[~in_strand])
        return Drawing([*shapes, strands._replace(radii=strands.radii * np.maximum(kept[in_strand], GHOST)), crumbs])

    density = np.minimum(1, occupancy(field, nodes) / np.float32(MAX_FLUX))
    light = (kept * (0.8 + 0.2 * density))[~in_strand]
    loose = Lines(debris.points, colours[~in_strand], debris.following, light, 0.8 if is_crowded(field) else 1, FADE)
    bloom = min(1, (BLOOM_NODES / max(1, len(nodes))) ** 0.5)
    glow = np.maximum(density, np.minimum(1, field.read("heat", nodes) / np.float32(FULL_GLOW_HEAT)))
    glows = _glows(points, colours, glow, kept * bloom**0.3)
    strands = strands._replace(opacity=kept[in_strand], fade=FADE)
    return Drawing([*shapes, strands, glows, loose], 0 if shapes else BLOOM * bloom)


def _streamlines(field: Field) -> tuple[Nodes, Paths, Array]:
    """The nodes in the order of their lines, those lines, and whether each is a strand and not debris.

    The empty nodes of closed strands are included, so that those are drawn whole.
    """
    nodes = field.occupied()
    on_loops = nodes[:0] if is_crowded(field) else traced(field).nodes
    gaps = on_loops[occupancy(field, on_loops) == 0]
    nodes = np.sort(np.concatenate([nodes, gaps])) if len(gaps) else nodes
    looped = np.zeros(len(nodes), bool)
    looped[np.searchsorted(nodes, on_loops)] = True
    order, counts, closed = _native.join_streamlines(field.grid.native, nodes, field.read("spin", nodes), looped)
    is_strand, long = looped[order[counts.cumsum() - 1]], counts >= SHORTEST_STRAND
    if counts[long & ~is_strand].sum() <= MOST_SMOOTHED and not is_crowded(field):
        is_strand |= long
    return nodes[order], Paths(field.grid.points(nodes[order]), counts, closed.view(bool)), is_strand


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
