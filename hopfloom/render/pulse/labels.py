"""The grid and the numbers of the flat view, drawn straight on the picture."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hopfloom.render.bloom import as_image
from hopfloom.render.camera import Camera

GAP_COLOUR = (26, 24, 30)
DARK, PALE = (0, 0, 0), (225, 225, 225)  # inks
Pixels = NDArray[np.uint8]


def _borders(camera: Camera, axis: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Along one axis: the cells whose low borders lie on the sheet and near the picture, and those borders' pixels."""
    side = camera.grid.size[axis]
    places = (np.arange(side) + camera.shift[axis]) % side - 0.5
    pixels = (places - camera.focus[axis]) * camera.pixels_a_unit + camera.size[axis] / 2
    cells = np.flatnonzero((pixels > -camera.pixels_a_unit) & (pixels < camera.size[axis]))
    return cells, pixels[cells]


def draw_grid(pixels: Pixels, camera: Camera, cover: float) -> None:
    """`cover` is the share of a pixel that a gap takes."""
    side = camera.grid.size[0]
    corners = np.rint(camera.project(np.array([[-0.5, -0.5, 0], [side - 0.5, side - 0.5, 0]])))
    (left, bottom), (right, top) = np.clip(corners, 0, camera.size).astype(int)
    sheet = pixels[bottom:top, left:right, :3]
    for axis, lines, start in ((0, sheet.swapaxes(0, 1), left), (1, sheet, bottom)):
        places = np.floor(_borders(camera, axis)[1]).astype(int) - start
        places = places[(places >= 0) & (places < len(lines))]
        lines[places] = lines[places] * np.float32(1 - cover) + np.multiply(GAP_COLOUR, cover, dtype=np.float32)


@functools.lru_cache(1024)
def _label(phase: float, exposure: int, width: int) -> Image.Image:
    """A square mask of the ink, with the bottom row first."""
    image, font = Image.new("L", (width, width)), ImageFont.load_default(0.34 * width)
    text = f"{phase:.2f}\n{exposure / 255:.2f}"
    ImageDraw.Draw(image).text((width / 2, width / 2), text, 255, font, "mm", spacing=0.03 * width, align="center")
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def draw_numbers(pixels: Pixels, camera: Camera, phase: NDArray[np.float32], exposure: NDArray[np.uint8]) -> None:
    width = min(int(camera.pixels_a_unit), 128)
    (columns, lefts), (rows, bottoms) = _borders(camera, 0), _borders(camera, 1)
    x, y = (np.rint(borders + camera.pixels_a_unit / 2).astype(int) for borders in (lefts, bottoms))
    bright = pixels[..., 1].take(y, axis=0, mode="clip").take(x, axis=1, mode="clip") > 140
    cells = np.ix_(rows, columns)
    values = np.broadcast_arrays(x - width // 2, y[:, None] - width // 2, phase[cells], exposure[cells], bright)
    image = as_image(pixels).copy()
    pen = ImageDraw.Draw(image)
    for left, bottom, turn, exposed, on_bright in zip(*(array.ravel().tolist() for array in values), strict=True):
        pen.bitmap((left, bottom), _label(turn, exposed, width), DARK if on_bright else PALE)
    pixels[:] = np.asarray(image)
