"""Dataclasses that check their own fields.

A field declared as `Annotated[type, kind, help]` is checked in Python, in scenes and in `--set`, and gives the
viewer its control.
"""

import dataclasses
import functools
import numbers
import typing
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from hopfloom.errors import HopfloomError, refusal, unknown

MAX_DISTANCE = 1_000_000


class Kind(ABC):
    """The values that a parameter takes."""

    # Other parameters that say how to read this one. `check` takes those that are set as keywords, and uses them up.
    read_with: tuple[str, ...] = ()

    @abstractmethod
    def check(self, name: str, value: Any) -> Any:
        """`value` in its plain, immutable form."""

    def plain(self, value: Any) -> Any:
        """A checked value as `check` takes it again: numbers, text and NumPy arrays, in any tuples and dicts."""
        return value


def _is_between(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    # A narrow NumPy type may not hold the limits.
    return is_number and low <= (value.item() if isinstance(value, np.generic) else value) <= high


@dataclass(frozen=True)
class Whole(Kind):
    low: int
    high: int

    def check(self, name: str, value: Any) -> int:
        if not (_is_between(value, self.low, self.high) and value == int(value)):
            raise refusal(name, f"a whole number from {self.low:,} to {self.high:,}", value)
        return int(value)


@dataclass(frozen=True)
class Real(Kind):
    low: float
    high: float

    def check(self, name: str, value: Any) -> float:
        if not _is_between(value, self.low, self.high):
            raise refusal(name, f"a number from {self.low:,} to {self.high:,}", value)
        return float(value)

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class Flag(Kind):
    def check(self, name: str, value: Any) -> bool:
        if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
            raise refusal(name, "true or false", value)
        return bool(value)


class Text(Kind):
    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise refusal(name, "text", value)
        return value


class Choice(Kind):
    def __init__(self, *options: str) -> None:
        self.options = options

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in self.options:
            raise unknown(name, value, self.options)
        return value.strip().lower()


class Several(Kind):
    """A tuple of one kind, with any of the given lengths."""

    def __init__(self, each: Kind, *lengths: int) -> None:
        self.each, self.lengths = each, lengths

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(items, tuple | list) or len(items) not in self.lengths:
            raise refusal(name, f"a list of {' or '.join(map(str, self.lengths))} numbers", value)
        return tuple(self.each.check(f"each part of {name}", item) for item in items)


class Direction(Several):
    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        if not any(vector := super().check(name, value)):
            raise HopfloomError(f"{name} must not be zero")
        return vector


POINT = Several(Real(-MAX_DISTANCE, MAX_DISTANCE), 2, 3)
DIRECTION = Direction(POINT.each, 2, 3)


class Parameter(NamedTuple):
    name: str
    kind: Kind
    help: str
    default: Any


def _declared(owner: type, field: dataclasses.Field[Any], hint: Any) -> Parameter:
    match getattr(hint, "__metadata__", ()):
        case (Kind() as kind, str(help_line)):
            return Parameter(field.name, kind, help_line, field.default)
    example = 'Annotated[float, hl.Real(0, 1), "What it means."]'
    raise HopfloomError(f"{owner.__name__}.{field.name} must be declared with its range and its help, as in {example}")


@dataclass(frozen=True)
class Checked:
    """The base of settings, actions and views. A field whose default is None may be None."""

    def __new__(cls, *_: Any, **keys: Any) -> Self:
        cls.refuse_unknown(keys, "key")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for name, kind, _, default in self.parameters():
            value = getattr(self, name)
            if value is not None or default is not None:
                options = {key: vars(self)[key] for key in kind.read_with if vars(self)[key] is not None}
                vars(self).update({name: kind.check(name, value, **options)}, **dict.fromkeys(options))

    @classmethod
    @functools.cache
    def parameters(cls) -> tuple[Parameter, ...]:
        hints = typing.get_type_hints(cls, include_extras=True)
        if any(typing.get_origin(hints[name]) is Annotated for name in hints.keys() - cls.__dataclass_fields__):
            raise HopfloomError(f"{cls.__name__} has parameters, so it needs @dataclass(frozen=True)")
        return tuple(_declared(cls, field, hints[field.name]) for field in dataclasses.fields(cls))

    @classmethod
    def refuse_unknown(cls, keys: Iterable[str], what: str, *others: str) -> None:
        known = [*others, *(parameter.name for parameter in cls.parameters())]
        for key in keys:
            if key not in known:
                raise unknown(what, key, known)

    @classmethod
    def from_keys(cls, values: Mapping[str, Any], what: str = "key") -> Self:
        """Like the constructor, for keys that a user typed."""
        cls.refuse_unknown(values, what)
        for name, *_, default in cls.parameters():
            if default is dataclasses.MISSING and name not in values:
                raise HopfloomError(f"the {what} {name!r} is missing")
        return cls(**values)

    def plain(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as files and scenes hold them and `from_keys` takes them."""
        values = ((parameter, getattr(self, parameter.name)) for parameter in self.parameters())
        return {
            name: None if value is None else kind.plain(value)
            for (name, kind, _, default), value in values
            if not isinstance(value, Hashable) or type(value) is not type(default) or value != default
        }

    def replace(self, changes: Mapping[str, Any], what: str = "key") -> Self:
        return self.from_keys({**vars(self), **changes}, what)
