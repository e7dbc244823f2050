"""Reads curve files. The content decides the format, since .txt, .dat and .xyz each cover several."""

import json
import logging
import re
import warnings
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopfloom.errors import HopfloomError, blaming
from hopfloom.knots.closing import close, is_closed
from hopfloom.knots.columns import Table
from hopfloom.knots.from_json import first_frame, lists_of_points
from hopfloom.knots.geometry import clearance, extent, from_arrays, require_within_limits
from hopfloom.paths import read_text
from hopfloom.worlds.grid import Points

MAX_MEGABYTES, MAX_LINES = 200, 20_000_000
MAX_HARMONICS = 500

log = logging.getLogger("hopfloom")


class Found(NamedTuple):
    curves: list[Any]
    closed: bool = False  # whether the file says so; otherwise the ends decide
    frames: int = 1


def read(path: Path) -> list[Points]:
    with blaming(str(path)), np.errstate(all="ignore"):  # values that are not finite are refused below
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
    if text.count("\n") > MAX_LINES:
        raise HopfloomError(f"it has over {MAX_LINES:,} lines; keep only the first frame")
    if re.search(r'^[ \t]*(\{\s*["}]|\[\s*[\[{\]])', text[:10_000], re.MULTILINE):
        return _json(text)
    if start := re.search(r"^[ \t]*VECT\b", text[:10_000], re.IGNORECASE | re.MULTILINE):
        return _vect(text[start.end() :])
    if re.search(r"^[ \t]*v[ \t]+[-+.\d]", text[:10_000], re.MULTILINE):
        return _obj(text.splitlines())

    table = Table(text.rstrip().splitlines())
    if len(table.numeric) == 6:
        terms = table.values[:, table.numeric]
        sizes = abs(terms).sum(axis=1)
        fades = sizes[len(sizes) // 2 :].sum() < 0.2 * sizes.sum()  # as harmonics do, and points do not
        if (fades and not table.names_its_axes) or path.suffix.lower() == ".fseries":
            return _fourier(terms)
    return Found(table.curves(), frames=table.frames)


def _fourier(terms: Points) -> Found:
    """Rows of ax bx ay by az bz. A first row with no sines is harmonic 0 in some files and harmonic 1 in others."""
    if len(terms) > MAX_HARMONICS:
        raise HopfloomError(f"it has {len(terms):,} harmonics, and the limit is {MAX_HARMONICS}")
    t = np.linspace(0, 2 * np.pi, max(600, 20 * len(terms)), endpoint=False)
    phases = [np.outer(t, np.arange(len(terms)) + first) for first in ((1,) if terms[0, 1::2].any() else (0, 1))]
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
            data = pyvista.read(path).extract_surface(algorithm=None)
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
    first_at: dict[bytes, int] = {}  # some files give each segment vertices of its own
    for a, b in edges:
        if not (0 <= a < len(points) and 0 <= b < len(points)):
            raise HopfloomError(f"an edge joins vertices {a + 1} and {b + 1}, but there are {len(points):,}")
        a, b = (first_at.setdefault(points[vertex].tobytes(), vertex) for vertex in (a, b))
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
        frame, frames = first_frame(json.loads(text))
        return Found(list(lists_of_points(frame)), frames=frames)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise HopfloomError(f"not JSON with lists of points: {error}") from error
