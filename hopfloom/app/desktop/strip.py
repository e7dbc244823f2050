"""The strip under the window's picture: the timeline, the legends, the charts, the story and the tools.

Its y runs upwards, as VTK's does.
"""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from hopfloom.app.model import panels
from hopfloom.app.model.controller import Controller
from hopfloom.render.style import Legend

TEXT, EMBER, TRACK, CHART, GROUND = (213, 217, 230), (255, 154, 60), (52, 58, 78), (120, 225, 255), (9, 11, 19)
LEGEND_WIDTH, MARGIN, LETTER_WIDTH = 300, 14, 8
TIMELINE_HEIGHT, LEGEND_HEIGHT, CHART_HEIGHT, HINT_HEIGHT = 44, 54, 58, 26


class Label(NamedTuple):
    words: str
    x: int
    top: int
    side: str = "left"  # which side of the words is at x


def strip_height(controller: Controller) -> int:
    charts = (controller.inspector.plot is not None) + (controller.what_if.spread is not None)
    return TIMELINE_HEIGHT + charts * CHART_HEIGHT + LEGEND_HEIGHT + HINT_HEIGHT


class Strip:
    """Making one paints its `picture`, and lists the `labels` to write over that."""

    def __init__(self, controller: Controller, shown: dict[str, Any], now: dict[str, Any], width: int) -> None:
        """`shown` holds the controller's panels, and `now` the readouts of this frame."""
        self.picture, self.labels = Image.new("RGB", (width, strip_height(controller)), GROUND), list[Label]()
        self._pen, self._end = ImageDraw.Draw(self.picture), max(1, now["end"])
        self._paint_timeline(shown["timeline"], now["tick"])
        bottom = TIMELINE_HEIGHT
        if plot := shown["plot"]:
            self._paint_chart(plot, f"{plot['name']} at {plot['at']}: {now.get('plotted', '')}", bottom)
            bottom += CHART_HEIGHT
        if spread := shown["what_if"]:
            self._paint_chart(spread, f"nodes that differ from the old future: {now.get('differing', '')}", bottom)
            bottom += CHART_HEIGHT
        left = MARGIN
        for legend in panels.legends(controller):
            self._paint_legend(legend, left, bottom)
            left += LEGEND_WIDTH + 3 * MARGIN
        if story := shown["story"]:
            self._paint_story(story["events"], now["tick"], left, bottom)
        self._name_tools(controller)

    def _name_tools(self, controller: Controller) -> None:
        tools, (width, height) = controller.tools, self.picture.size
        hint = tools.help[tools.name]
        if tool := tools.chosen:
            options = {name: tool.action.option(name)[1] for name in tool.options[:2]}
            options |= {"brush": controller.brushes.chosen} if "brush" in options else {}
            hint += "  " + ", ".join(f"{name} {value}" for name, value in options.items())
        digits = ", ".join(f"{digit} {name}" for digit, name in enumerate(tools.help)) + "; ? for keys"
        self.labels.append(Label(hint, MARGIN, height - 6))
        if len(hint + digits) * LETTER_WIDTH < width:
            self.labels.append(Label(digits, width - MARGIN, height - 6, "right"))

    def _column(self, tick: Any) -> Any:
        return MARGIN + (self.picture.width - 2 * MARGIN) * tick // self._end

    def _paint_timeline(self, timeline: dict[str, Any], tick: int) -> None:
        self._pen.line((MARGIN, 22, self._column(self._end), 22), TRACK, 4)
        self._pen.line((MARGIN, 22, self._column(tick), 22), EMBER, 4)
        self._pen.line((self._column(tick), 15, self._column(tick), 30), EMBER, 5)
        for x in (self._column(mark["tick"]) for mark in timeline["marks"]):
            self._pen.regular_polygon((x, 36, 4), 4, 45, TEXT)
        for x in (self._column(epoch["tick"]) for epoch in timeline["epochs"]):
            self._pen.line((x, 8, x, 19), CHART)

    def _paint_story(self, events: list[dict[str, Any]], tick: int, left: int, bottom: int) -> None:
        """A dot under the timeline for each event, and the latest one in words."""
        for event in events:
            self._pen.circle((self._column(event["tick"]), 11), 2, CHART)
        if past := [event for event in events if event["tick"] <= tick]:
            room = max(10, (self.picture.width - left) // LETTER_WIDTH)
            words = textwrap.fill(f"tick {past[-1]['tick']:,}: {past[-1]['words']}", room, max_lines=2)
            self.labels.append(Label(words, left, bottom + 48))

    def _paint_chart(self, chart: dict[str, Any], title: str, bottom: int) -> None:
        for line in chart.get("lines", ()):
            ticks, heights = np.reshape(line, (-1, 2)).T
            self._pen.line(np.column_stack([self._column(ticks), bottom + 2 + 34 * heights]).ravel().tolist(), CHART)
        scale = f"from {chart['low']} to {chart['high']}" if "low" in chart else chart.get("trouble", "")
        top = bottom + CHART_HEIGHT - 3
        self.labels += [Label(title, MARGIN, top), Label(scale, self.picture.width - MARGIN, top, "right")]

    def _paint_legend(self, legend: Legend, left: int, bottom: int) -> None:
        ramp = Image.fromarray(legend.colours[None]).resize((LEGEND_WIDTH, 8), Image.Resampling.NEAREST)
        self.picture.paste(ramp, (left, bottom + 21))
        self.labels.append(Label(legend.title, left, bottom + 48))
        for share, words in zip(np.linspace(0, 1, len(legend.labels)), legend.labels, strict=True):
            side = {0: "left", 1: "right"}.get(share, "center")
            self.labels.append(Label(words, left + round(share * LEGEND_WIDTH), bottom + 18, side))
