"""Studies of a whole run, such as its story. Each reads every tick on a fork, beside playback, and follows edits."""

import time
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfloom.app.model.charts import chart, worded
from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World

JOB_SECONDS = 0.25  # of work between two reports

_WORKER = ThreadPoolExecutor(1)  # the studies take turns on one thread, so that together they need one core at most

Report = dict[str, Any]


class Study(ABC):
    """The player's thread calls `report`, and the worker's thread calls the abstract methods."""

    def __init__(self, world: World[Any], on_report: Callable[[], object]) -> None:
        self._world, self._fork, self._on_report = world, world.fork(), on_report
        self._unread = 0  # the first tick that has not been read
        self._job: Future[Report] | None = None
        self._latest: Report = {}
        self._due, self._moving = 0.0, False

    @abstractmethod
    def _forget(self, tick: int) -> int:
        """Drop what was read from this tick on, since the run has changed. Return the tick to go on from."""

    @abstractmethod
    def _advance(self) -> int:
        """Read the first tick that is unread, or a few from there on. Return the first that is then unread."""

    @abstractmethod
    def _summary(self) -> Report:
        """What has been read so far, as plain data."""

    def report(self, moving: bool) -> Report:
        """The latest summary. It is marked `working` while there are ticks left to read, which this sets going.

        After a summary with a `trouble`, nothing more is read until an edit or an undo changes the run.
        """
        self._moving = moving
        if self._job and self._job.done():
            job, self._job = self._job, None
            self._latest |= {"trouble": "This could not be worked out."}  # which stays if the job has raised
            self._latest = job.result()
        if self._job is None and not (moving and time.monotonic() < self._due):
            self._begin_job()
        return {**self._latest, "working": self._job is not None or moving}

    def _begin_job(self) -> None:
        recorded = self._fork.last_tick
        with self._world.lock:
            departure = self._fork.history.follow(self._world.history)
        changed = departure <= recorded
        if changed or (self._unread <= self._fork.last_tick and "trouble" not in self._latest):
            self._due, self._job = time.monotonic() + JOB_SECONDS, _WORKER.submit(self._work, departure)
            self._job.add_done_callback(lambda _: self._on_report())

    def _work(self, departure: int) -> Report:
        end = time.monotonic() + JOB_SECONDS
        if departure < self._unread:
            self._unread = self._forget(departure)
        try:
            while self._unread <= self._fork.last_tick and time.monotonic() < end:
                start = time.monotonic()
                self._unread = self._advance()
                if self._moving:  # it rests for as long as it has worked, so that playback keeps its frame rate
                    time.sleep(min(JOB_SECONDS, time.monotonic() - start))
        except HopfloomError as error:
            return self._summary() | {"trouble": str(error)}
        return self._summary()


class ChartedStudy(Study):
    """A few numbers for each tick, as a chart."""

    def __init__(
        self, world: World[Any], on_report: Callable[[], object], measure: Callable[[World[Any]], ArrayLike]
    ) -> None:
        super().__init__(world, on_report)
        self._measure, self._numbers, self._width = measure, array("d"), 1

    def at(self, tick: int) -> str:
        """The numbers of a tick as text, which is empty until that tick has been read."""
        return ", ".join(map(worded, self._numbers[tick * self._width : (tick + 1) * self._width]))

    def _forget(self, tick: int) -> int:
        del self._numbers[tick * self._width :]
        return tick

    def _advance(self) -> int:
        self._fork.seek(self._unread)
        row = np.ravel(self._measure(self._fork)).tolist()
        self._numbers.extend(row)
        self._width = len(row)
        return self._unread + 1

    def _summary(self) -> Report:
        return chart(np.array(self._numbers or [np.nan]).reshape(-1, self._width))
