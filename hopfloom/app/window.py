"""The viewer in a desktop window. It shows the player's pictures, under a readout and a timeline."""

import functools
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pyvista
from PIL import Image
from vtkmodules.vtkInteractionStyle import vtkInteractorStyleUser
from vtkmodules.vtkRenderingCore import vtkActor2D, vtkImageMapper

from hopfloom.app.commands import HELP, KEYS
from hopfloom.app.controller import Controller
from hopfloom.app.panels import MOST_MARKS
from hopfloom.app.player import Player
from hopfloom.app.pointer import Pointer
from hopfloom.render.actors import image_data
from hopfloom.render.canvas import Canvas
from hopfloom.render.colourings import COLOURINGS
from hopfloom.render.style import Colours

TEXT, EMBER, TRACK = (213, 217, 230), (255, 154, 60), (52, 58, 78)
POLL = 0.02  # seconds between looks at the window's events
LEGEND_WIDTH, MARGIN, TIMELINE_HEIGHT = 300, 14, 48


class WindowScreen:
    def __init__(self, controller: Controller, canvas: Canvas) -> None:
        self._controller, self._pointer = controller, Pointer(controller)
        self._player = Player(controller, canvas, self)
        self._open, self._helping, self._scrubbing, self._message = True, False, False, ""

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
        self._legend_title = self._text("left", "bottom")
        self._legend_labels = [self._text(side, "top") for side in ("left", "center", "center", "right")]
        self._listen()
        plotter.show(interactive_update=True, auto_close=False)

    def run(self) -> None:
        """Until the window is closed."""
        try:
            while self._open:
                self._plotter.iren.process_events()
                size = tuple(max(16, side) for side in self._plotter.window_size)
                if size != self._controller.size:
                    self._player.submit(functools.partial(setattr, self._controller, "size", size))
                self._player.turn(POLL)
        finally:
            self._plotter.close()

    def ready(self) -> bool:
        return self._open

    def show(self, picture: Image.Image, fine: bool) -> None:
        pixels = np.array(picture)[::-1]
        title, colours, labels = COLOURINGS[self._controller.view.color].legend(None, None)
        ramp = pixels[100:108, MARGIN : MARGIN + LEGEND_WIDTH]
        ramp[:] = colours[np.arange(ramp.shape[1]) * len(colours) // LEGEND_WIDTH]
        self._place(self._legend_title, title, MARGIN, 112)
        for k, (text, label) in enumerate(zip(self._legend_labels, labels, strict=True)):
            self._place(text, label, MARGIN + k * LEGEND_WIDTH // (len(labels) - 1), 96)
        self._paint_timeline(pixels)
        self._picture.SetInputData(image_data(pixels))
        self._plotter.render_window.Render()

    def describe(self) -> None:
        controller, (width, height) = self._controller, self._controller.size
        readout, view = controller.readout(), controller.view
        now, found = readout["now"], readout["topology"]
        state = f"tick {now['tick']}{'' if controller.playing else ', paused'}"
        lines = [controller.world.notes.title, state, f"closed strands {now['strands']}"]
        lines += textwrap.wrap(found.get("summary", ""), 40, max_lines=6)
        lines += [f"total linking {found['linking']:,}", ""] if "linking" in found else [""]
        lines += [f"{name} {count:,}" for name, count in now["ledger"].items()]
        if view.mode == "slice":
            lines += ["", f"slice at {view.axis} = {view.plane(controller.world.grid)[1]}"]
        self._place(self._readout, "\n".join([*lines, "", *textwrap.wrap(self._message, 60)]), MARGIN, height - MARGIN)
        keys = [f"{title}: {key}" for key, title in (HELP | {"Q": "Close"}).items()]
        hint = keys if self._helping else [f"Click to {controller.tool}, drag to orbit, ? for keys"]
        self._place(self._keys, "\n".join(hint), width - MARGIN, height - MARGIN)
        self._plotter.render_window.SetWindowName(f"{lines[0]}, {state} - hopfloom")

    def complain(self, message: str) -> None:
        self._message = message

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

    def _paint_timeline(self, pixels: Colours) -> None:
        world, length = self._controller.world, pixels.shape[1] - 2 * MARGIN

        def column(tick: int) -> int:
            return MARGIN + length * tick // max(1, self._controller.end)

        pixels[22:26, MARGIN:-MARGIN] = TRACK
        pixels[22:26, MARGIN : column(world.tick)] = EMBER
        pixels[16:32, column(world.tick) - 2 : column(world.tick) + 3] = EMBER
        for event in world.events[-MOST_MARKS:]:
            pixels[35:40, column(event.tick) - 1 : column(event.tick) + 2] = TEXT

    def _point(self, phase: str, x: int, y: int, pans: bool = False) -> None:
        """A drag that starts on the timeline scrubs, and any other belongs to the picture."""
        controller, (width, height) = self._controller, self._controller.size
        if phase == "press":
            self._scrubbing = y < TIMELINE_HEIGHT
        if self._scrubbing:
            controller.seek(round(controller.end * np.clip((x - MARGIN) / max(1, width - 2 * MARGIN), 0, 1)))
        elif phase == "press":
            self._pointer.press(x / width, y / height, pans)
        else:
            (self._pointer.move if phase == "move" else self._pointer.release)(x / width, y / height)

    def _listen(self) -> None:
        """Replace VTK's and PyVista's own keys and camera moves with the controller's."""
        interactor, style, pointer = self._plotter.iren.interactor, vtkInteractorStyleUser(), self._pointer
        self._plotter.iren.clear_key_event_callbacks()
        self._plotter.iren.style = style

        def point(phase: str, pans: bool = False) -> None:
            self._do(self._point, phase, *interactor.GetEventPosition(), pans)

        handlers: dict[str, Callable[[], object]] = {
            "LeftButtonPressEvent": lambda: point("press", bool(interactor.GetShiftKey())),
            "RightButtonPressEvent": lambda: point("press", True),
            "LeftButtonReleaseEvent": lambda: point("release"),
            "RightButtonReleaseEvent": lambda: point("release"),
            "MouseMoveEvent": lambda: point("move") if style.GetButton() else None,
            "MouseWheelForwardEvent": lambda: self._do(pointer.wheel, 1),
            "MouseWheelBackwardEvent": lambda: self._do(pointer.wheel, -1),
            "KeyPressEvent": lambda: self._press(interactor),
            "CharEvent": lambda: None,
        }
        for event, handler in handlers.items():
            style.AddObserver(event, lambda *_, handler=handler: handler())
        interactor.AddObserver("ExitEvent", lambda *_: setattr(self, "_open", False))

    def _press(self, interactor: Any) -> None:
        name = (interactor.GetKeySym() or "").capitalize()
        key = "Ctrl+" * interactor.GetControlKey() + "Shift+" * interactor.GetShiftKey() + name
        if name == "Question":
            self._do(setattr, self, "_helping", not self._helping)
        elif key == "Q":
            self._open = False
        elif key in KEYS:
            self._do(KEYS[key].run, self._controller)

    def _do(self, function: Callable[..., None], *arguments: Any) -> None:
        self._message = ""
        self._player.submit(functools.partial(function, *arguments))
