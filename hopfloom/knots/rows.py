"""Lines of text as cells and numbers, however programs, spreadsheets and people separate them."""

import csv
import re
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([ed][-+]?\d+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_PLAIN = re.compile(r"\s*" + r"(?:\s+|, ?)".join([r"(-?\d+\.\d+(?:e[-+]?\d+)?)"] * 3) + r"\s*")
_COMMENT = re.compile(r"#(?![A-Z/]{3})|%|//")  # but #N/A and #DIV/0! are cells
_BRACKETED = re.compile(r"[\s(\[{]+([^()\[\]{}]*)[)\]}][)\]},\s]*")  # a whole row; a cell in brackets is no number


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]  # without its comment, or empty cells at its end
    numbers: list[float | None]  # None where a cell is no number
    shape: str  # "n" for each number, and "t" for each other cell

    @property
    def promised(self) -> int:
        """The number of points that follow, if that is all that the row holds, or 0."""
        return int(self.cells[0]) if self.shape == "n" and re.fullmatch(r"\d{1,9}", self.cells[0]) else 0

    @property
    def has_decimals(self) -> bool:
        return any(kind == "n" and re.search(r"[.,]", cell) for kind, cell in zip(self.shape, self.cells, strict=True))


def parse_row(line: int, whole: str) -> Row:
    if plain := _PLAIN.fullmatch(whole):  # most rows of most files
        return Row(line, whole, list(plain.groups()), list(map(float, plain.groups())), "nnn")
    text = _COMMENT.split(whole, maxsplit=1)[0].replace("−", "-")
    if '"' in text or ";" in text:
        separator = next((mark for mark in ";\t," if mark in text), " ")
        cells = next(csv.reader([text[:10_000].strip(" ")], delimiter=separator, skipinitialspace=True))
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
    numbers = [_number(cell) for cell in cells]
    return Row(line, whole, cells, numbers, "".join("tn"[number is not None] for number in numbers))


def _number(cell: str) -> float | None:
    return float(cell.lower().replace(",", ".").replace("d", "e")) if _NUMBER.fullmatch(cell) else None
