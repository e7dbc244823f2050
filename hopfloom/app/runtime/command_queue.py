"""The queue through which other threads send commands to the controller, and the messages that go back to the user."""

import contextlib
import logging
import queue
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, TypeVar

from hopfloom.app.runtime.background_tasks import Cancelled
from hopfloom.base.errors import HopfloomError

Result = TypeVar("Result")

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextlib.contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """What this thread logs within the block goes into the list, and is not shown as trouble."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


class CommandQueue:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self.messages: deque[tuple[str, bool]] = deque()  # messages for the user, each with whether it is an error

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
        """A logging filter that shows each warning to the user."""
        if (notes := _notes.get()) is None:
            self.say(warning.getMessage())
        else:
            notes.append(warning.getMessage())
        return True

    def work(self, wait: float) -> bool:
        """Run the queued jobs, waiting up to `wait` seconds for the first. Returns whether there were any."""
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
        except MemoryError:
            self.say("there is not enough memory for that")
        except OSError as error:
            self.say(f"that failed: {error.strerror or error}" + f" ({error.filename})" * bool(error.filename))
        except Exception:  # a fault in one command must not cost the user their world
            traceback.print_exc()
            self.say("that failed because of a fault in hopfloom; the details are printed where it was started")
        return None
