"""How other threads reach the controller, and how it answers the user."""

import contextlib
import logging
import queue
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from hopfloom.app.chores import Cancelled
from hopfloom.errors import HopfloomError

Result = TypeVar("Result")


class Inbox:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self.messages: deque[tuple[str, bool]] = deque()  # for the user, each with whether it is of trouble

    def post(self, job: Callable[[], Result]) -> Future[Result | None]:
        """Run `job` between frames. If it fails, the user is told why and its result is None."""
        result: Future[Result | None] = Future()
        self._jobs.put((job, result))
        return result

    def refresh(self) -> None:
        self.post(lambda: None)

    def wake(self) -> None:
        self._jobs.put(None)

    def say(self, message: str, trouble: bool = True) -> None:
        self.messages.append((message, trouble))
        self.wake()

    def pass_on(self, warning: logging.LogRecord) -> bool:
        """As a filter of the log, shows the user what it says."""
        self.say(warning.getMessage())
        return True

    def work(self, wait: float) -> bool:
        """Run the jobs that have come, waiting so many seconds for the first. Says whether there were any."""
        with contextlib.suppress(queue.Empty):
            entries = [self._jobs.get(timeout=wait)] + [self._jobs.get() for _ in range(self._jobs.qsize())]
            for job, result in filter(None, entries):
                if result.set_running_or_notify_cancel():
                    result.set_result(self.attempt(job))
            return any(entries)
        return False

    def attempt(self, job: Callable[[], Result]) -> Result | None:
        try:
            return job()
        except Cancelled:
            pass
        except HopfloomError as error:
            self.say(str(error))
        except Exception as error:  # a fault in one command must not cost the user their world
            self.say(f"that failed unexpectedly: {error!r}")
        return None
