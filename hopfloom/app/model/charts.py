"""Numbers through time, as lines for the timeline and its tracks."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

COLUMNS = 300  # a longer run is cut into this many spans, each drawn from its least value to its greatest


def chart(values: NDArray[Any]) -> dict[str, Any]:
    """`values` has a row for each tick and a column for each line. NaN stands where a tick's law lacks the value.

    Each line is a flat list of a tick and a height from 0 to 1, then the next tick and height, and so on.
    """
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
    heights = np.nan_to_num((values - low) / (high - low or 1))
    starts = np.unique(np.linspace(0, len(values) - 1, COLUMNS + 1).astype(int))
    extremes = (np.minimum, np.maximum) if len(starts) < len(values) else (np.maximum,)
    spans = np.stack([extreme.reduceat(heights, starts) for extreme in extremes], axis=1).round(3)
    ticks = starts.repeat(len(extremes))
    lines = [np.column_stack([ticks, line]).ravel().tolist() for line in spans.reshape(len(ticks), -1).T]
    digits = 3 + int(np.clip(np.log10(max(-low, high) / (high - low)), 0, 5)) if high > low else 3  # to tell them apart
    return {"lines": lines, "low": worded(low, digits), "high": worded(high, digits), "last": len(values) - 1}


def worded(value: str | float, digits: int = 3) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "none"
    return f"{value:,.0f}" if value % 1 == 0 or abs(value) >= 10 ** (digits - 1) else f"{value:,.{digits}g}"
