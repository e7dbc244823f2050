"""Lines of text as cells and numbers, however programs, spreadsheets and people separate them."""

import csv
import re
import reprlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError

SEPARATORS = (";", "\t", " ", ",")  # in order of preference, where several fit

_GROUP = r"[ \xa0\u202f\u2009'\u2019]"  # marks that only ever separate thousands
_GROUPED = rf"\d{{1,3}}((,\d{{3}})++(\.\d*+)?|(\.\d{{3}})++(,\d++)?|({_GROUP}\d{{3}})++([.,]\d++)?)"
_NUMBER = re.compile(rf"(?ai)[-+]?((\d++[.,]\d++|\d++\.?|[.,]\d++|{_GROUPED})([ed][-+]?\d+)?|nan|inf|infinity)")
_PLAIN = re.compile(r"(?a)\s*" + r"(?:\s+|, ?)".join([r"(-?\d+\.\d+(?:e[-+]?\d+)?)"] * 3) + r"\s*")
_COMMENT = re.compile(r"#(?![A-Z/]{3})|%|//")  # but #N/A and #DIV/0! are cells
_BRACKETED = re.compile(r"[\s(\[{]++([^()\[\]{}]*+)[)\]}][)\]},\s]*")  # a whole row; a cell in brackets is no number
_ONES = str.maketrans("023456789", "1" * 9)
# A comma that cannot separate thousands, and a point that cannot.
_DECIMAL = [re.compile(rf"{m}(?:(?<!\d{m})|(?<=\d{{4}}{m})|(?<=\b0{m})|(?!\d{{3}}(?![\de])))") for m in (",", r"\.")]


def split(line: str, separator: str) -> list[str]:
    """The cells of a line, without its comment, or empty cells at its end."""
    if plain := _PLAIN.fullmatch(line):  # with decimal points, separators may even be mixed
        return list(plain.groups())
    return _split_strictly(line, separator)


def _split_strictly(line: str, separator: str) -> list[str]:
    text = _COMMENT.split(line, maxsplit=1)[0].replace("−", "-")
    text = (bracketed[1] if (bracketed := _BRACKETED.fullmatch(text)) else text).strip(" \n")
    if '"' in text:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.replace("|", " ").split() if separator == " " else text.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def shape(cells: list[str]) -> str:
    """ "n" for each number, and "t" for each other cell."""
    return "".join("n" if _NUMBER.fullmatch(cell) else "t" for cell in cells)


def is_point(line: str) -> bool:
    """Whether a line holds three numbers, by any separator."""
    return any(shape(split(line, separator)).count("n") >= 3 for separator in SEPARATORS)


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most rows of three numbers, in a sample of the lines."""
    sample = Counter(line.translate(_ONES) for line in lines[:: 1 + len(lines) // 60])

    def score(separator: str) -> tuple[int, int]:
        counts = [(shape(_split_strictly(line, separator)).count("n"), times) for line, times in sample.items()]
        rows = [(count, times) for count, times in counts if count >= 3]
        # Of two that give as many rows, the one with more columns is right, but a comma may be a decimal mark.
        return sum(times for _, times in rows), sum(count * times for count, times in rows) * (separator != ",")

    return max(SEPARATORS, key=score)


def shapes(lines: list[str], separator: str) -> list[str]:
    """The shape of each line. Lines that differ only in their digits are parsed once."""
    outlines = "\n".join(lines).translate(_ONES).split("\n")
    known = {outline: shape(split(outline, separator)) for outline in set(outlines)}
    return [known[outline] for outline in outlines[: len(lines)]]


def cells_of(lines: list[str], separator: str, shape: str) -> list[str]:
    """All the cells of lines that have one shape, row by row."""
    if (separator == " " or "t" not in shape) and not re.search(r"[^-+.,;\w\s]", text := " ".join(lines)):
        cells = text.replace(separator, " ").split()
        if len(cells) == len(shape) * len(lines):
            return cells
    return [cell for line in lines for cell in split(line, separator)]


def numbers(cells: list[str], separator: str) -> NDArray[np.float64]:
    """The values of cells that share a decimal mark, and perhaps a thousands separator."""
    text = re.sub(_GROUP, "", "|".join(cells)).lower().replace("d", "e")
    if "," in text or (separator == ";" and "." in text):
        comma = bool(_DECIMAL[0].search(text) or re.search(r"\.\d{3}[.,]", text))
        point = bool(_DECIMAL[1].search(text) or re.search(r",\d{3}[.,]", text))
        if not comma and not point:  # every mark has three digits after it
            comma, point = "," in text, "." in text
            if re.search(r"(?<![\d.,])[1-9]\d{1,2}(?![\d.,])", text):
                # Beside a whole number, 1,230 has thousands, since a decimal would have lost its 0 as well.
                has_thousands = comma != point and re.search(r"[.,]\d\d0", text)
                comma, point = (point, comma) if has_thousands else (True, True)
        if comma and point:
            example = reprlib.repr(next(cell for cell in cells if ("," if "," in text else ".") in cell))
            raise HopfloomError(
                f"the mark in {example} could be a decimal mark or a thousands separator; save the numbers with one "
                "decimal mark and no thousands separator"
            )
        text = text.replace(".", "").replace(",", ".") if comma else text.replace(",", "")
    try:
        return np.array(text.split("|"), float)
    except ValueError:  # such as 1.234.567, among numbers with a decimal point
        example = reprlib.repr(max(cells, key=lambda cell: max(cell.count("."), cell.count(","))))
        raise HopfloomError(f"{example} has more than one decimal mark; is a separator missing?") from None
