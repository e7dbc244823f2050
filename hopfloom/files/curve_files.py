"""A world's closed strands, or bare curves, in the formats of knot tools."""

import logging
from collections.abc import Iterator
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.files.unwrapping import unwrapped
from hopfloom.knots.strands import topology


def closed_strands(world: World[Any]) -> list[Points]:
    strands = topology(world).strands
    polygons = [strand.polygon for strand in strands if not any(strand.winding)]
    if not polygons:
        raise HopfloomError(f"no strand is a closed curve at tick {world.tick}, so there is nothing to write")
    polygons, steps = unwrapped(polygons, tuple(strands[0].period)), strands[0].steps
    if left_out := len(strands) - len(polygons):
        logging.getLogger("hopfloom").warning("left out %d strands that go round the periodic box", left_out)
    return [polygon / steps for polygon in polygons]


def text_of(curves: list[Points], closed: list[bool], suffix: str) -> str:
    return "".join(f"{line}\n" for line in {".txt": _plain, ".vect": _vect, ".obj": _obj}[suffix](curves, closed))


def _points(curves: list[Points], before: str = "") -> Iterator[str]:
    return (f"{before}{x:.17g} {y:.17g} {z:.17g}" for curve in curves for x, y, z in curve.tolist())


def _plain(curves: list[Points], _: list[bool]) -> Iterator[str]:
    yield "\n\n".join("\n".join(_points([curve])) for curve in curves)


def _vect(curves: list[Points], closed: list[bool]) -> Iterator[str]:
    yield f"VECT\n{len(curves)} {sum(map(len, curves))} 0"
    # A negative count closes the line.
    yield " ".join(f"{'-' * is_ring}{len(curve)}" for curve, is_ring in zip(curves, closed, strict=True))
    yield " ".join("0" * len(curves))  # no colours
    yield from _points(curves)


def _obj(curves: list[Points], closed: list[bool]) -> Iterator[str]:
    yield from _points(curves, "v ")
    first = 1
    for curve, is_ring in zip(curves, closed, strict=True):
        yield f"l {' '.join(map(str, range(first, first + len(curve))))}" + f" {first}" * is_ring
        first += len(curve)
