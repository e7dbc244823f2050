"""What the commands share: their source, its overrides, and their output."""

import argparse
import contextlib
from collections.abc import Callable
from typing import Any

import hopfloom as hl
from hopfloom.errors import HopfloomError

Options = argparse.Namespace
Commands = Any  # what `add_subparsers` returns


def add(commands: Commands, function: Callable[[Options], None], *, source: bool = True) -> argparse.ArgumentParser:
    """The command that is named after `function`."""
    command = commands.add_parser(function.__name__[1:], help=function.__doc__, description=function.__doc__)
    command.set_defaults(command=function)
    if source:
        command.add_argument("source", nargs="?", default="smash", help="a scene's name or file (default: smash)")
        example = "change the scene, as in throw.quanta=10 or view.mode=slice; may be repeated"
        command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=example)
    return command


def open_world(options: Options) -> "hl.World[Any]":
    return hl.open(options.source, dict(map(_override, options.set)))


def _override(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise HopfloomError(f"--set takes KEY=VALUE, such as throw.quanta=10, not {text!r}")
    items = [item.strip() for item in value.strip("[]()").split(",")]
    if key.endswith(("curves", "title", "about", "name", "what")):  # text, even where it looks like a number: 8_19
        return key, value.strip("\"'")
    values = [_typed(item) for item in items]
    return key, values if len(values) > 1 else values[0]


def _typed(word: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(word)
    return {"true": True, "false": False}.get(word.lower(), word.strip("\"'"))


def go_to(world: "hl.World[Any]", tick: int) -> None:
    from tqdm import tqdm

    from hopfloom.worlds.world import TICK

    with tqdm(initial=world.tick, total=TICK.check("the tick", tick), unit="tick", delay=1, disable=None) as progress:
        while world.tick != tick:
            world.seek(min(tick, world.tick + 64))
            progress.update(world.tick - progress.n)


def print_table(rows: dict[str, Any]) -> None:
    width = max(map(len, rows))
    for name, value in rows.items():
        print(f"{name:{width}}  {value:{',' * isinstance(value, int)}}")
