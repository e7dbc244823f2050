"""What a world can be exported as. This imports no VTK."""

from typing import Any

from hopfloom.core.world import World, a_world
from hopfloom.render.curves import Curves

SERIES, PAGE = ".pvd", ".html"
TIMELINES = (SERIES, PAGE)  # the formats that hold many ticks
DRAWN = {PAGE: "Web page that plays it", ".glb": "Mesh for Blender", ".stl": "Solid to print", ".svg": "Knot diagram"}
CURVES = {".txt": "Curves as text", ".vect": "Curves for Geomview", ".obj": "Curves as OBJ lines"}
SUFFIXES = (SERIES, ".vti", ".vtp", ".vts", ".vtu", *CURVES, *DRAWN)


def parts_of(world: World[Any]) -> dict[str, str]:
    """The parts of a time series, each with the suffix of its files."""
    parts = {"volume": ".vti"} if a_world(world).grid.dimensions == 3 else {"flat": ".vti", "torus": ".vts"}
    if world.has_strands:
        parts["strands"] = ".vtp"
    elif world.things():
        parts["things"] = ".vtp"
    return parts


def formats_for(world: World[Any]) -> dict[str, str]:
    """The suffixes that `export` takes for this world, each with a title for a menu."""
    if isinstance(world, Curves):
        return DRAWN | {".vtp": "Curves for ParaView"} | CURVES
    titles = {suffix: f"{part.capitalize()} for ParaView" for part, suffix in parts_of(world).items()}
    titles |= {".vtu": "Every node for ParaView", SERIES: "Time series for ParaView"}
    in_space = world.grid.dimensions == 3
    if in_space and world.has_strands:
        return DRAWN | titles | CURVES
    return {suffix: DRAWN[suffix] for suffix in (PAGE, ".glb", *[".stl"] * in_space)} | titles
