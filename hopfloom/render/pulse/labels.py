"""The grid and the numbers of the flat view, drawn straight on the picture."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hopfloom.render.camera import Camera

GAP_COLOUR = (26, 24, 30)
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
def _label(text: str, width: int) -> NDArray[np.float32]:
    """Shape (width, width, 1): how far ink covers each pixel, with the bottom row first."""
    image, font = Image.new("L", (width, width)), ImageFont.load_default(0.34 * width)
    ImageDraw.Draw(image).text((width / 2, width / 2), text, 255, font, "mm", spacing=0.03 * width, align="center")
    return np.asarray(image, np.float32)[::-1, :, None] / np.float32(255)


def draw_numbers(pixels: Pixels, camera: Camera, phase: NDArray[np.float32], exposure: NDArray[np.uint8]) -> None:
    width = min(int(camera.pixels_a_unit), 128)
    (columns, lefts), (rows, bottoms) = _borders(camera, 0), _borders(camera, 1)
    inset = (camera.pixels_a_unit - width) / 2
    for row, bottom in zip(rows, np.rint(bottoms + inset).astype(int).tolist(), strict=True):
        for column, left in zip(columns, np.rint(lefts + inset).astype(int).tolist(), strict=True):
            cell = pixels[max(0, bottom) : max(0, bottom + width), max(0, left) : max(0, left + width), :3]
            if cell.size:
                label = _label(f"{phase[row, column]:.2f}\n{exposure[row, column] / 255:.2f}", width)
                cover = label[max(0, -bottom) :, max(0, -left) :][: cell.shape[0], : cell.shape[1]]
                ink = np.float32(0 if cell[len(cell) // 2, cell.shape[1] // 2, 1] > 140 else 225)
                cell[:] = cell + cover * (ink - cell)
