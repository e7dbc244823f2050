"""Two futures of a world in one picture: side by side, or laid over each other and coloured where they differ."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from hopfloom.core.world import World
from hopfloom.render.palettes import gradient
from hopfloom.render.style import Legend
from hopfloom.render.view import View

LAYOUTS = ("both", "difference")
OURS, THEIRS, SHARED = (255, 140, 40), (50, 150, 255), (84, 88, 100)
GAIN = 1.8  # a difference is shown brighter than it is, so that a faint one stands out from what is shared
DIFFERENCE_LEGEND = Legend("Where the futures differ", gradient((THEIRS, SHARED, OURS))[::16], ["old", "both", "new"])


def draw_futures(
    draw: Callable[[World[Any], View, tuple[int, int]], Image.Image],
    worlds: Sequence[World[Any]],
    layout: str,
    view: View,
    size: tuple[int, int],
) -> Image.Image:
    """Draw the new future and the old through one camera. `draw` makes the picture of one, as `Canvas.draw` does."""
    pane = (size[0] // 2, size[1]) if layout == "both" else size
    ours, theirs = (draw(world, view.replace({"beside": None}), pane) for world in worlds)
    if layout == "difference":
        return _difference(ours, theirs)
    both = ours.crop((0, 0, 2 * ours.width, ours.height))
    both.paste(theirs, (ours.width, 0))
    return both


def _difference(ours: Image.Image, theirs: Image.Image) -> Image.Image:
    """What both pictures show is grey. Light that only one of them has takes that one's colour."""
    parts = ImageChops.darker(ours, theirs), ImageChops.subtract(ours, theirs), ImageChops.subtract(theirs, ours)
    amounts = Image.merge("RGB", [functools.reduce(ImageChops.lighter, part.split()[:3]) for part in parts])
    mixing = np.column_stack([SHARED, np.multiply(OURS, GAIN), np.multiply(THEIRS, GAIN), np.zeros(3)]) / 255
    return amounts.convert("RGB", tuple(mixing.ravel()))
