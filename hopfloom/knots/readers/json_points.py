"""Finds the lists of points in a JSON document, whatever stands round them."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.readers.ambiguity import require_components
from hopfloom.knots.readers.chains import Frame, numbered
from hopfloom.knots.readers.tables import COMPONENT, rows_by

POINTS = {"points", "vertices", "coords", "coordinates", "positions", "position", "pos", "xyz"}
TIMES = {"t", "time", "step", "timestep", "frame"}
NOT_POINTS = re.compile(
    r"(.*[ _])?(binormal|normal|tangent|colou?r|face|triangle|cell|velocit(y|ie)|force|bound|b?box|ax[ei]|basi|lattice|"
    r"matrix|rotation|transform|camera|image|angle|vel)s?"
)


def read_json(text: str) -> Iterator[Frame]:
    try:
        for frame in _frames(json.loads(text)):
            curves = list(_lists_of_points(frame))
            if isinstance(frame, list):
                require_components(curves, 'put frames in a list named "frames", or give each component a name')
            yield Frame(numbered(curves))
    except HopfloomError:
        raise
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise HopfloomError(f"not JSON with lists of points: {error}") from error


def read_braces(text: str) -> Iterator[Frame]:
    """Mathematica's lists, which are JSON but for their braces and their way of writing numbers."""
    return read_json(re.sub(r"\.(?!\d)", ".0", text.replace("{", "[").replace("}", "]").replace("*^", "e")))


def _frames(document: Any) -> list[Any]:
    inner = _keys(document).get("frames", document)
    if isinstance(inner, list) and inner:
        is_timed = all(_keys(item).keys() & TIMES and not _as_point(item) for item in inner)
        if inner is not document or is_timed:
            return inner
    return [document]


def _lists_of_points(value: Any) -> Iterator[Points]:
    if named := _keys(value):
        if (axes := _as_point(value)) and all(isinstance(axis, list) for axis in axes):
            yield np.array(axes, float).T
        for key in [key for key in named if key in POINTS] or itertools.filterfalse(NOT_POINTS.fullmatch, named):
            yield from _lists_of_points(named[key])
    elif _is_bare(value):
        yield np.array(value, float)
    elif isinstance(value, list):
        points = [_as_point(item) for item in value]
        are_points = [bool(point) and all(map(_is_number, point or ())) for point in points]
        if len(value) < 3 or 2 * sum(are_points) <= len(value):
            for inner in value:
                yield from _lists_of_points(inner)
        elif not all(are_points):
            raise ValueError(f"point {are_points.index(False) + 1} of a list does not have numbers for x, y and z")
        else:
            labels = (str([part for key, part in _keys(item).items() if COMPONENT.fullmatch(key)]) for item in value)
            yield from (np.array([points[row] for row in rows], float) for rows in rows_by(labels).values())


def _is_bare(value: Any) -> bool:
    """Whether it is nothing but triples of numbers, as most long lists are."""
    if not isinstance(value, list) or len(value) < 3 or set(map(type, value)) != {list}:
        return False
    return set(map(len, value)) == {3} and set(map(type, itertools.chain.from_iterable(value))) <= {int, float}


def _keys(value: Any) -> dict[str, Any]:
    return {key.lower(): part for key, part in value.items()} if isinstance(value, dict) else {}


def _as_point(value: Any) -> list[Any] | None:
    if (named := _keys(value)).keys() >= {"x", "y", "z"}:
        return [named[axis] for axis in "xyz"]
    return value if isinstance(value, list) and len(value) == 3 else None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) or (isinstance(value, str) and bool(re.fullmatch(r"[-+.\deE]+", value)))
