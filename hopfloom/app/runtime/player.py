"""The one loop that carries out commands, moves the world and draws it, for the browser and the window alike."""

import functools
import time
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image

from hopfloom.app.model import looking
from hopfloom.app.model.controller import Controller
from hopfloom.render.canvas import Canvas
from hopfloom.render.comparing import draw_futures

FRAME_TIME = 1 / 30
LONGEST_FRAME = 0.25  # after a stall, the world does not leap to catch up
REFINE_AFTER = 0.3  # seconds of stillness, before the picture is drawn again more finely
# A picture with more pixels is not refined, since the user's next move would have to wait for it.
MOST_SMOOTHED = 1_000_000
SQUARE_SIDE = 12  # of the chequerboard behind a transparent picture, in pixels


class Frame(NamedTuple):
    picture: Image.Image  # the same object while it has not changed
    fine: bool
    now: dict[str, Any]  # the readouts and outlines that go with it


class Screen(Protocol):
    def ready(self) -> bool:
        """Whether it wants a frame. The world waits until some screen does, so nothing is missed in a hidden tab."""

    def show(self, frame: Frame) -> None: ...

    def describe(self) -> None:
        """Bring the controls up to date."""

    def say(self, message: str, trouble: bool) -> None: ...


class Player:
    """It runs on the thread that made the canvas. Other threads reach it through the controller's command queue."""

    def __init__(self, controller: Controller, canvas: Canvas) -> None:
        self._controller, self._canvas = controller, canvas
        self.screens: list[Screen] = []
        self._picture = Image.new("RGB", (16, 16))
        self._drawn: object = None
        self._now = controller.now(at_rest=False)
        self._stale, self._fine = True, False
        self._shown_at = self._moved_at = self._drawn_at = time.monotonic()

    def turn(self, patience: float) -> None:
        """One turn of the loop: run the queued commands and show a frame if one is due, waiting up to `patience`
        seconds.
        """
        controller, was_playing = self._controller, self._controller.transport.playing
        if controller.command_queue.work(wait=min(patience, self._time_to_frame())):
            self._stale = True
            self._describe()
        if not was_playing:
            self._moved_at = time.monotonic()
        controller.command_queue.attempt(controller.between_frames)
        while controller.command_queue.messages and self._watched():  # messages are kept until a page has loaded
            message = controller.command_queue.messages.popleft()
            for screen in self.screens:
                screen.say(*message)
        if self._time_to_frame() == 0:
            with controller.world.lock:
                self._show_frame()

    def _show_frame(self) -> None:
        controller, transport, now = self._controller, self._controller.transport, time.monotonic()
        if controller.turning:
            looking.turn(controller, min(now - self._shown_at, LONGEST_FRAME))
        self._shown_at = max(self._shown_at + FRAME_TIME, now - FRAME_TIME / 2)
        if transport.wanted_tick is not None or (transport.playing and now >= self._next_tick_at()):
            controller.command_queue.attempt(
                lambda: transport.advance(controller.world, min(now - self._moved_at, LONGEST_FRAME))
            )
            self._moved_at = now
        changed = self._subject() != self._drawn
        if changed or now >= self._refine_at():
            self._drawn, self._fine = self._subject(), not changed
            self._picture = controller.command_queue.attempt(self._draw) or self._picture
        self._stale = False
        self._now = controller.command_queue.attempt(lambda: controller.now(at_rest=self._fine)) or self._now
        self._describe()
        for screen in self.screens:
            screen.show(Frame(self._picture, self._fine, self._now))
        if changed:  # only now, or the time of a slow seek would count as stillness, and delay the next one
            self._drawn_at = time.monotonic()

    def _draw(self) -> Image.Image:
        c = self._controller
        draw = functools.partial(self._canvas.draw, fine=self._fine, dense=c.dense, most=MOST_SMOOTHED)
        if layout := c.what_if.layout:
            return _opaque(draw_futures(draw, c.what_if.futures(), layout, c.view, c.size))
        return _opaque(draw(c.world, c.view, c.size))

    def _describe(self) -> None:
        for screen in self.screens:
            self._controller.command_queue.attempt(screen.describe)

    def _watched(self) -> bool:
        return any(screen.ready() for screen in self.screens)

    def _subject(self) -> object:
        c = self._controller
        return c.world.revision, c.view, c.size, c.dense, c.what_if.layout, c.what_if.other

    def _next_tick_at(self) -> float:
        return self._moved_at + 1 / self._controller.transport.speed - FRAME_TIME / 2

    def _refine_at(self) -> float:
        still = not (self._fine or self._controller.transport.moving or self._controller.drag)
        return self._drawn_at + REFINE_AFTER if still else float("inf")

    def _time_to_frame(self) -> float:
        if not self._watched():
            return float("inf")
        controller, due = self._controller, self._shown_at + FRAME_TIME
        # The subject also changes when a notebook's cell steps or edits the world.
        wanted = self._stale or controller.turning or self._subject() != self._drawn
        if not wanted and controller.transport.wanted_tick is None:
            due = max(due, self._next_tick_at() if controller.transport.playing else self._refine_at())
        return max(0, due - time.monotonic())


def _opaque(picture: Image.Image) -> Image.Image:
    """A transparent background is shown as a chequerboard."""
    if picture.mode != "RGBA":
        return picture
    return Image.alpha_composite(_chequerboard(picture.size), picture).convert("RGB")


@functools.lru_cache(maxsize=2)
def _chequerboard(size: tuple[int, int]) -> Image.Image:
    x, y = (np.arange(side) // SQUARE_SIDE for side in size)
    return Image.fromarray(np.where((x + y[:, None]) % 2, 52, 38).astype(np.uint8)).convert("RGBA")
