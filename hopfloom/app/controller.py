"""The viewer without a screen: a world, how it is looked at and played, and what the user can do to it."""

import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

import numpy as np

from hopfloom.app import aiming, steering
from hopfloom.app.autosave import Autosaver
from hopfloom.app.brushes import Brushes
from hopfloom.app.chores import Chores
from hopfloom.app.inbox import Inbox
from hopfloom.app.inspector import Inspector
from hopfloom.app.library import Library
from hopfloom.app.session import Session
from hopfloom.app.stroke import Stroke, aims_along
from hopfloom.app.toolbox import Toolbox
from hopfloom.app.transport import Transport
from hopfloom.errors import HopfloomError, unknown
from hopfloom.files.opening import open as open_world
from hopfloom.parameters import Choice
from hopfloom.render.camera import Camera
from hopfloom.render.style import Aim, Style, style_of
from hopfloom.render.view import View, view_of
from hopfloom.scenes.loader import BUILT_IN
from hopfloom.worlds.edits import Action
from hopfloom.worlds.world import World

TURN_RATE = 14  # degrees a second


class Controller:
    def __init__(self, world: World[Any], name: str = "yours", overrides: Mapping[str, Any] | None = None) -> None:
        """A built-in scene has its `overrides`, even if there are none."""
        self.inbox = Inbox()
        self.transport, self.chores = Transport(), Chores(self.inbox.refresh)
        self.library, self.brushes = Library(Autosaver(self.inbox.say)), Brushes()
        self.size, self.dense = (1280, 720), False
        self.turning = False
        self.hover: tuple[float, float] | None = None
        self._toolboxes: dict[object, Toolbox] = {}
        self.stroke: Stroke | None = None
        self._hovered: tuple[object, Aim | None] = None, None
        self._opening: Future[Session] | None = None
        self.inbox.attempt(self.brushes.load)
        self.enter(Session(name, world, overrides))

    @property
    def world(self) -> World[Any]:
        return self.session.world

    @property
    def view(self) -> View:
        return self.session.view

    @property
    def style(self) -> Style:
        return style_of(self.world)

    def tend(self) -> None:
        """What is done from time to time."""
        if self.stroke and self.stroke.abandoned:
            self.end_stroke()
        if not self.stroke:
            self.library.autosaver.keep([*self.library.sessions.values()])

    def close(self) -> None:
        self.end_stroke()
        self.library.autosaver.keep([*self.library.sessions.values()], at_once=True)
        self.library.autosaver.finish()
        self.chores.finish()

    # Worlds

    def enter(self, session: Session) -> None:
        self.end_stroke()
        self.library.add(session)
        self.session, self.inspector = session, Inspector(session, self.inbox.refresh)
        world, self._opening, self.brushes.sampled = session.world, None, None
        self.tools = self._toolboxes.setdefault((world.kind, world.grid.dimensions), Toolbox(world))
        if "brush" in getattr(self.tools.all.get("paint"), "options", ()):
            usable = [brush["name"] for brush in self.brushes.listed(world.grid.lattice)]
            self._take_brush(self.brushes.chosen if self.brushes.chosen in usable else "fluid")
        self.transport.play(1 if session.built_in or not world.tick else 0)

    def open(
        self, title: str, make: Callable[[], Session], then: Callable[[Session], None] | None = None
    ) -> Future[Any]:
        """The present world plays on until the new one is ready. Of several that are asked for, the last is shown."""

        def arrive() -> None:
            session = opening.result()
            if self._opening is opening:
                self.enter(session)
                if then:
                    then(session)

        opening = self._opening = self.chores.start(f"Opening {title}", make)
        opening.add_done_callback(lambda _: self.inbox.post(arrive))
        return opening

    def open_scene(self, name: str) -> None:
        if name in self.library.sessions:
            self.enter(self.library.sessions[name])
        else:
            self._open_built_in(Choice(*BUILT_IN).check("scene", name), {})

    def restart(self, variant: Mapping[str, Any] = {}) -> None:
        """Open the scene afresh. What was done to it by hand stays in the gallery, as unsaved work."""
        if self.session.overrides is None:
            raise HopfloomError("only a built-in scene can be opened afresh; open its file again")
        variants = self.style.variants(self.world)
        chosen = {f"world.{key}": name for key, name in variant.items() if key in variants}
        self._open_built_in(self.session.name, {**self.session.overrides, **chosen}, self.view)

    def close_scene(self, name: str) -> None:
        """One that is not on show. Its unsaved edits stay in the gallery."""
        others = self.library.sessions.keys() - {self.session.name}
        if name not in others:
            raise unknown("world", name, others)
        self.library.autosaver.set_aside(self.library.sessions.pop(name))

    def recover(self, key: str) -> None:
        autosaver = self.library.autosaver
        path, name = autosaver.path_of(key), self.library.fresh_name("recovered " + key.split(" ", 3)[-1])
        self.open(name, lambda: Session(name, open_world(path)), lambda session: autosaver.adopt(key, session))

    def _open_built_in(self, name: str, overrides: Mapping[str, Any], view: View | None = None) -> None:
        self.open(self.library.built_in[name], lambda: Session(name, open_world(name, overrides), overrides, view))

    # Edits

    def edit(self, change: Callable[..., None], *arguments: Any, **keys: Any) -> None:
        change(*arguments, **keys)
        self.session.edits += 1
        self.inspector.forget_future()

    def click(self, x: float, y: float) -> None:
        """Use the chosen tool there. `x` and `y` are shares of the picture from its bottom left."""
        if self.tools.chosen is None:
            self.inspector.pick(self._aim_or_miss(x, y))
        elif self.tools.chosen.reads:
            self.brushes.sampled = self.tools.chosen.reads(self._aimed(self.aim(x, y)), self.world)
        else:
            self.edit(self.world.apply, self._aimed(self.aim(x, y)))
            self.transport.play(1 if not self.tools.chosen.strokes else max(0, self.transport.playing))

    def begin_stroke(self, x: float, y: float) -> None:
        self.transport.play(max(0, self.transport.playing))
        self.stroke = Stroke(self.world, (x, y), self._dab)
        self.stroke.carry_to((x, y))

    def end_stroke(self) -> None:
        if stroke := self.stroke:
            self.stroke = None
            stroke.end()

    def _dab(self, place: tuple[float, float], last: Aim | None) -> Aim | None:
        if aim := self._aim_or_miss(*place, last):
            for each in aims_along(aim, self.tools[self.tools.name], self.world.grid):
                self.edit(self.world.apply, self._aimed(each))
        return aim

    def fill(self, name: str) -> None:
        if name not in self.style.fills:
            raise HopfloomError(f"a {self.world.kind} has no {name} command")
        self.edit(self.world.apply, self.style.fills[name](self.world))

    def weave_alone(self) -> None:
        """Empty the box, and fill it with the weave tool's curves."""
        weave = self.tools["weave"].action.replace({"radius": None})
        with self.world.edit():
            self.world.apply(self.style.fills["clear"](self.world))
            self.edit(self.world.apply, weave)
        self.transport.play(1)

    def choose_brush(self, name: str) -> None:
        if "brush" not in self.tools["paint"].options:
            raise HopfloomError(f"a {self.world.kind} has no brushes")
        self._take_brush(name)
        self.tools.choose("paint")

    def undo(self) -> None:
        self.edit(self.world.undo)
        self.transport.play(0)

    def redo(self) -> None:
        self.edit(self.world.redo)
        self.transport.play(0)

    def _take_brush(self, name: str) -> None:
        self.tools.set_options(self.brushes.options_for(name), "paint")
        self.brushes.chosen = name

    def _aimed(self, aim: Aim) -> Action:
        tool = self.tools[self.tools.name]
        return tool.action.replace(tool.aimed(tool.action, aim, self.world))

    # The view

    @property
    def panes(self) -> int:
        return 1 if self.view.beside is None else 2

    @property
    def camera(self) -> Camera:
        """Of one pane."""
        return Camera(self.world, self.view, (self.size[0] // self.panes, self.size[1]))

    def within(self, x: float, y: float) -> tuple[float, float]:
        """A place in the picture, as one in its pane."""
        return x * self.panes - (self.panes == 2 and x >= 0.5), y

    def aim(self, x: float, y: float, last: Aim | None = None) -> Aim:
        return aiming.aim(self.world, self.view, self.camera, *self.within(x, y), last)

    def _aim_or_miss(self, x: float, y: float, last: Aim | None = None) -> Aim | None:
        with contextlib.suppress(aiming.Missed):
            return self.aim(x, y, last)
        return None

    def look(self, changes: Mapping[str, Any]) -> None:
        recentred = {"position": None} if "axis" in changes else {}
        self.session.view = view_of(self.world, {**vars(self.view), **recentred, **changes})

    def look_from(self, preset: str) -> None:
        if Choice("home", *steering.PRESETS).check("camera", preset) == "home":
            self.look({name: getattr(view_of(self.world), name) for name in steering.CAMERA_KEYS})
        else:
            self.look(dict(zip(steering.CAMERA_KEYS, steering.PRESETS[preset.lower()], strict=False)))
        self.turning = False

    def turn(self, seconds: float) -> None:
        self.turning = self.view.mode != "flat"
        self.look({"azimuth": (self.view.azimuth + self.turning * TURN_RATE * seconds) % 360})

    def move_slice(self, places: int) -> None:
        if self.view.mode == "slice":
            axis, position = self.view.plane(self.world.grid)
            self.look({"position": min(max(position + places, 0), self.world.grid.size[axis] - 1)})

    def now(self, at_rest: bool) -> dict[str, Any]:
        """What goes with a picture: the readouts, and what is under the pointer."""
        now = self.inspector.readings(at_rest)
        subject = self.hover, self.view, self.size, self.session, self.view.mode != "volume" and self.world.revision
        if subject != self._hovered[0]:
            self._hovered = subject, self.hover and self._aim_or_miss(*self.hover)
        if aim := self._hovered[1]:
            tool, panes = self.tools.chosen, self.panes
            lines = aiming.footprint(self.view, self.camera, aim, tool.reach(tool.action), tool.flies) if tool else []
            shifted = [(line + np.array([pane, 0])) / (panes, 1) for pane in range(panes) for line in lines]
            now |= {"probe": self.inspector.probe(aim), "outlines": [line.round(4).tolist() for line in shifted]}
        return now
