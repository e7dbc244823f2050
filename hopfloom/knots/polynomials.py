"""The Alexander and Jones polynomials of a diagram, exactly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from hopfloom import _native
from hopfloom.knots.diagrams import Diagram, linking_numbers

PRIMES = (2147483647, 2147483629, 2147483587, 2147483579, 2147483563, 2147483549, 2147483543, 2147483497)


@dataclass(frozen=True, repr=False)
class Polynomial:
    """In t. `terms` has (power, coefficient) by rising power. A link's Jones polynomial may have half powers."""

    terms: tuple[tuple[float, int], ...]

    @classmethod
    def of(cls, terms: Iterable[tuple[float, int]]) -> Polynomial:
        sums: Counter[float] = Counter()
        for power, coefficient in terms:
            sums[int(power) if power % 1 == 0 else power] += coefficient
        return cls(tuple(sorted(term for term in sums.items() if term[1])))

    def __mul__(self, other: Polynomial) -> Polynomial:
        return self.of((p + q, a * b) for p, a in self.terms for q, b in other.terms)

    def __call__(self, t: complex) -> complex:
        return sum(coefficient * t**power for power, coefficient in self.terms)

    def __repr__(self) -> str:
        words = []
        for power, coefficient in self.terms:
            letter = {0.0: "", 1.0: "t"}.get(power, f"t^({Fraction(power)})" if power % 1 else f"t^{power}")
            factor = "" if abs(coefficient) == 1 and letter else abs(coefficient)
            words += ["-" if coefficient < 0 else "+", f"{factor}{letter}"]
        return "-" * (words[0] == "-") + " ".join(words[1:]) if words else "0"

    def mirror(self) -> Polynomial:
        return Polynomial(tuple((-power, coefficient) for power, coefficient in reversed(self.terms)))


ONE = Polynomial(((0, 1),))
FREE_RING = Polynomial(((-0.5, -1), (0.5, -1)))


def alexander(knot: Diagram) -> Polynomial | None:
    """Symmetric, and 1 at t = 1. None if the diagram is too tangled."""
    if not knot.signs:
        return ONE
    terms = _whole_terms(_native.alexander, knot, bits=1.3)  # by Hadamard's bound: each row's norm is at most √6
    if terms is None:
        return None
    middle, sign = (terms[0][0] + terms[-1][0]) // 2, sum(coefficient for _, coefficient in terms)
    return Polynomial(tuple((power - middle, sign * coefficient) for power, coefficient in terms))


def jones(link: Diagram) -> Polynomial | None:
    """None if the diagram is too tangled."""
    free_rings, crossings, writhe = link.strands.count([]), len(link.signs), sum(link.signs)
    if not crossings:
        return math.prod([FREE_RING] * (free_rings - 1), start=ONE)
    terms = _whole_terms(_native.bracket, link, bits=1.5)  # 2 states a crossing, and 2 more for each split piece
    if terms is None:
        return None
    # The bracket times (-A³)^-writhe, with t = A⁻⁴.
    tangled = Polynomial.of(((5 * crossings + 3 * writhe - 2 * i) / 4, -c if writhe % 2 else c) for i, c in terms)
    return math.prod([FREE_RING] * free_rings, start=tangled)


def unoriented_jones(link: Diagram) -> Polynomial | None:
    """The Jones polynomial, shifted so that it is the same whichever way each strand runs."""
    oriented = jones(link)
    return oriented and oriented * Polynomial.of([(-1.5 * sum(linking_numbers(link).values()), 1)])


def _whole_terms(
    residues: Callable[[list[list[int]], list[int], int], list[int]], diagram: Diagram, bits: float
) -> list[tuple[int, int]] | None:
    """The exact coefficients, by the Chinese remainder theorem, from enough primes for so many bits a crossing."""
    primes = PRIMES[: math.ceil((bits * len(diagram.signs) + 2) / 30.9)]
    try:
        found = [residues(*diagram, prime) for prime in primes]
    except _native.TooTangled:
        return None
    modulus = math.prod(primes)
    weights = [modulus // prime * pow(modulus // prime, -1, prime) for prime in primes]
    half = modulus // 2
    sums = ((i, sum(map(int.__mul__, weights, column))) for i, column in enumerate(zip(*found, strict=True)))
    return [(i, (total + half) % modulus - half) for i, total in sums if total]
