"""Sweeps: one run for each combination of some keys' values, on a Dask cluster. docs/sweeps.md is the manual."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import pandas as pd

from hopfloom.errors import refusal
from hopfloom.output_guard import guarding_outputs
from hopfloom.progress import tracked
from hopfloom.sweeps.cluster import outcomes
from hopfloom.sweeps.plans import ERROR, Plan
from hopfloom.sweeps.results import Results
from hopfloom.text import printable
from hopfloom.worlds.world import World


def sweep(
    source: str | os.PathLike[str] | World[Any],
    vary: Mapping[str, Iterable[Any]],
    output: str | os.PathLike[str] | None = None,
    *,
    ticks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    scheduler: Any = None,
    workers: int | None = None,
    plot: str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """A table with a row for each combination of the values in `vary`, such as `{"throw.quanta": range(10, 200, 10)}`.

    With `output`, a .csv file, rows are kept as they finish, the same sweep resumes, and the column `plot` is drawn in
    a .png beside it. `scheduler` is a Dask scheduler's address or a `Client`; by default a cluster of `workers`
    processes is started here. A run that fails is a row with its `error`.
    """
    if not isinstance(overrides, Mapping | None):
        raise refusal("overrides", "a dict, such as {'throw.quanta': 10}", overrides)
    plan = Plan(source, vary, {**(overrides or {}), **({} if ticks is None else {"ticks": ticks})})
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
