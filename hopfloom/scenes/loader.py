"""Reads a scene, applies overrides to it and builds its world. A scene is data, and never runs code."""

import inspect
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from hopfloom.actions import ACTIONS
from hopfloom.errors import HopfloomError, blaming, unknown
from hopfloom.knots.names import is_name
from hopfloom.parameters import Checked, Choice, Text
from hopfloom.paths import located, looks_like_a_path, read_text
from hopfloom.progress import tracked
from hopfloom.worlds.edits import Action
from hopfloom.worlds.kinds import world_class
from hopfloom.worlds.world import TICK, Notes, World

Table = dict[str, Any]

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
MAX_MEGABYTES = 10
LABELS = ("do", "name")
TABLES = ("world", "view", "actions")
TIMING = ("tick", "every", "until")
# tomllib takes time and memory with the square of a key's parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){50}""")


@dataclass(frozen=True)
class Heading(Checked):
    title: Annotated[str, Text(), "The scene's name in the viewer; by default that of its file."]
    about: Annotated[str, Text(), "A line on what to watch and what to try."] = ""
    ticks: Annotated[int, TICK, "Where `run` stops, and where the timeline first ends."] = Notes.ticks
    start_tick: Annotated[int, TICK, "The tick at which the scene opens."] = 0
    cover_tick: Annotated[int | None, TICK, "The tick that its picture in the gallery shows; by default midway."] = None


def catalogue() -> list[Table]:
    """The built-in scenes."""
    scenes = {name: _read(path) for name, path in BUILT_IN.items()}
    return [
        {"name": name, "title": s["title"], "kind": s["world"]["kind"], "ticks": s["ticks"], "about": s["about"]}
        | {"dimensions": 2 if s["world"]["kind"] == "pulse" or s["world"].get("lattice", "fcc12") != "fcc12" else 3}
        for name, s in scenes.items()
    ]


def load(source: str | os.PathLike[str], overrides: Mapping[str, Any]) -> World[Any]:
    scene = read(source)
    with blaming(f"scene {os.fspath(source)}"):
        return build(overridden(scene, overrides))


def read(source: str | os.PathLike[str]) -> Table:
    path = _locate(source)
    with blaming(f"scene {os.fspath(source)}"):
        return {"title": path.stem, **_read(path)}


def overridden(scene: Table, overrides: Mapping[str, Any]) -> Table:
    """A changed copy, in which every key is known. `build` checks the values."""
    scene = (
        scene | {name: dict(scene[name]) for name in ("world", "view")} | {"actions": [*map(dict, scene["actions"])]}
    )
    keys: dict[object, str] = {}
    for key, value in overrides.items():
        owner, name = _place_of(scene, Text().check("an override's key", key))
        refuse_second_key(keys, (id(owner), name), key)
        owner[name] = value
    Heading.refuse_unknown(scene, "key", *TABLES)
    with blaming("[world]"):
        make = world_class(scene["world"].setdefault("kind", "field"))
        arguments = [p.name for p in inspect.signature(make).parameters.values() if p.kind != p.VAR_KEYWORD]
        make.settings_type.refuse_unknown(scene["world"], "key", "kind", *arguments)
    for number, table in enumerate(scene["actions"], 1):
        with blaming(f"action {number}"):
            action_class(table).refuse_unknown(table, "key", *LABELS, *TIMING)
            Text().check("name", table.get("name", ""))
    return scene


def refuse_second_key(keys: dict[object, str], place: object, key: str) -> None:
    """Notes in `keys` that the override `key` sets `place`. A second one would silently undo the first."""
    if (first := keys.setdefault(place, key)) != key:
        raise HopfloomError(f"{first!r} and {key!r} are two names for one value; give only one of them")


def action_class(table: Table) -> type[Action]:
    if "do" not in table:
        raise HopfloomError(f"it needs `do`, one of {', '.join(ACTIONS)}")
    return ACTIONS[Choice(*ACTIONS).check("action", table["do"])]


def _locate(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return BUILT_IN[source.lower()]
    if isinstance(source, str) and not looks_like_a_path(source):
        raise unknown("scene", source, BUILT_IN)
    return located(source)


def _read(path: Path) -> Table:
    text = read_text(path, MAX_MEGABYTES)
    if _DEEP_KEY.search(text):
        raise HopfloomError("a key has far too many dots")
    try:
        scene = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HopfloomError(f"not valid TOML: {_odd_character(text, error) or error}") from error
    for name in ("world", "view"):
        if not isinstance(scene.setdefault(name, {}), dict):
            raise HopfloomError(f"{name} must be a table, written [{name}]")
    actions = scene.setdefault("actions", [])
    if not isinstance(actions, list) or not all(isinstance(action, dict) for action in actions):
        raise HopfloomError("each action must be a table, written [[actions]]")
    for action in actions:  # a scene's curve files lie beside it
        if isinstance(name := action.get("curves"), str) and not is_name(name):
            beside = str(path.parent / located(name))
            action["curves"] = beside if looks_like_a_path(name) or os.path.lexists(beside) else name
    return scene


def _odd_character(text: str, error: Exception) -> str | None:
    """Names the character at which TOML stopped, if it is not ASCII: it may be invisible, or look like a plain one."""
    if not (place := re.search(r"at line (\d+), column (\d+)\)$", str(error))):
        return None
    line, column = map(int, place.groups())
    character = text.split("\n")[line - 1][column - 1 : column]
    if character.isascii():
        return None
    name = f"{unicodedata.name(character, 'character').lower()} (U+{ord(character):04X})"
    return f"the {name} at line {line}, column {column} cannot stand there; delete it, or type a plain one"


def _place_of(scene: Table, key: str) -> tuple[Table, str]:
    """The table that an override's key reaches, and the name in it."""
    owner, _, name = key.strip().rpartition(".")
    if not owner:
        headings = _names(Heading)
        if name not in headings:
            raise HopfloomError(
                f"the override {key!r} must name its table or action, as in world.{name} or throw.{name}, "
                f"or be one of {', '.join(headings)}"
            )
        return scene, name
    tables = [(table, scene[table]) for table in ("world", "view")]
    tables += [(a[label].lower(), a) for a in scene["actions"] for label in LABELS if isinstance(a.get(label), str)]
    matches = {id(table): table for label, table in tables if label == owner.lower()}
    if not matches:
        raise unknown("table or action", owner, dict(tables))
    if len(matches) > 1:
        names = [f"{table['name']}.{name}" for table in matches.values() if table.get("name", owner) != owner]
        way_out = f"use {' or '.join(names)}" if names else "give each a different `name`, and use that"
        raise HopfloomError(f"the override {key!r} fits {len(matches)} actions; {way_out}")
    return matches.popitem()[1], name


def _names(checked: type[Checked]) -> list[str]:
    return [parameter.name for parameter in checked.parameters()]


def build(scene: Table) -> World[Any]:
    """The world of a scene that has been through `overridden`."""
    heading = Heading.from_keys({key: value for key, value in scene.items() if key not in TABLES})

    with blaming("[world]"):
        keys = dict(scene["world"])
        world = world_class(keys.pop("kind"))(**keys)

    for number, table in enumerate(scene["actions"], 1):
        with blaming(f"action {number}"):
            kind = action_class(table)
            action = kind.from_keys({key: table[key] for key in _names(kind) if key in table})
            world.schedule(action, table.get("tick", 0), table.get("every"), table.get("until"))

    world.clear_undo()
    world.notes = Notes(heading.title, heading.about, heading.ticks, scene["view"])
    for tick in tracked(range(0, heading.start_tick, 16), "step"):
        world.seek(tick)
    world.seek(heading.start_tick)
    return world
