"""The tools of one sort of world, with the options that the user has set."""

from collections.abc import Mapping
from typing import Any

from hopfloom.errors import HopfloomError
from hopfloom.knots.names import is_name, unknown_name
from hopfloom.parameters import Choice, Text
from hopfloom.render.style import Tool, style_of
from hopfloom.worlds.world import World

ORBIT = "orbit"  # no tool at all


class Toolbox:
    def __init__(self, world: World[Any]) -> None:
        style = style_of(world)
        self.all = {name: tool for name, tool in style.tools.items() if world.grid.dimensions in tool.dimensions}
        self.name = style.first_tool.get(world.grid.dimensions, next(iter(self.all), ORBIT))

    @property
    def chosen(self) -> Tool | None:
        return self.all.get(self.name)

    def __getitem__(self, name: str) -> Tool:
        if name not in self.all:
            raise HopfloomError(f"this world has no {name} tool")
        return self.all[name]

    def choose(self, name: str) -> None:
        self.name = Choice(ORBIT, *self.all).check("tool", name)

    def choose_number(self, number: int) -> None:
        self.name = dict(enumerate([ORBIT, *self.all])).get(number, self.name)

    def set_options(self, changes: Mapping[str, Any], name: str | None = None) -> None:
        """Of the chosen tool, unless another is named."""
        # The browser may name curves, but no file on this machine.
        if "curves" in changes and not is_name(Text().check("curves", changes["curves"])):
            raise unknown_name(changes["curves"])
        tool = self[name or self.name]
        self.all[name or self.name] = tool._replace(action=tool.action.replace(changes))

    def resize(self, factor: float) -> None:
        if self.chosen and "radius" in self.chosen.options:
            radius = vars(self.chosen.action)["radius"] or 1
            self.set_options({"radius": max(1, round(radius * factor + (0.5 if factor > 1 else -0.5)))})
