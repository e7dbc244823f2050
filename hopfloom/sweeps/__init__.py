"""Sweeps: one run for each combination of some keys' values, on a Dask cluster. docs/sweeps.md is the manual."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

import pandas as pd

from hopfloom.base.errors import refusal
from hopfloom.base.output_guard import guarding_outputs
from hopfloom.base.progress import tracked
from hopfloom.base.text import printable
from hopfloom.core.world import World
from hopfloom.sweeps.cluster import outcomes
from hopfloom.sweeps.plans import ERROR, Plan
from hopfloom.sweeps.results import Results


def sweep(
    source: str | os.PathLike[str] | World[Any],
    vary: Mapping[str, Iterable[Any]],
    output: str | os.PathLike[str] | None = None,
    *,
    ticks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    sample: int | None = None,
    seed: int = 0,
    story: bool = False,
    measure: Callable[[Any], Any] | None = None,
    scheduler: Any = None,
    workers: int | None = None,
    plot: str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Run a scene once for each combination of some values, and tabulate what is left.

    Args:
        source: A scene, a saved run or a world.
        vary: The values of each override.
        output: A .csv file. Rows are kept there as they finish, and the same sweep resumes from it.
        ticks: The tick to stop at; by default the scene's last.
        overrides: Changes that all the runs share.
        sample: How many of the combinations to run, drawn at random; by default all are run.
        seed: The seed of that sample.
        story: Whether to add a column for each kind of event in a run's story, with its count.
        measure: A function of each run's world at its last tick. It returns a number or a text, or a dict of them,
            which become columns.
        scheduler: A Dask scheduler's address or a `Client`; by default a cluster is started on this machine.
        workers: The processes of that local cluster; by default one for each core.
        plot: The column to draw, in a .png beside `output`.
        overwrite: Whether to start afresh, and replace a different sweep.

    Returns:
        A DataFrame with a row for each run. A run that fails has its reason in `error`, and `reopen` has the
        command that opens a run in the viewer.

    Example:
        hl.sweep("smash", {"throw.quanta": range(10, 200, 10)}, "quanta.csv")
    """
    if not isinstance(overrides, Mapping | None):
        raise refusal("overrides", "a dict, such as {'throw.quanta': 10}", overrides)
    fixed = {**(overrides or {}), **({} if ticks is None else {"ticks": ticks})}
    plan = Plan(source, vary, fixed, sample=sample, seed=seed, story=story, measure=measure)
    if scheduler is None:
        plan.check_installed()
    if plot is not None:
        plan.check_column(plot)
    with guarding_outputs(overwrite):
        results = Results(plan, output, overwrite)
        missing = list({run.key: run for run in plan.runs if run.key not in results.outcomes}.values())
        with closing(outcomes(plan, missing, scheduler, workers)) as finished, results.kept():
            for _ in tracked(missing, "run"):
                results.add(*next(finished))
        table = results.frame()
        if errors := [printable(error) for error in table[ERROR] if error]:
            logging.getLogger("hopfloom").warning(
                "%d of %d runs failed; the first: %s", len(errors), len(table), errors[0]
            )
        results.draw(table, plot)
    return table
