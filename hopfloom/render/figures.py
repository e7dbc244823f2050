"""The caption, the colour bar and the axes of a figure. They lie in margins, so they never cover the world."""

import functools
import importlib.util
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.quantities import legend_of
from hopfloom.render.strands import traced
from hopfloom.render.style import Legend, style_of
from hopfloom.render.view import View

AXIS_COLOURS = ((226, 76, 66), (70, 170, 80), (70, 130, 235))
DARK, PALE, GREY = (25, 25, 30), (228, 230, 236), (118, 120, 126)  # grey can be read on paper and on a dark slide
SMOOTHING = 3  # the axes are drawn this many times as large and then reduced, since Pillow's lines are jagged


class Margins:
    """What the margins of a view say of a world at its present tick."""

    def __init__(self, world: World[Any], view: View) -> None:
        self._view, self._caption = view, caption_of(world, view)
        self._legend = legend_of(world, view) if view.colorbar else None

    def draw(self, picture: Image.Image, camera: Camera) -> None:
        view, (top, bottom) = self._view, (round(margin * picture.height) for margin in camera.margins)
        ink = GREY if view.background == TRANSPARENT else DARK if view.paleness > 0.5 else PALE
        if top:
            strip = Image.new("RGBA", (picture.width, top), (*ink, 0))
            _write(ImageDraw.Draw(strip), (strip.width / 2, 0.55 * top), self._caption, 0.48 * top, ink, 0.96)
            _lay(picture, strip, 0, view)
        if bottom:
            strip = Image.new("RGBA", (picture.width, bottom), (*ink, 0))
            if view.axes:
                room = strip.width * 2 // 5 if self._legend else strip.width
                strip.paste(
                    _axes((SMOOTHING * room, SMOOTHING * bottom), camera, picture.height, ink).reduce(SMOOTHING)
                )
            if self._legend:
                width = min(strip.width * (0.46 if view.axes else 0.8), 7 * bottom)
                left = 0.94 * strip.width - width if view.axes else (strip.width - width) / 2
                _colour_bar(strip, self._legend, round(left), round(width), ink)
            _lay(picture, strip, picture.height - bottom, view)


def caption_of(world: World[Any], view: View) -> str:
    """The view's caption, with `{tick}` and `{knots}` filled in."""
    text = " ".join(view.caption.split()).replace("{tick}", str(world.tick))
    return text.replace("{knots}", _knots_in(world)) if "{knots}" in text else text


def torus_sides(grid: Grid) -> list[str]:
    return [f"x: {grid.extent[0]:.4g} round the ring", f"y: {grid.extent[1]:.4g} round the tube"]


def _knots_in(world: World[Any]) -> str:
    if not world.has_strands:
        return style_of(world).knots(world)
    found = traced(world)
    linked = {number for group in found.groups for number in group.strands}
    alone = type(found)([strand for number, strand in enumerate(found.strands) if number not in linked])
    return ", ".join([found.link_summary] * bool(linked) + [alone.summary] * bool(alone.strands or not linked))


def _lay(picture: Image.Image, strip: Image.Image, top: int, view: View) -> None:
    if view.background != TRANSPARENT:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, view.background), strip)
    picture.paste(strip, (0, top))


@functools.lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's usual font, which has Greek letters and the signs of mathematics. Importing Matplotlib is slow."""
    package = importlib.util.find_spec("matplotlib")
    assert package
    return ImageFont.truetype(Path(str(package.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", max(size, 1))


def _write(
    pen: ImageDraw.ImageDraw, middle: tuple[float, float], text: str, size: float, ink: Any, room: float = 1
) -> None:
    """Text that is too long for this share of the strip's width is made smaller."""
    length = _font(round(size)).getlength(text)
    pen.text(middle, text, ink, _font(int(round(size) * min(1, room * pen.im.size[0] / max(length, 1)))), "mm")


def _colour_bar(strip: Image.Image, legend: Legend, left: int, width: int, ink: Any) -> None:
    pen, height = ImageDraw.Draw(strip), strip.height
    top, bottom, line = round(0.38 * height), round(0.58 * height), max(1, height // 90)
    colours, size = Image.fromarray(legend.colours[None]), (max(width, 1), max(bottom - top, 1))
    stepped, smooth = (
        np.array(colours.resize(size, how)) for how in (Image.Resampling.NEAREST, Image.Resampling.BILINEAR)
    )
    is_gradual = (abs(smooth.astype(int) - stepped) < 12).all(2, keepdims=True)  # the edges of swatches stay sharp
    strip.paste(Image.fromarray(np.where(is_gradual, smooth, stepped)), (left, top))
    pen.rectangle((left, top, left + width, bottom), outline=ink, width=line)
    _write(pen, (left + width / 2, 0.2 * height), legend.title, 0.19 * height, ink, 1.15 * width / strip.width)
    room = 0.95 * width / max(len(legend.labels) - 1, 1) / strip.width
    for x, label in zip(np.linspace(left, left + width, len(legend.labels)), legend.labels, strict=True):
        if label:
            pen.line((x, bottom, x, bottom + 0.06 * height), ink, line)
            _write(pen, (x, 0.78 * height), label, 0.17 * height, ink, room)


def _axes(size: tuple[int, int], camera: Camera, picture_height: int, ink: Any) -> Image.Image:
    """The directions of the axes, and a bar of a round length. On the torus no one scale holds, so it says its size."""
    strip, (width, height) = Image.new("RGBA", size, (*ink, 0)), size
    pen, line = ImageDraw.Draw(strip), max(1, height // 40)
    if camera.mode == "torus":
        for row, text in enumerate(torus_sides(camera.grid)):
            _write(pen, (width / 2, (0.35 + 0.3 * row) * height), text, 0.19 * height, ink)
        return strip
    origin = np.array([0.6, 0.52]) * height
    for axis in np.argsort(camera.back[: camera.grid.dimensions]):
        arm = np.array([camera.right[axis], -camera.up[axis]])
        pen.line((*origin, *(origin + 0.27 * height * arm)), AXIS_COLOURS[axis], line)
        outward = arm / np.hypot(*arm) if np.hypot(*arm) > 0.15 else np.array([-0.7, 0.7])
        x, y = origin + height * (0.27 * arm + 0.11 * outward)
        _write(pen, (x, y), "xyz"[axis], 0.18 * height, AXIS_COLOURS[axis])
    scale = camera.pixels_a_unit * SMOOTHING * picture_height / camera.size[1]
    most = max(min(width - 1.4 * height, 2.6 * height), 1) / scale
    length = max(step * 10.0 ** math.floor(math.log10(most / step)) for step in (1, 2, 5))
    left, right, y = 1.25 * height, 1.25 * height + length * scale, 0.58 * height
    pen.line((left, y, right, y), ink, line)
    for x in (left, right):
        pen.line((x, y - 0.06 * height, x, y + 0.06 * height), ink, line)
    _write(pen, ((left + right) / 2, 0.38 * height), f"{length:g}", 0.19 * height, ink)
    return strip
