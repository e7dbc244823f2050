"""The `hopfloom` command. Each command imports what it needs, so that `--help` is instant."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NoReturn

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.base.output_guard import guarding_outputs
from hopfloom.base.text import printable
from hopfloom.cli import identifying, listing, running, sharing, sweeping, telling, viewing


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    logging.getLogger("hopfloom").addFilter(_make_printable)
    try:
        options = _parser().parse_args(words)
        with guarding_outputs(options.overwrite) if "overwrite" in options else nullcontext():
            options.command(options)
        sys.stdout.flush()
    except HopfloomError as error:
        print(f"hopfloom: {printable(error)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("hopfloom: out of memory; use a smaller world.size or world.history_mb", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        logging.getLogger("hopfloom").removeFilter(_make_printable)
    return 0


def _make_printable(record: logging.LogRecord) -> bool:
    """A warning may quote a file's name or its contents."""
    record.msg, record.args = printable(record.getMessage()), ()
    return True


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HopfloomError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    more = "Run `hopfloom` alone to open the viewer, or `hopfloom COMMAND --help` for a command's options."
    parser = _Parser(prog="hopfloom", description=hl.__doc__, epilog=more)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (viewing, sharing, running, telling, identifying, sweeping, listing):
        group.add_to(commands)
    return parser
