"""Lines of text as cells and numbers, however programs, spreadsheets and people separate them."""

import csv
import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.errors import HopfloomError

MAX_LINE = 100_000  # characters

_NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d+)([ed][-+]?\d+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_PLAIN = re.compile(r"\s*" + r"(?:\s+|, ?)".join([r"(-?\d+\.\d+(?:e[-+]?\d+)?)"] * 3) + r"\s*")
_COMMENT = re.compile(r"#(?![A-Z/]{3})|%|//")  # but #N/A and #DIV/0! are cells
_BRACKETED = re.compile(r"[\s(\[{]++([^()\[\]{}]*+)[)\]}][)\]},\s]*")  # a whole row; a cell in brackets is no number
_SEPARATORS = str.maketrans(',;"()[]', " " * 7), str.maketrans(',;"', ".  ")  # with decimal points, and with commas


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]  # without its comment, or empty cells at its end
    shape: str  # "n" for each number, and "t" for each other cell

    @property
    def promised(self) -> int:
        """The number of points that follow, if that is all that the row holds, or 0."""
        return int(self.cells[0]) if self.shape == "n" and re.fullmatch(r"\d{1,9}", self.cells[0]) else 0

    @property
    def has_decimals(self) -> bool:
        return any(kind == "n" and re.search(r"[.,]", cell) for kind, cell in zip(self.shape, self.cells, strict=True))


def parse_row(line: int, whole: str) -> Row:
    if len(whole) > MAX_LINE:
        raise HopfloomError(f"a line has {len(whole):,} characters; put each point on a line of its own")
    if plain := _PLAIN.fullmatch(whole):  # with decimal points, separators may even be mixed
        return Row(line, whole, list(plain.groups()), "nnn")
    text = _COMMENT.split(whole, maxsplit=1)[0].replace("−", "-")
    if '"' in text or ";" in text:
        separator = next((mark for mark in ";\t," if mark in text), " ")
        cells = next(csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True))
    else:
        bracketed = _BRACKETED.fullmatch(text)
        text = (bracketed[1] if bracketed else text).strip(" ")
        cells = text.replace("|", " ").split()
        has_decimal_commas = sum(map(bool, map(_NUMBER.fullmatch, cells))) >= 3 and not re.search(r",(\s|$)", text)
        if "," in text and not has_decimal_commas:
            cells = text.split(",")
        elif "\t" in text and " " not in text:
            cells = text.split("\t")
    cells = [cell.strip(" \t\xa0") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, whole, cells, "".join("n" if _NUMBER.fullmatch(cell) else "t" for cell in cells))


class Block:
    """Many lines. Those that differ only in their digits have one *outline*, which is parsed once for them all."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @cached_property
    def _outlines(self) -> list[str]:
        codes = np.frombuffer("\n".join(["", *self.lines]).encode(), np.uint8)
        digit = codes - ord("0") < 10
        return np.where(digit, ord("1"), codes)[1:][~(digit[1:] & digit[:-1])].tobytes().decode().split("\n")

    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {outline: parse_row(0, outline) for outline in set(self._outlines)}

    @cached_property
    def shapes(self) -> list[str]:
        rows = self._rows
        return [rows[outline].shape for outline in self._outlines[: len(self.lines)]]

    def columns(self, places: list[int]) -> list[list[str]]:
        """The cells of the lines at `places`, which have one shape."""
        lines, shape = [self.lines[k] for k in places], self.shapes[places[0]]
        rows = [row for row in self._rows.values() if row.shape == shape]
        for marks in _SEPARATORS:
            if all(row.text.translate(marks).split() == [cell.replace(",", ".") for cell in row.cells] for row in rows):
                cells = " ".join(lines).translate(marks).split()
                break
        else:
            cells = [cell for line in lines for cell in parse_row(0, line).cells]
        return [cells[k :: len(shape)] for k in range(len(shape))]


def numbers(cells: list[str]) -> NDArray[np.float64]:
    try:
        return np.array(cells, float)
    except ValueError:
        return np.array([cell.lower().replace(",", ".").replace("d", "e") for cell in cells], float)
