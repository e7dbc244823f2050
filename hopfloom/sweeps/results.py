"""A sweep's rows, as a DataFrame and as a CSV file. A journal beside that file lets the sweep resume."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.base.paths import destination, replacing, writable
from hopfloom.base.text import csv_row
from hopfloom.sweeps import plots
from hopfloom.sweeps.plans import DIGEST, ERROR, REOPEN, Outcome, Plan

SHORTEST_WAIT, WAIT_PER_WRITE = 1.0, 20  # between rewritings of the CSV file; the journal takes each row at once


class Results:
    """The journal has a line of JSON with the hash of the table, and then one for each run's key and outcome."""

    def __init__(self, plan: Plan, output: str | os.PathLike[str] | None, overwrite: bool) -> None:
        self.plan, self._due = plan, 0.0
        self.outcomes: dict[str, Outcome] = {}
        self._commands = [plan.command(run) for run in plan.runs]
        self._table = None if output is None else destination(output, ".csv", resumes=True)
        if self._table:
            self._journal = writable(self._table.with_suffix(".rows.jsonl"), ".jsonl")
            self._picture = destination(self._table.with_suffix(".png"), ".png", resumes=True)
            self._seen = _hash_of(self._table)
            self._old_picture = _hash_of(self._picture)
            if not overwrite:
                self._resume(self._table)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """However the block ends, the rows that have finished are written to the table."""
        try:
            yield
        finally:
            if self._table and self.outcomes:
                self._write_table(self._table)

    def add(self, key: str, outcome: Outcome) -> None:
        self.outcomes[key] = outcome
        if self._table and time.monotonic() >= self._due:
            self._write_table(self._table)
        elif self._table:
            self._note({"run": key, "outcome": outcome})

    def frame(self) -> pd.DataFrame:
        # With a gap, a plain column of whole numbers would turn into floats.
        return pd.DataFrame({name: _with_gaps(cells) for name, cells in self._columns().items()})

    def draw(self, frame: pd.DataFrame, wanted: str | None) -> None:
        """Draws the plot, if the sweep has an output, and notes the plotted column in `frame.attrs["plot"]`."""
        if self._table:
            keys = list(self.plan.axes)
            outcomes = frame.drop(columns=[*keys, DIGEST, ERROR, REOPEN])
            if outcomes.empty:
                outcomes, wanted = pd.DataFrame({"every run failed": np.nan}, frame.index), None
            frame.attrs["plot"] = column = self._most_telling(outcomes) if wanted is None else wanted
            if column not in list(outcomes):
                raise unknown("column", column, outcomes.columns)
            with replacing(self._picture) as draft:
                plots.draw(frame[keys], outcomes[column], self.plan.title, draft)

    def _most_telling(self, outcomes: pd.DataFrame) -> str:
        """The measure's first column; or else, of those that differ between runs, the strands, the knots or another."""
        usual = self.plan.usual_columns() if self.plan.measure else list(outcomes)
        return next((name for name in outcomes.columns if name not in usual), None) or min(
            outcomes.columns,
            key=lambda name: (outcomes[name].nunique() < 2, name != "strands", name != "knots", "injected" in name),
        )

    def _columns(self) -> dict[str, list[Any]]:
        done = [(run.values, self.outcomes[run.key]) for run in self.plan.runs if run.key in self.outcomes]
        names = dict.fromkeys(name for _, outcome in done for name in outcome if name != ERROR)
        columns = {key: [_label(values[k]) for values, _ in done] for k, key in enumerate(self.plan.axes)}
        columns |= {name: [outcome.get(name) for _, outcome in done] for name in (DIGEST, *names, ERROR)}
        commands = [line for run, line in zip(self.plan.runs, self._commands, strict=True) if run.key in self.outcomes]
        return columns | {REOPEN: commands}

    def _resume(self, table: Path) -> None:
        if self._picture.exists() and not plots.is_ours(self._picture):
            raise _in_the_way(self._picture, "it is no sweep's plot")
        lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        if lines and not lines[0].startswith(b'{"tables":'):
            raise _in_the_way(self._journal, "it is no sweep's journal")
        tables: set[str | None] = {None}
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # a line that a kill cut short; its run is done again
                entry = json.loads(line)
                if "tables" in entry:
                    tables.update(entry["tables"])
                elif not entry["outcome"][ERROR]:  # a failure may have been the machine's, so it is tried again
                    self.outcomes[entry["run"]] = entry["outcome"]
        if self._seen not in tables:
            raise _in_the_way(table, f"it is not as a sweep left it, going by {self._journal.name}")
        for key in self.outcomes.keys() - {run.key for run in self.plan.runs}:
            if self._seen:
                raise _in_the_way(table, "it holds the results of a different sweep")
            del self.outcomes[key]  # their table has been deleted or moved

    def _write_table(self, table: Path) -> None:
        start, columns = time.monotonic(), self._columns()
        data = "".join(map(csv_row, [columns, *zip(*columns.values(), strict=True)])).encode()
        if _hash_of(table) not in (self._seen, None):
            raise _in_the_way(table, "something else has written to it during this sweep")
        # The journal goes first, and knows the old table too, so a kill between the two leaves them in step.
        entries = [{"run": key, "outcome": outcome} for key, outcome in self.outcomes.items()]
        lines = (f"{json.dumps(entry)}\n" for entry in ({"tables": [self._seen, _hash(data)]}, *entries))
        with HeldInterrupt():
            with replacing(self._journal) as draft:
                draft.write_text("".join(lines), encoding="utf-8")
            with replacing(table) as draft:
                draft.write_bytes(data)
            if _hash(data) != self._seen and _hash_of(self._picture) == self._old_picture:
                self._picture.unlink(missing_ok=True)  # it shows the old table
            self._seen, now = _hash(data), time.monotonic()
        self._due = now + max(SHORTEST_WAIT, WAIT_PER_WRITE * (now - start))

    def _note(self, entry: dict[str, Any]) -> None:
        try:
            with self._journal.open("a", encoding="utf-8") as journal:
                journal.write(f"{json.dumps(entry)}\n")
        except OSError as error:
            raise HopfloomError(f"cannot write {self._journal}: {error.strerror}") from error


def _in_the_way(path: Path, why: str) -> HopfloomError:
    return HopfloomError(f"{path} is in the way: {why}; choose another name, or pass --overwrite (overwrite=True)")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _hash_of(path: Path) -> str | None:
    return _hash(path.read_bytes()) if path.exists() else None


def _label(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return tuple(value.tolist()) if value.ndim == 1 else f"array {_hash(value.tobytes())[:8]}"
    return tuple(map(_label, value)) if isinstance(value, tuple) else str(value) if isinstance(value, dict) else value


def _with_gaps(cells: list[Any]) -> Any:
    return pd.array(cells, "Int64") if set(map(type, cells)) == {int, type(None)} else cells
