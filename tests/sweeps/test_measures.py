"""A user's own function as a column: what identifies it, and what it may return."""

import os
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.sweeps.measures import Measure
from hopfloom.sweeps.plans import Plan, carry_out

SOURCE = """
import functools
LIMIT = 5
class Scale:
    factor = 2
@functools.cache
def offset():
    return 10
def helper(world):
    return (world["quanta"] > LIMIT).sum() * Scale.factor + offset()
def dense(world, power=1):
    import lazily
    return helper(world) ** power if world.kind in {"field", "gas", "pulse"} else lazily.VALUE
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("lazily.py").write_text("VALUE = 7")
    Path("a.toml").write_text('ticks = 1\nworld = {size = [4, 4, 4]}\nactions = [{do = "fill", quanta = 9}]')
    yield
    sys.modules.pop("lazily", None)


def identity(source, file="cell 1"):
    module = sys.modules["mine"] = types.ModuleType("mine")
    module.__file__ = str(Path("mine.py").absolute())
    try:
        exec(compile(source, file, "exec"), vars(module))
        return Measure(module.dense).identity
    finally:
        del sys.modules["mine"]


def test_any_change_to_what_a_measure_uses_makes_it_another():
    edits = [("= 5", "= 6"), ("= 2", "= 3"), ("10", "11"), ("> LIMIT", "< LIMIT"), ("=1", "=2"), ("gas", "gaz")]
    found = [identity(SOURCE), *(identity(SOURCE.replace(*edit)) for edit in edits)]
    Path("lazily.py").write_text("VALUE = 8")
    assert len({*found, identity(SOURCE)}) == len(edits) + 2


def test_a_measure_is_the_same_in_another_cell_and_another_session():
    assert identity(SOURCE) == identity(f"# A comment.\n{SOURCE}", "cell 2")
    script = f"{SOURCE}\nfrom hopfloom.sweeps.measures import Measure\nprint(Measure(dense).identity)"
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1


def row_of(measure):
    plan = Plan("a.toml", {"ticks": [1]}, {}, measure=measure)
    return carry_out(plan.runs[0], plan.shared, 1)


def test_a_measure_returns_one_value_or_several():
    def fullest(world):
        return world["quanta"].max()

    assert type(row_of(fullest)["fullest"]) is int
    assert row_of(lambda world: isinstance(world, hl.Field))["measure"] is True
    assert row_of(lambda world: {"a": np.float32(0.5), "b": "x"}).items() >= {"a": 0.5, "b": "x", "error": ""}.items()


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (lambda world: 1 / 0, "the measure raised ZeroDivisionError"),
        (lambda world: world["quanta"], "one number or text"),
        (lambda world: {"strands": 1}, "has a column 'strands' already"),
        (lambda world: {"ticks": 1}, "has a column 'ticks' already"),
    ],
)
def test_a_measure_that_goes_wrong_fails_its_run(measure, message):
    assert message in row_of(measure)["error"]


def test_what_cannot_be_sent_is_refused():
    numbers = (k for k in range(3))
    for measure, message in (("strands", "a function"), (lambda world: next(numbers), "cannot be sent")):
        with pytest.raises(hl.HopfloomError, match=message):
            hl.sweep("a.toml", {"ticks": [1]}, measure=measure)
