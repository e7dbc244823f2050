"""The prime knots and links that have names. tools/make_knot_table.py writes their files.

Each file is read and indexed when it is first needed, so a small knot never costs the large table.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hopfloom.knots.polynomials import ONE, Polynomial


class Table(NamedTuple):
    file: str
    most_crossings: int

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(self.file)


SMALL_KNOTS, LARGE_KNOTS, LINKS = Table("table.json", 10), Table("table_large.json", 12), Table("table_links.json", 9)
TABLES = SMALL_KNOTS, LARGE_KNOTS, LINKS


class Invariants(NamedTuple):
    """What a diagram is looked up by. A link's `jones` is the unoriented one, and its `alexander` is left as 1."""

    components: int
    alexander: Polynomial
    jones: Polynomial


class Prime(NamedTuple):
    crossings: int
    other_name: str  # a small knot's in the order of Dowker and Thistlethwaite, or a link's in Rolfsen's table
    braid: list[int]
    amphichiral: bool
    invariants: Invariants


class Factor(NamedTuple):
    """A prime knot or link, with its hand: "table", "mirror", "none" or "unknown"."""

    crossings: int
    row: int  # in its table, so that factors sort as the table does
    name: str
    hand: str


Sum = tuple[Factor, ...]  # sorted; the unknot has none


def primes(table: Table = SMALL_KNOTS) -> dict[str, Prime]:
    return _read(table)


@functools.cache
def _read(table: Table) -> dict[str, Prime]:
    def polynomial(lowest: float, *terms: int) -> Polynomial:
        return Polynomial(tuple((lowest + k, term) for k, term in enumerate(terms) if term))

    rows = json.loads(table.path.read_text(encoding="utf-8"))
    return {
        name: Prime(crossings, other, braid, amphichiral, Invariants(count, polynomial(*alexander), polynomial(*jones)))
        for name, (crossings, other, braid, amphichiral, count, alexander, jones) in rows.items()
    }


def find(name: str) -> Prime | None:
    """The entry of a knot or link by either of its names, spelled as in "8_19", "8n_3", "11n_34", "L6a4" or "6^3_2"."""
    table = LINKS if name.startswith("L") or "^" in name else LARGE_KNOTS if name[:2] in ("11", "12") else SMALL_KNOTS
    listed = primes(table)
    return listed.get(name) or next((prime for prime in listed.values() if name and prime.other_name == name), None)


def table_for(components: int, crossings: int) -> Table:
    """The smallest table that has everything which such a diagram can be, or else the largest."""
    return LINKS if components > 1 else SMALL_KNOTS if crossings <= SMALL_KNOTS.most_crossings else LARGE_KNOTS


def look_up(invariants: Invariants, crossings: int) -> list[Sum]:
    """The primes and connected sums that have these invariants, and a diagram of so few crossings."""
    found = _index(table_for(invariants.components, crossings)).get(invariants, ())
    return [knot for knot in found if sum(factor.crossings for factor in knot) <= crossings]


@functools.cache
def _index(table: Table) -> dict[Invariants, list[Sum]]:
    factors = sorted(factor for source in {SMALL_KNOTS, table} for factor in _both_hands(source))
    index = defaultdict(list)

    def add(knot: Sum, known: Invariants, first: int, room: int) -> None:
        index[known].append(knot)
        for k in range(first, len(factors)):
            factor, own = factors[k]
            if factor.crossings > room:
                break
            add((*knot, factor), _of_sum(known, own) if knot else own, k, room - factor.crossings)

    add((), Invariants(1, ONE, ONE), 0, table.most_crossings)
    return index


def _both_hands(table: Table) -> Iterator[tuple[Factor, Invariants]]:
    for row, (name, prime) in enumerate(primes(table).items()):
        mirrored = prime.invariants._replace(jones=prime.invariants.jones.mirror())
        if mirrored == prime.invariants:
            yield Factor(prime.crossings, row, name, "none" if prime.amphichiral else "unknown"), mirrored
        else:
            yield Factor(prime.crossings, row, name, "table"), prime.invariants
            yield Factor(prime.crossings, row, name, "mirror"), mirrored


def _of_sum(a: Invariants, b: Invariants) -> Invariants:
    components = a.components + b.components - 1
    return Invariants(components, a.alexander * b.alexander if components == 1 else ONE, a.jones * b.jones)
