"""Draws a 3D field: matter as threads of light along its flow, with a glow where it is dense or hot, and a slice."""

from typing import Any

import numpy as np

from hopfloom import _native
from hopfloom.render.actors import Array, Splats
from hopfloom.render.camera import Camera
from hopfloom.render.colourings import occupancy
from hopfloom.render.layer import Layer
from hopfloom.render.slicing import Slice, slab_light
from hopfloom.render.strands import traced
from hopfloom.render.style import style_of
from hopfloom.render.view import View
from hopfloom.worlds.field import Field
from hopfloom.worlds.machine import thread_count

SMOOTHING_PASSES = 24  # raw lattice paths look like crumpled wire
CROWD = 60_000  # nodes, beyond which a thread is too short and faint to be worth smoothing
MOST_SPLATS = 3000
FULL_GLOW_HEAT = 6000
BLOOM_NODES = 4500  # with more than this many, the bloom is lowered so as not to burn out
CROWD_CELL = 4
SLICE_BLOOM = 0.15


class LoomLayer(Layer):
    def __init__(self, renderer: Any) -> None:
        self._slice, self._splats = Slice(renderer), Splats(renderer)

    def update(self, field: Field, view: View, camera: Camera, line_width: float) -> float:
        nodes = field.occupied()
        crowded = len(nodes) > CROWD
        nodes = nodes if crowded else _with_gaps(field, nodes)
        passes = 0 if crowded else SMOOTHING_PASSES
        points, following = _native.join_threads(field.grid.native, nodes, field.read("spin", nodes), passes)
        density = np.minimum(1, occupancy(field, nodes) / np.float32(_native.MAX_FLUX))
        x, y, depth = camera.projected(points)
        fade = np.clip(0.75 - (depth - camera.distance) * (0.5 / camera.radius), 0.35, 1)
        if view.mode == "slice":
            fade *= slab_light(field.grid, view, points, camera)
            self._slice.show(field, view, line_width)
        colours = style_of(field).colourings[view.color].paint(field, view, nodes)

        light = (colours * (fade * (0.8 + 0.2 * density))[:, None]).astype(np.uint8)
        self._lines = np.column_stack([x / depth, y / depth]), light, following, line_width * (0.8 if crowded else 1)
        bloom = min(1, (BLOOM_NODES / max(1, len(nodes))) ** 0.5)
        glow = np.maximum(density, np.minimum(1, field.read("heat", nodes) / np.float32(FULL_GLOW_HEAT)))
        self._show_glow(points, colours, glow, fade * bloom**0.3)
        return SLICE_BLOOM if view.mode == "slice" else bloom

    def retouch(self, pixels: Array, camera: Camera) -> None:
        """The threads, of which software OpenGL cannot draw enough."""
        self._slice.retouch(pixels, camera)
        _native.draw_lines(pixels, *self._lines, thread_count())

    def _show_glow(self, points: Array, colours: Array, glow: Array, fade: Array) -> None:
        # Splats are dear, so only what stands out from the rest gets one. Their light fades in from that level.
        level = min(np.quantile(glow, 0.78), 0.3) if len(glow) else 0
        chosen = np.flatnonzero(glow > level)
        if len(chosen) > MOST_SPLATS:
            chosen = chosen[np.argpartition(glow[chosen], -MOST_SPLATS)[-MOST_SPLATS:]]
        strength = np.sqrt(glow[chosen]) * (1 - level / glow[chosen])
        # Where splats pile up their light would sum to flat white, so it is shared out and its colour deepened.
        cells = (points[chosen] // CROWD_CELL) @ np.array([1.0, 2**16, 2**32])
        _, cell, crowd = np.unique(cells, return_inverse=True, return_counts=True)
        share = np.minimum(1, (6 / crowd[cell]) ** 1.4)
        deep = 255 * (colours[chosen] / 255) ** 1.7
        light = deep * (np.minimum(1, 2 * strength) * share * fade[chosen])[:, None]
        self._splats.show(points[chosen], light, 0.34 + 0.2 * strength)


def _with_gaps(field: Field, drawn: Array) -> Array:
    """An empty node of a closed strand is drawn too."""
    on_strands = traced(field).nodes
    gaps = on_strands[occupancy(field, on_strands) == 0]
    return np.sort(np.concatenate([drawn, gaps])) if len(gaps) else drawn
