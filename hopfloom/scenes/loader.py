"""Reads a scene, applies overrides to it and builds its world. A scene is data, and never runs code."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from hopfloom.base.errors import HopfloomError, blaming, unknown
from hopfloom.base.parameters import Checked, Text
from hopfloom.base.paths import located, looks_like_a_path
from hopfloom.core.edits import LABELS, TIMING, Action
from hopfloom.core.registry import ACTIONS, KINDS
from hopfloom.core.seeking import go_to
from hopfloom.core.world import TICK, Notes, World
from hopfloom.laws import settings as laws
from hopfloom.scenes.catalogue import BUILT_IN, Table, read_table

TABLES = ("world", "view", "actions")
COORDINATES = ("x", "y", "z")


@dataclass(frozen=True)
class Heading(Checked):
    title: Annotated[str, Text(), "The scene's name in the viewer; by default that of its file."]
    about: Annotated[str, Text(), "A line on what to watch and what to try."] = ""
    ticks: Annotated[int, TICK, "Where `run` stops, and where the timeline first ends."] = Notes.ticks
    start_tick: Annotated[int, TICK, "The tick at which the scene opens."] = 0
    shelf: Annotated[str | None, Text(), "Its heading in the gallery, if not that of its kind of world."] = None
    cover_tick: Annotated[int | None, TICK, "The tick that its picture in the gallery shows; by default midway."] = None


def load(source: str | os.PathLike[str], overrides: Mapping[str, Any]) -> World[Any]:
    scene = read(source)
    with blaming(f"scene {os.fspath(source)}"):
        return build(overridden(scene, overrides))


def read(source: str | os.PathLike[str]) -> Table:
    path = _locate(source)
    with blaming(f"scene {os.fspath(source)}"):
        scene = {"title": path.stem, **(_of_a_law(path) if path.suffix.lower() == laws.SUFFIX else read_table(path))}
        kind = scene["world"]["kind"]
        settings = (
            make.settings_type if isinstance(kind, str) and (make := KINDS.get(kind.strip().lower())) else Checked
        )
        for table in settings_tables(scene):
            _find_files(table, settings, path.parent)
        for table in scene["actions"]:
            if isinstance(verb := table.get("do"), str) and (action := ACTIONS.get(verb.strip().lower())):
                _find_files(table, action, path.parent)
        return scene


def _of_a_law(path: Path) -> Table:
    """A law's file stands for an empty world under that law."""
    return {"world": {"kind": "automaton", "law": path.name}, "view": {}, "actions": []}


def settings_tables(scene: Table) -> list[Table]:
    """The tables that hold settings of the world: its own, and those of the actions that change them."""
    return [
        scene["world"],
        *(table["settings"] for table in scene["actions"] if isinstance(table.get("settings"), dict)),
    ]


def _find_files(table: Table, checked: type[Checked], folder: Path) -> None:
    table |= {name: domain.in_folder(table[name], folder) for name, domain, *_ in checked.parameters() if name in table}


def overridden(scene: Table, overrides: Mapping[str, Any]) -> Table:
    """A copy of the scene with the overrides applied. Unknown keys are refused here, and bad values in `build`."""
    scene = (
        scene | {name: dict(scene[name]) for name in ("world", "view")} | {"actions": [*map(dict, scene["actions"])]}
    )
    keys: dict[object, str] = {}
    coordinates = []
    for key, value in overrides.items():
        whole, axis = _without_axis(scene, Text().check("an override's key", key))
        owner, name = _place_of(scene, whole)
        refuse_second_key(keys, (id(owner), name, axis), key)
        if axis:
            coordinates.append((owner, name, axis, value))
        else:
            owner[name] = value
    for owner, name, axis, value in coordinates:  # last, so that they also change a point that is overridden
        owner[name] = _with_coordinate(owner, name, axis, value)
    Heading.refuse_unknown(scene, "key", *TABLES)
    with blaming("[world]"):
        make = KINDS.find(scene["world"]["kind"])
        arguments = [p.name for p in inspect.signature(make).parameters.values() if p.kind != p.VAR_KEYWORD]
        make.settings_type.for_keys(scene["world"]).refuse_unknown(scene["world"], "key", "kind", *arguments)
    for number, table in enumerate(scene["actions"], 1):
        with blaming(f"action {number}"):
            action, registers = action_class(table), make.register_names(scene["world"])
            if not action.open_ended:
                action.refuse_unknown(table, "key", *LABELS, *TIMING)
            elif registers is not None:
                action.refuse_unknown(table, "key", *LABELS, *TIMING, *registers, *make.fill_options)
            Text().check("name", table.get("name", ""))
    return scene


def refuse_second_key(keys: dict[object, str], place: object, key: str) -> None:
    """Record in `keys` that the override `key` sets `place`. A second key for one place is refused."""
    if (first := keys.setdefault(place, key)) != key:
        raise HopfloomError(f"{first!r} and {key!r} are two names for one value; give only one of them")


def action_class(table: Table) -> type[Action]:
    if "do" not in table:
        raise HopfloomError(f"it needs `do`, one of {', '.join(ACTIONS)}")
    return ACTIONS.find(table["do"])


def _locate(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return BUILT_IN[source.lower()]
    if isinstance(source, str) and not looks_like_a_path(source):
        raise unknown("scene", source, BUILT_IN)
    return located(source)


def _without_axis(scene: Table, key: str) -> tuple[str, str]:
    """Splits a key such as throw.target.y. A register or a setting may be called y too, as in fill.y."""
    whole, _, last = key.strip().rpartition(".")
    is_coordinate = last.lower() in COORDINATES and "." in whole and whole.lower() not in dict(_tables(scene))
    return (whole, last.lower()) if is_coordinate else (key, "")


def _with_coordinate(table: Table, name: str, axis: str, value: Any) -> list[Any]:
    """The table's point of that name, or else its default, with one coordinate replaced."""
    defaults = {p.name: p.default for p in action_class(table).parameters()} if "do" in table else {}
    if defaults and name not in defaults | table:
        raise unknown("point", name, defaults)
    point, place = table.get(name, defaults.get(name)), COORDINATES.index(axis)
    if point is None or point is MISSING:
        raise HopfloomError(f"the scene gives no {name}, so override the whole of it as well as its {axis}")
    if not (isinstance(point, list | tuple) or np.ndim(point) == 1):
        raise HopfloomError(f"{name} is not a point here, so it has no {axis}")
    if place >= len(point):
        raise HopfloomError(f"{name} has {len(point)} coordinates, and so no {axis}")
    return [*point[:place], value, *point[place + 1 :]]


def _tables(scene: Table) -> list[tuple[str, Table]]:
    """The tables that overrides can reach, under each of their names."""
    actions = [(a[label].lower(), a) for a in scene["actions"] for label in LABELS if isinstance(a.get(label), str)]
    return [("world", scene["world"]), ("view", scene["view"]), *actions]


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
    tables = _tables(scene)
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
        world = KINDS.find(keys.pop("kind"))(**keys)

    for number, table in enumerate(scene["actions"], 1):
        with blaming(f"action {number}"):
            make = action_class(table)
            ours = {*LABELS, *TIMING} - set(_names(make))
            action = make.from_keys({key: value for key, value in table.items() if key not in ours})
            world.schedule(action, table.get("tick", 0), table.get("every"), table.get("until"))

    world.clear_undo()
    world.notes = Notes(heading.title, heading.about, heading.ticks, scene["view"])
    go_to(world, heading.start_tick)
    return world
