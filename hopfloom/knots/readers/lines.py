"""The lines of a text file as a stream, and their columns of numbers."""

import functools
import itertools
import reprlib
import warnings
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError

MAX_LINE = 100_000  # characters
MAX_MEGABYTES = 200  # of a file that is read whole


class Lines:
    """Reads lines in turn, and counts them so that an error can name one."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._lines = file, iter(functools.partial(file.readline, MAX_LINE), "")
        self.number = 0  # of the last line that was read

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self.number += 1
            yield line

    def preview(self) -> Iterator[str]:
        """Every line of the file, after which the stream is at its start again."""
        yield from iter(functools.partial(self._file.readline, MAX_LINE), "")
        self._file.seek(0)

    def up_to(self, count: int) -> list[str]:
        """The next lines, which are fewer than `count` at the end of the file."""
        taken: list[str] = []
        size = 0
        while batch := list(itertools.islice(self._lines, min(1000, count - len(taken)))):
            taken += batch
            if (size := size + sum(map(len, batch))) > 5 * MAX_MEGABYTES * 10**6:
                raise HopfloomError(f"a frame is over the limit of {5 * MAX_MEGABYTES:,} MB")
        self.number += len(taken)
        return taken

    def take(self, count: int, what: str) -> list[str]:
        if len(taken := self.up_to(count)) < count:
            raise HopfloomError(f"it ends after {len(taken):,} of its {count:,} {what}")
        return taken

    def whole(self) -> str:
        """All the rest, for a format that is not streamed."""
        if len(text := self._file.read(MAX_MEGABYTES * 10**6 + 1)) > MAX_MEGABYTES * 10**6:
            raise HopfloomError(f"it is over the limit of {MAX_MEGABYTES} MB")
        return text


def try_columns(rows: Sequence[str], wanted: Sequence[int] | None) -> NDArray[np.float64] | None:
    """The wanted columns of rows with spaces between them, or None unless every row has finite numbers there."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of rows that are all empty
            values = np.loadtxt(rows, usecols=wanted, ndmin=2)
    except (ValueError, OverflowError):
        return None
    return values if len(values) == len(rows) and np.isfinite(values).all() else None


def columns(rows: Sequence[str], wanted: Sequence[int], last_line: int) -> NDArray[np.float64]:
    """As `try_columns`, but a bad row is refused. `last_line` is the number of the last row's line."""
    if not rows:
        return np.empty((0, len(wanted)))
    if (values := try_columns(rows, wanted)) is not None:
        return values
    while len(rows) > 1:
        half = len(rows) // 2
        if try_columns(rows[:half], wanted) is None:
            rows, last_line = rows[:half], last_line - (len(rows) - half)
        else:
            rows = rows[half:]
    raise HopfloomError(f"line {last_line} has a missing or invalid number: {reprlib.repr(rows[0].strip())}")


def whole_number(text: str, line: int) -> int:
    try:
        return int(text[:40])
    except ValueError as error:
        raise HopfloomError(f"line {line} should hold a count, not {reprlib.repr(text.strip())}") from error
