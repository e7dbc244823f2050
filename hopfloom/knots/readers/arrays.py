"""NumPy's .npy and .npz files."""

import contextlib
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers.ambiguity import MOST_COMPARED, require_components, require_frames
from hopfloom.knots.readers.chains import Box, Frame, numbered
from hopfloom.knots.readers.json_points import NOT_POINTS, POINTS
from hopfloom.knots.readers.periodic import parse_box

MAX_UNPACKED = 10**9  # bytes of a .npz file
SHAPES = "(n, 3), (frames, n, 3) or (frames, chains, n, 3)"


def read_npy(path: Path) -> Iterator[Frame]:
    with _reading():
        array = np.load(path, mmap_mode="r")
    if not _holds_points(array):
        raise HopfloomError(f"it holds {array.dtype} of shape {array.shape}, and not numbers of shape {SHAPES}")
    yield from _frames(array, None)


def read_npz(path: Path) -> Iterator[Frame]:
    with _reading(), path.open("rb") as file, np.load(file) as archive:
        if sum(member.file_size for member in archive.zip.infolist()) > MAX_UNPACKED:
            raise HopfloomError(f"it is over the limit of {MAX_UNPACKED // 10**6:,} MB when unpacked; save it as .npy")
        arrays = {name.lower(): np.asarray(archive[name]) for name in archive.files}
        if arrays.keys() >= {"x", "y", "z"}:
            arrays["xyz"] = np.stack([arrays.pop(axis) for axis in "xyz"], axis=-1)
    found = {name: array for name, array in arrays.items() if _holds_points(array) and not NOT_POINTS.fullmatch(name)}
    curves = [array for name, array in found.items() if re.sub(r"[\d_]+$", "", name) in POINTS] or [*found.values()]
    boxes = next((arrays[name] for name in ("box", "cell") if name in arrays), None)
    if len(curves) == 1:
        yield from _frames(curves[0], boxes)
    elif curves and all(curve.ndim == 2 for curve in curves):
        chains = numbered(map(_points, curves))
        require_components([chain.points for chain in chains], "save frames as one array of shape (frames, n, 3)")
        yield Frame(chains, _box(boxes))
    else:
        held = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise HopfloomError(f"it holds {held}; name the one array of shape {SHAPES} 'positions'")


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except HopfloomError:
        raise
    except (
        *(ValueError, TypeError, OverflowError, MemoryError, RuntimeError, SyntaxError, EOFError),
        *(tokenize.TokenError, zipfile.BadZipFile, zlib.error),
    ) as error:
        cause = "it holds Python objects, which are not safe to load" if "bject" in str(error) else error
        raise HopfloomError(f"cannot read it as NumPy arrays of numbers: {cause}") from error


def _holds_points(array: Any) -> bool:
    is_shaped = (2 <= array.ndim <= 4 and array.shape[-1] == 3) or (array.ndim == 2 and len(array) == 3)
    return is_shaped and array.dtype.kind in "iuf" and array.size > 0


def _points(array: Any) -> Any:
    require_within_limits(0, array.size // 3)
    return np.array(array if array.shape[-1] == 3 else array.T, float)


def _box(array: Any) -> Box | None:
    return None if array is None else parse_box(array)


def _frames(array: Any, boxes: Any) -> Iterator[Frame]:
    if array.ndim == 3 and len(array) <= MOST_COMPARED:
        require_frames([*map(_points, array)], "give the array the shape (frames, chains, n, 3)")
    varies = boxes is not None and array.ndim > 2 and boxes.ndim > 0 and len(boxes) == len(array)
    if varies and boxes.shape in ((3,), (3, 3)):  # three frames: a box has zeros, and three rows of lengths have none
        varies = boxes.ndim == 2 and bool((boxes > 0).all())
    for number, frame in enumerate(array[None] if array.ndim == 2 else array):
        points = _points(frame)
        yield Frame(numbered([points] if points.ndim == 2 else points), _box(boxes[number] if varies else boxes))
