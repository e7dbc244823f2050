"""Still pictures."""

import os
from typing import Any

from hopfloom.base.paths import destination, replacing
from hopfloom.core.world import World, a_world
from hopfloom.render.canvas import SIZE, Canvas
from hopfloom.render.view import view_of

FORMATS = (".png", ".jpg", ".jpeg")


def screenshot(
    world: World[Any], path: str | os.PathLike[str], size: tuple[int, int] = (1600, 900), **view: Any
) -> None:
    """Save a picture of this tick.

    Args:
        world: The world to draw.
        path: A .png or .jpg file.
        size: The width and the height, in pixels.
        **view: The keys of a scene's [view] table.

    Example:
        hl.screenshot(hl.open("smash"), "slice.png", mode="slice", color="mass")
    """
    target = destination(path, *FORMATS)
    pixels, chosen = SIZE.check("size", size), view_of(a_world(world), view)
    with Canvas() as canvas, replacing(target) as draft:
        canvas.draw(world, chosen, pixels, fine=True).save(draft, quality=95, subsampling=0, compress_level=3)
