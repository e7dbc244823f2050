"""The command that sweeps, and the lists and ranges that it takes."""

import argparse
import logging
import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.base.override_text import TEXT_KEYS, key_and_text, value_of
from hopfloom.base.text import printable
from hopfloom.cli.common import Commands, Options, add, add_overwrite, exiting_on_sigterm, overrides

NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*"
RANGE = re.compile(rf"{NUMBER}(?::|\.\.){NUMBER}(?::{NUMBER})?")
ITEM = re.compile(r"""(?:\[[^]]*]|\([^)]*\)|"[^"]*"|'[^']*'|[^,])+""")  # up to a comma outside brackets and quotes
NEARLY_NUMBERS = re.compile(r"[-+.:\d\[({]|[\w.]+\(")  # such as 1-5, 10;20, 10 20 or range(5)
WHOLE_LIST = re.compile(r"\[((?:[^][]|\[[^][]*])*)]")
PASSED_ON = ("sample", "seed", "story", "ticks", "scheduler", "workers", "plot", "overwrite")


def add_to(commands: Commands) -> None:
    sweep = add(commands, _sweep)
    values = (
        "the values to try: a list, as in throw.quanta=10,20,40, or a range FIRST:LAST:STEP, "
        "as in throw.radius=1:5:0.5; repeat it to try every combination"
    )
    sweep.add_argument("--vary", action="append", required=True, metavar="KEY=VALUES", help=values)
    sweep.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="the .csv table; repeat the command to resume"
    )
    sweep.add_argument("--sample", type=int, metavar="N", help="run only N combinations, drawn at random")
    sweep.add_argument("--seed", type=int, default=0, metavar="N", help="the random seed of --sample (default: 0)")
    sweep.add_argument("--story", action="store_true", help="count each run's cuts, reconnections and other events")
    sweep.add_argument("--ticks", type=int, metavar="N", help="the tick to stop at (default: the scene's)")
    sweep.add_argument("--plot", metavar="COLUMN", help="the column to plot in FILE.png (default: the strands left)")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: a cluster on this machine)")
    sweep.add_argument("--workers", type=int, metavar="N", help="local worker processes (default: one for each core)")
    add_overwrite(sweep, "start afresh, even if the file holds another sweep")
    dask = add(commands, _dask, source=False)
    dask.add_argument("program", choices=("scheduler", "worker"))
    dask.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to `dask scheduler` or `dask worker`")


def _dask(options: Options) -> None:
    """start a Dask scheduler or worker, to sweep on several machines (plain `dask` fails where SnapPy is installed)"""
    from hopfloom.sweeps.cluster import run_dask

    run_dask(options.program, options.arguments)


@exiting_on_sigterm()
def _sweep(options: Options) -> None:
    """run a scene many times with some values varied, and tabulate and plot the outcomes"""
    vary: dict[str, list[Any]] = {}
    for given in options.vary:
        key, text = key_and_text(given, "--vary", "KEY=VALUES, such as throw.quanta=10,20,40")
        vary.setdefault(key, []).extend(values_of(key, text))
    keys = {name: getattr(options, name) for name in PASSED_ON}
    logging.getLogger("distributed.client").addFilter(lambda record: not record.exc_info)  # we name the cause
    try:
        table = hl.sweep(options.source, vary, options.output, overrides=overrides(options), **keys)
    except (KeyboardInterrupt, SystemExit):
        print("The rows that have finished are kept; the same command resumes the sweep.", file=sys.stderr)
        raise
    if (table["error"] != "").all():
        raise HopfloomError(f"every run failed; {options.output} has the reasons")
    print(printable(options.output), printable(Path(options.output).with_suffix(".png")), sep="\n")
    _print_rarest(table)


def _print_rarest(table: Any) -> None:
    """Prints the command that reopens a run with the rarest outcome in the plot."""
    outcomes = table.loc[table["error"] == "", table.attrs["plot"]].dropna()
    if len(outcomes):
        runs_alike = outcomes.map(outcomes.value_counts())
        row, rarest = runs_alike.idxmin(), "the rarest outcome, " * (runs_alike.nunique() > 1)
        outcome = printable(f"{outcomes.name} = {outcomes[row]}")
        print(f"The column `reopen` has a command for each run. This one has {rarest}{outcome}:")
        print(table["reopen"][row])


def values_of(key: str, text: str) -> list[Any]:
    whole = WHOLE_LIST.fullmatch(text)
    values: list[Any] = []
    for item in filter(None, map(str.strip, ITEM.findall(whole[1] if whole else text))):
        if not key.endswith(TEXT_KEYS) and (span := RANGE.fullmatch(item)):
            values += _range(item, *map(Decimal, span.groups("1")))
        elif values and ":" in str(values[-1]) and item.lstrip("-").isdigit():  # the rest of torus:3,5
            values[-1] += f",{item}"
        else:
            values.append(value_of(key, item))
            if not key.endswith(TEXT_KEYS) and isinstance(values[-1], str) and NEARLY_NUMBERS.match(item):
                forms = "a list with commas, as in 10,20,40, or a range FIRST:LAST:STEP, as in 1:5:0.5"
                raise HopfloomError(f"cannot read {item!r} in --vary {key}; give {forms}")
    return values


def _range(text: str, first: Decimal, last: Decimal, step: Decimal) -> list[float]:
    """In decimals, so that 0.1:0.3:0.1 ends at 0.3."""
    from hopfloom.sweeps.combinations import MOST_RUNS

    if not step or not 0 <= (steps := (last - first) / step) < MOST_RUNS:
        raise HopfloomError(f"the range {text} must be FIRST:LAST:STEP, with 1 to {MOST_RUNS:,} values")
    if 0 < steps < 1:
        raise HopfloomError(f"the range {text} holds only {first}; the step comes last, as in FIRST:LAST:STEP")
    kind = int if first == int(first) and step == int(step) else float
    return [kind(first + k * step) for k in range(int(steps) + 1)]
