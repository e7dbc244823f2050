"""Actions, and the edits that they become."""

from __future__ import annotations

import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from hopfloom.parameters import Checked
from hopfloom.worlds.packing import PackedArray

Packed = tuple[tuple[str, PackedArray], ...]  # flattened arrays, by name


@dataclass(frozen=True)
class Edit:
    """Exactly what is written to a world: named arrays, which its engine interprets, and changed settings."""

    packed: Packed
    settings: tuple[tuple[str, Any], ...]
    subject: str | None = None  # the name of the object that it lays or moves
    packed_memo: Packed = ()  # what the next action on that object needs to know; no engine reads it

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]] = {}, settings: Mapping[str, Any] = {}) -> Edit:
        return stored_once(_pack(arrays), tuple(settings.items()))

    def about(self, subject: str, **memo: NDArray[Any]) -> Edit:
        return stored_once(self.packed, self.settings, subject, _pack(memo))

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return _unpack(self.packed)

    @property
    def memo(self) -> dict[str, NDArray[Any]]:
        return _unpack(self.packed_memo)


def _pack(arrays: Mapping[str, NDArray[Any]]) -> Packed:
    return tuple((name, PackedArray.of(array.ravel())) for name, array in arrays.items())


def _unpack(packed: Packed) -> dict[str, NDArray[Any]]:
    return {name: array.unpack() for name, array in packed}


def stored_once(*fields: Any) -> Edit:
    """Equal edits are one object, so that a feed costs no memory each time that it repeats."""
    return _EDITS.setdefault(fields, Edit(*fields))


_EDITS: weakref.WeakValueDictionary[object, Edit] = weakref.WeakValueDictionary()


def verb_of(class_name: str) -> str:
    """The word for an action in scenes and messages: `AddBody` gives "add_body"."""
    return re.sub("(?<=.)(?=[A-Z])", "_", class_name).lower()


@dataclass(frozen=True)
class Action(Checked, ABC):
    """A recipe for an edit. Its fields are a scene's keys and the viewer's controls."""

    worlds: ClassVar[tuple[str, ...]] = ("field",)  # the kinds that it acts on

    @classmethod
    def verb(cls) -> str:
        return verb_of(cls.__name__)

    def is_missing(self) -> bool:
        """Whether this only stands in for a saved action whose class is not defined here."""
        return False

    @abstractmethod
    def resolve(self, world: Any) -> Edit:
        """The edit that this makes to `world` as it is now. It changes nothing itself."""
