"""The picture beside a sweep's table. Numbers get a line or a map with a colour bar, and names a map with a legend."""

import math
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hopfloom.base.text import printable

Column: TypeAlias = "pd.Series[Any]"

MARK = "hopfloom sweep"  # in the file's header
MOST_LABELS, LONGEST_LABEL = 12, 24
# For names, from the commonest on: a grey that recedes, and then colours that the colour-blind can tell apart.
COLOURS = ("#cfcfcf", "#56b4e9", "#d55e00", "#009e73", "#cc79a7", "#0072b2", "#e69f00", "#b8a800", "#6b3fa0", "#000000")
MARKERS = "ooos^Dv<>*"


def is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK.encode() in file.read(1000)


def draw(keys: pd.DataFrame, outcome: Column, title: str, path: Path) -> None:
    """Draws an outcome against the first two keys that differ, leaving out seeds. Runs that failed leave gaps."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    varied = [key for key in keys.columns if keys[key].nunique() > 1] or list(keys.columns)[:1]
    shown = [key for key in varied if not key.endswith("seed")][:2] or varied[:1]
    is_grid = len(keys) >= math.prod(keys[key].nunique() for key in varied)  # and not a sample of one
    label = printable(outcome.name)

    with rc_context({"text.parse_math": False}):  # a $ in a title is only a $
        figure = Figure(figsize=(7, 4.8), dpi=130, layout="constrained")
        axes = figure.add_subplot(title=printable(title), xlabel=printable(shown[0]), ylabel=printable(shown[-1]))
        places = [_places(axis, keys[key]) for axis, key in zip((axes.xaxis, axes.yaxis), shown, strict=False)]
        if any(isinstance(value, str | bool) for value in outcome):
            _draw_names(axes, places, outcome.dropna().map(printable), label, is_grid and len(shown) == len(varied))
        elif is_grid:
            averaged = printable(", ".join(key for key in varied if key not in shown))
            _draw_means(axes, places, outcome.astype(float), label + f", mean over {averaged}" * bool(averaged))
        else:
            _draw_dots(axes, places, outcome.astype(float), label)
        figure.savefig(path, metadata={"Software": MARK})


def _draw_means(axes: Any, places: list[Column], values: Column, label: str) -> None:
    groups = values.groupby(places)
    if len(places) == 1:
        line = groups.mean()
        axes.plot(line.index, line, "o-", markersize=4)
        axes.fill_between(line.index, groups.min(), groups.max(), alpha=0.2, linewidth=0)
        _label_heights(axes, label)
    else:
        cells = groups.mean().unstack(0)
        mesh = axes.pcolormesh(cells.columns, cells.index, cells, shading="nearest", cmap="magma")
        axes.figure.colorbar(mesh, label=label, ticks=_round_marks())
        axes.set_facecolor("0.6")


def _draw_dots(axes: Any, places: list[Column], values: Column, label: str) -> None:
    if len(places) == 1:
        axes.scatter(places[0], values, s=_dot_area(values), alpha=0.6, linewidths=0)
        _label_heights(axes, label)
    else:
        dots = axes.scatter(*_spread(places), c=values, s=_dot_area(values), cmap="viridis", linewidths=0)
        axes.figure.colorbar(dots, label=label, ticks=_round_marks())


def _draw_names(axes: Any, places: list[Column], names: Column, label: str, fills_grid: bool) -> None:
    """Names cannot be averaged, so each run has a cell or a dot of its own. Rare names are drawn on top."""
    from matplotlib.colors import ListedColormap

    ranked = list(names.value_counts().index)
    if len(ranked) > len(COLOURS):
        ranked[len(COLOURS) - 1 :] = [f"{len(ranked) - len(COLOURS) + 1} others"]
        names = names.where(names.isin(ranked), ranked[-1])
    ranks = names.map(ranked.index).reindex(places[0].index)
    has_cells = fills_grid and len(places) == 2
    if has_cells:
        cells = ranks.groupby(places).max().unstack(0)
        colours = {"cmap": ListedColormap(COLOURS), "vmin": -0.5, "vmax": len(COLOURS) - 0.5}
        axes.pcolormesh(cells.columns, cells.index, cells, shading="nearest", **colours)
    elif len(places) == 1:
        places = [*places, ranks]
        axes.set(
            ylabel=label, ymargin=0.25, yticks=range(len(ranked)), yticklabels=[_shortened(name) for name in ranked]
        )
    x, y = _spread(places)
    marks, entries = [], []
    for rank, name in enumerate(ranked):
        rows = (ranks == rank) & (not has_cells)  # for cells, an empty set of dots only supplies the legend's mark
        style = {"color": COLOURS[rank], "marker": "s" if has_cells else MARKERS[rank], "linewidths": 0}
        marks.append(axes.scatter(x[rows], y[rows], s=_dot_area(ranks) * (1 if rank < 2 else 1.6), **style))
        entries.append(f"{_shortened(name)} ({(ranks == rank).sum():,})")
    legend = axes.figure.legend(marks, entries, title=label, loc="outside right upper", frameon=False)
    for mark in legend.legend_handles:
        mark.set_sizes([60])


def _label_heights(axes: Any, label: str) -> None:
    axes.set_ylabel(label)
    axes.yaxis.set_major_locator(_round_marks())
    axes.grid(alpha=0.3)


def _round_marks() -> Any:
    from matplotlib.ticker import MaxNLocator

    return MaxNLocator("auto", steps=[1, 2, 5, 10])


def _dot_area(values: Column) -> float:
    return float(np.clip(20_000 / len(values), 3, 40))


def _shortened(name: str) -> str:
    return (name or "none") if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"


def _spread(places: list[Column]) -> list[Column]:
    """Moves runs that share a place a little apart, at random, so that none hides another."""
    shares, rng = pd.concat(places, axis=1, ignore_index=True).duplicated(keep=False), np.random.default_rng(0)
    steps = [min(np.diff(np.unique(place.dropna())), default=1) for place in places]
    return [p + shares * step * rng.uniform(-0.3, 0.3, len(p)) for p, step in zip(places, steps, strict=True)]


def _places(axis: Any, values: Column) -> Column:
    """Where each row lies along an axis: at its value if that is a number, and otherwise in the order given."""
    if values.dtype.kind in "iuf" and np.isfinite(values.to_numpy(float, na_value=np.nan)).all():
        return values.astype(float)
    places, names = pd.factorize(values.map(printable))
    step = -(-len(names) // MOST_LABELS)
    axis.set_ticks(
        range(0, len(names), step), names[::step].str[-LONGEST_LABEL:], rotation=30, ha="right", rotation_mode="anchor"
    )
    return pd.Series(places, values.index)
