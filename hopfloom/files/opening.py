"""`hl.open`: tells a saved run from a scene, opens either, and applies overrides to a saved run."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO

from hopfloom.base.errors import HopfloomError, blaming, refusal
from hopfloom.base.parameters import Text
from hopfloom.base.paths import located, looks_like_a_path
from hopfloom.core.world import World
from hopfloom.files import runs
from hopfloom.render.view import checked_view, still_valid
from hopfloom.scenes.catalogue import BUILT_IN
from hopfloom.scenes.loader import Heading, load, refuse_second_key

RESOURCES = ("threads", "history_mb")  # keys of [world] that change no result
HEADINGS = ("title", "about", "ticks", "start_tick")


def open(source: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> World[Any]:
    """Open a scene or a saved run.

    Args:
        source: The name of a built-in scene, a .toml scene file, or a .hopf run.
        overrides: Changes to it. Each key names a table or an action, and then one of its keys.

    Returns:
        The world, at the tick where the scene starts or where the run was saved.

    Example:
        world = hl.open("smash", {"throw.quanta": 10})
    """
    if not isinstance(overrides, Mapping | None):
        raise refusal("overrides", "a dict, such as {'throw.quanta': 10}", overrides)
    if is_run(source):
        with blaming(f"run {os.fspath(source)}"):
            world = open_run(located(source), overrides or {})
    else:
        world = load(source, overrides or {})
    checked_view(world)  # a mistake in [view] should show now, and not first when something is drawn
    return world


def is_run(source: str | os.PathLike[str]) -> bool:
    if isinstance(source, str) and (source.lower() in BUILT_IN or not looks_like_a_path(source)):
        return False
    path = located(source)
    with suppress(OSError):
        if path.is_file():  # reading the start of a pipe would use it up
            with path.open("rb") as file:
                if file.read(4) == b"PK\3\4":  # a zip file, even one that is cut short
                    return True
    return path.suffix.lower() == runs.SUFFIX


def open_run(file: Path | BinaryIO, overrides: Mapping[str, Any]) -> World[Any]:
    """Open a saved run. Its past cannot change, so an overridden setting becomes an edit at the tick where it opens."""
    tables = run_overrides(overrides)
    world = runs.read(file, {key: tables["world"].pop(key) for key in RESOURCES if key in tables["world"]})
    notes = {key: value for key, value in asdict(world.notes).items() if key in HEADINGS}
    unwanted = tables[""].pop("unschedule", None)
    heading = Heading.from_keys(notes | {"start_tick": world.tick} | tables[""])
    view = {**still_valid(world, world.notes.view), **tables["view"]}
    world.notes = replace(world.notes, title=heading.title, about=heading.about, ticks=heading.ticks, view=view)
    world.seek(heading.start_tick)
    for name in [] if unwanted is None else Text().check("unschedule", unwanted).split(","):
        world.unschedule(name.strip())
    if tables["world"]:
        world.configure(**tables["world"])
    return world


def run_overrides(overrides: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The overrides of a saved run, grouped by table. Those of no table, such as `ticks`, are under ""."""
    tables: dict[str, dict[str, Any]] = {"": {}, "world": {}, "view": {}}
    keys: dict[object, str] = {}
    for key, value in overrides.items():
        table, _, name = Text().check("an override's key", key).strip().rpartition(".")
        if table.lower() not in tables or not (table or name in (*HEADINGS, "unschedule")):
            raise HopfloomError(
                f"{key!r} cannot be changed in a saved run, whose actions have been resolved; it takes world.SETTING, "
                f"view.OPTION, {', '.join(HEADINGS)} and unschedule"
            )
        refuse_second_key(keys, (table.lower(), name), key)
        tables[table.lower()][name] = value
    return tables
