"""Overrides as a command line holds them: how `--set` reads its text, and how a command with them is written."""

import contextlib
import json
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.base.text import UNPRINTABLE

# Keys whose values are text even where they look like a number, as 8_19 does.
TEXT_KEYS = ("curves", "title", "about", "name", "what", ".law", "caption")
NESTED = re.compile(r"^[\[(]\s*[\[(]")  # a list of points
SIMPLE = re.compile(r"\w[\w.]*=[\w.,:+/-]+", re.ASCII)
CHANGED_IN_CSV = re.compile("[;×]")  # see `csv_row`


def table_of(texts: Iterable[str], option: str = "--set", example: str = "throw.quanta=10") -> dict[str, Any]:
    """The keys and values of a repeated option. Each text is KEY=VALUE, or a JSON object, which holds text exactly."""
    overrides: dict[str, Any] = {}
    for text in texts:
        if text.lstrip().startswith("{"):
            try:
                overrides |= json.loads(text)
            except (ValueError, RecursionError) as error:
                raise HopfloomError(f"{option} takes KEY=VALUE or a JSON object, not {text!r}: {error}") from error
        else:
            key, value = key_and_text(text, option, f"KEY=VALUE, such as {example}")
            overrides[key] = value_of(key, value)
    return overrides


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


def command_line(command: str, source: str, overrides: Mapping[str, Any]) -> str:
    """One line for a POSIX shell, which stays the same when it is printed or put in a CSV file.

    The overrides' values are those that JSON can hold.
    """
    words = ["hopfloom", command, "./" * source.startswith("-") + source]
    for key, value in overrides.items():
        words += ["--set", _setting(key, value)]
    return " ".join(map(_shell_word, words))


def _setting(key: str, value: Any) -> str:
    """KEY=VALUE where that reads back as the same value, and otherwise JSON."""
    simple = f"{key}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"
    exact = json.dumps({key: value})
    if SIMPLE.fullmatch(simple) and json.dumps(table_of([simple])) == exact:
        return simple
    return exact.replace(";", r"\u003b")


def _shell_word(word: str) -> str:
    if UNPRINTABLE.search(word) or CHANGED_IN_CSV.search(word):  # only a file's name can still hold these
        octal = "".join(f"\\{byte:03o}" for byte in word.encode(errors="surrogateescape"))
        return f"\"$(printf '{octal}')\""
    return shlex.quote(word)
