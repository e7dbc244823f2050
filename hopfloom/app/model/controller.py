"""The viewer without a screen: a world, how it is looked at and played, and what the user can do to it."""

import contextlib
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from typing import Any

import numpy as np

from hopfloom.app.model import aiming, forms
from hopfloom.app.model.drag import Drag, aims_along
from hopfloom.app.model.inspector import Inspector
from hopfloom.app.model.law_editor import LawEditor
from hopfloom.app.model.library import Library
from hopfloom.app.model.session import Session
from hopfloom.app.model.slow_edits import SlowEdit
from hopfloom.app.model.toolbox import PLOT, Toolbox
from hopfloom.app.model.transport import Transport
from hopfloom.app.model.what_if import WhatIf
from hopfloom.app.runtime.autosave import Autosaver, state_folder
from hopfloom.app.runtime.background_tasks import BackgroundTasks
from hopfloom.app.runtime.command_queue import CommandQueue
from hopfloom.base.errors import HopfloomError
from hopfloom.base.paths import confined_to
from hopfloom.core.edits import Action
from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.files.formats import formats_for
from hopfloom.laws.world import LawWorld
from hopfloom.render.camera import Camera
from hopfloom.render.style import Aim, Style, style_of
from hopfloom.render.view import NO_SCALE, View, checked_view

# When one of these view options changes, those that were chosen to suit it go back to their defaults.
DEPENDENTS = {"axis": ("normal", "position"), "normal": ("position",), "color": tuple(NO_SCALE)}
NODE_RING, EVENT_RING = 1.5, 3.5  # the radii of the rings that mark the plotted node and the place of an event


class Controller:
    def __init__(self, world: World[Any], name: str = "yours", overrides: Mapping[str, Any] | None = None) -> None:
        """`overrides` is None unless the world is a built-in scene, for which it may be empty."""
        self.command_queue = CommandQueue()
        self.transport, self.background_tasks = Transport(), BackgroundTasks(self.command_queue.refresh)
        self.library = Library(Autosaver(self.command_queue.say, self.command_queue.refresh))
        self._brush_libraries: dict[object, Any] = {}
        self.law_editor = LawEditor(self.background_tasks, self.command_queue)
        self.size, self.dense = (1280, 720), False
        self.turning = False
        self.hover: tuple[float, float] | None = None
        self._toolboxes: dict[object, Toolbox] = {}
        self.drag: Drag | None = None
        self._hovered: tuple[object, Aim | None] = None, None
        self.opening: Future[Session] | None = None  # the world that is being made, to be shown next
        self._slow_edit: SlowEdit | None = None
        self._shown_name: str | None = None
        self._suggested_speed = View.speed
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

    @property
    def brushes(self) -> Any:
        """The library of brushes of this kind of world, which is loaded when it is first needed."""
        if (make := self.style.brushes) is None:
            raise HopfloomError(f"this {self.world.kind} has no brushes")
        if make not in self._brush_libraries:
            self._brush_libraries[make] = make(state_folder())
            self.command_queue.attempt(self._brush_libraries[make].load)
        return self._brush_libraries[make]

    def between_frames(self) -> None:
        """End an abandoned drag, follow the edits, and autosave. The player calls this between frames."""
        if self.drag and self.drag.abandoned:
            self.end_drag()
        if not self.drag:
            if self._abilities() != self._equipped_for:
                self._equip()
            self.what_if.follow_edits()
            self.library.autosaver.keep(self.library.sessions.values())

    def catch_up(self) -> None:
        """Finish the drag and carry out the seek that came before a command, which may be in the same frame."""
        self.end_drag()
        self.command_queue.attempt(lambda: self.transport.begin_seek(self.world))

    def close(self) -> None:
        self.end_drag()
        self.library.autosaver.close(self.library.sessions.values())
        self.background_tasks.finish()

    def enter(self, session: Session) -> None:
        """Show that session in place of the present one."""
        self.end_drag()
        self._cancel_slow_edit()
        self.law_editor.forget()
        another_scene = session.name != self._shown_name
        self._shown_name = session.name
        self.library.add(session)
        self.session = session
        world, self.opening = session.world, None
        self.visited: tuple[int, Points] | None = None  # the tick and the place of the event last chosen
        self.what_if = WhatIf(world, self.command_queue.refresh)
        self._equip()
        if another_scene:  # its caption speaks of the first tool
            self.tools.name = self.tools.first
        if session.view.speed != self._suggested_speed:  # otherwise the user's choice stays
            self.transport.speed = self._suggested_speed = session.view.speed
        if self.style.brushes:
            self.brushes.sampled = None
            usable = [brush["name"] for brush in self.brushes.listed(world.grid.lattice)]
            self._take_brush(self.brushes.chosen if self.brushes.chosen in usable else self.brushes.default)
        self.transport.play(int(session.opens_playing))

    def _abilities(self) -> Hashable:
        """What the tools and the panels depend on. A change of law can alter it."""
        world = self.world
        registers = ((name, world.layout[name]) for name in world.registers)
        return world.kind, world.grid.dimensions, world.has_strands, *self.style.tools, *registers

    def _equip(self) -> None:
        self._equipped_for = self._abilities()
        self.tools = self._toolboxes.setdefault(self._equipped_for, Toolbox(self.world))
        self.inspector = Inspector(self.session, self.command_queue.refresh)
        self.exports = formats_for(self.world)  # not at each frame, since a pulse copies all its bodies to answer

    # Edits

    def edit(self, change: Callable[..., None], /, *arguments: Any, **keys: Any) -> None:
        self._refuse_during_slow_edit()
        self.session.edit(lambda: change(*arguments, **keys))

    def configure(self, settings: Mapping[str, Any]) -> None:
        with forms.as_labelled(self.world.settings), confined_to():  # the browser may name no file on this machine
            self.edit(self.world.configure, **settings)

    def apply_law(self, text: str, typed: bool = True) -> None:
        """Run this law from the tick that the world has reached once it has compiled."""
        if not isinstance(world := self.world, LawWorld):
            raise HopfloomError(f"this {world.kind} has no law to edit")

        def compiled(law: str) -> str:
            world.compile({"law": law})
            return law

        def apply(law: str) -> None:
            self.catch_up()
            self.transport.play(max(0, self.transport.playing))  # going on backwards would hide the edit
            if law != world.settings.law_text:
                self.edit(world.configure, law=law)

        self.law_editor.compile(text, compiled, apply, typed)

    def click(self, x: float, y: float) -> None:
        """Use the chosen tool there. `x` and `y` are shares of the picture from its bottom left."""
        self.catch_up()
        tool = self.tools.chosen
        if self.tools.name == PLOT:
            self.inspector.plot_node(self.aim(x, y))
        elif tool is None:
            self.inspector.pick(self._aim_or_miss(x, y))
        elif tool.reads:
            self.brushes.sampled = tool.reads(self._aimed(self.aim(x, y)), self.world)
        elif tool.slow:
            self._edit_slowly([self._aimed(self.aim(x, y))], lambda slow: self.edit(slow.apply))
        else:
            self.edit(self.world.apply, self._aimed(self.aim(x, y)))
            self.transport.play(1 if not tool.drags else max(0, self.transport.playing))

    def begin_drag(self, x: float, y: float) -> None:
        self.catch_up()
        self._refuse_during_slow_edit()
        self.tools.ready(self.tools.name)
        self.transport.play(max(0, self.transport.playing))
        self.drag = Drag(self.world, (x, y), self._dab)
        self.drag.carry_to((x, y))

    def end_drag(self) -> None:
        if drag := self.drag:
            self.drag = None
            drag.end()

    def _dab(self, place: tuple[float, float], last: Aim | None) -> Aim | None:
        if aim := self._aim_or_miss(*place, last):
            for each in aims_along(aim, self.tools[self.tools.name], self.world.grid):
                self.edit(self.world.apply, self._aimed(each))
        return aim

    def fill(self, name: str) -> None:
        if name not in self.style.fills:
            raise HopfloomError(f"this {self.world.kind} has no {name} command")
        self.edit(self.world.apply, self.style.fills[name](self.world))

    def weave_alone(self) -> None:
        """Replace the scene with the weave tool's curves: its matter, its schedule, its caption and its framing."""
        tool = self.tools.ready(self.tools.first_with(lambda tool: tool.alone, "weave"))
        assert tool.alone
        weave, title, caption = tool.alone(tool.action)

        def finish(slow: SlowEdit) -> None:
            self.edit(slow.apply, unschedule=True)
            self.session.present_anew(title, caption)

        self._edit_slowly([self.style.fills["clear"](self.world), weave], finish)

    def drop_scheduled(self, name: str) -> None:
        """Drop what is still to come of that action after the recorded ticks, which all stay as they are."""
        tick = self.world.tick
        try:
            self.world.seek(self.world.last_tick)
            self.edit(self.world.unschedule, name)
        finally:
            self.world.seek(tick)

    def choose_brush(self, name: str) -> None:
        self.tools.choose(self._take_brush(name))

    def undo(self) -> None:
        """An edit that is still being worked out is the latest, so that is the one to take back."""
        if not (self.law_editor.cancel() or self._cancel_slow_edit()):
            self.session.undo()
        self.transport.play(0)

    def redo(self) -> None:
        self._refuse_during_slow_edit()
        self.session.redo()
        self.transport.play(0)

    def _edit_slowly(self, actions: list[Action], finish: Callable[[SlowEdit], None]) -> None:
        """The world pauses while the actions are worked out, and plays once `finish` has applied them."""
        self._refuse_during_slow_edit()
        self.transport.play(0)

        def arrive() -> None:
            if self._pending_edit is slow:
                self._slow_edit = None
                finish(slow)
                self.transport.play(1)

        slow = self._slow_edit = SlowEdit(self.world, actions, self.background_tasks)
        slow.task.add_done_callback(lambda _: self.command_queue.post(arrive))

    @property
    def _pending_edit(self) -> SlowEdit | None:
        return None if self._slow_edit is None or self._slow_edit.task.stopped else self._slow_edit

    def _cancel_slow_edit(self) -> bool:
        """Cancel the edit that is being worked out, and return whether there was one."""
        slow, self._slow_edit = self._pending_edit, None
        if slow:
            self.background_tasks.cancel(slow.task.number)
        return slow is not None

    def _refuse_during_slow_edit(self) -> None:
        if slow := self._pending_edit:
            raise HopfloomError(f"the {slow.verb} is still being worked out; wait for it, or cancel it")

    def _take_brush(self, name: str) -> str:
        """Give the brush to the tool that takes one, and return that tool's name."""
        options, tool = self.brushes.options_for(name), self.tools.first_with(lambda t: "brush" in t.options, "brush")
        self.tools.set_options(options, tool)
        self.brushes.chosen = name
        return tool

    def _aimed(self, aim: Aim) -> Action:
        tool = self.tools.ready(self.tools.name)
        return tool.action.replace(tool.aimed(tool.action, aim, self.world))

    # The view

    @property
    def panes(self) -> int:
        split = self.what_if.layout == "both" if self.what_if.layout else self.view.beside
        return 2 if split else 1

    def world_under(self, x: float) -> World[Any]:
        """The future that is shown there. Edits go to the new one, whichever pane they are aimed in."""
        return self.what_if.futures()[x >= 0.5] if self.what_if.layout == "both" else self.world

    @property
    def camera(self) -> Camera:
        """The camera of one pane."""
        return Camera(self.world, self.view, (self.size[0] // self.panes, self.size[1]))

    def within(self, x: float, y: float) -> tuple[float, float]:
        """Convert a place in the whole picture to a place in its pane."""
        return x * self.panes - (self.panes == 2 and x >= 0.5), y

    def aim(self, x: float, y: float, last: Aim | None = None) -> Aim:
        return aiming.aim(self.world_under(x), self.view, self.camera, *self.within(x, y), last)

    def _aim_or_miss(self, x: float, y: float, last: Aim | None = None) -> Aim | None:
        with contextlib.suppress(aiming.Missed):
            return self.aim(x, y, last)
        return None

    def look(self, changes: Mapping[str, Any]) -> None:
        changed = (key for key, value in changes.items() if value != getattr(self.view, key, value) or key == "axis")
        reset = {dependent: None for key in changed for dependent in DEPENDENTS.get(key, ())}
        if changes.get("color") == (scene := self.world.notes.view).get("color", ""):  # which has a scale of its own
            reset = {key: scene.get(key) for key in reset}
        with forms.as_labelled(self.view):
            self.session.view = checked_view(self.world, {**reset, **changes}, vars(self.view))

    def studies(self) -> dict[str, Any]:
        """The panels that are worked out beside playback. Asking for them keeps that work going."""
        return {**self.inspector.panels(self.transport.moving), "what_if": self.what_if.panel(self.transport.moving)}

    def now(self, at_rest: bool) -> dict[str, Any]:
        """The data that is sent with each picture: the readouts, and what is under the pointer."""
        now = self.inspector.readings(at_rest)
        revision = self.view.mode not in ("volume", "surface") and self.world.revision
        subject = self.hover, self.view, self.size, self.panes, self.session, revision
        if subject != self._hovered[0]:
            self._hovered = subject, self.hover and self._aim_or_miss(*self.hover)
        tool, rings = self.tools.chosen, []
        if self.hover and (aim := self._hovered[1]):
            now["probe"] = self.inspector.probe(aim, self.world_under(self.hover[0]))
            if tool or self.tools.name == PLOT:
                rings.append((aim, tool.reach(tool.action), tool.flies) if tool else (aim, NODE_RING, False))
        if plot := self.inspector.plot:
            rings.append((Aim(plot.point, plot.point), NODE_RING, False))
        if self.visited and self.visited[0] == self.world.tick:
            rings.append((Aim(self.visited[1], self.visited[1]), EVENT_RING, False))
        if spread := self.what_if.spread:
            now["differing"] = spread.at(self.world.tick)
        panes, lines = self.panes, [line for ring in rings for line in aiming.footprint(self.view, self.camera, *ring)]
        shifted = [(line + np.array([pane, 0])) / (panes, 1) for pane in range(panes) for line in lines]
        return now | {"outlines": [line.round(4).tolist() for line in shifted]}
