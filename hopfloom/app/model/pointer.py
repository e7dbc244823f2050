"""Turns presses, moves and releases into clicks, drags and camera moves. Places are shares of the picture."""

import contextlib
import math

from hopfloom.app.model import looking, steering
from hopfloom.app.model.aiming import Missed
from hopfloom.app.model.controller import Controller
from hopfloom.base.parameters import Choice, Real

CLICK_TOLERANCE = 5  # pixels that a click may wander
SHARE = Real(-100, 100)


class Pointer:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._last: tuple[float, float] | None = None
        self._gesture, self._clicks, self._planes = "orbit", False, 0.0

    def handle(
        self, event: str, x: float, y: float, detail: float = 0, shift: bool = False, ctrl: bool = False
    ) -> None:
        """`detail` is the button of a press (0 left, 1 middle, 2 right), or the notches of the wheel."""
        controller, place = self._controller, (SHARE.check("x", x), SHARE.check("y", y))
        match Choice("press", "move", "release", "leave", "wheel").check("event", event):
            case "press":
                self._press(place, round(detail), shift, ctrl)
            case "move":
                self._move(place)
            case "release":
                self._release(place)
            case "leave":
                if self._last:
                    controller.end_drag()
                self._last = controller.hover = None
            case "wheel":
                factor = 1.12 ** Real(-5, 5).clamp(detail)
                controller.look(steering.zoom(controller.view, controller.camera, factor, *controller.within(*place)))

    def _press(self, place: tuple[float, float], button: int, shift: bool, ctrl: bool) -> None:
        controller = self._controller
        controller.end_drag()
        self._gesture, self._planes = "orbit", 0
        if shift or button == 1:
            self._gesture = "pan"
        elif ctrl and controller.view.mode == "slice":
            self._gesture = "slice"
        self._last, self._clicks = place, self._gesture == "orbit" and button == 0
        if self._clicks and controller.tools.chosen and controller.tools.chosen.drags:
            # A drag that begins beside the world still orbits it.
            with contextlib.suppress(Missed):
                controller.aim(*place)
                self._gesture = "drag"
                controller.begin_drag(*place)
            self._clicks = False

    def _move(self, place: tuple[float, float]) -> None:
        controller = self._controller
        if self._last is None or self._gesture == "drag":
            controller.hover = place
            if controller.drag and self._last not in (None, place):  # any command ends a drag
                self._last = place
                controller.drag.carry_to(place)
            return
        right, up = place[0] - self._last[0], place[1] - self._last[1]
        if self._clicks and math.hypot(right * controller.size[0], up * controller.size[1]) <= CLICK_TOLERANCE:
            return
        self._last, self._clicks, controller.hover = place, False, None
        drag = controller.view, controller.camera, right * controller.panes, up
        if self._gesture == "slice":
            self._planes += steering.planes_dragged(*drag)
            looking.move_slice(controller, round(self._planes))
            self._planes -= round(self._planes)
        else:
            controller.look((steering.pan if self._gesture == "pan" else steering.orbit)(*drag))

    def _release(self, place: tuple[float, float]) -> None:
        try:
            self._move(place)
        finally:
            clicked, self._last = self._last is not None and self._clicks, None
            self._controller.end_drag()
        if clicked:
            self._controller.click(*place)
