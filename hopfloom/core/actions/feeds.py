"""Shared by the actions that are scheduled again and again to feed matter into a world."""

import math


def pulse_share(tick: int, period: int | None, swing: float) -> float:
    """The share of its peak amount that a pulsing feed lays at this tick."""
    return 1 - swing * ((1 - math.cos(math.tau * (tick % period) / period)) / 2) if period else 1
