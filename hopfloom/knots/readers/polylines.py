"""Formats of geometry: Geomview's VECT, Wavefront's OBJ, VTK and Fourier series."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.geometry import clearance, extent, require_within_limits
from hopfloom.knots.readers.chains import Chain, Frame
from hopfloom.knots.readers.lines import Lines
from hopfloom.knots.readers.particles import walk

MAX_HARMONICS = 500


def read_vect(lines: Lines) -> Iterator[Frame]:
    """Three totals, each line's count of points (negative if it is closed), as many counts of colours, the points."""
    words = re.split(r"(?im)^[ \t]*VECT\b", re.sub(r"#.*", "", lines.whole()), maxsplit=1)[-1].split()
    try:
        count = int(words[0])
        sizes = [int(word) for word in words[3 : 3 + count]]
        total = sum(map(abs, sizes))
        values = np.array(words[3 + 2 * count :][: 3 * total], float)
    except (ValueError, IndexError) as error:
        raise HopfloomError(f"a VECT file holds only numbers after its first word: {error}") from error
    if count < 1 or len(sizes) < count or len(values) < 3 * total:
        raise HopfloomError(f"it ends after {len(values) // 3:,} of its {total:,} points")
    if 0 in sizes:
        raise HopfloomError(f"its line {sizes.index(0) + 1} has no points")
    curves = np.split(values.reshape(-1, 3), np.cumsum(np.abs(sizes))[:-1])
    yield Frame([Chain(str(k + 1), curve, sizes[k] < 0 or None) for k, curve in enumerate(curves)])


def read_obj(lines: Lines) -> Iterator[Frame]:
    points: list[list[float]] = []
    edges: list[tuple[int, int]] = []
    for number, line in enumerate(lines.whole().splitlines(), 1):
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
    yield _joined(np.array(points), edges)


def read_vtk(path: Path) -> Iterator[Frame]:
    import pyvista

    try:
        with pyvista.vtk_verbosity("off"), warnings.catch_warnings():
            warnings.filterwarnings("error", "The VTK reader")  # or a damaged file would be read in part
            data = pyvista.read(path).extract_surface(algorithm=None)
    except Exception as error:  # each of VTK's readers fails in its own way
        raise HopfloomError("cannot read it as VTK; it is damaged or of another kind") from error
    require_within_limits(0, data.n_points)
    if {"strand", "knot", "cut"} <= set(data.cell_data):  # a world's export, whose cut strands are no curves of a link
        data = data.remove_cells(data.cell_data["cut"] == 1)
    cells = iter(data.lines.tolist())
    edges: list[tuple[int, int]] = []
    for count in cells:
        edges += pairwise([next(cells) for _ in range(count)])
    yield _joined(np.array(data.points, float), edges)


def _joined(points: Points, edges: Iterable[tuple[int, int]]) -> Frame:
    first_at: dict[bytes, int] = {}  # some files give each segment vertices of its own
    merged = []
    for a, b in edges:
        if not (0 <= a < len(points) and 0 <= b < len(points)):
            raise HopfloomError(f"an edge joins vertices {a + 1} and {b + 1}, but there are {len(points):,}")
        merged.append(
            (first_at.setdefault(points[a].tobytes(), a + 1), first_at.setdefault(points[b].tobytes(), b + 1))
        )
    if not (walks := walk(merged)):
        raise HopfloomError("it has no lines; faces or loose points are not a curve")
    # Drawing programs often leave out the closing edge, so a line with two ends may yet be a ring.
    return Frame([Chain(str(k), points[path - 1], closed or None) for k, (path, closed) in enumerate(walks, 1)])


def fourier_frame(terms: Points) -> Frame:
    """Rows of ax bx ay by az bz. A first row with no sines is harmonic 0 in some files and harmonic 1 in others."""
    if len(terms) > MAX_HARMONICS:
        raise HopfloomError(f"it has {len(terms):,} harmonics, and the limit is {MAX_HARMONICS}")
    if not (abs(terms) < 1e90).all():
        raise HopfloomError("a term of the Fourier series is not a finite number")
    t = np.linspace(0, 2 * np.pi, max(600, 20 * len(terms)), endpoint=False)
    phases = [np.outer(t, np.arange(len(terms)) + first) for first in ((1,) if terms[0, 1::2].any() else (0, 1))]
    curves = [np.cos(phase) @ terms[:, ::2] + np.sin(phase) @ terms[:, 1::2] for phase in phases]
    best = max(curves, key=lambda curve: clearance([curve]) / size if (size := extent([curve])) > 1e-100 else 0)
    return Frame([Chain("1", best, True)])
