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
from hopfloom.render.figures import caption_of
from hopfloom.render.gl import has_screen
from hopfloom.render.levels import require_level_reached
from hopfloom.render.meshes import surface_of, to_polydata
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.quantities import legend_of
from hopfloom.render.raster.renderer import aim
from hopfloom.render.raster.solids import MATERIAL, lamps
from hopfloom.render.shapes import Shape
from hopfloom.render.style import Legend
from hopfloom.render.view import View, view_of

HULL = 1.35  # the radius of the hull that cuts the gaps round a tube, in the tube's own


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
        _annotate(
            scene, subject, chosen, "black" if chosen.paleness > 0.5 or chosen.background == TRANSPARENT else "white"
        )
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
    elif isinstance(shape, shapes.Lines) and len(starts := np.flatnonzero(shape.following >= 0)):
        points, pairs = camera.place(shape.points, shape.lift), np.column_stack([starts, shape.following[starts]])
        if camera.mode == "flat":  # a line is cut where it wraps round
            pairs = pairs[np.ptp(points[pairs], axis=1).max(axis=1) < camera.radius]
        mesh = pyvista.PolyData(points, lines=np.pad(pairs, [(0, 0), (1, 0)], constant_values=2))
        scene.add_mesh(mesh, scalars=np.array(shape.colours, np.uint8), rgb=True, lighting=False, name=name)
    elif isinstance(shape, shapes.Stars) and len(shape.points):
        points = camera.place(shape.points, shape.lift)
        scene.add_points(points, scalars=np.array(shape.colours), rgb=True, lighting=False, point_size=2, name=name)
    elif isinstance(shape, shapes.Fog) and shape.colours.any():
        colours = camera.grid.filled(shape.colours).reshape(-1, 3)
        opacity = -255 * np.expm1(-shape.gain * (colours.max(axis=1) / 255) ** 2)
        volume = pyvista.ImageData(dimensions=camera.grid.size)
        scene.add_volume(
            volume, scalars=np.column_stack([colours, opacity]).astype(np.uint8), opacity_unit_distance=1, name=name
        )


def _annotate(scene: Any, world: World[Any], view: View, ink: str) -> None:
    if view.caption:
        scene.add_text(caption_of(world, view), position="upper_edge", font_size=14, color=ink, name="caption")
    if view.axes:
        scene.add_axes(color=ink, xlabel="x", ylabel="y", zlabel="z")
        hidden = dict.fromkeys((f"{side}_axis_visibility" for side in ("top", "bottom", "left")), False)
        scene.add_legend_scale(color=ink, legend_visibility=False, label_format="%.3g", **hidden)
    if view.colorbar:
        _add_colour_bar(scene, legend_of(world, view), ink)


def _add_colour_bar(scene: Any, legend: Legend, ink: str) -> None:
    import pyvista

    table = pyvista.LookupTable(
        values=np.pad(legend.colours, [(0, 0), (0, 1)], constant_values=255), scalar_range=(0, 1)
    )
    table.annotations = dict(zip(np.linspace(0, 1, len(legend.labels)).tolist(), legend.labels, strict=True))
    mapper = pyvista.DataSetMapper(pyvista.PolyData())
    mapper.lookup_table = table
    layout = {"position_x": 0.25, "position_y": 0.06, "width": 0.5, "height": 0.1, "title_font_size": 16}
    scene.add_scalar_bar(legend.title, mapper=mapper, n_labels=0, color=ink, **layout)
