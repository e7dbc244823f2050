"""Names the strands of an event, with one name for each link among them."""

import contextlib
import math
from typing import NamedTuple

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.groups import Group
from hopfloom.knots.naming import UNKNOT, Named
from hopfloom.knots.strands import Strand, Topology
from hopfloom.knots.table import LINKS

MOST_LINKING = LINKS.most_crossings // 2  # no strand of a link in the table links with the others more often


class Names(NamedTuple):
    before: list[str]
    after: list[str]
    partners: dict[int, Strand]  # strands that did not change, but are part of a link that is named


def name_of(strand: Strand) -> str:
    return _plain(strand.knot) if strand.knot else strand.label if strand.closed else "open line"


def own_names(strands: dict[int, Strand]) -> dict[int, str]:
    return {serial: name_of(strand) for serial, strand in strands.items()}


def gathered(strands: list[Strand]) -> list[tuple[list[int], str]]:
    """The links among some strands, and then each strand that is in none, as their places in the list and a name."""
    links = [(g.strands, _plain(g.named_link) if g.named_link else g.label) for g in _groups(strands)]
    linked = {k for members, _ in links for k in members}
    return links + [([k], name_of(strand)) for k, strand in enumerate(strands) if k not in linked]


def names_of_change(
    sources: dict[int, Strand], results: dict[int, Strand], bystanders: dict[int, tuple[Strand, Strand]]
) -> Names:
    """Names what went into a reconnection and what came out. A link that is in the tables is named whole.

    Args:
        sources: By number.
        results: By number.
        bystanders: Other strands, as they were at the tick before and as they are.
    """
    others = {serial: pair for serial, pair in bystanders.items() if serial not in sources}
    partners = set[int]()
    for side, changed in enumerate((sources, results) if others else ()):
        serials = [*changed, *others]
        for group in _groups([*changed.values(), *(pair[side] for pair in others.values())], MOST_LINKING):
            if group.strands[0] < len(changed) and group.named_link:
                partners |= {serials[k] for k in group.strands if k >= len(changed)}
    sides = [
        [*changed.values(), *(others[k][side] for k in partners)] for side, changed in enumerate((sources, results))
    ]
    before, after = (sorted((name for _, name in gathered(side)), key=UNKNOT.__eq__) for side in sides)
    if before == after and _hands(sides[0]) != _hands(sides[1]):  # a knot has become its mirror image
        before, after = ([strand.label for strand in side] for side in sides)
    return Names(before, after, {serial: others[serial][1] for serial in partners})


def _hands(strands: list[Strand]) -> list[str]:
    return sorted(strand.knot.hand for strand in strands if strand.knot and strand.knot.name != UNKNOT)


def _groups(strands: list[Strand], most_linking: float = math.inf) -> list[Group]:
    """There are none if the first strand links with the others more than `most_linking` times."""
    found = Topology(strands)
    with contextlib.suppress(HopfloomError):  # too many strands to link must not cost the rest of the story
        return found.groups if len(strands) > 1 and abs(found.linking[0]).sum() <= most_linking else []
    return []


def _plain(named: Named) -> str:
    """The name without its hand, but with any doubt."""
    return f"{named.name} (a match)" if named.candidates and not named.certain else named.name
