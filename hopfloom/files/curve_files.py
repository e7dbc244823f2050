"""A loom's closed strands in the formats of knot tools."""

import logging
from collections.abc import Iterator
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.files.unwrapping import unwrapped
from hopfloom.knots.geometry import Polygon
from hopfloom.knots.strands import topology


def text_of(world: World[Any], suffix: str) -> str:
    strands = topology(world).strands
    polygons = [strand.polygon for strand in strands if not any(strand.winding)]
    if not polygons:
        raise HopfloomError(f"no strand is a closed curve at tick {world.tick}, so there is nothing to write")
    polygons = unwrapped(polygons, world.grid.size)
    if left_out := len(strands) - len(polygons):
        logging.getLogger("hopfloom").warning("left out %d strands that go round the periodic box", left_out)
    return "".join(f"{line}\n" for line in {".txt": _plain, ".vect": _vect, ".obj": _obj}[suffix](polygons))


def _points(polygons: list[Polygon], before: str = "") -> Iterator[str]:
    return (f"{before}{x} {y} {z}" for polygon in polygons for x, y, z in polygon.tolist())


def _plain(polygons: list[Polygon]) -> Iterator[str]:
    yield "\n\n".join("\n".join(_points([polygon])) for polygon in polygons)


def _vect(polygons: list[Polygon]) -> Iterator[str]:
    yield f"VECT\n{len(polygons)} {sum(map(len, polygons))} 0"
    yield " ".join(str(-len(polygon)) for polygon in polygons)  # a negative count closes the line
    yield " ".join("0" * len(polygons))  # no colours
    yield from _points(polygons)


def _obj(polygons: list[Polygon]) -> Iterator[str]:
    yield from _points(polygons, "v ")
    first = 1
    for polygon in polygons:
        yield f"l {' '.join(map(str, range(first, first + len(polygon))))} {first}"
        first += len(polygon)
