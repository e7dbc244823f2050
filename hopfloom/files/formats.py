"""What a world can be exported as. This imports no VTK."""

from typing import Any

from hopfloom.core.world import World, a_world

SERIES = ".pvd"
CURVES = {".txt": "Curves as text", ".vect": "Curves for Geomview", ".obj": "Curves as OBJ lines"}
SUFFIXES = (SERIES, ".vti", ".vtp", ".vts", ".vtu", *CURVES)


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
    titles = {suffix: f"{part.capitalize()} for ParaView" for part, suffix in parts_of(world).items()}
    titles |= {".vtu": "Every node for ParaView", SERIES: "Time series for ParaView"}
    return titles | CURVES if world.has_strands and world.grid.dimensions == 3 else titles
