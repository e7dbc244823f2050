"""Refuses settings that break one of a law's `assert` lines, and finds the nearest that do not."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Parameter, Real, Whole
from hopfloom.laws.graph import Value, evaluate, in_order

TRIALS = 2000  # the values of a setting that are tried on each side of the one that was refused


class Condition(NamedTuple):
    holds: Value
    message: str


def value_under(value: Value, settings: Mapping[str, Any]) -> NDArray[Any]:
    """Work out an expression of the settings. A setting may be an array of values to try."""
    return evaluate([value], lambda leaf: settings[leaf.data])[value]


def check_conditions(
    conditions: list[Condition], declared: Mapping[str, Parameter], settings: Mapping[str, Any]
) -> None:
    for holds, message in conditions:
        if value_under(holds, settings):
            continue
        used = {leaf.data for leaf in in_order([holds]) if leaf.op == "scalar"}
        names = [name for name in declared if name in used]
        mends = []
        for name in names:
            trials = _nearest_first(declared[name], settings[name])
            works = np.ones(len(trials), bool)
            for condition in conditions:
                works &= value_under(condition.holds, {**settings, name: trials})
            mends += [f"{name} = {value}" for value in trials[works][:1].tolist()]
        given = " and ".join(f"{name} = {settings[name]}" for name in names)
        advice = f"; {' or '.join(mends)} would work" if mends else ""
        raise HopfloomError(f"with {given}, {message}{advice}" if names else message)


def _nearest_first(setting: Parameter, refused: float) -> NDArray[Any]:
    """Other values of a setting. Reals have three digits, so that they are easy to type."""
    if not isinstance(domain := setting.domain, Real | Whole):
        return np.array([not refused])
    shares = np.geomspace(1e-6, 1, TRIALS)
    trials = np.concatenate([refused + shares * (end - refused) for end in (domain.low, domain.high)])
    trials = np.array([round(trial) if isinstance(domain, Whole) else float(f"{trial:.3g}") for trial in trials])
    trials = trials[(trials >= domain.low) & (trials <= domain.high)]
    return trials[np.argsort(abs(trials - refused), kind="stable")]
