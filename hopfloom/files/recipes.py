"""Actions and settings as files hold them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfloom.actions import ACTIONS
from hopfloom.errors import HopfloomError
from hopfloom.files.container import Record, plain_number
from hopfloom.parameters import Checked, Text
from hopfloom.paths import confined_to
from hopfloom.worlds.edits import Action, Edit, verb_of
from hopfloom.worlds.packing import PackedArray, digest_of


@dataclass(frozen=True, eq=False)
class Unavailable(Action):
    """A stored action that could not be made when its run was opened. The run's past is whole without it.

    It is looked up again whenever it falls due, since its class may have been defined by then.
    """

    recipe: Record

    def __new__(cls, *_: Any) -> "Unavailable":
        return object.__new__(cls)

    def __post_init__(self) -> None:
        """Its keys stay as they were stored."""

    def verb(self) -> str:  # type: ignore[override]
        return verb_of(self.recipe["do"].removesuffix("()").rpartition(".")[2])

    def plain(self) -> dict[str, Any]:
        return self.recipe["keys"]

    def is_missing(self) -> bool:
        return isinstance(action_from(self.recipe), Unavailable)

    def resolve(self, world: Any) -> Edit:
        try:
            action = _make(self.recipe)
        except HopfloomError as error:
            way_out = f"world.unschedule({self.verb()!r}), or --set unschedule={self.verb()}, drops it from the run"
            raise HopfloomError(f"it was saved with the run, but {error}. {way_out}") from error
        return action.resolve(world)


def every_key(checked: Checked) -> Record:
    """The defaults too, so that a release that changes one does not change what was stored."""
    keys: Record = {}
    for name, kind, *_ in checked.parameters():
        value = getattr(checked, name)
        keys[name] = every_key(value) if isinstance(value, Checked) else None if value is None else kind.plain(value)
    return keys


def recipe_of(action: Action) -> Record:
    if isinstance(action, Unavailable):
        return action.recipe
    made_by = type(action)
    name = action.verb() if ACTIONS.get(action.verb()) is made_by else f"{made_by.__module__}.{made_by.__name__}()"
    return {"do": name, "keys": every_key(action)}


def action_from(stored: Record) -> Action:
    recipe = unpacked(stored)
    Text().check("an action's name", recipe["do"])
    try:
        return _make(recipe)
    except HopfloomError:
        return Unavailable(recipe)


def _make(recipe: Record) -> Action:
    name = recipe["do"]
    if not name.endswith("()") and name not in ACTIONS:
        raise HopfloomError(f"this release has no action {name!r}")
    keys = recipe["keys"]
    if name == "weave" and "closed" not in keys:  # stored by a release that joined the ends of every array
        keys = {**keys, "closed": True, "box": 0}
    with confined_to():  # a run holds all that it needs
        return (ACTIONS.get(name) or _users_class(name.removesuffix("()"))).from_keys(keys)


def _users_class(full_name: str) -> type[Action]:
    """The action class of that name that the program has defined. A file never causes an import.

    The module only settles a tie, since a script's `__main__` has another name once the script is imported.
    """
    module, _, name = full_name.rpartition(".")
    found = {cls.__module__: cls for cls in _subclasses(Action) if cls.__name__ == name and cls not in ACTIONS.values()}
    if not found:
        raise HopfloomError(f"its class {name} is not defined here; define or import it first")
    if module not in found and len(found) > 1:
        raise HopfloomError(f"{' and '.join(found)} each define a class {name}, and it could be either")
    return found.get(module) or found.popitem()[1]


def _subclasses(base: type[Action]) -> Iterator[type[Action]]:
    """In the order of their definition, so that a class that a notebook has defined again comes last."""
    for cls in base.__subclasses__():
        yield cls
        yield from _subclasses(cls)


def unpacked(value: Any) -> Any:
    """A value of a record, with tuples and arrays as it had before it was stored."""
    if isinstance(value, dict):
        return {key: unpacked(part) for key, part in value.items()}
    if isinstance(value, list):
        return tuple(map(unpacked, value))
    return value.unpack() if isinstance(value, PackedArray) else value


def fingerprint(value: Any) -> str:
    """A hash of anything that a record can hold."""

    def summary(part: Any) -> Any:
        array = part.unpack() if isinstance(part, PackedArray) else part
        if not isinstance(array, np.ndarray):
            return every_key(part) if isinstance(part, Checked) else plain_number(part)
        return [array.dtype.str, array.shape, digest_of({"": array})]

    return hashlib.sha256(json.dumps(value, default=summary, sort_keys=True).encode()).hexdigest()
