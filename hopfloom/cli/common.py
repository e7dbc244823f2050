"""What the commands share: their source, its overrides, and their output."""

import argparse
import contextlib
import json
import re
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.base.text import printable

Options = argparse.Namespace
Commands = Any  # what `add_subparsers` returns

# Keys whose values are text even where they look like a number, as 8_19 does.
TEXT_KEYS = ("curves", "title", "about", "name", "what", ".law", "caption")
NESTED = re.compile(r"^[\[(]\s*[\[(]")  # a list of points


def add(commands: Commands, function: Callable[[Options], None], *, source: bool = True) -> argparse.ArgumentParser:
    """Add the command that `function` carries out. It takes its name and its help from the function."""
    command = commands.add_parser(function.__name__[1:], help=function.__doc__, description=function.__doc__)
    command.set_defaults(command=function)
    if source:
        command.add_argument("source", nargs="?", default="smash", help="a scene or a saved run (default: smash)")
        example = "change the scene, as in throw.quanta=10 or view.mode=slice; may be repeated"
        command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=example)
    return command


def add_overwrite(command: argparse.ArgumentParser, help: str = "replace files that exist already") -> None:
    """For every command that writes files. `main` then applies the overwrite rule of `output_guard` to it."""
    command.add_argument("--overwrite", action="store_true", help=help)


@contextlib.contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """A batch queue ends a job with SIGTERM, which would otherwise leave no chance to save or to clear up."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def open_world(options: Options) -> "hl.World[Any]":
    return hl.open(options.source, overrides(options))


def overrides(options: Options) -> dict[str, Any]:
    return table_of(options.set, "--set", "throw.quanta=10")


def table_of(words: list[str], option: str, example: str) -> dict[str, Any]:
    pairs = (key_and_text(word, option, f"KEY=VALUE, such as {example}") for word in words)
    return {key: value_of(key, text) for key, text in pairs}


def key_and_text(text: str, option: str, form: str) -> tuple[str, str]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise HopfloomError(f"{option} takes {form}, not {text!r}")
    return key, value


def value_of(key: str, text: str) -> Any:
    if key.endswith(TEXT_KEYS):
        return text.strip("\"'")
    if NESTED.search(text):
        with contextlib.suppress(ValueError):
            return json.loads(text.replace("(", "[").replace(")", "]"))
    values = [_typed(item.strip()) for item in text.strip("[]()").split(",")]
    return values if len(values) > 1 else values[0]


def _typed(word: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(word)
    return {"true": True, "false": False}.get(word.lower(), word.strip("\"'"))


def tell(message: str) -> None:
    """Prints a message, which may quote the user's text, on standard error."""
    print(printable(message), file=sys.stderr)


def print_table(rows: dict[str, Any]) -> None:
    width = max(map(len, rows))
    for name, value in rows.items():
        form = "," if isinstance(value, int) else ",.6g" if isinstance(value, float) else ""
        print(printable(f"{name:{width}}  {value:{form}}"))
