"""What the commands share: their source, its overrides, and their output."""

import argparse
import contextlib
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any, Literal

import hopfloom as hl
from hopfloom.base.override_text import table_of
from hopfloom.base.text import printable

Options = argparse.Namespace
Commands = Any  # what `add_subparsers` returns
SOURCE = "a name from `hopfloom scenes`, a .toml scene, a .law file or a saved .hopf run"


def add(
    commands: Commands, function: Callable[[Options], None], *, source: str | Literal[False] = SOURCE
) -> argparse.ArgumentParser:
    """Add the command that `function` carries out. It takes its name and its help from the function.

    `source` says what its first argument may be, if it has one.
    """
    command = commands.add_parser(function.__name__[1:], help=function.__doc__, description=function.__doc__)
    command.set_defaults(command=function)
    if source:
        command.add_argument("source", nargs="?", default="smash", help=f"{source} (default: smash)")
        example = "change one value, as in throw.quanta=10, throw.target.y=30 or view.mode=slice; may be repeated"
        command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=example)
    return command


def add_overwrite(command: argparse.ArgumentParser, help: str = "replace existing files") -> None:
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
    return table_of(options.set)


def tell(message: str) -> None:
    """Prints a message, which may quote the user's text, on standard error."""
    print(printable(message), file=sys.stderr)


def print_table(rows: dict[str, Any]) -> None:
    width = max(map(len, rows))
    for name, value in rows.items():
        form = "," if isinstance(value, int) else ",.6g" if isinstance(value, float) else ""
        print(printable(f"{name:{width}}  {value:{form}}"))
