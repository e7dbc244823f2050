"""The one exception that bad input raises."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class HopfloomError(ValueError):
    """Bad input. The message names the cause and the way out."""


def refusal(name: str, wanted: str, value: object) -> HopfloomError:
    return HopfloomError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def unknown(what: str, name: object, known: Iterable[str]) -> HopfloomError:
    """The error for a name that is not among the `known` ones."""
    options = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), options, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(options)}"
    return HopfloomError(f"unknown {what} {name!r}; {hint}")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Puts `place` before the message of any refusal in the block."""
    try:
        yield
    except HopfloomError as error:
        raise HopfloomError(f"{place}: {error}") from error
