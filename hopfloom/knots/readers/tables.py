"""Finds the points in a plain table: past its titles, in the right columns, and split into frames and components."""

import contextlib
import logging
import re
import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.geometry import MAX_POINTS, require_within_limits
from hopfloom.knots.readers import cells
from hopfloom.knots.readers.ambiguity import require_components
from hopfloom.knots.readers.chains import Chain, Frame, Integers, lengths, step_lengths
from hopfloom.knots.readers.lines import MAX_LINE
from hopfloom.knots.readers.polylines import fourier_frame

COMPONENT = re.compile(
    r"(component|comp|curve|strand|loop|ring|chain|link|part|molecule|mol)([ _]?(id|index|no|number))?"
)
FRAME = re.compile(r"frame|timestep")
MAX_LINES, MAX_COLUMNS, MAX_CELLS = 3 * MAX_POINTS, 1000, 40 * MAX_POINTS

_AXIS = r"((pos|position|coord|point)s?[ _.:]?)?({})([ _/].*|pos|coord)?"
_AXES = [re.compile(_AXIS.format(f"{letter}|(?<=:){k}")) for k, letter in enumerate("xyz")]
_NOT_A_NAME = re.compile(r"^[#%/ ]*(\w+: )?|\s{0,9}[(\[][^)\]]{0,99}[)\]]")  # a comment mark, a lead-in or a unit
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|min(imum)?|max(imum)?)\b")

Label = TypeVar("Label", bound=Hashable)
Column = NDArray[np.float64]
log = logging.getLogger("hopfloom")


def read_table(text: str, is_fourier: bool = False) -> Iterator[Frame]:
    if (count := text.rstrip().count("\n") + 1) > MAX_LINES:
        raise HopfloomError(f"it has {count:,} lines, and the limit is {MAX_LINES:,}")
    table = Table(text.rstrip().split("\n"))
    if len(table.numeric) == 6:
        terms = np.column_stack([table.column(k) for k in table.numeric])
        sizes = abs(terms).sum(axis=1)
        fades = sizes[len(sizes) // 2 :].sum() < 0.2 * sizes.sum()  # as harmonics do, and points do not
        if is_fourier or (fades and not ({"x", "y", "z"} <= set(table.header) and len(table.header) == table.width)):
            yield fourier_frame(terms)
            return
    yield from map(Frame, table.frames())


class Table:
    """Its points are the rows of the commonest shape. Any other row is a title, a heading or a mistake."""

    def __init__(self, lines: list[str], first_line: int = 1) -> None:
        if (longest := max(map(len, lines), default=0)) > MAX_LINE:
            raise HopfloomError(f"a line has {longest:,} characters; put each point on a line of its own")
        self.lines, self.first_line, self.separator = lines, first_line, cells.find_separator(lines)
        self.shapes = cells.shapes(lines, self.separator)
        counts = {shape: count for shape, count in Counter(self.shapes).items() if shape.count("n") >= 3}
        if not counts:
            raise HopfloomError("it has no row of three numbers, x, y and z")
        shape = max(reversed(counts), key=counts.__getitem__)
        self.width, self.numeric = len(shape), [k for k, kind in enumerate(shape) if kind == "n"]
        if self.width > MAX_COLUMNS or self.width * counts[shape] > MAX_CELLS:
            raise HopfloomError(f"{self.width:,} columns are too many; give each point a row, with its x, y and z")
        is_point = np.array([found == shape for found in self.shapes])
        for place in np.flatnonzero(is_point)[:2:-1]:  # a spreadsheet's totals look like points with a label
            if not _SUMMARY.match(cells.split(lines[place], self.separator)[0].lower()):
                break
            is_point[place] = False
        self.places, self.others = np.flatnonzero(is_point), np.flatnonzero(~is_point).tolist()
        self.cells = cells.cells_of([lines[place] for place in self.places.tolist()], self.separator, shape)
        self.header_place, self.header = self._find_header()
        for place in self.others:
            if self._is_damaged(place):
                raise self._not_a_point(place)

    def column(self, k: int) -> Column:
        """Its numbers, or else a number for each different text."""
        texts = self.cells[k :: self.width]
        if k in self.numeric:
            with contextlib.suppress(ValueError):
                return np.array(texts, float)
            with contextlib.suppress(HopfloomError):  # unless it is a coordinate, an ambiguous number is only a label
                return cells.numbers(texts, self.separator)
        known: dict[str, int] = {}
        return np.array([known.setdefault(text, len(known)) for text in texts], float)

    def frames(self, is_xyz: bool = False) -> Iterator[list[Chain]]:
        """The chains of each frame. In an XYZ file a label is a kind of bead, so it does not divide them."""
        axes = _axis_columns(self.header) or self._guess_axes()
        if not set(axes) <= set(self.numeric):
            raise self._not_a_point(self.places[0])
        points = cells.numbers([cell for k in axes for cell in self.cells[k :: self.width]], self.separator)
        points = np.ascontiguousarray(points.reshape(3, -1).T)
        if not np.isfinite(points).all():
            raise self._not_a_point(self.places[np.isfinite(points).all(axis=1).argmin()])
        spare = {k: np.nan_to_num(self.column(k)) for k in range(self.width) if k not in axes}
        frames, components = (
            [self.cells[k :: self.width] for k, name in enumerate(self.header) if kind.fullmatch(name) and k in spare]
            for kind in (FRAME, COMPONENT)
        )
        dividing = {k: c for k, c in spare.items() if not is_xyz or (_counts_up(np.diff(c)) and np.ptp(c) >= 8)}
        for rows in rows_by(frames[0]).values() if frames else [np.arange(len(points))]:
            groups = rows_by(".".join(column[row] for column in components) for row in rows) if components else {}
            if len(groups) > 1:
                named = {name: rows[group] for name, group in groups.items()}
            else:
                pieces = self._pieces(points, rows, dividing, has_labels=bool(components))
                named = {str(k): piece for k, piece in enumerate(pieces, 1)}
            yield [indexed_chain(name, points[at], [c[at] for c in spare.values()]) for name, at in named.items()]

    def _split(self, place: int) -> list[str]:
        return cells.split(self.lines[place], self.separator)

    def _find_header(self) -> tuple[int, list[str]]:
        for place in range(self.places[0] - 1, max(-1, self.places[0] - 200), -1):
            text = _NOT_A_NAME.sub("", self.lines[place].lower())
            readings = [cells.split(text, separator) for separator in (self.separator, *cells.SEPARATORS)]
            names = next(filter(_axis_columns, readings), readings[0])
            axes, is_comment = _axis_columns(names), not self.shapes[place]
            if axes and len(names) <= self.width:
                # R names every column but its first, which holds the rows' labels.
                labelled = 0 not in self.numeric or _counts_up(np.diff(self.column(0)))
                return place, [""] * (len(names) < self.width and labelled) + names
            if axes and not is_comment and "n" not in self.shapes[place]:
                if max(axes) < self.width:
                    return place, names[: self.width]
                if len(names) == self.width + 1:
                    raise self._not_a_point(self.places[0])
            missing = [letter for letter, axis in zip("xyz", _AXES, strict=True) if not any(map(axis.fullmatch, names))]
            if len(self.shapes[place]) == self.width and len(missing) == 1:
                raise HopfloomError(f"the header on line {place + self.first_line} has no column {missing[0]}")
        return -1, []

    def _is_damaged(self, place: int) -> bool:
        """Whether a row that is not a point was meant as one. A title may hold numbers too."""
        line = self.lines[place].strip()
        if not self.shapes[place] or place <= self.header_place or COMPONENT.match(line.lower().lstrip('"')):
            return False
        is_inside = self.places[0] < place < self.places[-1]
        if is_inside and line == "X":
            raise HopfloomError(
                f"line {place + self.first_line} is an X, which separates the arcs of a graph or a bridged chain, and "
                "those are not read; join the arcs into one list of points for each curve"
            )
        rows = [cells.split(line, separator) for separator in (self.separator, *cells.SEPARATORS)]
        row = rows[0] if "n" in self.shapes[place] else max(rows, key=lambda row: cells.shape(row).count("n"))
        shape = cells.shape(row)
        if is_inside or "n" not in shape:
            return "n" in shape
        as_wide = len(row) == self.width
        has_decimals = any(kind == "n" and re.search("[.,]", cell) for kind, cell in zip(shape, row, strict=True))
        in_their_style = has_decimals or (as_wide and not re.search("[.,]", "".join(self.cells[: 50 * self.width])))
        like_a_point = as_wide or shape.count("n") >= 2 or shape[0] == "n"
        return like_a_point and in_their_style and not _SUMMARY.match(row[0].lower())

    def _guess_axes(self) -> list[int]:
        """Drops an index, a label or a constant from either side until three columns are left."""
        axes = self.numeric.copy()
        values = {k: self.column(k) for k in axes} if len(axes) > 3 else {}
        is_whole = {k: bool((column == np.floor(column)).all()) for k, column in values.items()}
        while len(axes) > 3:
            steps = {k: np.diff(values[k]) for k in (axes[0], axes[-1])}
            spare = [k for k in steps if _counts_up(steps[k])] or [
                k
                for k in steps
                if np.count_nonzero(steps[k]) <= len(steps[k]) / 3 or (is_whole[k] and not all(map(is_whole.get, axes)))
            ]
            if not spare:
                raise HopfloomError(
                    f"it has {len(self.numeric)} columns of numbers; add a header that names x, y and z"
                )
            axes.remove(spare[0])
        return axes

    def _pieces(self, points: Points, rows: Integers, spare: dict[int, Column], has_labels: bool) -> list[Integers]:
        """The rows of each component, where no column names them."""
        places, points = self.places[rows], points[rows]
        between = [place for place in self.others if places[0] < place < places[-1]]
        after = np.searchsorted(places, between)  # the point that follows each line in between
        is_comment = np.array([not self.shapes[k] and bool(re.search(r"\w", self.lines[k])) for k in between], bool)
        is_heading = np.array([bool(COMPONENT.search(self.lines[k].lower())) for k in between], bool)
        empties, steps = np.bincount(after[~is_comment], minlength=len(places))[1:], step_lengths(points)
        breaks = set(np.flatnonzero(empties > empties.min(initial=1)) + 1)  # some files are double spaced
        # A comment is a break only where the curve jumps, since each point may have one.
        ordinary = np.delete(steps, after - 1).max(initial=0) or np.inf
        breaks.update(after[is_comment & (is_heading | (steps[after - 1] > 1.2 * ordinary))])
        for k, column in spare.items():  # a label that changes, or an index that starts again
            changes = np.diff(column[rows])
            starts = np.flatnonzero(changes < 0 if k in self.numeric and _counts_up(changes) else changes) + 1
            breaks.update(starts if np.diff(starts, prepend=0, append=len(rows)).min() >= 3 else ())
        require_within_limits(len(breaks) + 1, 0)
        cuts = _true_breaks(points, sorted(map(int, breaks)))
        if not is_heading.any() and not has_labels:
            remedy = "start each with a line such as 'frame 1' or 'component 1'"
            require_components(np.split(points, cuts), remedy)
        return np.split(rows, cuts)

    def _not_a_point(self, place: int) -> HopfloomError:
        shown, line = reprlib.repr(self.lines[place].strip()), place + self.first_line
        return HopfloomError(
            f"line {line} is not a point with a finite x, y and z: {shown}; mend it, or start it with #"
        )


def rows_by(labels: Iterable[Label]) -> dict[Label, Integers]:
    """The rows that have each label, in the order in which the labels first appear."""
    rows: dict[Label, list[int]] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, []).append(row)
    return {label: np.array(found) for label, found in rows.items()}


def indexed_chain(name: str, points: Points, columns: list[Column]) -> Chain:
    """A chain numbered by the first column of distinct whole numbers, and sorted by it if that makes it shorter."""
    for column in columns:
        if (abs(column) < 1e15).all() and ((numbers := column.astype(np.int64)) == column).all():
            if (numbers[1:] > numbers[:-1]).all():
                return Chain(name, points, None, numbers)
            order = numbers.argsort()
            if np.diff(numbers[order]).all() and step_lengths(points[order]).sum() < 0.9 * step_lengths(points).sum():
                return Chain(name, points[order], None, numbers[order])
    return Chain(name, points)


def _axis_columns(names: list[str]) -> list[int]:
    found = [[k for k, name in enumerate(names) if axis.fullmatch(name)] for axis in _AXES]
    return [min(columns, key=lambda k: len(names[k])) for columns in found] if all(found) else []


def _counts_up(steps: Column) -> bool:
    """Like an index, which may start again with each component, or a parameter along the curve."""
    return bool((steps > 0).all() or ((steps == 1) | (steps <= -2)).all())


def _true_breaks(points: Points, breaks: list[int]) -> list[int]:
    """A break ends a component, unless the curve plainly runs on across it."""
    steps, start = step_lengths(points), 0
    cuts: list[int] = []
    for cut, stop in zip(breaks, [*breaks[1:], len(points)], strict=False):
        sides = (start, cut - 1), (cut, stop - 1)
        longest = [steps[first:last].max(initial=0) for first, last in sides]
        across = steps[max(start, cut - 6) : min(stop, cut + 6) - 1]
        # Where the steps run on evenly, a closing edge must be like them. Elsewhere only ends far apart tell.
        even = len(across) >= 7 and across.max() <= 1.3 * across.min()
        gaps = [lengths(points[first] - points[last]) for first, last in sides]
        closes = all(gap <= (1.25 if even else 3) * step for gap, step in zip(gaps, longest, strict=True))
        if min(cut - start, stop - cut) >= 3 and (closes or steps[cut - 1] > 3 * max(longest)):
            if even:
                log.warning("the break before curve %d is only one step long, and was taken to start it", len(cuts) + 2)
            cuts.append(start := cut)
    if len(cuts) < len(breaks):
        log.warning("a curve runs on across a break in the file, and was read as one")
    return cuts
