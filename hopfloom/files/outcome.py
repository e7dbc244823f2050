"""What is left at the end of a run, as `hopfloom run` and sweeps report it."""

import contextlib
from collections.abc import Container, Mapping
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.knots.groups import Group
from hopfloom.knots.strands import Topology, topology


def strands_left(world: World[Any]) -> tuple[Topology | None, dict[str, Any]]:
    """The strands, and the cells of a table about them. A 2D world, or one without strands, gives nothing."""
    if not world.has_strands or world.grid.dimensions != 3:
        return None, {}
    found = topology(world)
    cells = {"strands": len(found.strands), "knots": found.summary, "total_linking": None, "links": None}
    cells |= {"length": round(found.length, 3), "helicity": None}
    with contextlib.suppress(HopfloomError):  # too many strands to link must not cost the rest of the report
        cells |= {"total_linking": found.total_linking, "links": found.link_summary}
        cells["helicity"] = round(found.helicity, 3)
    return found, cells


def apart_from(taken: Container[str], figures: Mapping[str, Any]) -> dict[str, Any]:
    """A world's figures, for one table with ours. A user's law may name one as we do, and it is then `law.NAME`."""
    return {f"law.{name}" if name in taken else name: value for name, value in figures.items()}


def names_for_json(found: Topology) -> dict[str, Any]:
    """The name, the hand and the certainty of each strand, and the same for each linked group."""
    knots, links = [strand.knot for strand in found.strands], None
    with contextlib.suppress(HopfloomError):
        links = [_group_for_json(group) for group in found.groups]
    return {
        "knots": [knot and knot.name for knot in knots],
        "hands": [knot and knot.hand for knot in knots],
        "certain": [knot and knot.certain for knot in knots],
        "links": links,
    }


def _group_for_json(group: Group) -> dict[str, Any]:
    link = group.named_link
    return {
        "strands": group.strands,
        "name": link.name if link else group.label,
        "hand": link.hand if link else "unknown",
        "certain": bool(link and link.certain),
    }
