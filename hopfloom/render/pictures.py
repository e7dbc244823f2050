"""Still pictures."""

import os
from typing import Any

from hopfloom.paths import destination, replacing
from hopfloom.render.canvas import SIZE, Canvas
from hopfloom.render.view import view_of
from hopfloom.worlds.world import World, a_world

FORMATS = (".png", ".jpg", ".jpeg")


def screenshot(
    world: World[Any], path: str | os.PathLike[str], size: tuple[int, int] = (1600, 900), **view: Any
) -> None:
    """Save a picture of this tick, as PNG or JPEG. `view` takes the keys of a scene's [view] table."""
    target = destination(path, *FORMATS)
    pixels, chosen = SIZE.check("size", size), view_of(a_world(world), view)
    with Canvas() as canvas, replacing(target) as draft:
        canvas.draw(world, chosen, pixels, fine=True).save(draft, quality=95, subsampling=0, compress_level=3)
