"""The kinds of world. Each is imported when it is first asked for."""

import pkgutil
from typing import Any

from hopfloom.parameters import Choice
from hopfloom.worlds.world import World

KINDS = {"field": "field:Field", "gas": "gas.world:Gas", "pulse": "pulse.world:Pulse"}


def world_class(kind: str) -> type[World[Any]]:
    return pkgutil.resolve_name(f"hopfloom.worlds.{KINDS[Choice(*KINDS).check('kind', kind)]}")
