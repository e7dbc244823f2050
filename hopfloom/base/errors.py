"""The one exception that bad input raises."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

LONGEST = 1200  # characters of a message


class HopfloomError(ValueError):
    """Bad input. The message names the cause, and says how to put it right."""

    def __init__(self, message: str) -> None:
        """A message may quote whatever the user gave, and must still be short and printable."""
        if len(message) > LONGEST:
            message = f"{message[: LONGEST // 3]} … {message[-LONGEST // 3 :]}"
        super().__init__(message.encode(errors="backslashreplace").decode())


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return repr(x) if abs(x) < 10**40 else "a huge number"  # Python will not print one of 4,300 digits

    def repr1(self, x: Any, level: int) -> str:
        """Values are spelled as in a scene or a control, since most who read the message did not write Python."""
        plain = x.item() if type(x).__module__ == "numpy" and getattr(x, "shape", None) == () else x
        if isinstance(plain, bool):
            return str(plain).lower()
        return "empty" if plain is None else super().repr1(plain, level)


brief = _Brief().repr


def refusal(name: str, wanted: str, value: object) -> HopfloomError:
    return HopfloomError(
        f"{name} must be {wanted}, {'and cannot be empty' if value is None else 'not ' + brief(value)}"
    )


def unknown(what: str, name: object, known: Iterable[str]) -> HopfloomError:
    """The error for a name that is not among the `known` ones."""
    options, shown = list(known), repr(name[:100]) if isinstance(name, str) else brief(name)
    nearest = difflib.get_close_matches(shown.strip("'").lower(), options, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(options)}"
    return HopfloomError(f"unknown {what} {shown}; {hint}")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Puts `place` before the message of any refusal in the block."""
    try:
        yield
    except HopfloomError as error:
        raise HopfloomError(f"{place}: {error}") from error
