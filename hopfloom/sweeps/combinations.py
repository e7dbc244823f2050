"""Which combinations of the keys' values a sweep runs: all of them, or a seeded random sample."""

import itertools
import math
import os
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import Whole
from hopfloom.base.paths import located

Axes = dict[str, list[Any]]  # the values of each varied key

MOST_RUNS = 100_000


def axes_of(vary: Any) -> Axes:
    if not isinstance(vary, Mapping) or not vary:
        raise refusal("vary", "a dict of keys and their values, such as {'throw.quanta': [40, 80, 120]}", vary)
    axes = {}
    for key, given in vary.items():
        listed = np.iterable(given) and not isinstance(given, str | bytes | Mapping)
        axes[key] = list(map(plain, itertools.islice(given, MOST_RUNS + 1))) if listed else []
        if not axes[key]:
            raise refusal(f"the values of {key}", "a list or a range of one or more", given)
        if len(axes[key]) > MOST_RUNS:
            raise HopfloomError(f"a key has at most {MOST_RUNS:,} values, and {key} has more")
    if len({str(key).strip().lower() for key in axes}) < len(axes):
        raise HopfloomError(f"a key is varied twice, among {', '.join(axes)}")
    return axes


def plain(value: Any) -> Any:
    """The value with Python's own numbers, tuples for lists, and text for paths."""
    if isinstance(value, os.PathLike):
        return str(located(value))
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        return value.item()
    return tuple(map(plain, value)) if isinstance(value, list | tuple) else value


def combinations(axes: Axes, sample: int | None, seed: int) -> list[tuple[Any, ...]]:
    """A sample repeats no combination, and begins with every smaller sample of its seed, so that it can be extended."""
    total, rng = math.prod(map(len, axes.values())), random.Random(Whole(0, 2**63 - 1).check("seed", seed))
    if sample is None:
        if seed:
            raise HopfloomError("seed chooses a sample, so it needs sample; a world's own seed is the key world.seed")
        if total > MOST_RUNS:
            raise HopfloomError(f"a sweep has at most {MOST_RUNS:,} runs; vary fewer values, or take a sample")
        return list(itertools.product(*axes.values()))
    count = min(total, Whole(1, MOST_RUNS).check("sample", sample))
    drawn: dict[tuple[int, ...], None] = {}
    while len(drawn) < count:  # of the generator's methods, only `random` is the same in every release of Python
        drawn[tuple(int(rng.random() * len(values)) for values in axes.values())] = None
    return [tuple(values[k] for values, k in zip(axes.values(), places, strict=True)) for places in drawn]
