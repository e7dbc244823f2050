"""The panels' figures about a world. Those that are slow to work out are refreshed less often during playback."""

import logging
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from hopfloom.app.model.analysis import Analyst
from hopfloom.app.model.charts import chart, worded
from hopfloom.app.model.node_plot import NodePlot
from hopfloom.app.model.session import Session
from hopfloom.app.model.story_panel import StoryPanel
from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.base.parameters import Whole
from hopfloom.core.grid import point_in_words
from hopfloom.core.world import World
from hopfloom.render.strands import strand_through, traced
from hopfloom.render.style import Aim, style_of

MOST_MARKS = 200
CHART_PERIOD = 0.25  # seconds
WAIT_PER_REFRESH = 8  # after a refresh, wait this many times as long as it took


class Throttled:
    """Calls `refresh` when its subject has changed, but not so often that it would slow playback."""

    def __init__(self, refresh: Callable[[], None], period: float = 0) -> None:
        self._refresh, self._period = refresh, period
        self._subject: object = None
        self._due = 0.0

    def __call__(self, subject: object, at_once: bool) -> None:
        start = time.monotonic()
        if subject != self._subject and (at_once or start >= self._due):
            self._refresh()
            self._subject, self._due = subject, start + max(self._period, WAIT_PER_REFRESH * (time.monotonic() - start))


class Inspector:
    def __init__(self, session: Session, on_report: Callable[[], object]) -> None:
        self._session, self._world, style = session, session.world, style_of(session.world)
        self._analyst = Analyst(on_report) if session.world.has_strands else None
        self._charted, self._on_report = style.charted, on_report
        self._story: StoryPanel | None = None
        if session.world.has_strands and session.world.grid.dimensions == 3:
            try:
                self._story = StoryPanel(session.world, on_report)
            except HopfloomError as error:  # a world that fills the memory still opens
                logging.getLogger("hopfloom").warning("the story is left out, since it needs a fork: %s", error)
        self.plot: NodePlot | None = None
        self._figures: dict[str, Any] = {}
        self._timeline: dict[str, Any] = {}
        self._refresh_figures = Throttled(self._read_figures)
        self._refresh_timeline = Throttled(self._read_timeline, CHART_PERIOD)
        self._read_timeline()

    def readings(self, at_rest: bool) -> dict[str, Any]:
        world = self._world
        self._refresh_figures((world.revision, self._session.view.picked), at_rest)
        edits = world.history.timeline.events
        subject = world.last_tick, len(edits), edits and id(edits[-1]), self._charted
        self._refresh_timeline(subject, at_rest)
        now = {"tick": world.tick, "end": world.end_tick, "accounts": _accounts(world.books()), **self._figures}
        return now | ({"plotted": self.plot.at(world.tick)} if self.plot else {})

    def panels(self, moving: bool = False) -> dict[str, Any]:
        return {
            "timeline": self._timeline,
            "topology": self._analyst and self._analyst.report(),
            "plot": self.plot and self.plot.panel(moving),
            **(self._story.panels(moving) if self._story else {"story": None, "told": None}),
        }

    def plot_node(self, aim: Aim) -> None:
        """Plot the nearest node: the quantity that is plotted already, or else the one that is on show."""
        world, wanted = self._world, (self.plot.name if self.plot else self._session.view.color).lower()
        name = next((name for name in world.layout if name.lower() == wanted), next(iter(world.layout)))
        self.plot = NodePlot(world, self._on_report, self._node(aim), name)

    def plot_quantity(self, name: str | None) -> None:
        """Plot another quantity of the same node, or close the plot."""
        self.plot = NodePlot(self._world, self._on_report, self.plot.node, name) if self.plot and name else None

    def chart(self, name: str) -> None:
        if name not in self._timeline["names"]:  # which may have capitals, in a user's law
            raise unknown("series", name, self._timeline["names"])
        self._charted = name

    def probe(self, aim: Aim, world: World[Any]) -> dict[str, Any]:
        """The registers of the nearest node. Those with a value for each channel are summed."""
        node = self._node(aim)
        values = {name: world.read(name, node) for name in world.registers}
        shown = {
            name: f"{value.sum():,{'.4g' * (value.dtype.kind == 'f')}}"
            if value.shape[-1] == 1
            else ", ".join(map(str, value.ravel()))
            for name, value in values.items()
        }
        return {"at": point_in_words(world.grid.points(node)[0]), "registers": shown}

    def pick(self, aim: Aim | None) -> None:
        """Light the strand there, or none."""
        if self._analyst:
            found = traced(self._world)
            self.pick_strand(aim and strand_through(found, self._node(aim)[0]))

    def pick_strand(self, number: int | None) -> None:
        strands = traced(self._world).strands
        again = number is None or number == self._figures.get("picked")
        node = None if again else int(strands[Whole(0, len(strands) - 1).check("strand", number)].nodes[0])
        self._session.view = self._session.view.replace({"picked": node})

    def _node(self, aim: Aim) -> Any:
        grid = self._world.grid
        return grid.nodes(grid.nearest_site("the pointer", aim.point)[None])

    def _read_figures(self) -> None:
        session, world = self._session, self._world
        self._figures = {"readout": {name: worded(value) for name, value in world.readout().items()}}
        if self._analyst:
            found = traced(world)
            self._analyst.study(world, found)
            self._figures |= {"strands": len(found.strands), "picked": strand_through(found, session.view.picked)}

    def _read_timeline(self) -> None:
        series = {name: values for name, values in self._world.series.items() if values.ndim == 1 and name != "tick"}
        if self._charted not in series:  # a user's law has its own series, or none
            self._charted = next(reversed(series), "")
        values = series.get(self._charted, np.zeros(self._world.last_tick + 1)).astype(float)
        self._timeline = {
            "names": list(series),
            "charted": self._charted,
            **chart(values[:, None]),
            "marks": self._marks(),
            "epochs": self._epochs(),
        }

    def _epochs(self) -> list[dict[str, Any]]:
        """The named spans of the timeline. Each lasts `until` the next begins, and the last to the end."""
        starts = style_of(self._world).epochs(self._world)
        ends = [*list(starts)[1:], None]
        return [
            {"tick": tick, "until": end, "name": name} for (tick, name), end in zip(starts.items(), ends, strict=False)
        ]

    def _marks(self) -> list[dict[str, Any]]:
        """The marks on the timeline. A run of like edits is one mark, and so are edits that are too close to tell
        apart.
        """
        marks, latest = {}, dict[str, int]()
        span = self._world.end_tick // MOST_MARKS + 1
        for tick, label, *_ in self._world.events:
            if tick > latest.get(label, -10) + 3:
                marks[tick // span] = {"tick": tick, "label": f"{label.replace('_', ' ')}, tick {tick}"}
            latest[label] = tick
        return list(marks.values())


def _accounts(books: dict[str, float]) -> list[dict[str, Any]]:
    """The ledger as tables, with a vector's parts in one row. The three rows after `injected` also make a bar."""
    accounts: dict[str, dict[str, list[float]]] = {}
    for name, value in books.items():
        parts = [part for part in name.split(".") if part not in ("x", "y", "z")] or [name]
        accounts.setdefault(" ".join(parts[:-1]), {}).setdefault(parts[-1], []).append(value)
    return [
        {
            "name": name,
            "rows": {row: " · ".join(worded(round(part, 2)) for part in parts) for row, parts in rows.items()},
            "shares": [max(0, parts[0]) for parts in [*rows.values()][1:4] if len(parts) == 1 and "injected" in rows],
        }
        for name, rows in accounts.items()
    ]
