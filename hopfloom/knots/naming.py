"""Names closed curves, and never guesses. docs/knot-names.md gives the method."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import ClassVar, NamedTuple

from hopfloom.knots import colourings, diagrams, table
from hopfloom.knots.diagrams import Diagram, simplest_diagram
from hopfloom.knots.geometry import Polygon, writhe
from hopfloom.knots.polynomials import ONE, Polynomial, alexander, jones, unoriented_jones

UNKNOT, UNLISTED, TOO_TANGLED = "0_1", "not in the table", "too tangled"
APART = " U "  # between the parts of a split link
PATIENCE_FOR_A_MATCH = 1000  # rounds of moves, in search of a diagram small enough to prove it


@dataclass(frozen=True, repr=False)
class Named:
    """What knots and links have in common. What the budget did not reach is None.

    Attributes:
        name: Such as "8_19", "3_1#4_1" or "L6a4". A tie reads "A or B". Else "not in the table" or "too tangled".
        candidates: Every name that fits.
        hand: "table", "mirror", "none" or "unknown". There is one for each factor, joined as in the name.
        certain: Whether the name is proved. Otherwise it is a match, and something larger may share its invariants.
        crossings: Of the simplest diagram found.
        diagram: That diagram, as a signed Gauss code.
    """

    name: str
    candidates: list[str]
    hand: str
    certain: bool
    crossings: int | None
    diagram: Diagram | None = field(default=None, compare=False, kw_only=True)

    @property
    def label(self) -> str:
        """The name, with the hand and the doubt where there are any."""
        notes = []
        if self.candidates and ("mirror" in self.hand or "unknown" in self.hand):
            notes.append("hand unknown" if self.hand == "unknown" else self.hand)
        if self.candidates and not self.certain:
            notes.append("a match")
        return f"{self.name} ({', '.join(notes)})" if notes else self.name

    @property
    def pd_code(self) -> list[list[int]] | None:
        """The planar diagram code of the simplest diagram found, as regina and SnapPy take it."""
        return self.diagram and diagrams.pd_code(self.diagram)

    def __repr__(self) -> str:
        return "\n".join(f"{heading:10} {value}" for heading, value in self._facts().items())

    def _repr_html_(self) -> str:
        rows = (f"<tr><th>{heading}</th><td>{escape(value)}</td></tr>" for heading, value in self._facts().items())
        return f"<table>{''.join(rows)}</table>"

    def _facts(self) -> dict[str, str]:
        raise NotImplementedError

    def _shown(self, kind: str, **more: object) -> dict[str, str]:
        facts = {kind: self.label, "hand": self.hand, "crossings": self.crossings, **more}
        return {heading: TOO_TANGLED if value is None else str(value) for heading, value in facts.items()}


@dataclass(frozen=True, repr=False)
class Knot(Named):
    """What is known of one closed curve: its name, and its Alexander and Jones polynomials."""

    is_open: ClassVar[bool] = False  # whether the polygon lacks the edge that joins its ends

    alexander: Polynomial | None
    jones: Polynomial | None
    polygon: Polygon = field(compare=False)

    @cached_property
    def writhe(self) -> float:
        """The Gauss sum over pairs of edges. It belongs to the curve's shape, and is no invariant."""
        return writhe(self.polygon.astype(float), closed=not self.is_open)

    def _facts(self) -> dict[str, str]:
        return self._shown("knot", Alexander=self.alexander, Jones=self.jones)


@dataclass(frozen=True, repr=False)
class Link(Named):
    """What is known of several closed curves together. The name and the hand ignore their order and directions."""

    polygons: list[Polygon] = field(compare=False)

    @cached_property
    def jones(self) -> Polynomial | None:
        """Of the link with each curve directed as its points are."""
        return self.diagram and jones(self.diagram)

    @cached_property
    def knots(self) -> list[Knot]:
        """What each curve is by itself."""
        return [name_knot(polygon) for polygon in self.polygons]

    def _facts(self) -> dict[str, str]:
        return self._shown("link", components=len(self.polygons), Jones=self.jones)


def name_knot(polygon: Polygon) -> Knot:
    return name_diagram(simplest_diagram([polygon]), polygon)


def name_diagram(diagram: Diagram | None, polygon: Polygon) -> Knot:
    """Names a polygon from a simplified diagram of it. None stands for one that is too tangled."""
    if diagram is None:
        return Knot(*_unnamed(TOO_TANGLED), None, None, None, polygon)
    diagram, (factors,) = _studied(diagram)
    polynomials = _product(f.alexander for f in factors), _product(f.jones for f in factors)
    return Knot(*_verdict([factors]), len(diagram.signs), *polynomials, polygon, diagram=diagram)


def name_link(polygons: list[Polygon]) -> Link:
    diagram = simplest_diagram(polygons)
    if diagram is None:
        return Link(*_unnamed(TOO_TANGLED), None, polygons)
    diagram, pieces = _studied(diagram)
    return Link(*_verdict(pieces), len(diagram.signs), polygons, diagram=diagram)


def link_jones(polygons: list[Polygon]) -> Polynomial | None:
    diagram = simplest_diagram(polygons)
    return diagram and jones(diagram)


class _Study(NamedTuple):
    """What is known of a diagram that does not split into factors."""

    candidates: list[table.Sum] | None  # None if it is too tangled
    complete: bool  # whether the table has everything with so few crossings
    alexander: Polynomial | None = None
    jones: Polynomial | None = None


class _Verdict(NamedTuple):
    name: str
    candidates: list[str]
    hand: str
    certain: bool


def _studied(diagram: Diagram) -> tuple[Diagram, list[list[_Study]]]:
    """The diagram, simplified as far as naming needs, and the factors of each of its pieces."""
    if len(diagram.strands) > 1 or len(diagram.signs) > table.SMALL_KNOTS.most_crossings:
        diagram = diagrams.untangled(diagram)
    pieces = _studied_pieces(diagram)
    if any(factor.candidates and not factor.complete for piece in pieces for factor in piece):
        diagram = diagrams.untangled(diagram, PATIENCE_FOR_A_MATCH)
        pieces = _studied_pieces(diagram)
    return diagram, pieces


def _studied_pieces(diagram: Diagram) -> list[list[_Study]]:
    return [
        [_study(tuple(map(tuple, strands)), tuple(signs)) for strands, signs in piece.factors]
        for piece in diagrams.pieces(diagram)
    ]


@functools.lru_cache(maxsize=4096)  # closures and frames meet the same few diagrams again and again
def _study(strands: tuple[tuple[int, ...], ...], signs: tuple[int, ...]) -> _Study:
    diagram, components, crossings = Diagram(list(map(list, strands)), list(signs)), len(strands), len(signs)
    most = table.table_for(components, crossings).most_crossings
    if components == 1:
        polynomials = alexander(diagram), jones(diagram)
    elif 2 * max(components - 1, sum(map(abs, diagrams.linking_numbers(diagram).values()))) > most:
        return _Study([], False)  # each further component, and each unit of linking, takes two crossings
    else:
        polynomials = ONE, unoriented_jones(diagram)
    candidates = None
    if polynomials[0] and polynomials[1]:
        listed = table.look_up(table.Invariants(components, polynomials[0], polynomials[1]), crossings)
        # A link is always tested, since it may be split in a way that its diagram hides, and the index has none such.
        candidates = colourings.sift(diagram, listed, complete=components == 1 and crossings <= most)
    return _Study(candidates, crossings <= most, *polynomials)


def _verdict(pieces: list[list[_Study]]) -> _Verdict:
    factors = [factor for piece in pieces for factor in piece]
    if not all(factor.candidates for factor in factors):
        return _unnamed(TOO_TANGLED if any(factor.candidates is None for factor in factors) else UNLISTED)
    found: set[tuple[table.Sum, ...]] = {()}
    for piece in pieces:
        sums: set[table.Sum] = {()}
        for factor in piece:
            sums = {tuple(sorted(knot + choice)) for knot in sums for choice in factor.candidates or ()}
        found = {tuple(sorted((*link, knot), reverse=True)) for link in found for knot in sums}
    links = sorted(found)
    names = dict.fromkeys(APART.join("#".join(f.name for f in knot) or UNKNOT for knot in link) for link in links)
    hands = dict.fromkeys(APART.join("#".join(f.hand for f in knot) or "none" for knot in link) for link in links)
    certain = len(names) == 1 and all(factor.complete for factor in factors)
    return _Verdict(" or ".join(names), list(names), " or ".join(hands), certain)


def _unnamed(reason: str) -> _Verdict:
    return _Verdict(reason, [], "unknown", False)


def _product(polynomials: Iterable[Polynomial | None]) -> Polynomial | None:
    factors = list(polynomials)
    if len(factors) == 1:
        return factors[0]
    return math.prod(filter(None, factors), start=ONE) if all(factors) else None
