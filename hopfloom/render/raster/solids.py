"""Lit meshes, on PyVista. Pictures and `hl.plotter` share this material and these lamps."""

from typing import Any

import pyvista

from hopfloom.render.meshes import to_polydata
from hopfloom.render.shapes import Surface

MATERIAL = {"ambient": 0.16, "diffuse": 0.84, "specular": 0.42, "specular_power": 44.0}
# Where each lamp is, as the eye sees it, and its strength. The shadows of native/render/finishing.cpp suit the first.
LAMPS = (((-0.45, 0.62, 0.65), 0.82), ((0.6, -0.25, 0.75), 0.34))


def lamps() -> list[Any]:
    return [pyvista.Light(position=place, light_type="camera light", intensity=strength) for place, strength in LAMPS]


class SolidActor:
    def __init__(self, renderer: Any) -> None:
        if not renderer.GetLights().GetNumberOfItems():
            for lamp in lamps():
                renderer.AddLight(lamp)
        self._mapper = pyvista.DataSetMapper()
        self._mapper.color_mode = "direct"
        material = pyvista.Property(interpolation="phong", culling="back", **MATERIAL)
        self.actor = pyvista.Actor(self._mapper, material)
        renderer.AddActor(self.actor)

    def show(self, surface: Surface, _: object) -> None:
        self._mapper.SetInputData(to_polydata(surface))
        self.actor.VisibilityOn()
