"""Writes the scene that repeats a run."""

from typing import Any

import numpy as np
import tomli_w

from hopfloom.base.errors import HopfloomError
from hopfloom.core.actions.configure import Configure
from hopfloom.core.edits import Action
from hopfloom.core.registry import ACTIONS, kind_name
from hopfloom.core.timeline import NEVER
from hopfloom.core.world import World


def scene_text(world: World[Any]) -> str:
    """TOML for the world's schedule and then its hand edits, which is their order within a tick."""
    with world.lock:
        actions = []
        for action, ticks in world.history.timeline.schedule:
            repeats = {"every": ticks.step, "until": ticks.stop}
            actions.append(_table(action, ticks.start) | {key: n for key, n in repeats.items() if n != NEVER})
        for event in (event for event in world.events if event.by_hand):
            if not (event.action or event.edit.settings):
                raise _too_large(event.label, event.tick)
            actions.append(_table(event.action or Configure(dict(event.edit.settings)), event.tick))
        notes, ticks_run = world.notes, world.end_tick
        first = world.fork()
    first.history.keyframes.latest(0).restore(first.history.engine)  # the settings before any edit
    heading = {"title": notes.title, "about": notes.about, "ticks": ticks_run}
    tables = {"world": {"kind": kind_name(world), **world.arguments, **first.settings.plain()}, "view": notes.view}
    parts = [_inline(heading), *(f"[{name}]\n{_inline(_for_toml(dict(table)))}" for name, table in tables.items())]
    return "\n".join(parts + [f"[[actions]]\n{_inline(table)}" for table in actions])


def _table(action: Action, tick: int) -> dict[str, Any]:
    keys = _for_toml(action.plain())
    try:
        action.from_keys(keys)
    except HopfloomError as error:
        raise _too_large(action.verb(), tick) from error
    return {"tick": tick, "do": ACTIONS.name_of(type(action), action.verb()), **keys}


def _too_large(label: str, tick: int) -> HopfloomError:
    return HopfloomError(f"a scene cannot hold the arrays of the edit at tick {tick} ({label}); save the run instead")


def _for_toml(value: Any) -> Any:
    if isinstance(value, dict):
        # TOML has no null. An option that is off though its default is not is written as false.
        return {key: False if inner is None else _for_toml(inner) for key, inner in value.items()}
    if isinstance(value, tuple | list):
        return [_for_toml(inner) for inner in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _inline(table: dict[str, Any]) -> str:
    """A line for each key, where tomli-w would give one to each number of a list."""
    return "".join(f"{key} = {_literal(value)}\n" for key, value in table.items())


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_literal(inner)}' for key, inner in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")
