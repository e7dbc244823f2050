"""Reads chains of points from curve files and arrays."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.errors import HopfloomError, blaming, refusal
from hopfloom.knots import reading
from hopfloom.worlds.grid import Points


class Chain(NamedTuple):
    """One curve of one frame. Its points are finite, but may repeat, and may be fewer than three."""

    name: str  # the file's chain or molecule id, or else "1", "2" and so on
    points: Points  # shape (n, 3), in order and unwrapped
    closed: bool | None = None  # None unless the format itself says so
    numbers: NDArray[np.int64] | None = None  # the file's own residue or atom numbers


def read_frames(path: Path, box: Any = None) -> Iterator[list[Chain]]:
    """The chains of each frame of a file, read lazily."""
    with blaming(str(path)), np.errstate(all="ignore"):
        found = reading._vtk(path) if path.suffix.lower() in (".vtk", ".vtp") else reading._text(path)
        if not found.curves:
            raise HopfloomError("it holds no curve of three or more points")
        chains = [chain._replace(closed=found.closed or None) for chain in chains_of_arrays(found.curves)]
    yield chains


def chains_of_arrays(given: Any, box: Any = None) -> list[Chain]:
    """The chains of one array of shape (n, 3), or of a list of such arrays."""
    wanted = "a name, a file, an array of shape (n, 3) or a list of such arrays"
    try:
        curves = [np.array(curve, float) for curve in ([given] if np.ndim(given[0]) == 1 else given)]
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise refusal("curves", wanted, given) from error
    for number, curve in enumerate(curves, 1):
        if curve.ndim != 2 or curve.shape[1] != 3 or not len(curve):
            raise refusal("curves", wanted, given)
        if not (abs(curve) < 1e100).all():
            raise HopfloomError(f"curve {number} has a coordinate that is not a finite number")
    return [Chain(str(number), curve) for number, curve in enumerate(curves, 1)]
