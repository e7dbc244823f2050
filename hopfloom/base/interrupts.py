"""Ctrl-C and SIGTERM, held back until a world or a file is in a state that it can be left in."""

import signal
import threading
from typing import Any, Self

STOPS = (signal.SIGINT, signal.SIGTERM)


def _usable(handler: Any) -> Any:
    """SnapPy and Sage install a handler that acts only after a C handler of theirs, which `signal.signal` removes."""
    return signal.default_int_handler if getattr(handler, "__name__", "") == "python_check_interrupt" else handler


class HeldInterrupt:
    """Within this block, the handlers of those signals run only at `deliver` and at the end."""

    def __enter__(self) -> Self:
        self._pending: dict[int, Any] = {}
        self._handlers: dict[int, Any] = {}
        if threading.current_thread() is threading.main_thread():
            for number in STOPS:
                if callable(signal.getsignal(number)):
                    self._handlers[number] = _usable(signal.signal(number, self._pending.__setitem__))
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        self.deliver()

    def deliver(self) -> None:
        while self._pending:
            number, frame = self._pending.popitem()
            self._handlers[number](number, frame)
