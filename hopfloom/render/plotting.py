"""A world as a PyVista plotter, for users to add to."""

from typing import Any

import numpy as np

from hopfloom.core.world import World
from hopfloom.knots.selecting import CurveSpec
from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.canvas import SIZE
from hopfloom.render.curves import subject_of
from hopfloom.render.drawing import drawing_of
from hopfloom.render.figures import Margins
from hopfloom.render.gl import has_screen
from hopfloom.render.levels import require_level_reached
from hopfloom.render.meshes import segments_of, surface_of, to_polydata
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.raster.renderer import aim
from hopfloom.render.raster.solids import MATERIAL, lamps
from hopfloom.render.shapes import Array, Colours, Shape
from hopfloom.render.view import view_of

HULL = 1.35  # the radius of the hull that cuts the gaps round a tube, in the tube's own
FOG_GAIN = 3  # with which VTK's fog is about as bright as that of a picture
FULL_LIGHT = 235  # not quite white, which would vanish on white


def plotter(world: World[Any] | CurveSpec, size: tuple[int, int] = (1280, 720), **view: Any) -> Any:
    """The scene at this tick in the solid style, as a `pyvista.Plotter` to add to.

    Args:
        world: A world, or anything that `hl.curves` takes.
        size: The width and the height of its window, in pixels.
        **view: The keys of a scene's [view] table.

    Returns:
        A plotter in the world's coordinates, with our camera and lamps. Its actors are named after their shapes, such
            as "tubes" and "level". It is off screen where there is no screen.

    Example:
        scene = hl.plotter("8_19", background="white")
        scene.add_mesh(pyvista.Sphere(radius=5))
        scene.screenshot("knot.png")
    """
    subject, keys = subject_of(world, view)
    chosen, pixels = view_of(subject, {**keys, "style": "solid"}), SIZE.check("size", size)
    off_screen = None if has_screen() else True  # this also chooses an OpenGL that works, before PyVista needs one
    import pyvista

    from hopfloom.render.overlay import add_margins

    with subject.lock:
        require_level_reached(subject, [(subject.tick, chosen)])
        camera = Camera(subject, chosen, pixels, fine=True)
        drawing = drawing_of(subject, chosen, camera)
        scene = pyvista.Plotter(off_screen=off_screen, window_size=list(pixels), lighting="none")
        scene.background_color = "white" if chosen.background == TRANSPARENT else chosen.background
        scene.image_transparent_background = chosen.background == TRANSPARENT
        for lamp in lamps():
            scene.add_light(lamp)
        for shape in drawing.shapes:
            name = type(shape).__name__.lower()
            _add(scene, shape, camera, name + "+" * sum(each.rstrip("+") == name for each in scene.actors))
        if camera.margins.any():
            add_margins(scene, Margins(subject, chosen), camera)
    aim(scene.camera, camera)
    scene.camera_set = True
    return scene


def _add(scene: Any, shape: Shape, camera: Camera, name: str) -> None:
    import pyvista

    if (surface := surface_of(shape, camera)) and len(surface.triangles):
        if surface.picture is not None:
            texture, lit = pyvista.Texture(np.ascontiguousarray(surface.picture[::-1])), camera.mode == "torus"
            texture.interpolate, texture.repeat = True, isinstance(shape, shapes.Skin)
            scene.add_mesh(to_polydata(surface), texture=texture, rgb=True, lighting=lit, name=name, **MATERIAL)
            return
        actor = scene.add_mesh(to_polydata(surface), rgb=True, name=name, **MATERIAL)
        actor.prop.interpolation, actor.prop.specular_color = "phong", "white"
        if isinstance(shape, shapes.Tubes) and (hull := surface_of(shape._replace(radii=HULL * shape.radii), camera)):
            # The inside of a wider tube, in the background's colour, shows only round the edge of the tube.
            flat = {"color": scene.background_color, "lighting": False, "culling": "front", "pickable": False}
            scene.add_mesh(to_polydata(hull), name=f"gaps of {name}", **flat)
    elif isinstance(shape, shapes.Lines) and (shape.following >= 0).any():
        points, pairs = segments_of(shape, camera)
        mesh = pyvista.PolyData(points, lines=np.pad(pairs, [(0, 0), (1, 0)], constant_values=2))
        light = _as_light(shape.colours, shape.colours.max(axis=1) / 255 * shape.brightness)
        scene.add_mesh(mesh, scalars=light, rgb=True, lighting=False, name=name)
    elif isinstance(shape, shapes.Stars) and len(shape.points):
        points = camera.place(shape.points, shape.lift)
        light = _as_light(shape.colours, shape.colours.max(axis=1) / 255 * shape.brightness / 2)
        scene.add_points(points, scalars=light, rgb=True, lighting=False, point_size=2, name=name)
    elif isinstance(shape, shapes.Fog) and shape.colours.any():
        colours = camera.grid.filled(shape.colours).reshape(-1, 3)
        light = _as_light(colours, -np.expm1(-FOG_GAIN * shape.gain / 255 * colours.max(axis=1)))
        volume = pyvista.ImageData(dimensions=camera.grid.size)
        actor = scene.add_volume(volume, scalars=light, opacity_unit_distance=1, show_scalar_bar=False, name=name)
        actor.prop.interpolation_type = "linear"


def _as_light(colours: Array, opacity: Array) -> Colours:
    """RGBA in which a dim colour is faint, and not dark, so that it suits any background."""
    brightest = np.maximum(colours.max(axis=1, keepdims=True), 1)
    return np.column_stack([colours * (FULL_LIGHT / brightest), 255 * np.minimum(opacity, 1)]).astype(np.uint8)
