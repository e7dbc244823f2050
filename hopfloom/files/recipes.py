"""Actions and settings as files hold them."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Checked, Text
from hopfloom.base.paths import confined_to
from hopfloom.core.edits import Action, Edit, verb_of
from hopfloom.core.packing import PackedArray, digest_of
from hopfloom.core.registry import ACTIONS
from hopfloom.files.container import Record, plain_number


@dataclass(frozen=True, eq=False)
class Unavailable(Action):
    """A stored action that could not be made when its run was opened. The run's past is whole without it.

    It is looked up again whenever it falls due, since its class may have been defined by then.
    """

    recipe: Record

    def __new__(cls, *_: Any) -> "Unavailable":
        return object.__new__(cls)

    def __post_init__(self) -> None:
        """Skips the checks, so that the keys stay exactly as they were stored."""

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
    """All the fields, with those at their defaults, so that a later change of a default does not change a
    stored run.
    """
    keys: Record = {}
    for name, domain, *_ in checked.parameters():
        value = getattr(checked, name)
        keys[name] = every_key(value) if isinstance(value, Checked) else None if value is None else domain.plain(value)
    return keys


def recipe_of(action: Action) -> Record:
    if isinstance(action, Unavailable):
        return action.recipe
    return {"do": ACTIONS.name_of(type(action), action.verb()), "keys": every_key(action)}


def action_from(stored: Record) -> Action:
    recipe = unpacked(stored)
    Text().check("an action's name", recipe["do"])
    try:
        return _make(recipe)
    except HopfloomError:
        return Unavailable(recipe)


def _make(recipe: Record) -> Action:
    with confined_to():  # a run holds all that it needs, so it may name no file
        return ACTIONS.find(recipe["do"]).from_stored(recipe["keys"])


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
