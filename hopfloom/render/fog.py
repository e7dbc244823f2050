"""A 3D world as a glowing volume."""

import functools

import numpy as np

from hopfloom.core.grid import Grid
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Colours, Fog
from hopfloom.render.slicing import slab_light
from hopfloom.render.view import View

FOG = 50  # the light that white gives, along the mean side of the box
HAZE = 0.02  # fog that fills this share of the box is drawn half as bright, since a full box would hide itself
GHOST = 0.8  # the share of the fog that is left round a slice of one plane


def fog_of(grid: Grid, colours: Colours, view: View, camera: Camera) -> Fog:
    """From a colour for every node. It is dimmed round a slice."""
    shown, sliced = colours, view.mode == "slice"
    if sliced:
        shown = (colours * slab_light(grid, view, _positions(grid), camera)[:, None] ** 1.4).astype(np.uint8)
    gain = GHOST / (1 + _filled(colours) / HAZE) if sliced and view.slab == 1 else 1 / (1 + _filled(shown) / HAZE)
    return Fog(shown, FOG / np.cbrt(grid.extent.prod()) * gain)


@functools.lru_cache(maxsize=1)
def _positions(grid: Grid) -> Array:
    return grid.points(np.arange(grid.count)).astype(np.float32)


def _filled(fog: Array) -> float:
    """The share of the box that the fog fills, with each site weighted by its brightness."""
    light = np.square(fog[:: len(fog) // 30_000 | 1].sum(axis=1, dtype=np.float32))
    return float(light.mean() ** 2 / max(np.square(light).mean(), 1))
