"""A movie's keyframes, and the tick and the view options that they give to each of its frames."""

import bisect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError, blaming, refusal
from hopfloom.base.parameters import Domain, Real, Table
from hopfloom.core.world import TICK

CLOCKS: dict[str, Domain] = {"tick": TICK, "second": Real(0, 1e6)}  # the keys that say when a keyframe is
SLOW = Real(1, 10_000)
MOST_KEYFRAMES = 1000
STEPPED = ("slow", "picked")  # numbers that change at once, as text does

Keyframe = tuple[tuple[str, Any], ...]  # a table as pairs, since a view must be hashable
Track = Callable[[float], Any]  # one option's value at each time


class Keyframes(Domain):
    """A list of tables. Each has a `tick` or a `second`, and then any view options and `slow`."""

    def check(self, name: str, value: Any) -> tuple[Keyframe, ...]:
        if not isinstance(value, list | tuple) or len(value) > MOST_KEYFRAMES:
            raise refusal(name, f"a list of up to {MOST_KEYFRAMES:,} tables, such as {{'tick': 60, 'zoom': 2}}", value)
        keyframes = []
        for number, keyframe in enumerate(value, 1):
            with blaming(f"keyframe {number}"):
                keyframes.append(_checked(dict(keyframe) if isinstance(keyframe, _Pairs) else keyframe))
        if len({keyframe[0][0] for keyframe in keyframes}) > 1:
            raise HopfloomError("some keyframes have a tick and others a second; give them all the same one")
        return tuple(keyframes)

    def plain(self, value: tuple[Keyframe, ...]) -> list[dict[str, Any]]:
        return [dict(keyframe) for keyframe in value]


class _Pairs(tuple[tuple[str, Any], ...]):
    """A keyframe that has been checked. Its first pair says when it is."""


def _checked(keyframe: Any) -> Keyframe:
    keys = Table().check("it", keyframe)
    if len(clocks := keys.keys() & CLOCKS) != 1:
        raise HopfloomError("it needs either a tick or a second, to say when it is")
    if "keyframes" in keys:
        raise HopfloomError("it cannot have keyframes of its own")
    when = (clock := clocks.pop()), CLOCKS[clock].check(clock, keys.pop(clock))
    if "slow" in keys:
        keys["slow"] = SLOW.check("slow", keys["slow"])
    keys = {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in keys.items()}
    return _Pairs([when, *((key, tuple(value) if isinstance(value, list) else value) for key, value in keys.items())])


def storyboard(
    ticks: Sequence[int],
    view: Mapping[str, Any],
    fps: float,
    slow: float,
    options_with: Callable[[dict[str, Any]], Mapping[str, Any]],
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The tick of each frame, with the view options that the keyframes change.

    `view` has the options of the movie's view. `options_with` checks some changes to them, and gives them all again.
    """
    keyframes: Sequence[Keyframe] = view["keyframes"]
    by_tick = not keyframes or keyframes[0][0][0] == "tick"
    values: dict[str, dict[float, Any]] = {"slow": {}}
    for number, ((clock, time), *pairs) in enumerate(keyframes, 1):
        with blaming(f"keyframe {number}"):
            checked = {**dict(pairs), **options_with({key: value for key, value in pairs if key != "slow"})}
            for key, _ in pairs:
                if time in values.setdefault(key, {}):
                    raise HopfloomError(f"an earlier keyframe already sets {key} at {clock} {time:g}")
                values[key][time] = checked[key]
    start, defaults = min(ticks) if by_tick else 0, {**view, "slow": slow}
    tracks = {
        key: _track(key, timed if min(timed, default=math.inf) <= start else {start: defaults[key], **timed})
        for key, timed in values.items()
    }

    place, frame = 0.0, 0  # the place is in the list of ticks, and falls between two of them in slow motion
    while (index := int(place + 1e-6)) < len(ticks):
        passed = round(max(0, place - index) * (ticks[min(index + 1, len(ticks) - 1)] - ticks[index]), 4)
        changes = {key: track(ticks[index] + passed if by_tick else frame / fps) for key, track in tracks.items()}
        place, frame = place + 1 / changes.pop("slow"), frame + 1
        yield ticks[index] + int(passed), changes


def _track(key: str, timed: Mapping[float, Any]) -> Track:
    """Numbers glide from one keyframe to the next, and never overshoot. Other values change at their keyframe."""
    times = sorted(timed)
    values = [timed[time] for time in times]
    if len(times) > 1 and key not in STEPPED and values[0] is None:  # a default that is no number cannot glide
        values[0] = values[1] if _is_numeric(values[1]) else None
    if (
        len(times) == 1
        or key in STEPPED
        or not all(_is_numeric(v) and np.shape(v) == np.shape(values[0]) for v in values)
    ):
        return lambda time: values[max(0, bisect.bisect_right(times, time) - 1)]

    from scipy.interpolate import PchipInterpolator

    # A zoom looks steady when its logarithm is. The repeated ends make the motion start and stop gently.
    numbers = np.log(values) if key == "zoom" else np.array(values, float)
    with np.errstate(over="ignore"):  # a slope that is nearly zero has no reciprocal, and counts as zero
        curve = PchipInterpolator([times[0] - 1, *times, times[-1] + 1], [numbers[0], *numbers, numbers[-1]])
    whole, lowest, highest = np.array(values).dtype.kind == "i", np.min(values, axis=0), np.max(values, axis=0)

    def glide(time: float) -> Any:
        value = curve(min(max(time, times[0]), times[-1]))
        value = np.clip(np.exp(value) if key == "zoom" else value, lowest, highest)
        return (np.rint(value).astype(int) if whole else value).tolist()

    return glide


def _is_numeric(value: Any) -> bool:
    return all(type(part) in (int, float) for part in (value if isinstance(value, tuple) else [value]))
