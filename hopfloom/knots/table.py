"""The prime knots of up to 10 crossings, in KnotInfo's numbering. tools/make_knot_table.py writes their file."""

import functools
import itertools
import json
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hopfloom.knots.polynomials import ONE, Polynomial

TABLE = Path(__file__).with_name("table.json")
MOST_CROSSINGS = 10


class Prime(NamedTuple):
    braid: list[int]
    amphichiral: bool
    alexander: Polynomial
    jones: Polynomial


class Factor(NamedTuple):
    """A prime knot, with its hand: "table", "mirror", "none" or "unknown"."""

    crossings: int
    number: int
    hand: str

    @property
    def name(self) -> str:
        return f"{self.crossings}_{self.number}"


Sum = tuple[Factor, ...]  # sorted; the unknot has none


@functools.cache
def primes() -> dict[str, Prime]:
    return {
        name: Prime(braid, amphichiral, *(Polynomial.of(enumerate(terms, lowest)) for lowest, *terms in polynomials))
        for name, (braid, amphichiral, *polynomials) in json.loads(TABLE.read_text(encoding="utf-8")).items()
    }


def look_up(alexander: Polynomial, jones: Polynomial, most_crossings: int) -> list[Sum]:
    """The knots with these polynomials, primes and sums alike, that have a diagram of so few crossings."""
    return [knot for knot in _index().get((alexander, jones), ()) if sum(f.crossings for f in knot) <= most_crossings]


@functools.cache
def _index() -> dict[tuple[Polynomial, Polynomial], list[Sum]]:
    factors = {}
    for name, (_, amphichiral, alexander, jones) in primes().items():
        crossings, number = map(int, name.split("_"))
        if jones == jones.mirror():
            factors[Factor(crossings, number, "none" if amphichiral else "unknown")] = alexander, jones
        else:
            factors[Factor(crossings, number, "table")] = alexander, jones
            factors[Factor(crossings, number, "mirror")] = alexander, jones.mirror()

    index = defaultdict(list)
    for count in range(MOST_CROSSINGS // 3 + 1):
        small = sorted(factor for factor in factors if factor.crossings <= MOST_CROSSINGS - 3 * (count - 1))
        for knot in itertools.combinations_with_replacement(small, count):
            if sum(factor.crossings for factor in knot) <= MOST_CROSSINGS:
                alexander, jones = (math.prod((factors[factor][k] for factor in knot), start=ONE) for k in (0, 1))
                index[alexander, jones].append(knot)
    return index
