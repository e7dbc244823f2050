"""Reads scene files, and finds the built-in ones: each kind of world keeps its own in a `scenes` folder."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hopfloom.base.errors import HopfloomError, blaming
from hopfloom.base.parameters import Choice
from hopfloom.base.paths import read_text
from hopfloom.core.grid import LATTICES
from hopfloom.core.registry import KINDS, LazyTable, kind_targets, load, skipping_broken

Table = dict[str, Any]

MAX_MEGABYTES = 10
# tomllib takes time and memory with the square of a key's parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){50}""")


def scene_folders() -> Iterator[tuple[str, Path]]:
    """The name of each kind that has scenes, and their folder, which is beside the module of its class."""
    for kind, target in kind_targets():
        with skipping_broken():
            if package := target.partition(":")[0].rpartition(".")[0]:
                yield from ((kind, path) for root in load(package).__path__ if (path := Path(root, "scenes")).is_dir())


BUILT_IN: LazyTable[Path] = LazyTable(
    lambda: (
        (path.stem, partial(Path, path)) for _, folder in scene_folders() for path in sorted(folder.glob("*.toml"))
    )
)


def catalogue() -> list[Table]:
    """The built-in scenes, in order of name."""
    entries = []
    for name, path in sorted(BUILT_IN.items()):
        with skipping_broken(), blaming(f"scene {path}"):
            scene = read_table(path)
            kind = scene["world"]["kind"]
            lattice = Choice(*LATTICES).check(
                "lattice", scene["world"].get("lattice", KINDS.find(kind).default_lattice)
            )
            heading = {"title": scene.get("title", name), "kind": kind, "ticks": scene.get("ticks")}
            heading |= {"shelf": scene["shelf"]} if "shelf" in scene else {}
            dimensions = len(LATTICES[lattice].default_size)
            entries.append({"name": name, **heading, "about": scene.get("about", ""), "dimensions": dimensions})
    return entries


def read_table(path: Path) -> Table:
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
    scene["world"].setdefault("kind", "field")
    actions = scene.setdefault("actions", [])
    if not isinstance(actions, list) or not all(isinstance(action, dict) for action in actions):
        raise HopfloomError("each action must be a table, written [[actions]]")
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
