"""Actions, and the edits that they become."""

from __future__ import annotations

import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Checked
from hopfloom.core.packing import PackedArray

LABELS, TIMING = ("do", "name"), ("tick", "every", "until")  # the keys of a scene's action beside its parameters
Packed = tuple[tuple[str, PackedArray], ...]  # flattened arrays, by name


@dataclass(frozen=True)
class Edit:
    """Exactly what is written to a world: named arrays, which its engine interprets, and changed settings.

    An action makes one with `world.patch` or `world.reconfigured`. The history stores it and replays it.
    """

    packed: Packed
    settings: tuple[tuple[str, Any], ...]
    # The name of the object that it lays or moves, by which a later action finds that object.
    subject: str | None = None
    packed_memo: Packed = ()  # notes for the next action on that object, which no engine reads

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
    """Make an edit. Equal edits share one object, so that an action that repeats costs no memory each time."""
    return _EDITS.setdefault(fields, Edit(*fields))


_EDITS: weakref.WeakValueDictionary[object, Edit] = weakref.WeakValueDictionary()


def verb_of(class_name: str) -> str:
    """The word for an action in scenes and messages: `AddBody` gives "add_body"."""
    return re.sub("(?<=.)(?=[A-Z])", "_", class_name).lower()


@dataclass(frozen=True)
class Action(Checked, ABC):
    """The base of actions. An action turns its parameters into an `Edit` of a world.

    A subclass is a frozen dataclass with a `resolve` method. Its fields become a scene's keys and the viewer's
    controls.
    """

    worlds: ClassVar[tuple[str, ...]] = ()  # the kinds that it acts on; by default any

    @classmethod
    def verb(cls) -> str:
        return verb_of(cls.__name__)

    @classmethod
    def from_stored(cls, keys: Mapping[str, Any]) -> Self:
        """The action of a saved run. A subclass fills in what an earlier release did not store."""
        return cls.from_keys(keys)

    def check(self, world: Any) -> None:
        """Refuse a world that this can never act on. It is called when the action is applied or scheduled."""
        if self.worlds and not any(getattr(cls, "kind", None) in self.worlds for cls in type(world).__mro__):
            raise HopfloomError(f"{self.verb()} acts on a {' or a '.join(self.worlds)}, and not on this {world.kind}")

    def self_contained(self, world: Any) -> Self:
        """The action as a history keeps it: with the contents of any file that only `world` knows how to read."""
        return self

    def is_missing(self) -> bool:
        """Whether this only stands in for a saved action whose class is not defined here."""
        return False

    @abstractmethod
    def resolve(self, world: Any) -> Edit:
        """The edit that this makes to `world` as it is now. It changes nothing itself."""
