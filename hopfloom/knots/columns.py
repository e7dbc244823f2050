"""Finds the points in a table: past its titles, in the right columns, and split into components."""

import itertools
import logging
import re
import reprlib
from collections import Counter
from collections.abc import Iterator

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.knots.geometry import MAX_POINTS, edge_lengths, require_within_limits, split_by
from hopfloom.knots.rows import Block, Row, numbers, parse_row
from hopfloom.worlds.grid import Points

COMPONENT = re.compile(r"(component|comp|curve|strand|loop|ring|chain|link|part)([ _]?(id|index|no|number))?")
_AXIS = r"((pos|position|coord|point)s?[ _.:]?)?({})([ _/].*|pos|coord)?"
_AXES = [re.compile(_AXIS.format(f"{letter}|(?<=:){k}")) for k, letter in enumerate("xyz")]
_NOT_A_NAME = re.compile(r"^[#%/ ]*(\w+: )?|\s{0,9}[(\[][^)\]]{0,99}[)\]]")  # a comment mark, a lead-in or a unit
_SUMMARY = re.compile(r"total|sum|mean|average|min|max")
FRAMES = ("frame", "timestep")
PREAMBLE = 200  # lines that may come before the first point
MAX_COLUMNS, MAX_CELLS = 1000, 40 * MAX_POINTS

log = logging.getLogger("hopfloom")


class Table:
    """Its points are the rows of the commonest shape. Of several frames it holds the first."""

    def __init__(self, lines: list[str]) -> None:
        block, above, self.frames = _first_frame(lines)
        self.lines, self.counted = lines, self.frames > 0
        counts = {shape: count for shape, count in Counter(block.shapes).items() if shape.count("n") >= 3}
        if not counts:
            raise HopfloomError("it has no row of three numbers, x, y and z")
        shape = max(reversed(counts), key=counts.__getitem__)
        require_within_limits(0, counts[shape])
        if len(shape) > MAX_COLUMNS or len(shape) * counts[shape] > MAX_CELLS:
            raise HopfloomError(f"{len(shape):,} columns are too many; give each point a row, with its x, y and z")
        is_point = np.array([found == shape for found in block.shapes])
        self.places = above + np.flatnonzero(is_point)  # of the points among the lines
        self.others = [self._row(place) for place in (above + np.flatnonzero(~is_point)).tolist()]
        self.first_points = [self._row(place) for place in self.places[:50].tolist()]
        self.numeric = [k for k, kind in enumerate(shape) if kind == "n"]
        columns = zip(shape, block.columns(np.flatnonzero(is_point).tolist()), strict=True)
        self.values: Points = np.column_stack([(numbers if kind == "n" else _labels)(cells) for kind, cells in columns])
        self.header_line, self.header = self._find_header()
        for row in self.others:
            if self._is_damaged(row):
                raise _not_a_point(row)
        for k in (k for k, name in enumerate(self.header) if name in FRAMES and k in self.numeric):
            _, frame = np.unique(self.values[:, k], return_inverse=True)
            self.frames, first = int(frame.max()) + 1, frame == frame[0]
            self.places, self.values = self.places[first], self.values[first]

    def _row(self, place: int) -> Row:
        return parse_row(place + 1, self.lines[place])

    @property
    def names_its_axes(self) -> bool:
        return {"x", "y", "z"} <= set(self.header) and len(self.header) == self.values.shape[1]

    def curves(self) -> list[Points]:
        axes = _axis_columns(self.header) or self._guess_axes()
        points = self.values[:, axes]
        if not set(axes) <= set(self.numeric):
            raise _not_a_point(self.first_points[0])
        if not np.isfinite(points).all():
            raise _not_a_point(self._row(self.places[np.isfinite(points).all(axis=1).argmin()]))

        columns = {k: np.nan_to_num(column) for k, column in enumerate(self.values.T) if k not in axes}
        named = [
            columns[k].tolist() for k, name in enumerate(self.header) if COMPONENT.fullmatch(name) and k in columns
        ]
        if len(curves := split_by(points, zip(*named, strict=True))) > 1:
            return curves

        breaks = set(self._gaps(points))
        for k, column in columns.items():  # a label that changes, or an index that starts again
            steps = np.diff(column)
            changes = np.flatnonzero(steps < 0 if k in self.numeric and _counts_up(steps) else steps) + 1
            breaks.update(changes if np.diff(changes, prepend=0, append=len(column)).min() >= 3 else ())
        require_within_limits(len(breaks) + 1, 0)
        return _mended(np.split(points, sorted(breaks)))

    def _find_header(self) -> tuple[int, list[str]]:
        width = self.values.shape[1]
        for row in reversed([row for row in self.others if row.line < self.first_points[0].line]):
            names = parse_row(row.line, _NOT_A_NAME.sub("", row.text.lower())).cells
            missing = [axis for axis in "xyz" if axis not in names]
            if _axis_columns(names) and len(names) <= width:
                # R names every column but its first, which holds the rows' labels.
                labelled = 0 not in self.numeric or _counts_up(np.diff(self.values[:, 0]))
                return row.line, [""] * (len(names) < width and labelled) + names
            if row.cells and len(names) >= width and _axis_columns(names) and "n" not in row.shape:
                if max(_axis_columns(names)) < width:
                    return row.line, names[:width]
                if len(names) == width + 1:
                    raise _not_a_point(self.first_points[0])
            if len(row.cells) == width and len(missing) == 1:
                raise HopfloomError(f"the header on line {row.line} has no column {missing[0]}")
        return 0, []

    def _is_damaged(self, row: Row) -> bool:
        """Whether a row that is not a point was meant as one. A title may hold numbers too."""
        if "n" not in row.shape or row.line <= self.header_line or COMPONENT.match(row.cells[0].lower()):
            return False
        if self.places[0] < row.line <= self.places[-1]:
            return True
        as_wide = len(row.cells) == len(self.first_points[0].cells)
        like_a_point = as_wide or row.shape.count("n") >= 2 or row.shape[0] == "n"
        in_their_style = row.has_decimals or (as_wide and not any(point.has_decimals for point in self.first_points))
        return like_a_point and in_their_style and not _SUMMARY.match(row.cells[0].lower())

    def _guess_axes(self) -> list[int]:
        if self.counted and self.values.shape[1] > 3:
            return [1, 2, 3]  # after the element
        axes = self.numeric.copy()
        is_whole, all_steps = (self.values == np.floor(self.values)).all(axis=0), np.diff(self.values, axis=0).T
        while len(axes) > 3:
            whole, steps = is_whole[axes], all_steps[[axes[0], axes[-1]]]
            spare = [k for k in (0, -1) if _counts_up(steps[k])] or [
                k for k in (0, -1) if np.count_nonzero(steps[k]) <= len(steps[k]) / 3 or (whole[k] and not whole.all())
            ]
            if not spare:
                raise HopfloomError(
                    f"it has {len(self.numeric)} columns of numbers; add a header that names x, y and z"
                )
            del axes[spare[0]]
        return axes

    def _gaps(self, points: Points) -> Iterator[int]:
        """The points that follow an empty row or a heading. A comment counts only where the curve jumps."""
        lines = self.places + 1
        between = [row for row in self.others if lines[0] < row.line < lines[-1]]
        is_comment = np.array([not row.cells and bool(re.search(r"\w", row.text)) for row in between], bool)
        places = np.searchsorted(lines, [row.line for row in between])
        empties, steps = np.bincount(places[~is_comment], minlength=len(lines))[1:], edge_lengths(points)[:-1]
        yield from (np.flatnonzero(empties > empties.min(initial=1)) + 1).tolist()  # some files are double spaced
        ordinary = np.delete(steps, places - 1).max(initial=0) or np.inf  # each point may have a comment
        for row, place in itertools.compress(zip(between, places, strict=True), is_comment):
            if steps[place - 1] > 1.2 * ordinary or COMPONENT.search(row.text.lower()):
                yield place


def _first_frame(lines: list[str]) -> tuple[Block, int, int]:
    """Its lines, the number of those above it, and the number of frames: 0 unless the points follow a count."""
    start, filled = itertools.starmap(parse_row, enumerate(lines[:PREAMBLE], 1)), len(lines) - lines.count("")
    counter = next((row for row in start if row.promised or row.shape.count("n") >= 3), None)
    if not counter or not counter.promised:
        require_within_limits(0, filled - PREAMBLE)
        if len(lines) > 3 * MAX_POINTS:
            raise HopfloomError(f"it has {len(lines):,} lines, and the limit is {3 * MAX_POINTS:,}")
        return Block(lines), 0, 0

    require_within_limits(0, counter.promised)
    rest = Block(lines[counter.line : counter.line + 3 * counter.promised + PREAMBLE])
    counts = (k for k, shape in enumerate(rest.shapes) if k and shape == "n" and parse_row(0, rest.lines[k]).promised)
    are_points = [shape.count("n") >= 3 for shape in rest.shapes[: next(counts, None)]]
    # A comment may come first, and may be anything, even numbers.
    comment = int(are_points[:1] == [False] or sum(are_points) == counter.promised + 1)
    if (points := sum(are_points[comment:])) != counter.promised:
        follow = f"{points:,}" if points < counter.promised else "more"
        raise HopfloomError(f"line {counter.line} promises {counter.promised:,} points, but {follow} follow")
    return Block(rest.lines[comment : len(are_points)]), counter.line + comment, max(1, round(filled / (points + 2)))


def _labels(cells: list[str]) -> list[int]:
    """A number for each different text."""
    known: dict[str, int] = {}
    return [known.setdefault(cell, len(known)) for cell in cells]


def _axis_columns(names: list[str]) -> list[int]:
    found = [[k for k, name in enumerate(names) if axis.fullmatch(name)] for axis in _AXES]
    return [min(columns, key=lambda k: len(names[k])) for columns in found] if all(found) else []


def _counts_up(steps: Points) -> bool:
    """Like an index, which may start again with each component, or a parameter along the curve."""
    return bool((steps > 0).all() or ((steps == 1) | (steps <= -2)).all())


def _mended(pieces: list[Points]) -> list[Points]:
    """A break ends a component, unless the curve plainly runs on across it."""
    points, curves, start = np.vstack(pieces), pieces[:1], 0
    steps = edge_lengths(points)
    for piece in pieces[1:]:
        last = curves[-1]
        cut = start + len(last)
        longest = steps[start : cut - 1].max(initial=0), steps[cut : cut + len(piece) - 1].max(initial=0)
        across = steps[max(start, cut - 6) : cut + min(len(piece), 6) - 1]
        # Where the steps run on evenly, a closing edge must be like them. Elsewhere only ends far apart tell.
        even = len(across) >= 7 and across.max() <= 1.3 * across.min()
        closes = all(
            np.linalg.norm(p[0] - p[-1]) <= (1.25 if even else 3) * step
            for p, step in zip((last, piece), longest, strict=True)
        )
        near = steps[cut - 1] <= 3 * max(longest)
        if min(len(last), len(piece)) < 3 or (near and not closes):
            curves[-1] = points[start : cut + len(piece)]
            continue
        if even:
            log.warning("the break before curve %d is only one step long, and was taken to start it", len(curves) + 1)
        curves.append(piece)
        start = cut
    if len(curves) < len(pieces):
        log.warning("a curve runs on across a break in the file, and was read as one")
    return curves


def _not_a_point(row: Row) -> HopfloomError:
    shown = reprlib.repr(" ".join(row.cells))
    return HopfloomError(
        f"line {row.line} is not a point with a finite x, y and z: {shown}; mend it, or start it with #"
    )
