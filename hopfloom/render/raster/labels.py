"""The grid and the numbers of the flat view, drawn straight on the picture."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hopfloom.render.camera import Camera
from hopfloom.render.raster.bloom import as_image

GAP_COLOUR = (26, 24, 30)
DARK, PALE = (0, 0, 0), (225, 225, 225)  # the colours of the digits on bright cells and on dark ones
Pixels = NDArray[np.uint8]


def _borders(camera: Camera, axis: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Along one axis: the cells whose low borders lie on the sheet and near the picture, and those borders' pixels."""
    side = camera.grid.size[axis]
    places = (np.arange(side) + camera.shift[axis]) % side - 0.5
    pixels = (places - camera.focus[axis]) * camera.pixels_a_unit + camera.size[axis] / 2
    cells = np.flatnonzero((pixels > -camera.pixels_a_unit) & (pixels < camera.size[axis]))
    return cells, pixels[cells]


def draw_grid(pixels: Pixels, camera: Camera) -> None:
    cover = camera.supersampling / 2  # the share of a pixel that a gap takes
    edges = np.array([[-0.5], [camera.grid.size[0] - 0.5]]) - camera.focus[:2]
    corners = np.rint(edges * camera.pixels_a_unit + np.divide(camera.size, 2))
    (left, bottom), (right, top) = np.clip(corners, 0, camera.size).astype(int)
    sheet = pixels[bottom:top, left:right, :3]
    for axis, lines, start in ((0, sheet.swapaxes(0, 1), left), (1, sheet, bottom)):
        places = np.floor(_borders(camera, axis)[1]).astype(int) - start
        places = places[(places >= 0) & (places < len(lines))]
        lines[places] = lines[places] * np.float32(1 - cover) + np.multiply(GAP_COLOUR, cover, dtype=np.float32)


@functools.lru_cache(1024)
def _label(numbers: tuple[float, ...], width: int) -> Image.Image:
    """A square mask of the ink, with the bottom row first."""
    image, font = Image.new("L", (width, width)), ImageFont.load_default(0.34 * width)
    text = "\n".join(f"{number:.2f}" for number in numbers)
    ImageDraw.Draw(image).text((width / 2, width / 2), text, 255, font, "mm", spacing=0.03 * width, align="center")
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def draw_numbers(pixels: Pixels, camera: Camera, lines: Sequence[NDArray[Any]]) -> None:
    width = min(int(camera.pixels_a_unit), 128)
    (columns, lefts), (rows, bottoms) = _borders(camera, 0), _borders(camera, 1)
    x, y = (np.rint(borders + camera.pixels_a_unit / 2).astype(int) for borders in (lefts, bottoms))
    bright = pixels[..., 1].take(y, axis=0, mode="clip").take(x, axis=1, mode="clip") > 140
    cells = np.ix_(rows, columns)
    values = np.broadcast_arrays(x - width // 2, y[:, None] - width // 2, bright, *(line[cells] for line in lines))
    image = as_image(pixels).copy()
    pen = ImageDraw.Draw(image)
    for left, bottom, on_bright, *numbers in zip(*(array.ravel().tolist() for array in values), strict=True):
        pen.bitmap((left, bottom), _label(tuple(numbers), width), DARK if on_bright else PALE)
    pixels[:] = np.asarray(image)
