"""Arrays, compressed, in a form that suits any machine and any later release."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import zstandard
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError

# What code raises on data that is not of the form that it expects.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, zstandard.ZstdError)


@dataclass(frozen=True)
class PackedArray:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    frame: bytes = field(repr=False)  # a Zstandard frame, with the values in C order

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        return cls(array.dtype, array.shape, zstandard.compress(_bytes_of(array), 1))

    @classmethod
    def flat(cls, dtype: np.dtype[Any], frame: bytes) -> Self:
        return cls(dtype, (zstandard.frame_content_size(frame) // dtype.itemsize,), frame)

    @property
    def unpacked_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape)

    def unpack(self) -> NDArray[Any]:
        try:
            return np.frombuffer(zstandard.decompress(self.frame), self.dtype).reshape(self.shape)
        except zstandard.ZstdError as error:
            raise HopfloomError(f"a stored array is damaged ({error})") from error


def digest_of(state: Mapping[str, NDArray[Any]]) -> str:
    """The SHA-256 of a state's arrays. Saved runs store it, so this function must never change."""
    digest = hashlib.sha256()
    for name in sorted(state):
        digest.update(_bytes_of(state[name]))
    return digest.hexdigest()


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return np.ravel(array).view(np.uint8).data
