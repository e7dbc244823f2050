"""The one loop that carries out commands, moves the world and draws it, for the browser and the window alike."""

import contextlib
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from PIL import Image

from hopfloom.app.controller import Controller
from hopfloom.errors import HopfloomError
from hopfloom.render.canvas import Canvas

FRAME_TIME = 1 / 30
LONGEST_FRAME = 0.25  # after a stall, the world does not leap to catch up
REFINE_AFTER = 0.3  # seconds of stillness, before the picture is drawn again more finely


class Screen(Protocol):
    def ready(self) -> bool:
        """Whether it wants a frame. The world waits for it, so nothing is missed in a hidden tab."""

    def show(self, picture: Image.Image, fine: bool) -> None: ...

    def describe(self) -> None:
        """Bring the readouts and controls up to date."""

    def complain(self, message: str) -> None: ...


class Player:
    """All but `submit` and `wake` belongs to the thread that made the canvas."""

    def __init__(self, controller: Controller, canvas: Canvas, screen: Screen) -> None:
        self._controller, self._canvas, self._screen = controller, canvas, screen
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._stale, self._fine = True, False
        controller.analyst.on_done = lambda: self.submit(lambda: None)
        self._drawn_at = self._moved_at = time.monotonic()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        """Run `job` between frames. If it fails, the user is told why and its result is None."""
        result: Future[Any] = Future()
        self._jobs.put((job, result))
        return result

    def wake(self) -> None:
        self._jobs.put(None)

    def turn(self, patience: float) -> None:
        """Do what is due, waiting up to `patience` seconds for something to be."""
        self._run_jobs(min(patience, self._time_to_frame()))
        if self._time_to_frame() > 0:
            return
        controller, now = self._controller, time.monotonic()
        self._drawn_at = max(self._drawn_at + FRAME_TIME, now - FRAME_TIME / 2)
        self._fine = not (self._stale or controller.moving)
        if controller.wanted_tick is not None or (controller.playing and now >= self._next_tick_at()):
            self._attempt(lambda: controller.advance(min(now - self._moved_at, LONGEST_FRAME)))
            self._moved_at = now
        self._screen.describe()
        picture = self._canvas.draw(controller.world, controller.view, controller.size, fine=self._fine)
        self._screen.show(picture, self._fine)
        self._stale = False

    def _next_tick_at(self) -> float:
        return self._moved_at + 1 / self._controller.speed - FRAME_TIME / 2

    def _time_to_frame(self) -> float:
        if not self._screen.ready():
            return float("inf")
        due = self._drawn_at + FRAME_TIME
        if not self._stale and self._controller.wanted_tick is None:
            if self._controller.playing:
                due = max(due, self._next_tick_at())
            else:
                due = float("inf") if self._fine else due + REFINE_AFTER
        return max(0, due - time.monotonic())

    def _run_jobs(self, wait: float) -> None:
        worked = False
        with contextlib.suppress(queue.Empty):
            entry = self._jobs.get(timeout=wait)
            while True:
                if entry is not None and entry[1].set_running_or_notify_cancel():
                    if not self._controller.playing:
                        self._moved_at = time.monotonic()
                    entry[1].set_result(self._attempt(entry[0]))
                    worked = self._stale = True
                entry = self._jobs.get_nowait()
        if worked:
            self._screen.describe()

    def _attempt(self, job: Callable[[], Any]) -> Any:
        try:
            return job()
        except HopfloomError as error:
            self._screen.complain(str(error))
        except Exception as error:  # a fault in one command must not cost the user their world
            self._screen.complain(f"that failed unexpectedly: {error!r}")
        return None
