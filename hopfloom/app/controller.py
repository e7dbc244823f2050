"""The viewer without a screen: a world, how it is looked at and played, and what the user can do to it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from hopfloom.actions.fill import Fill
from hopfloom.actions.throw import Throw
from hopfloom.actions.weave import Weave
from hopfloom.app.aiming import aim
from hopfloom.app.analysis import Analyst
from hopfloom.files.opening import open as open_world
from hopfloom.knots.names import is_name, unknown_name
from hopfloom.knots.strands import topology
from hopfloom.parameters import Choice, Real, Text
from hopfloom.render.camera import Camera
from hopfloom.render.view import ELEVATION, PAN, ZOOM, View, view_of
from hopfloom.scenes.loader import BUILT_IN, catalogue
from hopfloom.worlds.edits import Action
from hopfloom.worlds.world import TICK, World

SPEED = Real(1, 2000)
TOOLS = {"throw": ("radius", "quanta"), "weave": ("curves", "radius", "quanta", "overwrite")}  # with the options shown
NODE_TICKS_PER_TURN = 100_000_000  # of a long seek, between looks at the user's commands


class Controller:
    def __init__(self, world: World[Any], scene: str = "yours") -> None:
        self.titles = {entry["name"]: entry["title"] for entry in catalogue()} | {scene: world.notes.title}
        self._worlds = {scene: world}  # kept, so that a look at another scene loses no edits
        self.size = (1280, 720)
        self.speed = 30.0  # ticks a second
        self.tool = "throw"
        self.options: dict[str, Action] = {"throw": Throw((0, 0), (1, 0)), "weave": Weave("4_1", 140, radius=16)}
        self.analyst = Analyst()
        self.open_scene(scene)

    def open_scene(self, name: str) -> None:
        if name not in self._worlds:
            name = Choice(*BUILT_IN).check("scene", name)
            self._worlds.setdefault(name, open_world(name))
        self.scene, self.world = name, self._worlds[name]
        self.view: View = view_of(self.world)
        self.playing = 1  # -1 backwards, 0 paused
        self.wanted_tick: int | None = None

    # Time

    def play(self, direction: int) -> None:
        self.playing, self.wanted_tick = int(np.sign(direction)), None

    def set_speed(self, ticks_a_second: float) -> None:
        self.speed = SPEED.check("speed", ticks_a_second)

    def seek(self, tick: int) -> None:
        """Only the last of a quick run of seeks is carried out, by `advance`."""
        self.playing, self.wanted_tick = 0, TICK.check("tick", tick)

    def step(self, ticks: int) -> None:
        self.seek(max(0, (self.world.tick if self.wanted_tick is None else self.wanted_tick) + ticks))

    @property
    def end(self) -> int:
        return max(self.world.notes.ticks, self.world.last_tick)

    @property
    def moving(self) -> bool:
        return self.playing != 0 or self.wanted_tick is not None

    def advance(self, seconds: float) -> None:
        """Move the world on by one frame."""
        world, most = self.world, max(1, NODE_TICKS_PER_TURN // self.world.grid.count)
        try:
            if self.wanted_tick is not None:
                world.seek(min(self.wanted_tick, world.last_tick + most))
                self.wanted_tick = None if world.tick == self.wanted_tick else self.wanted_tick
            elif self.playing:
                world.seek(max(0, world.tick + self.playing * min(most, max(1, round(seconds * self.speed)))))
                self.playing *= world.tick > 0
        except Exception:
            self.play(0)
            raise

    # Edits

    def choose_tool(self, tool: str) -> None:
        self.tool = Choice(*TOOLS).check("tool", tool)

    def set_options(self, changes: Mapping[str, Any]) -> None:
        """Of the chosen tool."""
        # The browser may name curves, but no file on this machine.
        if "curves" in changes and not is_name(Text().check("curves", changes["curves"])):
            raise unknown_name(changes["curves"])
        self.options[self.tool] = self.options[self.tool].replace(changes)

    def click(self, x: float, y: float) -> None:
        """Use the chosen tool there. `x` and `y` are shares of the picture from its bottom left."""
        target, direction = aim(self.world, self.view, self.camera, x, y)
        action, grid = self.options[self.tool], self.world.grid
        if isinstance(action, Weave):
            reach = np.minimum((action.radius or 0) + 2, grid.center)
            self.world.apply(action.replace({"center": np.clip(target, reach, grid.extent - reach)}))
        else:
            self.world.apply(action.replace({"target": target, "direction": direction}))
        self.play(1)

    def weave_alone(self) -> None:
        """Empty the box, and fill it with the weave tool's curves."""
        with self.world.edit():
            self.world.apply(Fill(quanta=0, spin=0, buffer=0, tension=0))
            self.world.apply(self.options["weave"].replace({"radius": None}))
        self.view = self.view.replace({"zoom": min(self.view.zoom, 1.1)})  # a scene's closer look could crop them
        self.play(1)

    def configure(self, settings: Mapping[str, Any]) -> None:
        self.world.configure(**settings)

    def undo(self) -> None:
        self.world.undo()
        self.play(0)

    def redo(self) -> None:
        self.world.redo()
        self.play(0)

    # The view

    @property
    def camera(self) -> Camera:
        return Camera(self.world, self.view, self.size)

    def look(self, changes: Mapping[str, Any]) -> None:
        recentred = {"position": None} if "axis" in changes else {}
        self.view = view_of(self.world, {**vars(self.view), **recentred, **changes})

    def orbit(self, right: float, up: float) -> None:
        """By shares of the picture. The flat view has no other side, and pans."""
        if self.view.mode == "flat":
            self.pan(right, up)
            return
        elevation = ELEVATION.clamp(self.view.elevation - 180 * up)
        self.look({"azimuth": (self.view.azimuth - 270 * right) % 360, "elevation": elevation})

    def pan(self, right: float, up: float) -> None:
        camera = self.camera
        height = 2 * camera.slope * camera.distance / camera.radius
        x, y = self.view.pan
        self.look({"pan": (PAN.clamp(x - right * height * camera.aspect), PAN.clamp(y - up * height))})

    def zoom(self, factor: float) -> None:
        self.look({"zoom": ZOOM.clamp(self.view.zoom * factor)})

    def reset_camera(self) -> None:
        first = view_of(self.world)
        self.look({name: getattr(first, name) for name in ("azimuth", "elevation", "zoom", "pan")})

    def move_slice(self, places: int) -> None:
        if self.view.mode == "slice":
            axis, position = self.view.plane(self.world.grid)
            self.look({"position": min(max(position + places, 0), self.world.grid.size[axis] - 1)})

    def readout(self) -> dict[str, Any]:
        """What changes from tick to tick."""
        world, found = self.world, topology(self.world)
        now = {"tick": world.tick, "end": self.end, "strands": len(found.strands), "ledger": asdict(world.ledger)}
        return {"now": now, "topology": self.analyst.report(world, found)}
