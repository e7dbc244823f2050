"""Lit meshes, on PyVista. Pictures and `hl.plotter` share this material and these lamps."""

import functools
from typing import Any

import numpy as np

from hopfloom.render.meshes import to_polydata
from hopfloom.render.shapes import Array, Surface

MATERIAL = {"ambient": 0.24, "diffuse": 0.8, "specular": 0.55, "specular_power": 26.0}
# Where each lamp is, as the eye sees it, and its strength. The shadows of native/render/finishing.cpp suit the first.
LAMPS = (((-0.4, 0.55, 0.75), 0.85), ((0.7, -0.35, 0.6), 0.3))


def lamps() -> list[Any]:
    import pyvista  # only now, since it takes a while

    return [pyvista.Light(position=place, light_type="camera light", intensity=strength) for place, strength in LAMPS]


@functools.cache
def lit_ball(side: int = 48) -> Array:
    """A square picture of a ball under the lamps: for each pixel, the share of its colour, and a highlight."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    normals = np.stack([x, y, np.sqrt(np.maximum(1 - x**2 - y**2, 0))], axis=-1).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    places, strengths = map(np.array, zip(*LAMPS, strict=True))
    ways = places / np.linalg.norm(places, axis=1, keepdims=True)
    facing = normals @ ways.T
    mirrored = np.maximum(2 * facing * normals[:, 2:] - ways[:, 2], 0) ** MATERIAL["specular_power"]
    share = MATERIAL["ambient"] + MATERIAL["diffuse"] * np.maximum(facing, 0) @ strengths
    return np.column_stack([share, 255 * MATERIAL["specular"] * mirrored @ strengths]).astype(np.float32)


class SolidActor:
    def __init__(self, renderer: Any) -> None:
        import pyvista

        if not renderer.GetLights().GetNumberOfItems():
            for lamp in lamps():
                renderer.AddLight(lamp)
        self._mapper = pyvista.DataSetMapper()
        self._mapper.color_mode = "direct"
        material = pyvista.Property(color="white", interpolation="phong", culling="back", **MATERIAL)
        self.actor = pyvista.Actor(self._mapper, material)
        renderer.AddActor(self.actor)

    def show(self, surface: Surface, _: object) -> None:
        self._mapper.SetInputData(to_polydata(surface))
        self.actor.VisibilityOn()
