"""The picture beside a sweep's table: a line for one key, and a map for two."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hopfloom.base.text import printable
from hopfloom.sweeps.plans import ERROR

MARK = "hopfloom sweep"  # in the file's header
MOST_LABELS, LONGEST_LABEL = 12, 24


def is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK.encode() in file.read(1000)


def draw(table: pd.DataFrame, keys: list[str], column: str | None, title: str, path: Path) -> None:
    """Seeds, and keys after the first two, are averaged over. Runs that failed leave gaps."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    varied = [key for key in keys if table[key].nunique() > 1] or keys[:1]
    shown = [key for key in varied if not key.endswith("seed")][:2] or varied[:1]
    averaged = [key for key in varied if key not in shown]
    column = _column(table.drop(columns=[*keys, "digest", ERROR]), column)
    values = table[column].astype(float) if column else pd.Series(np.nan, table.index)
    label = (column or "every run failed") + f", mean over {printable(', '.join(averaged))}" * bool(averaged)

    with rc_context({"text.parse_math": False}):  # a $ in a title is only a $
        figure = Figure(figsize=(7, 4.8), dpi=130, layout="constrained")
        axes = figure.add_subplot(title=printable(title), xlabel=printable(shown[0]))
        places = [_places(axis, table[key]) for axis, key in zip((axes.xaxis, axes.yaxis), shown, strict=False)]
        groups, marks = values.groupby(places), MaxNLocator("auto", steps=[1, 2, 5, 10])
        if len(shown) == 1:
            line = groups.mean()
            axes.plot(line.index, line, "o-", markersize=4)
            axes.fill_between(line.index, groups.min(), groups.max(), alpha=0.2, linewidth=0)
            axes.set_ylabel(label)
            axes.yaxis.set_major_locator(marks)
            axes.grid(alpha=0.3)
        else:
            cells = groups.mean().unstack(0)
            mesh = axes.pcolormesh(cells.columns, cells.index, cells, shading="nearest", cmap="magma")
            figure.colorbar(mesh, label=label, ticks=marks)
            axes.set(ylabel=printable(shown[1]), facecolor="0.6")
        figure.savefig(path, metadata={"Software": MARK})


def _column(outcomes: pd.DataFrame, wanted: str | None) -> str | None:
    """The column to plot: by default the strands left, or else the first result that differs between runs."""
    if wanted is not None:
        return wanted if wanted in outcomes else None
    figures = list(outcomes.select_dtypes("number").columns)
    ranked = sorted(figures, key=lambda name: (outcomes[name].nunique() < 2, name != "strands", "injected" in name))
    return ranked[0] if figures else None


def _places(axis: Any, values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Where each row lies along an axis: at its value if that is a number, and otherwise in the order given."""
    if values.dtype.kind in "iuf" and np.isfinite(values.to_numpy(float, na_value=np.nan)).all():
        return values.astype(float)
    places, names = pd.factorize(values.map(printable))
    step = -(-len(names) // MOST_LABELS)
    axis.set_ticks(
        range(0, len(names), step), names[::step].str[-LONGEST_LABEL:], rotation=30, ha="right", rotation_mode="anchor"
    )
    return pd.Series(places, values.index)
