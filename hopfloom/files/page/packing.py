"""Arrays as compact text for a page. `unpacked` in loading.js is the inverse."""

import base64
import hashlib
import zlib
from typing import Any

import numpy as np

from hopfloom.render.shapes import Array

STEPS = 2**16 - 1  # a real number is rounded to one of so many steps across its array's range


def deflated(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 4)).decode()


class Arrays:
    """The arrays of a page. One that several frames share, such as the mesh of a torus, is stored once."""

    def __init__(self) -> None:
        self.blobs: list[str] = []
        self.size = 0  # of the blobs, in bytes
        self._numbers: dict[bytes, int] = {}

    def packed(self, part: dict[str, Any]) -> dict[str, Any]:
        """The part, with each of its arrays stored and replaced by a description."""
        return {key: self._add(value) if isinstance(value, np.ndarray) else value for key, value in part.items()}

    def _add(self, values: Array) -> dict[str, Any]:
        rows = values.reshape(len(values), -1)
        entry: dict[str, Any] = {"columns": rows.shape[1]}
        if rows.dtype.kind == "f":
            low = rows.min(axis=0)
            step = float((rows.max(axis=0) - low).max()) / STEPS or 1.0
            entry |= {"low": low.tolist(), "step": step}
            rows = np.rint((rows - low) / step).astype("<u2")
        elif rows.dtype != np.uint8:
            rows = rows.astype("<i4")
        # The differences between rows compress far better than the rows, and better still with like bytes together.
        differences = np.ascontiguousarray(np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1])))
        planes = differences.view(np.uint8).T.tobytes()
        number = self._numbers.setdefault(hashlib.sha256(planes).digest(), len(self.blobs))
        if number == len(self.blobs):
            self.blobs.append(deflated(planes))
            self.size += len(self.blobs[-1])
        return entry | {"blob": number, "type": rows.dtype.name}
