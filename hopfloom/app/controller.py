"""The viewer without a screen: a world, how it is looked at and played, and what the user can do to it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from hopfloom.actions.throw import Throw
from hopfloom.app.aiming import aim
from hopfloom.files.opening import open as open_world
from hopfloom.knots.strands import topology
from hopfloom.parameters import Choice, Real
from hopfloom.render.camera import Camera
from hopfloom.render.view import ELEVATION, PAN, ZOOM, View, view_of
from hopfloom.scenes.loader import BUILT_IN, catalogue
from hopfloom.worlds.world import TICK, World

SPEED = Real(1, 2000)
THROW_OPTIONS = ("radius", "quanta")
NODE_TICKS_PER_TURN = 100_000_000  # of a long seek, between looks at the user's commands


class Controller:
    def __init__(self, world: World[Any], scene: str = "yours") -> None:
        self.titles = {entry["name"]: entry["title"] for entry in catalogue()} | {scene: world.notes.title}
        self._worlds = {scene: world}  # kept, so that a look at another scene loses no edits
        self.size = (1280, 720)
        self.speed = 30.0  # ticks a second
        self.ball = Throw((0, 0), (1, 0))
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

    def throw_at(self, x: float, y: float) -> None:
        """`x` and `y` are shares of the picture from its bottom left."""
        target, direction = aim(self.world, self.view, self.camera, x, y)
        self.world.apply(self.ball.replace({"target": target, "direction": direction}))
        self.play(1)

    def set_ball(self, options: Mapping[str, Any]) -> None:
        self.ball = self.ball.replace(options)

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
        return Camera(self.world.grid, self.view, self.size[0] / self.size[1])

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
        world = self.world
        strands = len(topology(world).strands)
        return {"tick": world.tick, "end": self.end, "strands": strands, "ledger": asdict(world.ledger)}
