"""Ctrl-C, held back until a world is in a state that it can be left in."""

import signal
import threading
from typing import Any, Self


class HeldInterrupt:
    """Within this block, SIGINT's handler runs only at `deliver` and at the end."""

    def __enter__(self) -> Self:
        self._pending: tuple[Any, ...] | None = None
        on_main_thread = threading.current_thread() is threading.main_thread()
        self._handler: Any = signal.getsignal(signal.SIGINT) if on_main_thread else None
        if callable(self._handler):
            signal.signal(signal.SIGINT, self._hold)
        return self

    def __exit__(self, *error: object) -> None:
        if callable(self._handler):
            signal.signal(signal.SIGINT, self._handler)
        self.deliver()

    def deliver(self) -> None:
        if self._pending:
            arguments, self._pending = self._pending, None
            self._handler(*arguments)

    def _hold(self, *arguments: Any) -> None:
        self._pending = arguments
