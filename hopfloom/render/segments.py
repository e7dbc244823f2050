"""Separate straight lines in a 3D world, such as the edges of its box."""

from typing import NamedTuple

import numpy as np

from hopfloom.core.grid import Grid
from hopfloom.render.planes import box_edges
from hopfloom.render.shapes import Array, Fade, Lines

EDGE = (40, 50, 78)
PIECES = 48


class Segments(NamedTuple):
    ends: Array  # of shape (n, 2, 3)
    light: Array  # RGB at each end, from 0 to 255


def divided(ends: Array, colour: tuple[int, int, int]) -> Segments:
    """Long segments in short pieces, since a piece is hidden whole if either of its ends is."""
    cuts = ends[:, :1] + np.linspace(0, 1, PIECES + 1)[:, None] * np.diff(ends, axis=1)
    pieces = np.stack([cuts[:, :-1], cuts[:, 1:]], axis=2).reshape(-1, 2, 3)
    return Segments(pieces, np.broadcast_to(colour, pieces.shape))


def box_lines(grid: Grid) -> Segments:
    return divided(box_edges(grid), EDGE)


def joined(*segments: Segments) -> Lines:
    ends, light = (np.concatenate(part).reshape(-1, 3) for part in zip(*segments, strict=True))
    following = np.where(np.arange(len(ends)) % 2, -1, np.arange(len(ends)) + 1).astype(np.int32)
    return Lines(ends, light, following, width=0.8, fade=Fade(0.9, 0.35, 0.4))
