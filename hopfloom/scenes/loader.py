"""Reads a scene, applies overrides to it and builds its world. A scene is data, and never runs code."""

import inspect
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from hopfloom.actions import ACTIONS
from hopfloom.errors import HopfloomError, refusal, unknown
from hopfloom.parameters import Checked, Choice, Text
from hopfloom.worlds.field import Field, FieldSettings
from hopfloom.worlds.world import TICK, Notes, World

Table = dict[str, Any]

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
MAX_BYTES = 10_000_000
# By `kind`: the world, and the settings that it takes beside its own arguments.
WORLDS: dict[str, tuple[Callable[..., World[Any]], type[Checked]]] = {"field": (Field, FieldSettings)}
TABLES = ("world", "view", "actions")
TIMING = ("tick", "every", "until")


@dataclass(frozen=True)
class Heading(Checked):
    title: Annotated[str, Text(), "The scene's name in the viewer; by default that of its file."]
    about: Annotated[str, Text(), "A line on what to watch and what to try."] = ""
    ticks: Annotated[int, TICK, "Where `run` stops, and where the timeline first ends."] = Notes.ticks
    start_tick: Annotated[int, TICK, "The tick at which the scene opens."] = 0


def catalogue() -> list[Table]:
    """The built-in scenes."""
    scenes = {name: _read(path) for name, path in BUILT_IN.items()}
    return [
        {"name": name, "title": s["title"], "kind": s["world"]["kind"], "ticks": s["ticks"], "about": s["about"]}
        for name, s in scenes.items()
    ]


def load(source: str | os.PathLike[str], overrides: Mapping[str, Any]) -> World[Any]:
    path = _locate(source)
    with _blaming(f"scene {os.fspath(source)}"):
        scene = _read(path)
        for key, value in overrides.items():
            _override(scene, Text().check("an override's key", key), value)
        return _build({"title": path.stem, **scene})


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except HopfloomError as error:
        raise HopfloomError(f"{place}: {error}") from error


def _locate(source: str | os.PathLike[str]) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise refusal("a source", "a scene's name or a file", source)
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return BUILT_IN[source.lower()]
    path = Path(source).expanduser()
    if not path.suffix and path.name == source and not os.path.lexists(path):
        raise unknown("scene", source, BUILT_IN)
    return path


def _read(path: Path) -> Table:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise OSError(0, f"it is over the limit of {MAX_BYTES // 10**6} MB")
        scene = tomllib.loads(text)
    except OSError as error:
        raise HopfloomError(f"cannot read the file: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise HopfloomError(f"not a TOML file in UTF-8: {error}") from error
    if not scene:
        raise HopfloomError("the file is empty; a scene needs a [world] table or [[actions]]")
    for name in ("world", "view"):
        if not isinstance(scene.setdefault(name, {}), dict):
            raise HopfloomError(f"{name} must be a table, written [{name}]")
    actions = scene.setdefault("actions", [])
    if not isinstance(actions, list) or not all(isinstance(action, dict) for action in actions):
        raise HopfloomError("each action must be a table, written [[actions]]")
    return scene


def _override(scene: Table, key: str, value: Any) -> None:
    owner, _, name = key.strip().rpartition(".")
    if not owner:
        headings = [parameter.name for parameter in Heading.parameters()]
        if name not in headings:
            raise HopfloomError(
                f"the override {key!r} must name its table or action, as in world.{name} or throw.{name}, "
                f"or be one of {', '.join(headings)}"
            )
        scene[name] = value
        return
    tables = [(table, scene[table]) for table in ("world", "view")]
    tables += [(str(a[label]).lower(), a) for a in scene["actions"] for label in ("do", "name") if label in a]
    matches = {id(table): table for label, table in tables if label == owner.lower()}
    if not matches:
        raise unknown("table or action", owner, dict(tables))
    if len(matches) > 1:
        names = [f"{table['name']}.{name}" for table in matches.values() if table.get("name", owner) != owner]
        way_out = f"use {' or '.join(names)}" if names else "give each a different `name`, and use that"
        raise HopfloomError(f"the override {key!r} fits {len(matches)} actions; {way_out}")
    matches.popitem()[1][name] = value


def _refuse_unknown(keys: Table, *known: str) -> None:
    for key in keys:
        if key not in known:
            raise unknown("key", key, known)


def _names(checked: type[Checked]) -> list[str]:
    return [parameter.name for parameter in checked.parameters()]


def _build(scene: Table) -> World[Any]:
    _refuse_unknown(scene, *TABLES, *_names(Heading))
    heading = Heading.from_keys({key: value for key, value in scene.items() if key not in TABLES})

    with _blaming("[world]"):
        make, settings = WORLDS[Choice(*WORLDS).check("kind", scene["world"].pop("kind", "field"))]
        arguments = [p.name for p in inspect.signature(make).parameters.values() if p.kind != p.VAR_KEYWORD]
        _refuse_unknown(scene["world"], "kind", *arguments, *_names(settings))
        world = make(**scene["world"])

    for number, table in enumerate(scene["actions"], 1):
        with _blaming(f"action {number}"):
            if "do" not in table:
                raise HopfloomError(f"it needs `do`, one of {', '.join(ACTIONS)}")
            kind = ACTIONS[Choice(*ACTIONS).check("action", table["do"])]
            _refuse_unknown(table, "do", "name", *TIMING, *_names(kind))
            action = kind.from_keys({key: table[key] for key in _names(kind) if key in table})
            world.schedule(action, table.get("tick", 0), table.get("every"), table.get("until"))

    world.clear_undo()
    world.notes = Notes(heading.title, heading.about, heading.ticks, scene["view"])
    world.seek(heading.start_tick)
    return world
