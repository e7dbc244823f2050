"""Two futures of a world in one picture: side by side, or laid over each other and coloured where they differ."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.render.palettes import gradient
from hopfloom.render.quantities import colouring_of, legend_of, scale_of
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
    view = shared_view(worlds, view)
    if layout == "difference":
        # It needs a dark ground, and neither picture's caption or colour bar holds. Their margins stay, for the camera.
        margins = {"caption": " " * bool(view.caption), "axes": view.axes or view.colorbar, "colorbar": False}
        view = view.replace({"background": View.background, **margins})
    ours, theirs = (draw(world, view, pane) for world in worlds)
    if layout == "difference":
        return _difference(ours, theirs)
    both = ours.crop((0, 0, 2 * ours.width, ours.height))
    both.paste(theirs, (ours.width, 0))
    return both


def shared_view(worlds: Sequence[World[Any]], view: View) -> View:
    """The view with one colouring. If its scale follows the state, it is widened so that it suits all the worlds."""
    view = view.replace({"beside": None})
    quantity = colouring_of(worlds[0], view).quantity
    if quantity and len({tuple(legend_of(world, view).labels) for world in worlds}) > 1:
        with contextlib.suppress(HopfloomError):  # the futures may have different laws, and one may lack the quantity
            lows, highs, *_ = zip(*(scale_of(world, view, quantity) for world in worlds), strict=True)
            return view.replace({"clim": (min(lows), max(highs))})
    return view


def _difference(ours: Image.Image, theirs: Image.Image) -> Image.Image:
    """What both pictures show is grey. Light that only one of them has takes that one's colour."""
    parts = ImageChops.darker(ours, theirs), ImageChops.subtract(ours, theirs), ImageChops.subtract(theirs, ours)
    amounts = Image.merge("RGB", [functools.reduce(ImageChops.lighter, part.split()[:3]) for part in parts])
    mixing = np.column_stack([SHARED, np.multiply(OURS, GAIN), np.multiply(THEIRS, GAIN), np.zeros(3)]) / 255
    return amounts.convert("RGB", tuple(mixing.ravel()))
