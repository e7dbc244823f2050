"""One tick of a world as PyVista data sets. None of this needs OpenGL."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyvista
from numpy.typing import NDArray

from hopfloom.core.grid import Nodes, Points
from hopfloom.core.world import World
from hopfloom.knots.strands import Strand, topology
from hopfloom.render.curves import Curves
from hopfloom.render.textures import texture
from hopfloom.render.torus import TORUS_MAJOR, torus_surface
from hopfloom.render.view import checked_view

Arrays = dict[str, NDArray[Any]]


def nodes(world: World[Any]) -> Any:
    every = np.arange(world.grid.count, dtype=np.int32)
    cells = pyvista.UnstructuredGrid({pyvista.CellType.VERTEX: every[:, None]}, _in_space(world.grid.points(every)))
    return _described(cells, world, world.exported(None))


def image(world: World[Any]) -> Any:
    grid = world.grid
    box = pyvista.ImageData(dimensions=(*grid.size, 1)[:3], spacing=(*grid.scale, 1)[:3])
    return _described(box, world, _whole_box(world))


def torus(world: World[Any]) -> Any:
    """The world on a torus, with a face for each point of `image`. The torus's centre line is as long as the box."""
    grid = world.grid
    u, v = np.meshgrid(*((np.arange(side + 1) - 0.5) % side / side for side in grid.size))
    surface = pyvista.StructuredGrid()
    surface.points = _in_space(
        np.stack(torus_surface(u, v)[0], -1).reshape(-1, 3) * grid.extent[0] / (2 * np.pi * TORUS_MAJOR)
    )
    surface.dimensions = (*u.shape[::-1], 1)
    return _described(surface, world, _whole_box(world), surface.cell_data, "color")


def strands(world: World[Any]) -> Any:
    """The closed strands and then the cut ones, as polylines inside the box."""
    found = topology(world)
    if not (every := found.strands + found.open_strands):
        return _described(pyvista.PolyData(), world, {})
    pieces = [(number, *piece) for number, strand in enumerate(every) for piece in _pieces(strand)]
    owners, points, nodes, offsets, rings = zip(*pieces, strict=True)
    data, counts = _polylines(points, rings), list(map(len, points))
    data.cell_data["strand"] = np.array(owners, np.int32)
    data.cell_data["knot"] = np.array([strand.label for strand in every])[list(owners)]
    data.cell_data["cut"] = np.array([not every[number].closed for number in owners], np.uint8)
    arrays = {**world.exported(np.concatenate(nodes)), "strand": data.cell_data["strand"].repeat(counts)}
    if world.grid.boundary == "periodic":
        arrays["unwrap"] = np.repeat(offsets, counts, axis=0)
    return _described(data, world, arrays)


def _pieces(strand: Strand) -> Iterator[tuple[Points, Nodes, Points, bool]]:
    """A strand's parts in each repeat of a periodic box, each running on to the first point beyond the edge.

    Each has its points, its nodes, the move that takes it back to its place on `path`, and whether it is a ring.
    """
    path, nodes, repeats = strand.path, strand.nodes, strand.polygon // strand.period
    if strand.grid.boundary != "periodic" or not (repeats.any() or any(strand.winding)):
        yield path, nodes, np.zeros(path.shape[1]), strand.closed
        return
    if strand.closed:
        path, nodes = np.vstack([path, path[0] + strand.grid.extent * strand.winding]), np.append(nodes, nodes[0])
    starts = [0, *np.flatnonzero(np.diff(repeats, axis=0).any(axis=1)) + 1]
    for start, end in itertools.pairwise([*starts, len(path)]):
        offset = strand.grid.extent * repeats[start]
        yield path[start : end + 1] - offset, nodes[start : end + 1], offset, False


def bare_curves(curves: Curves) -> Any:
    data = _polylines(curves.lines, curves.closed)
    data.points = np.concatenate(curves.lines)  # in full precision, since they may lie far from the origin
    data.cell_data["strand"] = np.arange(len(curves.lines), dtype=np.int32)
    if curves.core:
        first, last = curves.core
        data.point_data["core"] = np.isin(np.arange(data.n_points), range(first, last + 1)).astype(np.uint8)
    return data


def _polylines(curves: Sequence[Points], closed: Sequence[bool]) -> Any:
    """A cell for each curve. One of a single point, such as a vortex in a flat world, has that point twice."""
    cells, first = list[Any](), 0
    for curve, is_ring in zip(curves, closed, strict=True):
        count = len(curve) + (is_ring or len(curve) == 1)
        cells += [[count], first + np.arange(count) % len(curve)]
        first += len(curve)
    return pyvista.PolyData(_in_space(np.concatenate(curves)), lines=np.concatenate(cells))


def things(world: World[Any]) -> Any:
    """All the world's things as one set of points. A thing gets 0 in a field that only other things have."""
    kinds = world.things()
    fields = {name: records.dtype[name] for records in kinds.values() for name in records.dtype.names or ()}
    arrays = {
        name: np.concatenate(
            [r[name] if name in (r.dtype.names or ()) else np.zeros(len(r), t) for r in kinds.values()]
        )
        for name, t in fields.items()
    }
    arrays["thing"] = np.arange(len(kinds), dtype=np.uint8).repeat(list(map(len, kinds.values())))
    if "vx" in arrays:
        arrays["velocity"] = np.column_stack([arrays.pop("vx"), arrays.pop("vy")])
    data = pyvista.PolyData(_in_space(np.column_stack([arrays.pop("x"), arrays.pop("y")])))
    data.field_data["things"] = list(kinds)
    return _described(data, world, arrays, shown="thing")


def _whole_box(world: World[Any]) -> Arrays:
    """The exported arrays with a value for every place of the box, also those between the sites."""
    grid, arrays = world.grid, world.exported(None)
    if grid.dimensions == 2:
        arrays["color"] = texture(world, checked_view(world).color).reshape(-1, 3)
    is_site = grid.spread(np.ones(grid.count, np.uint8))
    boxes = {
        name: (grid.spread if name in world.discrete_arrays else grid.filled)(each) for name, each in arrays.items()
    }
    return {name: box.reshape(-1, *box.shape[grid.dimensions :]) for name, box in (boxes | {"site": is_site}).items()}


def _in_space(vectors: NDArray[Any]) -> NDArray[np.float32]:
    return np.pad(vectors.astype(np.float32), [(0, 0), (0, 3 - vectors.shape[1])])


def _described(data: Any, world: World[Any], arrays: Arrays, holder: Any = None, shown: str = "") -> Any:
    """The arrays go on the points, or in `holder`. The one `shown`, or else the first, is what ParaView colours by."""
    holder, shown = data.point_data if holder is None else holder, shown or world.main_array
    if data.n_points:
        for name, values in arrays.items():
            holder.set_array(_in_space(values) if values.shape[1:] == (2,) else values, name)
        holder.active_scalars_name = shown if shown in arrays else next(iter(arrays))
        if vectors := [name for name, values in arrays.items() if values.ndim == 2 and values.dtype.kind == "f"]:
            holder.active_vectors_name = vectors[0]
    data.field_data.update({name: np.array([n]) for name, n in {"tick": world.tick, **world.books()}.items()})
    return data


PARTS = {"volume": image, "flat": image, "torus": torus, "strands": strands, "things": things}
