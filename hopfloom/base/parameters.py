"""Dataclasses that check their own fields.

A field declared as `Annotated[type, domain, help]` is checked in Python, in scenes and in `--set`, and gives the
viewer its control.
"""

import dataclasses
import functools
import inspect
import numbers
import typing
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from hopfloom.base.errors import HopfloomError, refusal, unknown

MAX_DISTANCE = 1_000_000


class Domain(ABC):
    """The values that a parameter takes."""

    # Other parameters that say how to read this one. `check` takes those that are set as keywords, and uses them up.
    read_with: tuple[str, ...] = ()

    @abstractmethod
    def check(self, name: str, value: Any) -> Any:
        """Return `value` in its plain, immutable form, or refuse it with a message that calls it `name`."""

    def plain(self, value: Any) -> Any:
        """A checked value as files store it: numbers, text and NumPy arrays, in any tuples and dicts."""
        return value

    def in_folder(self, value: Any, folder: Path) -> Any:
        """The value, with the name of any file in it taken to be relative to a scene's folder."""
        return value

    def inlined(self, name: str, value: Any) -> Any:
        """A setting's value with the contents of any file that it names, so that it no longer needs the file."""
        return value

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


def _is_between(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    # NumPy scalars become Python numbers first, since a narrow NumPy type may not hold the limits.
    return is_number and low <= (value.item() if isinstance(value, np.generic) else value) <= high


@dataclass(frozen=True)
class Whole(Domain):
    """The whole numbers from `low` to `high`, both included."""

    low: int
    high: int

    def check(self, name: str, value: Any) -> int:
        if not (_is_between(value, self.low, self.high) and value == int(value)):
            raise refusal(name, f"a whole number from {self.low:,} to {self.high:,}", value)
        return int(value)


@dataclass(frozen=True)
class Real(Domain):
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float

    def check(self, name: str, value: Any) -> float:
        if not _is_between(value, self.low, self.high):
            raise refusal(name, f"a number from {self.low:,} to {self.high:,}", value)
        return float(value)

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class Flag(Domain):
    """True or false."""

    def check(self, name: str, value: Any) -> bool:
        if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
            raise refusal(name, "true or false", value)
        return bool(value)


class Text(Domain):
    """Any text."""

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise refusal(name, "text", value)
        return value


class Choice(Domain):
    """One of the lower-case `options`. A value may be given in any case."""

    def __init__(self, *options: str) -> None:
        self.options = options

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in self.options:
            raise unknown(name, value, self.options)
        return value.strip().lower()


class Table(Domain):
    def check(self, name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
            raise refusal(name, "a table of names and values", value)
        return dict(value)


class Several(Domain):
    """A tuple whose items are all of one domain.

    Args:
        each: The domain of each item, such as `Real(0, 1)`.
        *lengths: The lengths that the tuple may have.
    """

    def __init__(self, each: Domain, *lengths: int) -> None:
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
    domain: Domain
    help: str
    default: Any


def _declared(owner: type, field: dataclasses.Field[Any], hint: Any) -> Parameter:
    match getattr(hint, "__metadata__", ()):
        case (Domain() as domain, str(help_line)):
            return Parameter(field.name, domain, help_line, field.default)
    example = 'Annotated[float, hl.Real(0, 1), "What it means."]'
    raise HopfloomError(f"{owner.__name__}.{field.name} must be declared with its range and its help, as in {example}")


def described(parameters: Iterable[Parameter]) -> str:
    """The lines of a docstring that list these parameters."""
    lines = []
    for name, domain, help_line, default in parameters:
        values = f" From {domain.low:,} to {domain.high:,}." if isinstance(domain, Whole | Real) else ""
        values = f" One of {', '.join(domain.options)}." if isinstance(domain, Choice) else values
        lines.append(f"    {name}: {help_line}{values}" + f" Default: {default!r}." * (default not in (None, MISSING)))
    return "\n".join(lines)


class _Documentation:
    """A class's docstring, which lists its parameters when it is read, so that importing the class stays quick."""

    def __init__(self, text: str | None) -> None:
        self._text = inspect.cleandoc(text or "")

    def __get__(self, _: object, owner: Any) -> str:
        if "__match_args__" not in vars(owner):  # `dataclass` has not finished yet
            return self._text or owner.__name__
        return f"{self._text}\n\nArgs:\n{described(owner.parameters())}".lstrip()


@dataclass(frozen=True)
class Checked:
    """A frozen dataclass that checks its fields when it is made. It is the base of settings, actions and views.

    Each field is declared as `Annotated[type, domain, help]`. One whose default is None may be None.
    """

    open_ended: ClassVar[bool] = False  # whether it takes keys beyond its fields, which it checks itself

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cast(str, _Documentation(cls.__doc__))

    def __new__(cls, *_: Any, **keys: Any) -> Self:
        cls.refuse_unknown(() if cls.open_ended else keys, "key")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for name, domain, _, default in self.parameters():
            value = getattr(self, name)
            if value is not None or default is not None:
                options = {key: vars(self)[key] for key in domain.read_with if vars(self)[key] is not None}
                vars(self).update({name: domain.check(name, value, **options)}, **dict.fromkeys(options))

    @classmethod
    @functools.cache
    def parameters(cls) -> tuple[Parameter, ...]:
        hints = typing.get_type_hints(cls, include_extras=True)
        if any(typing.get_origin(hints[name]) is Annotated for name in hints.keys() - cls.__dataclass_fields__):
            raise HopfloomError(f"{cls.__name__} has parameters, so it needs @dataclass(frozen=True)")
        return tuple(_declared(cls, field, hints[field.name]) for field in dataclasses.fields(cls))

    @classmethod
    def for_keys(cls, keys: Mapping[str, Any]) -> type[Self]:
        """The class that takes these keys. It is another only where one key's value declares the other fields."""
        return cls

    @classmethod
    def inlined(cls, keys: Mapping[str, Any]) -> dict[str, Any]:
        """Unchecked keys, with the contents of the files that they name."""
        return {**keys, **{n: d.inlined(n, keys[n]) for n, d, *_ in cls.parameters() if keys.get(n) is not None}}

    @classmethod
    def refuse_unknown(cls, keys: Iterable[str], what: str, *others: str) -> None:
        known = [*others, *(parameter.name for parameter in cls.parameters())]
        for key in keys:
            if key not in known:
                raise unknown(what, key, known)

    @classmethod
    def from_keys(cls, values: Mapping[str, Any], what: str = "key") -> Self:
        """Like the constructor, for keys that a user typed."""
        kind = cls.for_keys(values)
        kind.refuse_unknown(() if kind.open_ended else values, what)
        for name, *_, default in kind.parameters():
            if default is MISSING and name not in values:
                raise HopfloomError(f"the {what} {name!r} is missing")
        return kind(**values)

    def option(self, name: str) -> tuple[Parameter, Any]:
        """The declaration of one field, and its value."""
        return next(parameter for parameter in self.parameters() if parameter.name == name), getattr(self, name)

    def plain(self) -> dict[str, Any]:
        """The fields that differ from their defaults, in the form that files hold and that `from_keys` takes."""
        values = ((parameter, getattr(self, parameter.name)) for parameter in self.parameters())
        return {
            name: None if value is None else domain.plain(value)
            for (name, domain, _, default), value in values
            if not isinstance(value, Hashable) or type(value) is not type(default) or value != default
        }

    def digested(self) -> dict[str, Any]:
        """The settings that a world's digest covers."""
        return vars(self)

    def replace(self, changes: Mapping[str, Any], what: str = "key") -> Self:
        return self.from_keys({**vars(self), **changes}, what)
