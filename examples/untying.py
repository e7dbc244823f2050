"""How do vortex knots untie? A sweep over every knot of up to 8 crossings, after Kleckner, Kauffman and Irvine (2016).

    python examples/untying.py [MOST_CROSSINGS]

It weaves each knot into the superfluid, runs it until only loose rings are left, and writes untying.csv and
pathways.png. Stop it at any time: the next start goes on from the rows that are there.
"""

import re
import sys
from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import hopfloom as hl

KNOTS_BY_CROSSINGS = {3: 1, 4: 1, 5: 2, 6: 3, 7: 7, 8: 21}
MOST_TICKS, STRIDE = 4000, 10
LOOSE, ARROW = "loose rings", " > "
TORUS_PATH = ("7_1", "L6a3", "5_1", "L4a1", "3_1", "L2a1", LOOSE)

Step = tuple[str, str]


def is_tied(fluid: hl.Automaton) -> bool:
    found = hl.topology(fluid)
    return bool(found.groups) or any(strand.knot and strand.knot.name != "0_1" for strand in found.strands)


def knotted(names: list[str]) -> str:
    """One name for the strands of an event, without those that are plain rings or go round the box."""
    return " U ".join(sorted(name for name in names if not name.startswith(("0_1", "winding")))) or LOOSE


def untie(fluid: hl.Automaton) -> dict[str, float | str]:
    """Runs the fluid until nothing is knotted or linked, and gives the columns of its row."""
    start = hl.topology(fluid)
    while is_tied(fluid) and fluid.tick < MOST_TICKS:
        fluid.step(STRIDE)
    end = hl.topology(fluid)
    steps = [(knotted(e.before), knotted(e.after)) for e in hl.story(fluid).events if e.kind == "reconnected"]
    return {
        "untied at": np.nan if is_tied(fluid) else fluid.tick,
        "helicity before": start.helicity,
        "helicity after": end.helicity,
        "length kept": end.length / start.length,
        "steps": "; ".join(before + ARROW + after for before, after in steps if before != after),
    }


def crossings(name: str) -> int | None:
    """The crossing number of a name such as "5_2", "L6a4" or "3_1#L2a1". None if it is not in the tables."""
    numbers = re.findall(r"(\d+)(?:_|[an]_?)\d+", name.split(" or ")[0])
    return sum(map(int, numbers)) if numbers or name == LOOSE else None


def draw_times(axes: Axes, table: pd.DataFrame) -> None:
    for number, rows in table.groupby("crossings"):
        axes.scatter(number + 0.03 * (np.arange(len(rows)) - (len(rows) - 1) / 2), rows["untied at"], color="C0", s=18)
    axes.set(xlabel="crossings", ylabel="tick", ylim=0, title="When each knot was first untied")


def draw_helicity(axes: Axes, table: pd.DataFrame) -> None:
    axes.axline((0, 0), slope=1, color="0.7", linestyle=":", label="all kept")
    axes.scatter(table["helicity before"], table["helicity after"], s=18)
    axes.set(xlabel="at the start", ylabel="when untied", title="Helicity")
    axes.legend(frameon=False)


def draw_pathways(axes: Axes, steps: Counter[Step]) -> None:
    """Each type stands in the column of its crossing number, near the height of those that it turns into."""
    names, places = sorted({name for step in steps for name in step}), {}
    for column in sorted(set(map(crossings, names))):
        heights = {
            name: np.mean([places[after][1] for before, after in steps if before == name and after in places] or 0)
            for name in names
            if crossings(name) == column
        }
        order = sorted(heights, key=lambda name: (name in TORUS_PATH, heights[name]))
        places |= {name: (column, (rank + 0.5) / len(order)) for rank, name in enumerate(order)}
    for (before, after), count in steps.items():
        colour = "C0" if crossings(after) < crossings(before) else "C3"
        style = {"arrowstyle": "->", "connectionstyle": "arc3,rad=0.08", "shrinkA": 9, "shrinkB": 9}
        line = {"color": colour, "linewidth": 0.5 * count**0.7, "alpha": 0.6}
        axes.annotate("", places[after], places[before], arrowprops=style | line, zorder=1)
    for name, place in places.items():
        box = {"boxstyle": "round,pad=0.15", "facecolor": "gold" if name in TORUS_PATH else "white", "linewidth": 0}
        axes.text(*place, name, ha="center", va="center", fontsize=8, bbox=box, zorder=2)
    axes.set(xlim=(max(map(crossings, names)) + 0.5, -0.5), ylim=(0, 1), xlabel="crossings", yticks=[])
    axes.set_title("The pathways. Red steps lose no crossing, and the torus knots and links T(2, n) are gold.")


def report(table: pd.DataFrame) -> None:
    table["crossings"] = table["weave.curves"].map(crossings)
    every_step = [tuple(step.split(ARROW)) for row in table["steps"].dropna() for step in row.split("; ") if step]
    steps = Counter(step for step in every_step if None not in map(crossings, step))
    lost = np.array([crossings(before) - crossings(after) for before, after in steps.elements()])
    before, after = table["helicity before"], table["helicity after"]
    helicity, length = (before * after).sum() / (before**2).sum(), table["length kept"].mean()

    print(table.groupby("crossings")["untied at"].agg(["size", "count", "min", "median", "max"]).to_string())
    print(f"{table['untied at'].count()} of {len(table)} knots untied within {MOST_TICKS:,} ticks.")
    print(f"Of {len(lost)} steps between named types, {(lost > 0).mean():.0%} lost crossings, ", end="")
    print(f"{(lost == 1).mean():.0%} exactly one, and {(lost < 0).mean():.0%} gained some.")
    print(f"They kept {helicity:.0%} of their helicity, by least squares, and {length:.0%} of their length.")
    print("The commonest steps:", ", ".join(f"{ARROW.join(step)} ({count})" for step, count in steps.most_common(6)))

    figure = Figure((13, 6.5), layout="constrained")
    panels = figure.subplot_mosaic("tpp;hpp", width_ratios=(1, 1.4, 1.4))
    draw_times(panels["t"], table)
    draw_helicity(panels["h"], table)
    draw_pathways(panels["p"], steps)
    figure.savefig("pathways.png", dpi=110)


if __name__ == "__main__":
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 8
    knots = [f"{n}_{k + 1}" for n, count in KNOTS_BY_CROSSINGS.items() if n <= most for k in range(count)]
    # The runs stop at tick 0, and `untie` takes each on for as long as it needs.
    report(hl.sweep("untying", {"weave.curves": knots}, "untying.csv", ticks=0, measure=untie, plot="untied at"))
