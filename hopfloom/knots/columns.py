"""Finds the points in a table: past its titles, in the right columns, and split into components."""

import itertools
import logging
import re
import reprlib
from collections import Counter
from collections.abc import Iterator

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.knots.closing import longest_step
from hopfloom.knots.geometry import edge_lengths, require_within_limits, split_by
from hopfloom.knots.rows import Row, parse_row
from hopfloom.worlds.grid import Points

COMPONENT = re.compile(r"(component|comp|curve|strand|loop|ring|chain|link|part)([ _]?(id|index|no|number))?")
_AXIS = r"((pos|position|coord|point)s?[ _.:]?)?({})([ _/].*|pos|coord)?"
_AXES = [re.compile(_AXIS.format(f"{letter}|(?<=:){k}")) for k, letter in enumerate("xyz")]
_NOT_A_NAME = re.compile(r"^[#%/ ]*(\w+: )?|\s*[(\[][^)\]]*[)\]]")  # a comment mark, a lead-in or a unit
_SUMMARY = re.compile(r"total|sum|mean|average|min|max")
FRAMES = ("frame", "timestep")
PREAMBLE = 200  # lines that may come before the first point

log = logging.getLogger("hopfloom")


class Table:
    """Its points are the rows of the commonest shape. Of several frames it holds the first."""

    def __init__(self, lines: list[str]) -> None:
        rows, self.frames = _first_frame(lines)
        self.counted = self.frames > 0
        shapes = Counter(row.shape for row in rows if row.shape.count("n") >= 3)
        if not shapes:
            raise HopfloomError("it has no row of three numbers, x, y and z")
        shape = max(reversed(shapes), key=lambda shape: shapes[shape])
        self.rows = [row for row in rows if row.shape == shape]
        self.others = [row for row in rows if row.shape != shape]
        self.values: Points = np.array([row.numbers for row in self.rows], float)  # NaN in columns of text
        self.numeric = [k for k, kind in enumerate(shape) if kind == "n"]
        self.header_line, self.header = self._find_header()
        for row in self.others:
            if self._is_damaged(row):
                raise _not_a_point(row)
        for k in (k for k, name in enumerate(self.header) if name in FRAMES and k in self.numeric):
            self.frames, first = len(set(self.values[:, k])), self.values[:, k] == self.values[0, k]
            self.rows, self.values = list(itertools.compress(self.rows, first)), self.values[first]

    @property
    def names_its_axes(self) -> bool:
        return {"x", "y", "z"} <= set(self.header) and len(self.header) == self.values.shape[1]

    def curves(self) -> list[Points]:
        axes = _axis_columns(self.header) or self._guess_axes()
        points = self.values[:, axes]
        if not np.isfinite(points).all():
            raise _not_a_point(self.rows[np.isfinite(points).all(axis=1).argmin()])

        spare = [k for k in range(self.values.shape[1]) if k not in axes]
        columns = {k: np.array([row.cells[k] for row in self.rows]) for k in spare}
        named = [columns[k] for k, name in enumerate(self.header) if COMPONENT.fullmatch(name) and k in columns]
        if len(curves := split_by(points, zip(*named, strict=True))) > 1:
            return curves

        breaks = set(self._gaps(points))
        for k, cells in columns.items():  # a label that changes, or an index that starts again
            steps = np.diff(self.values[:, k])
            changes = np.flatnonzero(steps < 0 if _counts_up(steps) else cells[1:] != cells[:-1]) + 1
            breaks.update(changes if np.diff([0, *changes, len(cells)]).min() >= 3 else ())
        return _mended(np.split(points, sorted(breaks)))

    def _find_header(self) -> tuple[int, list[str]]:
        width = self.values.shape[1]
        for row in reversed([row for row in self.others if row.line < self.rows[0].line]):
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
                    raise _not_a_point(self.rows[0])
            if len(row.cells) == width and len(missing) == 1:
                raise HopfloomError(f"the header on line {row.line} has no column {missing[0]}")
        return 0, []

    def _is_damaged(self, row: Row) -> bool:
        """Whether a row that is not a point was meant as one. A title may hold numbers too."""
        if "n" not in row.shape or row.line <= self.header_line or COMPONENT.match(row.cells[0].lower()):
            return False
        if self.rows[0].line < row.line < self.rows[-1].line:
            return True
        as_wide = len(row.cells) == len(self.rows[0].cells)
        like_a_point = as_wide or row.shape.count("n") >= 2 or row.shape[0] == "n"
        in_their_style = row.has_decimals or (as_wide and not any(point.has_decimals for point in self.rows[:50]))
        return like_a_point and in_their_style and not _SUMMARY.match(row.cells[0].lower())

    def _guess_axes(self) -> list[int]:
        if self.counted and self.values.shape[1] > 3:
            return [1, 2, 3]  # after the element
        axes = self.numeric.copy()
        while len(axes) > 3:
            whole = (self.values[:, axes] % 1 == 0).all(axis=0)
            steps = np.diff(self.values[:, axes], axis=0).T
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
        lines = np.array([row.line for row in self.rows])
        between = [row for row in self.others if lines[0] < row.line < lines[-1]]
        is_comment = np.array([not row.cells and bool(re.search(r"\w", row.text)) for row in between], bool)
        places = np.searchsorted(lines, [row.line for row in between])
        empties, steps = np.bincount(places[~is_comment], minlength=len(lines))[1:], edge_lengths(points)[:-1]
        yield from (np.flatnonzero(empties > empties.min(initial=1)) + 1).tolist()  # some files are double spaced
        ordinary = np.delete(steps, places - 1).max(initial=0)
        for row, place in itertools.compress(zip(between, places, strict=True), is_comment):
            if steps[place - 1] > 1.2 * ordinary or COMPONENT.search(row.text.lower()):
                yield place


def _first_frame(lines: list[str]) -> tuple[list[Row], int]:
    """The rows, and the number of frames: 0 unless the points follow a count."""
    rows, filled = itertools.starmap(parse_row, enumerate(lines, 1)), sum(map(bool, lines))
    start = list(itertools.islice(rows, PREAMBLE))
    counter = next((row for row in start if row.promised or row.shape.count("n") >= 3), None)
    if not counter or not counter.promised:
        require_within_limits(0, filled - PREAMBLE)
        return [*start, *rows], 0

    require_within_limits(0, counter.promised)
    rest = itertools.chain(start[counter.line :], rows)
    frame = [*itertools.islice(rest, 1), *itertools.takewhile(lambda row: not row.promised, rest)]
    points = [row for row in frame if row.shape.count("n") >= 3]
    if frame and (frame[:1] != points[:1] or len(points) == counter.promised + 1):
        points = [row for row in points if row is not frame[0]]
        del frame[0]  # a comment, which may be anything, even numbers
    if len(points) != counter.promised:
        raise HopfloomError(f"line {counter.line} promises {counter.promised:,} points, but {len(points):,} follow")
    return frame, max(1, round(filled / (len(points) + 2)))


def _axis_columns(names: list[str]) -> list[int]:
    found = [[k for k, name in enumerate(names) if axis.fullmatch(name)] for axis in _AXES]
    return [min(columns, key=lambda k: len(names[k])) for columns in found] if all(found) else []


def _counts_up(steps: Points) -> bool:
    """Like an index, which may start again with each component, or a parameter along the curve."""
    return bool((steps > 0).all() or ((steps == 1) | (steps <= -2)).all())


def _mended(pieces: list[Points]) -> list[Points]:
    """A break ends a component, unless the curve plainly runs on across it."""
    require_within_limits(len(pieces), 0)
    curves = pieces[:1]
    for piece in pieces[1:]:
        last = curves[-1]
        across = edge_lengths(np.vstack([last[-6:], piece[:6]]))[:-1]
        # Where the steps run on evenly, a closing edge must be like them. Elsewhere only ends far apart tell.
        even = len(across) >= 7 and across.max() <= 1.3 * across.min()
        closes = all(np.linalg.norm(p[0] - p[-1]) <= (1.25 if even else 3) * longest_step(p) for p in (last, piece))
        near = np.linalg.norm(piece[0] - last[-1]) <= 3 * max(longest_step(last), longest_step(piece))
        if min(len(last), len(piece)) < 3 or (near and not closes):
            curves[-1] = np.vstack([last, piece])
            continue
        if even:
            log.warning("the break before curve %d is only one step long, and was taken to start it", len(curves) + 1)
        curves.append(piece)
    if len(curves) < len(pieces):
        log.warning("a curve runs on across a break in the file, and was read as one")
    return curves


def _not_a_point(row: Row) -> HopfloomError:
    shown = reprlib.repr(" ".join(row.cells))
    return HopfloomError(
        f"line {row.line} is not a point with a finite x, y and z: {shown}; mend it, or start it with #"
    )
