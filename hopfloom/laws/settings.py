"""The `law` setting, and the settings that a law's text declares."""

import functools
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, NoReturn, Self

from hopfloom.base.errors import HopfloomError, blaming, refusal, unknown
from hopfloom.base.parameters import Checked, Domain, Parameter
from hopfloom.base.paths import beside, located, looks_like_a_path, read_text
from hopfloom.laws.declarations import read_law

SUFFIX = ".law"
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("built_in").glob(f"*{SUFFIX}"))}


@functools.cache
def built_in_text(name: str) -> str:
    if name.strip().lower() not in BUILT_IN:
        raise unknown("law", name, BUILT_IN)
    return BUILT_IN[name.strip().lower()].read_text(encoding="utf-8")


class LawText(Domain):
    """A law, as a built-in name, a path, or the text itself, which always has several lines. It becomes the text."""

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str | os.PathLike):
            raise refusal(name, "the name of a built-in law, the path of a file, or a law's text", value)
        if not _names_a_file(value):
            return read_law(_text_of(str(value))).text
        path = located(value)
        with blaming(f"law {os.fspath(value)}"):
            return read_law(read_text(path, megabytes=1).rstrip("\n") + "\n").text

    def in_folder(self, value: Any, folder: Path) -> Any:
        return beside(value, folder) if isinstance(value, str) and _is_a_name(value) else value

    def inlined(self, name: str, value: Any) -> Any:
        return self.check(name, value)


def _is_a_name(value: str) -> bool:
    """Whether it is neither a law's text nor a built-in name."""
    return "\n" not in value and value.strip().lower() not in BUILT_IN


def _names_a_file(value: str | os.PathLike[str]) -> bool:
    return not isinstance(value, str) or (_is_a_name(value) and looks_like_a_path(value))


def _text_of(value: str) -> str:
    return value.removeprefix("\ufeff").replace("\r\n", "\n") if "\n" in value else built_in_text(value)


LAW = LawText()


@dataclass(frozen=True)
class LawSettings(Checked):
    """The settings of a world that runs a law's text. Those that the text declares replace any other fields."""

    law: Annotated[str | None, LAW, "A built-in law's name, the path of a .law file, or the text itself."] = None

    own_law: ClassVar[str | None] = None  # the built-in law that says what the world does when it is given none

    @property
    def law_text(self) -> str:
        return self.law or built_in_text(str(self.own_law))

    @classmethod
    def for_keys(cls, keys: Mapping[str, Any]) -> type[Self]:
        base: Any = cls.__bases__[-1] if issubclass(cls, _Declared) else cls
        return base if keys.get("law") is None else _declared_by(LAW.check("law", keys["law"]), base)

    def replace(self, changes: Mapping[str, Any], what: str = "key") -> Self:
        """A setting keeps its value under a new law, unless that changes its default or no longer allows the value."""
        kind = self.for_keys({"law": changes.get("law", self.law)})
        defaults = {parameter.name: parameter.default for parameter in self.parameters()}
        kept = {"law": self.law}
        for name, domain, _, default in kind.parameters()[1:]:
            if defaults.get(name) == default:
                with suppress(HopfloomError):
                    kept[name] = domain.check(name, getattr(self, name))
        return kind.from_keys({**kept, **changes}, what)


class _Declared:
    """What `dataclass` would write, for fields that come from a user's text. That text must never be run."""

    declared: ClassVar[tuple[Parameter, ...]]

    def __init__(self, **keys: Any) -> None:
        values = {name: domain.check(name, keys.get(name, default)) for name, domain, _, default in self.declared}
        vars(self).update(values)

    @classmethod
    def parameters(cls) -> tuple[Parameter, ...]:
        return cls.declared

    def __setattr__(self, name: str, _: object) -> NoReturn:
        raise AttributeError(f"settings cannot be changed; use world.configure({name}=...)")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Declared) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).items()))

    def __repr__(self) -> str:
        shown = (f"{name}={'...' if name == 'law' else value}" for name, value in vars(self).items())
        return f"{type(self).__name__}({', '.join(shown)})"


class _Undeclared:
    """Hides the default of a world's own setting, which does not hold under a law that lacks that setting."""

    def __get__(self, *_: object) -> NoReturn:
        raise AttributeError("this law does not declare that setting")


@functools.lru_cache(maxsize=32)
def _declared_by(text: str, base: type[LawSettings]) -> Any:
    declared = (base.parameters()[0], *read_law(text).settings.values())
    hidden = {parameter.name: _Undeclared() for parameter in base.parameters()}
    return type(base.__name__, (_Declared, base), {**hidden, "declared": declared})
