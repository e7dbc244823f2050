"""Still pictures."""

import os
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.base.paths import destination, replacing
from hopfloom.core.world import World
from hopfloom.knots.selecting import CurveSpec
from hopfloom.render.canvas import SIZE, Canvas
from hopfloom.render.curves import subject_of
from hopfloom.render.levels import require_level_reached
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.view import view_of

FORMATS = (".png", ".jpg", ".jpeg")


def screenshot(
    world: World[Any] | CurveSpec, path: str | os.PathLike[str], size: tuple[int, int] = (1600, 900), **view: Any
) -> None:
    """Save a picture of this tick.

    Args:
        world: A world, or anything that `hl.curves` takes.
        path: A .png or .jpg file.
        size: The width and the height, in pixels.
        **view: The keys of a scene's [view] table. Curves also take `frame`, `chain`, `box` and `closed`.

    Example:
        hl.screenshot("8_19", "knot.png", style="solid", background="white")
    """
    target, pixels = destination(path, *FORMATS), SIZE.check("size", size)
    subject, keys = subject_of(world, view)
    chosen = view_of(subject, keys)
    if chosen.background == TRANSPARENT and target.suffix.lower() != ".png":
        raise HopfloomError(f"a JPEG cannot have a transparent background; write {target.with_suffix('.png')}")
    with subject.lock:
        require_level_reached(subject, [(subject.tick, chosen)])
    with Canvas() as canvas, replacing(target) as draft:
        canvas.draw(subject, chosen, pixels, fine=True).save(draft, quality=95, subsampling=0, compress_level=3)
