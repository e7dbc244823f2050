"""The kinds of world and the actions, by the names that scenes and saved runs give them.

They are built in, or come from an installed package's entry points, or from a call of `register`. Each is imported
when it is first asked for.
"""

import inspect
import logging
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import EntryPoints, entry_points
from typing import Any, TypeVar

from hopfloom.base.errors import HopfloomError, refusal, unknown
from hopfloom.base.parameters import Text
from hopfloom.core.edits import Action
from hopfloom.core.world import World

BUILT_IN_KINDS = {
    "field": "hopfloom.worlds.field.world:Field",
    "gas": "hopfloom.worlds.gas.world:Gas",
    "pulse": "hopfloom.worlds.pulse.world:Pulse",
    "automaton": "hopfloom.worlds.automaton.world:Automaton",
}

Item = TypeVar("Item")
Class = TypeVar("Class", bound=Any)
Entries = Iterator[tuple[str, Callable[[], Any]]]  # names, each with the function that loads what it names


class LazyTable(Mapping[str, Item]):
    """It reads its entries only as far as the name that is asked for. Of two entries with one name, the first wins."""

    def __init__(self, entries: Callable[[], Entries]) -> None:
        self._entries, self.loaded = entries, dict[str, Item]()

    def __getitem__(self, name: str) -> Item:
        if name not in self.loaded:
            if (load := next((load for key, load in self._entries() if key == name), None)) is None:
                raise KeyError(name)
            self.loaded[name] = load()
        return self.loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*(name for name, _ in self._entries()), *self.loaded]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Registry(LazyTable[type[Item]]):
    """A class that is not registered is named `module.Class()`, and is found only where a program has defined it."""

    def __init__(self, what: str, base: type, entries: Callable[[], Entries]) -> None:
        super().__init__(entries)
        self._what, self._base = what, base

    def name_of(self, cls: type[Item], usual_name: str) -> str:
        return usual_name if self.get(usual_name) is cls else f"{cls.__module__}.{cls.__name__}()"

    def is_installed(self, name: str) -> bool:
        """Whether another process knows this name too, which one that `register` added does not."""
        return any(key == name.strip().lower() for key, _ in self._entries())

    def find(self, name: str) -> type[Item]:
        """No name in a file ever causes an import, other than that of an installed entry point."""
        if not Text().check(self._what, name).endswith("()"):
            if (found := self.get(name.strip().lower())) is None:
                raise unknown(self._what, name, self)
            return found
        module, _, short = name.removesuffix("()").rpartition(".")
        others: Iterator[Any] = (cls for cls in _subclasses(self._base) if not cls.__module__.startswith("hopfloom."))
        defined = {cls.__module__: cls for cls in others if cls.__name__ == short}
        if not defined:
            raise HopfloomError(f"its class {short} is not defined here; define or import it first")
        # The module only settles a tie, since a script's `__main__` has another name once the script is imported.
        if module not in defined and len(defined) > 1:
            raise HopfloomError(f"{' and '.join(defined)} each define a class {short}, and it could be either")
        return defined.get(module) or defined.popitem()[1]


def _subclasses(base: type) -> Iterator[Any]:
    """In the order of their definition, so that a class that a notebook has defined again comes last."""
    children: list[type] = base.__subclasses__()
    for cls in children:
        yield cls
        yield from _subclasses(cls)


def load(target: str) -> Any:
    """What "module" or "module:name" stands for."""
    try:
        return pkgutil.resolve_name(target)
    except Exception as error:  # another package's code may fail in any way
        raise HopfloomError(f"cannot load {target} ({error}); repair or uninstall its package") from error


def _load_as(name: str, target: str) -> Any:
    """A run names its classes as they name themselves, so an entry point must agree."""
    cls = load(target)
    own = cls.verb() if Action in getattr(cls, "__mro__", ()) else getattr(cls, "kind", None)
    if own != name:
        raise HopfloomError(f"the entry point {name!r} names {target}, which calls itself {own!r}; make them agree")
    return cls


@contextmanager
def skipping_broken() -> Iterator[None]:
    """For going through all that is installed, where one broken package must not stop the others."""
    try:
        yield
    except HopfloomError as error:
        _warn_once(str(error))


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("hopfloom").warning("%s", message)


@cache
def _installed(group: str) -> EntryPoints:
    """Finding them reads a file of every installed package."""
    return entry_points(group=group)


def kind_targets() -> Iterator[tuple[str, str]]:
    """The name of each kind that is built in or installed, and its class as "module:Class"."""
    yield from BUILT_IN_KINDS.items()
    yield from ((entry.name, entry.value) for entry in _installed("hopfloom.kinds"))


def _actions_in(package: str) -> Entries:
    root = load(package)
    inner = pkgutil.iter_modules(getattr(root, "__path__", []), f"{package}.")
    for module in [root, *(load(each.name) for each in inner)]:
        for found in vars(module).values():
            if inspect.isclass(found) and issubclass(found, Action) and not inspect.isabstract(found):
                yield found.verb(), partial(lambda cls: cls, found)


def _actions() -> Entries:
    yield from _actions_in("hopfloom.core.actions")
    yield from _actions_in("hopfloom.knots.actions")
    for name, _ in kind_targets():
        with skipping_broken():
            yield from _actions_in(package) if (package := KINDS[name].actions_module) else ()
    yield from ((entry.name, partial(_load_as, entry.name, entry.value)) for entry in _installed("hopfloom.actions"))


KINDS: Registry[World[Any]] = Registry("kind", World, lambda: ((n, partial(_load_as, n, t)) for n, t in kind_targets()))
ACTIONS: Registry[Action] = Registry("action", Action, _actions)


def kind_name(world: World[Any]) -> str:
    """A subclass that is not registered has a name of its own, so that it never reopens as its parent."""
    return KINDS.name_of(type(world), world.kind)


def register(cls: Class) -> Class:
    """Make a kind of world or an action known to scenes and saved runs in this process. It also works as a decorator.

    Args:
        cls: A subclass of `World` with a `kind` of its own, or of `Action`.

    Returns:
        The same class.
    """
    if not {World, Action} & set(getattr(cls, "__mro__", ())):
        raise refusal("what is registered", "a subclass of hl.World or hl.Action", cls)
    registry: Registry[Any]
    registry, name = (ACTIONS, cls.verb()) if Action in cls.__mro__ else (KINDS, cls.kind)
    if (old := registry.get(name, cls)).__module__ != cls.__module__:
        raise HopfloomError(f"the name {name!r} belongs to {old.__module__}.{old.__name__}; choose another")
    registry.loaded[name] = cls
    return cls
