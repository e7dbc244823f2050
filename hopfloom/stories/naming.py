"""Names the strands of an event, with one name for each link among them."""

import contextlib

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.groups import Group
from hopfloom.knots.naming import Named
from hopfloom.knots.strands import Strand, Topology


def name_of(strand: Strand) -> str:
    return _plain(strand.knot) if strand.knot else strand.label if strand.closed else "open line"


def gathered(strands: list[Strand], only_listed: bool = False) -> list[tuple[list[int], str]]:
    """The links among some strands, and then each strand that is in none, as their numbers and their name.

    With `only_listed`, a link that has no name in the tables does not count as one.
    """
    links = [(group.strands, _link_name(group)) for group in _groups(strands) if _is_listed(group) or not only_listed]
    linked = {k for members, _ in links for k in members}
    return links + [([k], name_of(strand)) for k, strand in enumerate(strands) if k not in linked]


def hands_of(strands: list[Strand]) -> list[str]:
    return sorted(strand.knot.hand for strand in strands if strand.knot and strand.knot.hand in ("table", "mirror"))


def _groups(strands: list[Strand]) -> list[Group]:
    with contextlib.suppress(HopfloomError):  # too many strands to link must not cost the rest of the story
        return Topology(strands).groups
    return []


def _is_listed(group: Group) -> bool:
    return bool(group.link and group.link.candidates)


def _link_name(group: Group) -> str:
    return _plain(group.link) if group.link and _is_listed(group) else group.label


def _plain(named: Named) -> str:
    """The name without its hand, but with any doubt."""
    return f"{named.name} (a match)" if named.candidates and not named.certain else named.name
