"""Lit meshes, on PyVista. Pictures and `hl.plotter` share this material and these lamps."""

from typing import Any

import pyvista

from hopfloom.render.meshes import to_polydata
from hopfloom.render.shapes import Surface

MATERIAL = {"ambient": 0.24, "diffuse": 0.8, "specular": 0.55, "specular_power": 26.0}
# Where each lamp is, as the eye sees it, and its strength. The shadows of native/render/finishing.cpp suit the first.
LAMPS = (((-0.4, 0.55, 0.75), 0.85), ((0.7, -0.35, 0.6), 0.3))


def lamps() -> list[Any]:
    return [pyvista.Light(position=place, light_type="camera light", intensity=strength) for place, strength in LAMPS]


class SolidActor:
    def __init__(self, renderer: Any) -> None:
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
