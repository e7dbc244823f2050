"""The shapes that native loops draw straight on the picture, since software OpenGL is too slow for them."""

import numpy as np

from hopfloom import _native
from hopfloom.base.machine import thread_count
from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.raster.solids import lit_ball
from hopfloom.render.shapes import Array

GLOW_REACH = 2.6  # in a glow's radii
WIDEST_GAP = 0.012  # in heights of the picture
PAPER_SHADE = 0.4  # on a white background this share of a glowing tube's whiteness is grey, or hot ones would vanish


def gap_round(radius: float, camera: Camera) -> float:
    """The pixels that are left clear on each side of a tube, where it passes over another."""
    least, share = (0.45, 0.27) if camera.solid else (1.2, 0.55)
    return min(least * camera.line_width + share * radius * camera.pixels_a_unit, WIDEST_GAP * camera.size[1])


def draw_tubes(pixels: Array, depths: Array, gaps: Array, tubes: shapes.Tubes, camera: Camera) -> None:
    """Tubes in the glow. `gaps` gains the 255ths of each pixel that a near tube has cut out of a far one."""
    placed, gap = _placed(tubes, camera), gap_round(tubes.radii.max(initial=0), camera)
    light = placed[:, 4:7]
    light -= PAPER_SHADE * camera.paleness * light.min(axis=1, keepdims=True)
    _native.draw_tubes(pixels, depths, gaps, *tubes.paths, placed, camera.pixels_a_unit, gap, thread_count())


def draw_rods(pixels: Array, depths: Array, tubes: shapes.Tubes, camera: Camera) -> None:
    """Thin tubes in the solid style, without a mesh."""
    placed, following = _placed(tubes._replace(fade=None), camera), tubes.paths.following
    _native.draw_rods(pixels, depths, placed, following, camera.pixels_a_unit, lit_ball(), thread_count())


def _placed(tubes: shapes.Tubes, camera: Camera) -> Array:
    """A row for each point: its x, y, radius and depth in pixels, its colour and its opacity."""
    scale = camera.pixels_a_unit
    x, y, depth, *_ = camera.project(tubes.paths.points)
    radii = np.maximum(tubes.radii * (scale * camera.distance) / depth, 0.45 * camera.line_width)
    light = tubes.colours.T * camera.faded(tubes.fade, depth)
    return np.stack(np.broadcast_arrays(x, y, radii, depth * scale, *light, tubes.opacity), axis=1, dtype=np.float32)


def draw_panel(pixels: Array, depths: Array, panel: shapes.Panel, camera: Camera) -> None:
    x, y, depth, *_ = camera.project(panel.corners)
    texels = np.column_stack([panel.shares * panel.picture.shape[1::-1] - 0.5, np.ones(len(x))])
    mapping = np.linalg.lstsq(np.column_stack([x, y, np.ones(len(x))]), texels / depth[:, None])[0].T
    texture, corners = np.pad(panel.picture, [(0, 0), (0, 0), (0, 1)]), np.column_stack([x, y]).astype(np.float32)
    _native.draw_panel(pixels, depths, texture, corners, mapping.ravel().tolist(), thread_count())


def draw_lines(pixels: Array, depths: Array | None, lines: shapes.Lines, camera: Camera) -> None:
    x, y, depth, facing, _ = camera.project(lines.points, lines.lift)
    places, following = np.column_stack([x, y]).astype(np.float32, copy=False), lines.following
    light = lines.brightness * camera.faded(lines.fade, depth)
    if depths is None:
        # A line is cut where the torus hides it, and where it wraps round a flat world.
        cut = (facing == 0) | (facing[following] == 0) | (following < 0)
        if camera.mode == "flat":
            cut |= (abs(places - places[following]) >= camera.grid.center * camera.pixels_a_unit).any(axis=1)
        joined = ~cut
        joined[following[~cut]] = True
        following, light = np.where(cut, np.int32(-1), following), light * np.minimum(1, 4 * facing) * joined
    else:
        hidden, starts = _hidden(depths, places, depth - 0.5), np.flatnonzero(following >= 0)
        hidden[starts] = hidden[following[starts]] = hidden[starts] | hidden[following[starts]]
        light = light * ~hidden
    colours = (lines.colours * np.asarray(light)[..., None]).astype(np.uint8)
    _native.draw_lines(pixels, places, colours, following, lines.width * camera.line_width, thread_count())


def draw_glows(pixels: Array, glows: shapes.Glows, camera: Camera) -> None:
    x, y, depth, *_ = camera.project(glows.points)
    peak = np.maximum(glows.colours.max(axis=1, initial=0), 1)
    radii = glows.radii * (GLOW_REACH * camera.pixels_a_unit * camera.distance) / depth
    spots = np.stack(
        [x, y, radii, peak / 255 * camera.faded(glows.fade, depth) * camera.glare], axis=-1, dtype=np.float32
    )
    _native.draw_stars(pixels, spots, (glows.colours * (255 / peak)[:, None]).astype(np.uint8), thread_count())


def draw_stars(pixels: Array, stars: shapes.Stars, camera: Camera) -> None:
    x, y, _, facing, stretch = camera.project(stars.points, stars.lift)
    radii = stars.sizes * np.sqrt(stretch) * (0.45 + 0.62 * camera.line_width)
    spots = np.stack([x, y, radii, np.sqrt(facing) * stars.brightness], axis=-1, dtype=np.float32)
    _native.draw_stars(pixels, spots, stars.colours, thread_count())


def _hidden(depths: Array, places: Array, depth: Array) -> Array:
    columns, rows = (np.clip(places[:, k], 0, depths.shape[1 - k] - 1).astype(np.intp) for k in (0, 1))
    return depths[rows, columns] < depth
