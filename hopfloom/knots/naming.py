"""Names a knot from a polygon, and never guesses."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import escape

import numpy as np

from hopfloom import _native
from hopfloom.errors import HopfloomError
from hopfloom.knots import table
from hopfloom.knots.geometry import Polygon
from hopfloom.knots.polynomials import ONE, Diagram, Polynomial, alexander, jones

UNKNOT, UNLISTED, TOO_TANGLED = "0_1", "not in the table", "too tangled"
MAX_WRITHE_POINTS = 20_000


@dataclass(frozen=True, repr=False)
class Knot:
    """What is known of one closed curve. What the budget did not reach is None."""

    name: str  # such as "8_19", "3_1#4_1" or "10_25 or 10_56"; else "not in the table" or "too tangled"
    candidates: list[str]  # every name that fits
    hand: str  # "table", "mirror", "none" or "unknown"; of a sum, one for each factor, joined by "#"
    certain: bool  # otherwise the name is only a match, and a larger knot may share its polynomials
    crossings: int | None  # of the simplest diagram found
    alexander: Polynomial | None
    jones: Polynomial | None
    polygon: Polygon = field(compare=False)

    @cached_property
    def writhe(self) -> float:
        """The Gauss sum over pairs of edges. It belongs to the curve's shape, and is no invariant."""
        if len(self.polygon) > MAX_WRITHE_POINTS:
            raise HopfloomError(f"writhe is limited to {MAX_WRITHE_POINTS:,} points; keep only every nth")
        return _native.writhe(self.polygon.astype(float))

    @property
    def label(self) -> str:
        """The name, with the hand and the doubt where there are any."""
        notes = [self.hand] * ("mirror" in self.hand) + ["a match"] * (bool(self.candidates) and not self.certain)
        return f"{self.name} ({', '.join(notes)})" if notes else self.name

    def __repr__(self) -> str:
        return "\n".join(f"{heading:10} {value}" for heading, value in self._facts().items())

    def _repr_html_(self) -> str:
        rows = (f"<tr><th>{heading}</th><td>{escape(value)}</td></tr>" for heading, value in self._facts().items())
        return f"<table>{''.join(rows)}</table>"

    def _facts(self) -> dict[str, str]:
        facts = {"knot": self.label, "hand": self.hand, "crossings": self.crossings}
        polynomials = {"Alexander": self.alexander, "Jones": self.jones}
        return {
            heading: TOO_TANGLED if value is None else str(value) for heading, value in (facts | polynomials).items()
        }


def name_knot(polygon: Polygon) -> Knot:
    diagram = simplest_diagram([polygon])
    if diagram is None:
        return Knot(TOO_TANGLED, [], "unknown", False, None, None, None, polygon)
    factors = [(alexander(part), jones(part), len(part.signs)) for part in _factors(diagram)]
    known = len(diagram.signs), _product(f[0] for f in factors), _product(f[1] for f in factors), polygon
    options = [table.look_up(a, j, crossings) for a, j, crossings in factors if a and j]
    if len(options) < len(factors) or not all(options):
        return Knot(UNLISTED if len(options) == len(factors) else TOO_TANGLED, [], "unknown", False, *known)

    found: set[table.Sum] = {()}
    for choices in options:
        found = {tuple(sorted(knot + choice)) for knot in found for choice in choices}
    sums = sorted(found)
    candidates = list(dict.fromkeys("#".join(factor.name for factor in knot) or UNKNOT for knot in sums))
    hands = dict.fromkeys("#".join(factor.hand for factor in knot) or "none" for knot in sums)
    certain = all(crossings <= table.MOST_CROSSINGS for *_, crossings in factors)
    return Knot(" or ".join(candidates), candidates, " or ".join(hands), certain, *known)


def link_jones(polygons: list[Polygon]) -> Polynomial | None:
    diagram = simplest_diagram(polygons)
    return diagram and jones(diagram)


def simplest_diagram(polygons: list[Polygon]) -> Diagram | None:
    """The best of the views along the three axes. None if they are too tangled."""
    try:
        shrunk, diagrams = _native.shrink(polygons), []
        for axes in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
            diagrams.append(Diagram(*_native.simple_diagram([np.take(polygon, axes, axis=1) for polygon in shrunk])))
            if not diagrams[-1].signs:
                break
    except _native.TooTangled:
        return None
    return min(diagrams, key=lambda diagram: len(diagram.signs))


def _factors(knot: Diagram) -> Iterator[Diagram]:
    """Cuts out each stretch that visits all its crossings twice, since only two edges lead to it."""
    stack: list[int] = []
    depths, once = {0: 0}, 0  # `once` has a bit for each crossing that the stack visits once
    for visit in knot.strands[0]:
        stack.append(visit)
        once ^= 1 << visit // 2
        depth = depths.setdefault(once, len(stack))
        if depth < len(stack):
            numbers = {crossing: k for k, crossing in enumerate(sorted({visit // 2 for visit in stack[depth:]}))}
            yield Diagram([[2 * numbers[v // 2] + v % 2 for v in stack[depth:]]], [knot.signs[c] for c in numbers])
            del stack[depth:]
            depths = {bits: at for bits, at in depths.items() if at <= depth}


def _product(polynomials: Iterable[Polynomial | None]) -> Polynomial | None:
    factors = list(polynomials)
    return math.prod(filter(None, factors), start=ONE) if all(factors) else None
