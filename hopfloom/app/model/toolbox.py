"""The tools of one sort of world, with the options that the user has set."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hopfloom.app.model.forms import as_labelled
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Choice
from hopfloom.base.paths import confined_to
from hopfloom.core.world import World
from hopfloom.render.style import Tool, style_of

ORBIT, PLOT = "orbit", "plot"  # every world has these two, which apply no action


class Refused(NamedTuple):
    """A bad value of an option. It stays in its control to be corrected, and its tool does nothing until then."""

    value: Any
    reason: str


class Toolbox:
    def __init__(self, world: World[Any]) -> None:
        style = style_of(world)
        self.all = {name: tool for name, tool in style.tools.items() if world.grid.dimensions in tool.dimensions}
        self.first = self.name = style.first_tool.get(world.grid.dimensions, next(iter(self.all), ORBIT))
        self.help = {
            ORBIT: "Drag to orbit." + " Click a strand to light it." * world.has_strands,
            **{name: tool.help for name, tool in self.all.items()},
            PLOT: "Click a node to plot it through time.",
        }
        self.refused: dict[str, dict[str, Refused]] = {name: {} for name in self.all}  # by tool, then by option

    @property
    def chosen(self) -> Tool | None:
        return self.all.get(self.name)

    def __getitem__(self, name: str) -> Tool:
        if name not in self.all:
            raise HopfloomError(f"this world has no {name} tool")
        return self.all[name]

    def first_with(self, test: Callable[[Tool], object], what: str) -> str:
        for name, tool in self.all.items():
            if test(tool):
                return name
        raise HopfloomError(f"this world has no {what} tool")

    def choose(self, name: str) -> None:
        self.name = Choice(*self.help).check("tool", name)

    def choose_number(self, number: int) -> None:
        self.name = dict(enumerate(self.help)).get(number, self.name)

    def set_options(self, changes: Mapping[str, Any], name: str | None = None) -> None:
        """Change the options of the chosen tool, or of the one that is named."""
        name = name or self.name
        tool = self[name]
        try:
            with as_labelled(tool.action), confined_to():  # the browser may name no file on this machine
                self.all[name] = tool._replace(action=tool.action.replace(changes))
        except HopfloomError as error:
            self.refused[name] |= {key: Refused(changes[key], str(error)) for key in tool.options if key in changes}
            raise
        self.refused[name] = {key: refused for key, refused in self.refused[name].items() if key not in changes}

    def ready(self, name: str) -> Tool:
        """Return the tool, or refuse if one of its options still holds a value that was refused."""
        tool = self[name]
        for refused in self.refused[name].values():
            raise HopfloomError(refused.reason)
        return tool

    def resize(self, factor: float) -> None:
        if self.chosen and "radius" in self.chosen.options:
            radius = vars(self.chosen.action)["radius"] or 1
            self.set_options({"radius": max(1, round(radius * factor + (0.5 if factor > 1 else -0.5)))})
