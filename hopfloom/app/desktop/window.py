"""The viewer in a desktop window. It shows the player's pictures, beside a readout and above a timeline."""

import functools
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyvista
from PIL import Image, ImageDraw, ImageOps
from vtkmodules.vtkInteractionStyle import vtkInteractorStyleUser
from vtkmodules.vtkRenderingCore import vtkActor2D, vtkImageMapper

from hopfloom.app.desktop.strip import GROUND, MARGIN, TEXT, Label, Strip, strip_height
from hopfloom.app.model import commands
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.pointer import Pointer
from hopfloom.app.runtime.player import Frame, Player
from hopfloom.render.raster.skin import image_data

OWN_KEYS = {
    "A": "Aim with the arrow keys",
    "Esc": "Close the plot",
    "O": "Open in a browser, with files and all panels",
    "Q": "Close",
}
KEY_NAMES = {"Return": "Enter", "Bracketleft": "[", "Bracketright": "]"}
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}
AIM_STEP = 20  # pixels; with Shift, one
AIM_HINT = "Arrows aim, finely with Shift. Enter uses the tool. Esc stops."
READOUT_WIDTH, LINE_HEIGHT = 290, 18
POLL = 0.02  # seconds between looks at the window's events


class WindowScreen:
    def __init__(self, controller: Controller, player: Player, open_page: Callable[[], None]) -> None:
        self._controller, self._pointer, self._player = controller, Pointer(controller), player
        self._open_page = open_page
        self._size = controller.size  # that of the picture, without the readout and the strip
        self._open, self._helping, self._scrubbing, self._message = True, False, False, ""
        self._crosshair: tuple[int, int] | None = None  # in pixels, while the keyboard aims
        if not all(entry["saved"] for entry in controller.library.autosaver.offered):
            self._message = "You left edits unsaved. Press O to open them from the browser."
        player.screens.append(self)

        plotter = self._plotter = pyvista.Plotter(title="hopfloom", window_size=list(controller.size), off_screen=False)
        plotter.render_window.SetMultiSamples(0)
        plotter.set_background("black")
        self._picture, backdrop = vtkImageMapper(), vtkActor2D()
        self._picture.SetColorWindow(255)
        self._picture.SetColorLevel(127.5)
        self._picture.SetInputData(image_data(np.zeros((1, 1, 3), np.uint8)))
        backdrop.SetMapper(self._picture)
        backdrop.GetProperty().SetDisplayLocationToBackground()
        plotter.renderer.AddViewProp(backdrop)

        self._readout, self._keys = self._text("left", "top"), self._text("right", "top")
        self._keys.prop.background_color, self._keys.prop.background_opacity = GROUND, 0.75  # for a pale picture
        self._labels: list[Any] = []
        self._listen()
        plotter.show(interactive_update=True, auto_close=False)

    def run(self) -> None:
        """Run the viewer until the window is closed."""
        try:
            while self._open:
                self._plotter.iren.process_events()
                width, height = self._plotter.window_size
                size = max(32, width - READOUT_WIDTH), max(32, height - strip_height(self._controller))
                if size != self._size:
                    self._size = size
                    self._controller.command_queue.post(self._claim)
                self._player.turn(POLL)
        finally:
            self._plotter.close()

    def ready(self) -> bool:
        return self._open

    def show(self, frame: Frame) -> None:
        picture = ImageOps.pad(frame.picture, self._size).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        ink = GROUND if self._controller.view.paleness > 0.5 else TEXT
        for line in frame.now.get("outlines", ()):
            ImageDraw.Draw(picture).line(np.multiply(line, self._size).ravel().tolist(), ink)
        if self._crosshair:
            x, y = self._crosshair
            for line in ((x - 12, y, x + 12, y), (x, y - 12, x, y + 12)):
                ImageDraw.Draw(picture).line(line, ink)
        shown = self._controller.studies()
        strip = Strip(self._controller, shown, frame.now, READOUT_WIDTH + picture.width)
        self._write(shown, frame.now)
        self._write_labels(strip.labels)
        window = Image.new("RGB", (strip.picture.width, strip.picture.height + picture.height), GROUND)
        window.paste(strip.picture)
        window.paste(picture, (READOUT_WIDTH, strip.picture.height))
        self._picture.SetInputData(image_data(np.array(window)))
        self._plotter.render_window.Render()

    def describe(self) -> None:
        """Nothing is needed here, since the window's text is written with each frame."""

    def say(self, message: str, trouble: bool) -> None:
        if message != self._message:
            self._message = message
            self._controller.command_queue.refresh()

    def _claim(self) -> None:
        """Set the picture's size to the window's, since a browser tab on the same world may have changed it."""
        self._controller.size, self._controller.dense = self._size, False

    def _write(self, shown: dict[str, Any], now: dict[str, Any]) -> None:
        controller, (width, height) = self._controller, self._plotter.window_size
        view, found, tools = controller.view, shown["topology"], controller.tools
        state = f"tick {now['tick']}{'' if controller.transport.playing else ', paused'}"
        notes = controller.world.notes
        lines = [notes.title, state, *textwrap.wrap(notes.about, 36, max_lines=6), ""]
        if found:
            lines += [f"closed strands {now['strands']}", *textwrap.wrap(found.get("summary", ""), 40, max_lines=4)]
            lines[-1] += " …" * found["stale"]
            lines += textwrap.wrap(found.get("links", ""), 40, max_lines=2)
            lines += _rows(found.get("totals", {}))
        lines += _rows(now["accounts"][0]["rows"]) if now["accounts"] else []
        lines += _rows(dict(list(now["readout"].items())[:8]))
        if controller.what_if.layout == "both":
            lines[2:2] = ["new future left, old future right"]
        if view.mode == "slice":
            across = "its normal" if view.normal else view.axis
            lines += [f"slice at {view.plane(controller.world.grid).position} along {across}", ""]
        self._place(self._readout, "\n".join(lines[: (self._size[1] - MARGIN) // LINE_HEIGHT]), MARGIN, height - MARGIN)

        hints = [AIM_HINT] if self._crosshair else []
        hints += [f"{task['title']} …" for task in controller.background_tasks.running]
        hints += [*textwrap.wrap(self._message, 60), ""]
        if tools.chosen and tools.chosen.reads and controller.brushes.sampled:
            hints += _rows(controller.brushes.sampled.totals)
        if probe := now.get("probe"):
            hints += _rows({"at": probe["at"], **probe["registers"]})
        keys = [f"{title}: {key}" for key, title in (commands.help_for(controller) | OWN_KEYS).items()]
        self._keys.prop.font_size = min(14, (height - 70) // (3 * len(keys) // 2)) if self._helping else 14
        self._place(self._keys, "\n".join(keys if self._helping else hints).strip(), width - MARGIN, height - MARGIN)
        self._plotter.render_window.SetWindowName(f"{lines[0]}, {state} - hopfloom")

    def _write_labels(self, labels: list[Label]) -> None:
        self._labels += [self._text("left", "top") for _ in labels[len(self._labels) :]]
        blanks = [Label("", 0, 0)] * (len(self._labels) - len(labels))
        for text, (words, x, top, side) in zip(self._labels, labels + blanks, strict=True):
            text.prop.justification_horizontal = side
            self._place(text, words, x, top)

    def _text(self, across: str, up: str) -> Any:
        text = pyvista.Text()
        text.prop = pyvista.TextProperty(color=TEXT, font_size=14, justification_horizontal=across)
        text.prop.justification_vertical = up
        text.prop.SetLineSpacing(1.3)
        self._plotter.renderer.AddViewProp(text)
        return text

    @staticmethod
    def _place(text: Any, words: str, x: int, y: int) -> None:
        text.SetInput(words.replace("$", r"\$").replace("|", r"\|"))  # VTK reads these as mathematics and columns
        text.SetPosition(x, y)

    def _point(self, event: str, x: int, y: int, *details: Any) -> None:
        """A drag that starts on the strip scrubs, and any other belongs to the picture."""
        controller, (width, height) = self._controller, self._size
        self._claim()
        if event == "press":
            self._scrubbing, self._message, self._crosshair = y < strip_height(controller), "", None
        if self._scrubbing:
            self._scrubbing = event != "release"
            share = np.clip((x - MARGIN) / max(1, READOUT_WIDTH + width - 2 * MARGIN), 0, 1)
            commands.run(controller, "seek", round(controller.world.end_tick * share))
        else:
            x, y = x - READOUT_WIDTH, y - strip_height(controller)
            self._pointer.handle(event, (x + 0.5) / width, (y + 0.5) / height, *details)

    def _listen(self) -> None:
        """Replace VTK's and PyVista's own keys and camera moves with the controller's."""
        interactor, style = self._plotter.iren.interactor, vtkInteractorStyleUser()
        self._plotter.iren.clear_key_event_callbacks()
        self._plotter.iren.style = style

        def point(event: str, detail: int = 0) -> None:
            keys = bool(interactor.GetShiftKey()), bool(interactor.GetControlKey())
            self._do(self._point, event, *interactor.GetEventPosition(), detail, *keys)

        handlers: dict[str, Callable[[], object]] = {
            "MouseMoveEvent": lambda: point("move"),
            "LeaveEvent": lambda: None if style.GetButton() else point("leave"),
            "MouseWheelForwardEvent": lambda: point("wheel", 1),
            "MouseWheelBackwardEvent": lambda: point("wheel", -1),
            "KeyPressEvent": lambda: self._press(interactor),
            "CharEvent": lambda: None,
        }
        for number, button in enumerate(("Left", "Middle", "Right")):
            handlers[f"{button}ButtonPressEvent"] = functools.partial(point, "press", number)
            handlers[f"{button}ButtonReleaseEvent"] = functools.partial(point, "release")
        for event, handler in handlers.items():
            style.AddObserver(event, lambda *_, handler=handler: handler())
        interactor.AddObserver("ExitEvent", lambda *_: setattr(self, "_open", False))

    def _press(self, interactor: Any) -> None:
        name = (interactor.GetKeySym() or "").capitalize()
        shifted = interactor.GetShiftKey() and not name.isdigit()
        key = "Ctrl+" * interactor.GetControlKey() + "Shift+" * shifted + KEY_NAMES.get(name, name)
        self._message = ""
        if name == "Question":
            self._do(setattr, self, "_helping", not self._helping)
        elif key in ("O", "Ctrl+O", "Ctrl+S", "G"):  # files and the gallery are in the browser
            self._do(self._open_page)
        elif key == "Q":
            self._open = False
        else:
            self._do(self._run_key, key)

    def _run_key(self, key: str) -> None:
        """While the crosshair shows, the arrows move it and Enter acts there. Other keys run their commands."""
        (width, height), arrow = self._size, ARROWS.get(key.removeprefix("Shift+"))
        if key in ("A", "Escape"):
            self._crosshair = (width // 2, height // 2) if key == "A" and not self._crosshair else None
            self._pointer.handle("leave", 0, 0)
            if key == "Escape":
                commands.run(self._controller, "plot", None)
        elif self._crosshair and arrow:
            moved = np.add(self._crosshair, np.multiply(arrow, 1 if key.startswith("Shift+") else AIM_STEP))
            self._crosshair = tuple(moved.clip(0, (width - 1, height - 1)).tolist())
        if self._crosshair:
            self._pointer.handle("move", *((np.add(self._crosshair, 0.5)) / self._size))
        if key in commands.KEYS and not (self._crosshair and arrow):
            commands.run(self._controller, commands.KEYS[key].name)

    def _do(self, function: Callable[..., None], *arguments: Any) -> None:
        self._controller.command_queue.post(functools.partial(function, *arguments))


def _rows(values: Mapping[str, Any]) -> list[str]:
    return [*(f"{name} {value}" for name, value in values.items()), ""]
