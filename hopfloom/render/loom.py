"""Draws a 3D field: matter as threads of light along its flow, with a glow where it is dense or hot, and a slice."""

from typing import Any

import numpy as np

from hopfloom import _native
from hopfloom.knots.strands import topology
from hopfloom.render.actors import Array, Sparks, Splats, Wires
from hopfloom.render.camera import Camera
from hopfloom.render.colourings import COLOURINGS, occupancy
from hopfloom.render.layer import Layer
from hopfloom.render.slicing import Slice, slab_light
from hopfloom.render.view import View
from hopfloom.worlds.field import Field

SMOOTHING_PASSES = 24  # raw lattice paths look like crumpled wire
MOST_SPLATS = 3000
FULL_GLOW_HEAT = 6000
BLOOM_NODES = 4500  # with more than this many, the bloom is lowered so as not to burn out
CROWD_CELL = 4
SLICE_BLOOM = 0.15


class LoomLayer(Layer):
    def __init__(self, renderer: Any) -> None:
        self._slice, self._threads = Slice(renderer), Wires(renderer)
        self._debris, self._splats = Sparks(renderer), Splats(renderer)

    def update(self, field: Field, view: View, camera: Camera, line_width: float) -> float:
        nodes = _drawn_nodes(field)
        points, following = _native.join_threads(field.grid.native, nodes, field.read("spin", nodes), SMOOTHING_PASSES)
        density = np.minimum(1, occupancy(field, nodes) / np.float32(_native.MAX_FLUX))
        depth = (camera.center - points).astype(np.float32) @ camera.back.astype(np.float32) / camera.radius
        fade = np.clip(0.75 - 0.5 * depth, 0.35, 1)
        if view.mode == "slice":
            fade *= slab_light(field.grid, view, points)
            self._slice.show(field, view, line_width)
        colours = COLOURINGS[view.color].paint(field, view, nodes)

        joined = np.flatnonzero(following >= 0)
        loose = following < 0
        loose[following[joined]] = False
        lines = np.column_stack([joined, following[joined]])
        light = colours * (fade * (0.8 + 0.2 * density))[:, None]
        self._threads.join(points, light, lines, line_width)
        self._debris.show(points[loose], light[loose], 1.5 * line_width)

        bloom = min(1, (BLOOM_NODES / max(1, len(nodes))) ** 0.5)
        glow = np.maximum(density, np.minimum(1, field.read("heat", nodes) / np.float32(FULL_GLOW_HEAT)))
        self._show_glow(points, colours, glow, fade * bloom**0.3)
        return SLICE_BLOOM if view.mode == "slice" else bloom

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


def _drawn_nodes(field: Field) -> Any:
    """Those with matter, and the gaps between it on closed strands."""
    drawn, on_strands = field.occupied(), topology(field).nodes
    gaps = on_strands[occupancy(field, on_strands) == 0]
    return np.sort(np.concatenate([drawn, gaps])) if len(gaps) else drawn
