"""Tells a click from a drag. Places are shares of the picture from its bottom left."""

import math

from hopfloom.app.controller import Controller

SLOP = 5  # pixels that a click may wander


class Pointer:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._last: tuple[float, float] | None = None
        self._dragged = self._pans = False

    def press(self, x: float, y: float, pans: bool) -> None:
        self._last, self._dragged, self._pans = (x, y), False, pans

    def move(self, x: float, y: float) -> None:
        if self._last is None:
            return
        right, up = x - self._last[0], y - self._last[1]
        width, height = self._controller.size
        if self._dragged or math.hypot(right * width, up * height) > SLOP:
            self._last, self._dragged = (x, y), True
            (self._controller.pan if self._pans else self._controller.orbit)(right, up)

    def release(self, x: float, y: float) -> None:
        self.move(x, y)
        clicked, self._last = self._last is not None and not self._dragged and not self._pans, None
        if clicked:
            self._controller.click(x, y)

    def wheel(self, notches: float) -> None:
        self._controller.zoom(1.12 ** min(max(notches, -5), 5))
