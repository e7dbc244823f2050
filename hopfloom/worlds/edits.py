"""Actions, and the edits that they become."""

from __future__ import annotations

import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from hopfloom.parameters import Checked


@dataclass(frozen=True)
class Edit:
    """Exactly what is written to a world: named arrays, which its engine interprets, and changed settings."""

    packed: tuple[tuple[str, str, bytes], ...]  # name, dtype, compressed values
    settings: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]] = {}, settings: Mapping[str, Any] = {}) -> Edit:
        """Equal edits are one object, so that a feed costs no memory each time that it repeats."""
        packed = tuple((name, a.dtype.str, zstandard.compress(a.tobytes(), 1)) for name, a in arrays.items())
        key = packed, tuple(settings.items())
        return _EDITS.setdefault(key, cls(*key))

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Flattened."""
        return {name: np.frombuffer(zstandard.decompress(values), dtype) for name, dtype, values in self.packed}


_EDITS: weakref.WeakValueDictionary[object, Edit] = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Action(Checked, ABC):
    """A recipe for an edit. Its fields are a scene's keys and the viewer's controls."""

    @classmethod
    def name(cls) -> str:
        return cls.__name__.lower()

    @abstractmethod
    def resolve(self, world: Any) -> Edit:
        """The edit that this makes to `world` as it is now. It changes nothing itself."""
