"""Draws a story with Matplotlib: the lifelines against ticks, and under them the tree of causes."""

import textwrap
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hopfloom.base.text import printable
from hopfloom.knots.naming import UNKNOT
from hopfloom.stories.story import Cause, Event, Story, in_words, strands_in_words

# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers differ too, for print in grey.
INK, FAINT = "#27384a", "#9aa5b1"
MARKS = {
    "woven": ("o", INK),
    "formed": ("^", "#0072b2"),
    "cut": ("X", "#d55e00"),
    "healed": ("P", "#009e73"),
    "reconnected": ("D", "#cc79a7"),
    "vanished": ("s", FAINT),
}
PLAIN = (UNKNOT, "open line", "loop", "vortex", "antivortex")  # names that need no label
WIDTH, ROW, TALLEST = 7.5, 0.2, 5.5  # inches: of the figure, of a row, and of a panel
MOST_LABELLED = 40  # rows
TEXT, LETTERS_ACROSS = 8, 100  # the size of labels, and about how many of their letters span the axis


class Branch(NamedTuple):
    """A cut in the tree of causes, or an edit at its root."""

    tick: int
    label: str
    parents: dict[int, float]  # the share of each branch that is to blame, with the largest first


def draw(story: Story) -> Figure:
    """The figure of a story. It has a tree only if some cut has a cause."""
    branches = _branches(story.events)
    rows = _rows(branches)
    counts = [len(story.lifelines), *([max(rows) + 1] if branches else [])]
    heights = [float(np.clip(ROW * (count + 2), 0.9, TALLEST)) for count in counts]
    figure = Figure(figsize=(WIDTH, sum(heights) + 1.3), dpi=200, layout="constrained")
    panels = figure.subplots(len(counts), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    _draw_lifelines(panels[0], story)
    if branches:
        _draw_tree(panels[1], branches, rows)
    for axes, count in zip(panels, counts, strict=True):
        axes.set(xlim=np.array([-0.015, 1.015]) * max(1, story.last_tick), ylim=(max(1, count) - 0.3, -1.1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(labelsize=TEXT, left=False, labelbottom=True)
        axes.grid(axis="x", color="0.92")
        axes.set_axisbelow(True)
    panels[-1].set_xlabel("tick")
    title = f"{story.title}: " * (story.title not in ("", "Untitled")) + story.summary
    panels[0].set_title(textwrap.fill(printable(title), 90), loc="left", fontsize=10, parse_math=False)
    keys = [key for axes in panels for key in axes.get_legend_handles_labels()[0]]
    figure.legend(
        handles=keys,
        loc="outside lower center",
        ncols=9,
        frameon=False,
        fontsize=TEXT,
        columnspacing=1.2,
        handletextpad=0.4,
    )
    return figure


def _draw_lifelines(axes: Axes, story: Story) -> None:
    scale = min(1, (MOST_LABELLED / max(1, len(story.lifelines))) ** 0.5)
    closed, cut = [], []
    for line in story.lifelines:
        ends = [line.first, *(tick for span in line.cuts for tick in (span.start, span.stop)), line.last + 1]
        pieces = [[(min(tick, story.last_tick), line.id) for tick in pair] for pair in pairwise(ends)]
        closed += pieces[::2]
        cut += pieces[1::2]
    axes.add_collection(LineCollection(closed, colors=INK, linewidths=2 * scale, label="closed"))
    if cut:
        axes.add_collection(LineCollection(cut, colors=FAINT, linewidths=scale, linestyles=":", label="open"))
    joined = [(event.tick, event.sources + event.results) for event in story.events if event.kind == "reconnected"]
    joins = [[(tick, min(ids)), (tick, max(ids))] for tick, ids in joined]
    axes.add_collection(LineCollection(joins, colors=MARKS["reconnected"][1], linewidths=scale))
    for kind, (marker, colour) in MARKS.items():
        places = [(e.tick, k) for e in story.events if e.kind == kind for k in {*e.sources, *e.results}]
        if places:
            size = (20 if marker in "osD" else 42) * scale**2
            ticks, ids = np.transpose(places)
            axes.scatter(ticks, ids, s=size, c=colour, marker=marker, lw=0, zorder=3, label=kind)
    axes.set_ylabel("strand")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if len(story.lifelines) <= MOST_LABELLED:
        axes.set_yticks(range(len(story.lifelines)))
        _label_names(axes, story)


def _label_names(axes: Axes, story: Story) -> None:
    """Writes each new name over its lifeline. One that would run into the next goes under it, or else is left out."""
    free_until: dict[float, float] = defaultdict(lambda: np.inf)
    for event in reversed(story.events):
        before, after = ([name for name in names if name not in PLAIN] for names in (event.before, event.after))
        if not event.results or (before == after and event.kind != "woven"):
            continue
        words, row = in_words(after or event.after), event.results[0]
        end = event.tick + (len(words) + 1) * story.last_tick / LETTERS_ACROSS
        for side in (side for side in (-0.5, 0.5) if end <= free_until[row + side]):
            free_until[row + side] = event.tick
            _label(axes, words, (event.tick, row), (3, -14 * side - 0.5))
            break


def _branches(events: list[Event]) -> list[Branch]:
    """Each event that has a cause, after the branches that are to blame for it."""
    branches: list[Branch] = []
    latest: dict[Cause, int] = {}  # the branch of each edit, and of each strand's latest damage
    for event in (event for event in events if event.blame and event.kind != "woven"):
        for cause in event.blame:
            if cause not in latest:
                # An edit's name ends with its tick. Otherwise it is a strand that broke by itself.
                broke = (e.tick for e in events if cause in e.sources and e.tick <= event.tick)
                tick = int(cause.rsplit(maxsplit=1)[-1]) if isinstance(cause, str) else max(broke, default=event.tick)
                latest[cause] = len(branches)
                branches.append(Branch(tick, cause if isinstance(cause, str) else f"strand {cause}", {}))
        parents = {latest[cause]: share for cause, share in event.blame.items()}
        latest |= dict.fromkeys(event.sources, len(branches))
        branches.append(Branch(event.tick, strands_in_words(event.sources), parents))
    return branches


def _rows(branches: list[Branch]) -> list[int]:
    """A row for each branch, under that of its main cause. The latest comes first, so that no two lines cross."""
    children = defaultdict(list)
    for k, branch in enumerate(branches):
        children[next(iter(branch.parents), None)].append(k)
    rows, waiting = [0] * len(branches), children[None][::-1]
    for row in range(len(branches)):
        rows[k := waiting.pop()] = row
        waiting += children[k]
    return rows


def _draw_tree(axes: Axes, branches: list[Branch], rows: list[int]) -> None:
    scale, colour = min(1, (MOST_LABELLED / len(branches)) ** 0.5), MARKS["cut"][1]
    places = [(branch.tick, row) for branch, row in zip(branches, rows, strict=True)]
    elbows, roots = [], sum(not branch.parents for branch in branches)
    for (tick, row), branch in zip(places, branches, strict=True):
        words = printable(branch.label)
        if branch.parents:
            main, *others = branch.parents
            elbows.append([places[main], (places[main][0], row), (tick, row)])
            if lesser_causes := [f"{branch.parents[k]:.0%} by {branches[k].label}" for k in others[:2]]:
                words += f" ({', '.join(lesser_causes)})"
        if len(branches) <= MOST_LABELLED or (not branch.parents and roots <= MOST_LABELLED // 4):
            _label(axes, words, (tick, row), (6, 4 * (scale < 1)))
    axes.add_collection(LineCollection(elbows, colors=colour, linewidths=1.2 * scale, label="main cause"))
    for is_root, marker, ink in ((True, "o", INK), (False, "X", colour)):
        chosen = [place for place, branch in zip(places, branches, strict=True) if (not branch.parents) == is_root]
        ticks, heights = np.transpose(chosen)
        axes.scatter(ticks, heights, s=42 * scale**2, c=ink, marker=marker, lw=0, zorder=3)
    axes.set(yticks=[], ylabel="causes")


def _label(axes: Axes, words: str, place: tuple[int, int], offset: tuple[float, float]) -> None:
    label = axes.annotate(words, place, offset, textcoords="offset points", va="center", fontsize=TEXT, color=INK)
    label.set(parse_math=False, bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0}, zorder=1.5)
