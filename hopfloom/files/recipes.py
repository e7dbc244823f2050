"""Actions and settings as files hold them."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfloom.actions import ACTIONS
from hopfloom.errors import HopfloomError
from hopfloom.files.container import Record, plain_number
from hopfloom.parameters import Checked, Choice
from hopfloom.paths import confined_to
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.packing import PackedArray, digest_of


@dataclass(frozen=True, eq=False)
class Unavailable(Action):
    """A stored action that this release cannot make. The run is whole without it, until it falls due again."""

    recipe: Record
    reason: str

    def __new__(cls, *_: Any) -> "Unavailable":
        return object.__new__(cls)

    def __post_init__(self) -> None:
        """Its keys stay as they were stored."""

    def verb(self) -> str:  # type: ignore[override]
        return self.recipe["do"]

    def plain(self) -> dict[str, Any]:
        return self.recipe["keys"]

    def resolve(self, world: Any) -> Edit:
        raise HopfloomError(f"it was saved with the run, and this release cannot make it: {self.reason}")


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
    built_in = ACTIONS.get(action.verb()) is type(action)
    return {"do": action.verb() if built_in else type(action).__name__ + "()", "keys": every_key(action)}


def action_from(stored: Record) -> Action:
    recipe = unpacked(stored)
    try:
        with confined_to():  # a run holds all that it needs
            return ACTIONS[Choice(*ACTIONS).check("action", recipe["do"])].from_keys(recipe["keys"])
    except HopfloomError as error:
        return Unavailable(recipe, str(error))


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
