"""Curves from rows of numbers, as programs, spreadsheets and people write them."""

import csv
import itertools
import re
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.knots.closing import is_closed, longest_step
from hopfloom.knots.geometry import require_within_limits
from hopfloom.worlds.grid import Points

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([ed][-+]?\d+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_PLAIN = re.compile(r"\s*" + r"(?:\s+|, ?)".join([r"(-?\d+\.\d+(?:e[-+]?\d+)?)"] * 3) + r"\s*")
_COMMENT = re.compile(r"#(?![A-Z/]{3})|%|//")  # but #N/A and #DIV/0! are cells
_BRACKETED = re.compile(r"[\s(\[{]+([^()\[\]{}]*)[)\]}][)\]},\s]*")  # a whole row; a cell in brackets is no number
_UNIT = re.compile(r"\s*[(\[][^)\]]*[)\]]")
_AXIS = r"((pos|position|coord|point)s?[ _.:]?)?({})([ _/].*|pos|coord)?"
_AXES = [re.compile(_AXIS.format(f"{letter}|(?<=:){k}")) for k, letter in enumerate("xyz")]
_COMPONENT = re.compile(r"(component|comp|curve|strand|loop|ring|chain|link|part)([ _]?(id|index|no|number))?")


class Row(NamedTuple):
    line: int
    cells: list[str]
    numbers: list[float | None]  # None where a cell is no number
    count_of_numbers: int
    is_data: bool  # three numbers side by side; a title may hold numbers too, but among words

    @property
    def promised(self) -> int | None:
        """The number of points that follow, if that is all that the row holds."""
        filled = [cell for cell in self.cells if cell]
        return int(filled[0]) if len(filled) == 1 and re.fullmatch(r"\d{1,9}", filled[0]) else None


def parse_row(line: int, text: str) -> Row:
    if plain := _PLAIN.fullmatch(text):  # most rows of most files
        return Row(line, list(plain.groups()), list(map(float, plain.groups())), 3, True)
    text = _COMMENT.split(text, maxsplit=1)[0].replace("−", "-")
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
    numbers = [_number(cell) for cell in cells]
    pattern = "".join("01"[number is not None] for number in numbers)
    return Row(line, cells, numbers, pattern.count("1"), "111" in pattern)


def _number(cell: str) -> float | None:
    return float(cell.lower().replace(",", ".").replace("d", "e")) if _NUMBER.fullmatch(cell) else None


class Table(NamedTuple):
    rows: list[Row]  # from the first point on
    header: list[str]  # empty unless it names x, y and z
    frames: int  # of which `rows` is the first


def read_table(lines: list[str]) -> Table:
    rows = itertools.starmap(parse_row, enumerate(lines, 1))
    header: list[str] = []
    for row in rows:
        if row.promised:
            frame = _first_frame(row, rows)
            return Table(frame, [], max(1, round(sum(map(bool, lines)) / (frame[-1].line - row.line + 1))))
        if row.is_data:
            require_within_limits(0, sum(map(bool, lines)) - row.line)
            return Table([row, *rows], header, 1)
        if row.count_of_numbers >= 2 and row.count_of_numbers >= len(row.cells) - 1:
            raise _not_a_point(row)
        names = parse_row(row.line, _UNIT.sub("", lines[row.line - 1].lower().lstrip("#% "))).cells
        header = names if _axis_columns(names) else header
        if not header and (axes := [axis for axis in "xyz" if axis not in names]) and len(axes) == 1:
            raise HopfloomError(f"the header on line {row.line} has no column {axes[0]}")
    raise HopfloomError("it has no row of three numbers, x, y and z")


def _first_frame(start: Row, rows: Iterator[Row]) -> list[Row]:
    """After a count come that many points. A comment between them may be anything, even numbers."""
    count = start.promised or 0
    require_within_limits(0, count)
    first = list(itertools.islice(rows, 1))
    points = [row for row in itertools.chain(first, itertools.takewhile(lambda r: not r.promised, rows)) if row.is_data]
    if len(points) == count + 1 and points[:1] == first:
        del points[0]
    if len(points) != count:
        raise HopfloomError(f"line {start.line} promises {count:,} points, but {len(points):,} follow")
    return points


def numbers_of(table: Table) -> Points:
    """A row for each point, with NaN where a cell is no number."""
    data = [row for row in table.rows if row.is_data]
    for row in table.rows:
        if not row.is_data:
            is_heading = row.count_of_numbers == 0 or _COMPONENT.match(row.cells[0].lower())
            if not is_heading and (row.line < data[-1].line or row.numbers[0] is not None):
                raise _not_a_point(row)
        elif not table.header and row.count_of_numbers != data[0].count_of_numbers:
            raise HopfloomError(
                f"line {row.line} has {row.count_of_numbers} numbers, but line {data[0].line} has "
                f"{data[0].count_of_numbers}"
            )
    if not table.header:
        return np.array([[number for number in row.numbers if number is not None] for row in data])
    width = len(table.header)
    # A table from R has one more cell in each row, for its name, than in its header.
    extra = int(len(data[0].cells) == width + 1 and bool(data[0].cells[-1]))
    return np.array([(row.numbers[extra:] + [None] * width)[:width] for row in data], float)


def curves_of(table: Table, numbers: Points) -> list[Points]:
    data = [row for row in table.rows if row.is_data]
    named = [k for k, name in enumerate(table.header) if _COMPONENT.fullmatch(name)]
    points, labels = (numbers[:, _axis_columns(table.header)], None) if table.header else _guess_columns(numbers)
    if not np.isfinite(points).all():
        raise _not_a_point(data[np.isfinite(points).all(axis=1).argmin()])
    if named:
        labels = np.array([row.cells[named[0]] if named[0] < len(row.cells) else "" for row in data])
    if labels is not None and len(set(labels)) > 1:
        require_within_limits(len(set(labels)), 0)
        return [points[labels == label] for label in dict.fromkeys(labels)]

    breaks = np.diff([k for k, row in enumerate(table.rows) if row.is_data]) - 1  # rows between two points
    spacing = breaks.min(initial=1)  # 1 in a file with a blank line after every row
    return _mended(np.split(points, np.flatnonzero(breaks > spacing) + 1))


def _axis_columns(names: list[str]) -> list[int]:
    found = [[k for k, name in enumerate(names) if axis.fullmatch(name)] for axis in _AXES]
    return [columns[0] for columns in found] if all(found) else []


def _guess_columns(numbers: Points) -> tuple[Points, Points | None]:
    """The points, and the column that says which component each is of."""
    labels = None
    while numbers.shape[1] > 3:
        rising, steady = ([test(np.diff(numbers[:, k])) for k in (0, -1)] for test in (_counts_up, _labels_runs))
        side = 0 if rising[0] or (steady[0] and not rising[1]) else -1
        if not (rising[side] or steady[side]):
            raise HopfloomError(f"it has {numbers.shape[1]} columns; add a header that names x, y and z")
        labels = numbers[:, side] if steady[side] and labels is None else labels
        numbers = np.delete(numbers, side, axis=1)
    return numbers, labels


def _counts_up(steps: Points) -> bool:
    """Like an index, which may start again with each component, or a parameter along the curve."""
    return bool((steps > 0).all() or ((steps == 1) | (steps <= -2)).all())


def _labels_runs(steps: Points) -> bool:
    return bool(np.isin(steps, (0, 1)).all() and steps.sum() <= len(steps) / 3)


def _mended(pieces: list[Points]) -> list[Points]:
    """An empty row ends a component, unless the curve plainly runs on across it."""
    require_within_limits(len(pieces), 0)
    curves = pieces[:1]
    for piece in pieces[1:]:
        last = curves[-1]
        runs_on = np.linalg.norm(piece[0] - last[-1]) <= 1.5 * max(longest_step(last), longest_step(piece))
        if min(len(last), len(piece)) < 3 or (runs_on and not (is_closed(last) and is_closed(piece))):
            curves[-1] = np.vstack([last, piece])
        else:
            curves.append(piece)
    return curves


def _not_a_point(row: Row) -> HopfloomError:
    return HopfloomError(
        f"line {row.line} is not a point with a finite x, y and z: {reprlib.repr(' '.join(row.cells))}"
    )
