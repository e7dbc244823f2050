"""Camera moves. Each gives the keys of the view that change. Distances are shares of the picture."""

from typing import Any

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.render.camera import Camera
from hopfloom.render.view import ELEVATION, PAN, ZOOM, View

Changes = dict[str, Any]

PRESETS: dict[str, tuple[float, float]] = {  # azimuth and elevation
    "top": (-90, 90),
    "front": (-90, 0),
    "right": (0, 0),
    "back": (90, 0),
    "left": (180, 0),
    "bottom": (-90, -90),
}
CLOSE_UP = 1.5  # the magnification at which an event is shown


def orbit(view: View, camera: Camera, right: float, up: float) -> Changes:
    """Turn the camera round the world. The flat view cannot turn, so it pans."""
    if view.mode == "flat":
        return pan(view, camera, right, up)
    return {"azimuth": (view.azimuth - 270 * right) % 360, "elevation": ELEVATION.clamp(view.elevation - 180 * up)}


def pan(view: View, camera: Camera, right: float, up: float) -> Changes:
    height, (x, y) = 2 * camera.slope * camera.distance / camera.radius, view.pan
    return {"pan": (PAN.clamp(x - right * height * camera.aspect), PAN.clamp(y - up * height))}


def zoom(view: View, camera: Camera, factor: float, x: float, y: float) -> Changes:
    """A flat view zooms about that place. Others keep their middle, which they orbit."""
    level = ZOOM.clamp(view.zoom * factor)
    drift = view.zoom / level - 1 if view.mode == "flat" else 0
    return {"zoom": level, **pan(view, camera, (x - 0.5) * drift, (y - 0.5) * drift)}


def facing(view: View, camera: Camera, point: Points, usual_zoom: float) -> Changes:
    """Go round z to the side of the world that a point is on, move in, and orbit that point from then on."""
    x, y, _ = point - camera.center
    azimuth = np.degrees(np.arctan2(y, x)) % 360 if np.hypot(x, y) > camera.radius / 10 else view.azimuth
    return {"azimuth": azimuth, "zoom": ZOOM.clamp(CLOSE_UP * usual_zoom), "focus": tuple(point), "pan": (0, 0)}


def planes_dragged(view: View, camera: Camera, right: float, up: float) -> float:
    """How many planes a drag moves the slice along its normal. If that points at the eye, up is nearer."""
    normal = view.plane(camera.grid).normal
    along = np.array([camera.right, camera.up]) @ normal
    along = along if np.hypot(*along) > 0.3 else np.array([0, np.sign(camera.back @ normal)])
    return float(np.multiply((right, up), camera.size) @ along / (along @ along) / camera.pixels_a_unit)
