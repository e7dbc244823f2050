"""Reads curve files. The content decides the format, since .txt, .dat and .xyz each cover several."""

import json
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopfloom.errors import HopfloomError, blaming
from hopfloom.knots import columns
from hopfloom.knots.closing import close, is_closed
from hopfloom.knots.geometry import clearance, extent, from_arrays, require_within_limits
from hopfloom.paths import read_text
from hopfloom.worlds.grid import Points

MAX_MEGABYTES = 200
MAX_HARMONICS = 500
NOT_POINTS = re.compile(r"normal|tangent|colou?r|face|triangle|cell|velocit|bound|matrix|rotation|transform|camera")

log = logging.getLogger("hopfloom")


class Found(NamedTuple):
    curves: list[Any]
    closed: bool = False  # whether the file says so; otherwise the ends decide
    frames: int = 1


def read(path: Path) -> list[Points]:
    with blaming(str(path)):
        found = _vtk(path) if path.suffix.lower() in (".vtk", ".vtp") else _text(path)
        if not found.curves:
            raise HopfloomError("it holds no curve of three or more points")
        curves = from_arrays(found.curves)
        if found.frames > 1:
            log.warning("%s: took the first of %d frames", path, found.frames)
        gaps = [] if found.closed else [k for k, curve in enumerate(found.curves, 1) if not is_closed(np.array(curve))]
        if gaps and len(curves) > 1:
            raise HopfloomError(
                f"curve {gaps[0]} of {len(curves)} is open, and an open link has no type; join its ends"
            )
        if gaps:
            curves[0], note = close(curves[0])
            log.warning("%s: %s", path, note)
        return curves


def _text(path: Path) -> Found:
    text = read_text(path, MAX_MEGABYTES, errors="replace")  # a stray byte in a comment does no harm
    if re.search(r'^[ \t]*(\{\s*["}]|\[\s*[\[{\]])', text[:10_000], re.MULTILINE):
        return _json(text)
    if start := re.search(r"^[ \t]*VECT\b", text[:10_000], re.IGNORECASE | re.MULTILINE):
        return _vect(text[start.end() :])
    if re.search(r"^[ \t]*v[ \t]+[-+.\d]", text[:10_000], re.MULTILINE):
        return _obj(text.splitlines())

    table = columns.read_table(text.splitlines())
    numbers = columns.numbers_of(table)
    if numbers.shape[1] == 6 and not table.header:
        sizes = abs(numbers).sum(axis=1)
        fades = sizes[len(sizes) // 2 :].sum() < 0.2 * sizes.sum()  # as harmonics do, and points do not
        if fades or path.suffix.lower() == ".fseries":
            return _fourier(numbers)
    return Found(columns.curves_of(table, numbers), frames=table.frames)


def _fourier(terms: Points) -> Found:
    """Rows of ax bx ay by az bz. A first row of zeros is harmonic 0 in some files and harmonic 1 in others."""
    if len(terms) > MAX_HARMONICS:
        raise HopfloomError(f"it has {len(terms):,} harmonics, and the limit is {MAX_HARMONICS}")
    t = np.linspace(0, 2 * np.pi, max(600, 20 * len(terms)), endpoint=False)
    phases = [np.outer(t, np.arange(len(terms)) + first) for first in ((1,) if terms[0].any() else (0, 1))]
    readings = [from_arrays(np.cos(phase) @ terms[:, ::2] + np.sin(phase) @ terms[:, 1::2]) for phase in phases]
    return Found(max(readings, key=lambda curves: clearance(curves) / extent(curves)), closed=True)


def _vect(text: str) -> Found:
    """Three totals, each line's count of points (negative if it is closed), as many counts of colours, the points."""
    words = re.sub(r"#.*", "", text).split()
    try:
        lines = int(words[0])
        counts = [int(word) for word in words[3 : 3 + lines]]
        total = sum(map(abs, counts))
        values = np.array(words[3 + 2 * lines :][: 3 * total], float)
    except (ValueError, IndexError) as error:
        raise HopfloomError(f"a VECT file holds only numbers after its first word: {error}") from error
    if lines < 1 or len(counts) < lines or len(values) < 3 * total:
        raise HopfloomError(f"it ends after {len(values) // 3:,} of its {total:,} points")
    return Found(np.split(values.reshape(-1, 3), np.cumsum(np.abs(counts))[:-1]), closed=max(counts) < 0)


def _obj(lines: list[str]) -> Found:
    points: list[list[float]] = []
    edges: list[tuple[int, int]] = []
    for number, line in enumerate(lines, 1):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind == "v":
                x, y, z = (float(word.replace(",", ".")) for word in words[:3])
                points.append([x, y, z])
                require_within_limits(0, len(points))
            elif kind == "l":
                ends = (int(word.partition("/")[0]) for word in words)
                edges += pairwise(end - 1 if end >= 0 else len(points) + end for end in ends)
        except ValueError as error:
            raise HopfloomError(f"line {number}: {error}") from error
    return _walk(np.array(points), edges)


def _vtk(path: Path) -> Found:
    import pyvista

    try:
        with pyvista.vtk_verbosity("off"), warnings.catch_warnings():
            warnings.filterwarnings("error", "The VTK reader")  # or a damaged file would be read in part
            data = pyvista.read(path).extract_surface(algorithm=None).clean()
    except Exception as error:  # each of VTK's readers fails in its own way
        raise HopfloomError("cannot read it as VTK; it is missing, damaged or of another kind") from error
    require_within_limits(0, data.n_points)
    cells = iter(data.lines.tolist())
    edges: list[tuple[int, int]] = []
    for count in cells:
        edges += pairwise([next(cells) for _ in range(count)])
    return _walk(np.array(data.points, float), edges)


def _walk(points: Points, edges: Iterable[tuple[int, int]]) -> Found:
    """The chains of a graph whose edges come in any order. Each runs the way of one of its edges."""
    neighbours: dict[int, list[int]] = {}
    for a, b in edges:
        if not (0 <= a < len(points) and 0 <= b < len(points)):
            raise HopfloomError(f"an edge joins vertices {a + 1} and {b + 1}, but there are {len(points):,}")
        if a != b and b not in neighbours.setdefault(a, []):
            neighbours[a].insert(0, b)
            neighbours.setdefault(b, []).append(a)
            if crowded := [vertex + 1 for vertex in (a, b) if len(neighbours[vertex]) > 2]:
                raise HopfloomError(f"the lines branch at vertex {crowded[0]}, and a knot has no branches")
    if not neighbours:
        raise HopfloomError("it has no lines; faces or loose points are not a curve")

    ends, curves = [vertex for vertex, near in neighbours.items() if len(near) == 1], []
    for vertex in [*ends, *neighbours]:
        chain = []
        while vertex in neighbours:
            chain.append(vertex)
            vertex = next((near for near in neighbours.pop(vertex) if near in neighbours), -1)
        curves += [points[chain]] * bool(chain)
    return Found(curves, closed=not ends)


def _json(text: str) -> Found:
    try:
        document = json.loads(text)
        frames = document.get("frames") if isinstance(document, dict) else None
        if isinstance(frames, list) and frames:
            return Found(list(_lists_of_points(frames[0])), frames=len(frames))
        return Found(list(_lists_of_points(document)))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise HopfloomError(f"not JSON with lists of points: {error}") from error


def _lists_of_points(value: Any) -> Iterator[Points]:
    if isinstance(value, dict):
        if (axes := _as_point(value)) and all(isinstance(axis, list) for axis in axes):
            yield np.array(axes, float).T
        for key, inner in value.items():
            yield from () if NOT_POINTS.search(key.lower()) else _lists_of_points(inner)
    elif isinstance(value, list) and value:
        first = _as_point(value[0])
        if not first or any(isinstance(part, list | dict) for part in first):
            for inner in value:
                yield from _lists_of_points(inner)
        elif len(value) >= 3 and all(re.fullmatch(r"[-+.\deE]+|nan|-?inf", str(part)) for part in first):
            points = [_as_point(point) for point in value]
            if None in points:
                raise ValueError(f"point {points.index(None) + 1} of a list does not have x, y and z")
            yield np.array(points, float)


def _as_point(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        named = {key.lower(): part for key, part in value.items()}
        return [named[axis] for axis in "xyz"] if named.keys() >= {"x", "y", "z"} else None
    return value if isinstance(value, list) and len(value) == 3 else None
