"""From a world and a view to shapes. Pictures, plotters and exports all start here."""

from typing import Any

from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.levels import level_shapes
from hopfloom.render.segments import box_lines, joined
from hopfloom.render.shapes import Drawing
from hopfloom.render.style import style_of
from hopfloom.render.view import View

SURFACE_BLOOM = 0.2


def drawing_of(world: World[Any], view: View, camera: Camera) -> Drawing:
    if view.mode == "surface":
        return Drawing([*level_shapes(world, view), joined(box_lines(world.grid))], SURFACE_BLOOM)
    return style_of(world).draw(world, view, camera)
