"""The lane brush: strands abreast, steered along a stroke. In 3D there is just one.

The strands' heads form a straight *front*. It faces a *sector*, the angle between two neighbouring ports, and lies
along the difference of their hops, so it can step along either port and its strands never meet. To face the next
sector it swings about its inner end. Nothing that has been laid is ever changed, so a stroke can come in pieces.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.machine import require_memory
from hopfloom.core.grid import Grid, Points
from hopfloom.worlds.field.painting.stroke import SHAKE, Mark, Stroke, divided
from hopfloom.worlds.field.painting.tracks import beaded, follow
from hopfloom.worlds.field.sites import Sites
from hopfloom.worlds.field.world import matter

QUANTA, BEAD = 80, 40  # two lanes can merge without congestion; hops from bead to bead
SLACK = 0.2  # how far outside its sector a target may lie, so that a shaky hand does not swing the front


class Front(NamedTuple):
    x: float  # the point at its middle
    y: float
    sector: float = -1  # between the ports of this index and the next; -1 until it has set out
    owed: float = 0.5  # the share of a hop that is due to the second port
    travelled: float = 0


class Band(NamedTuple):
    sites: Sites
    spins: NDArray[np.integer]
    travelled: NDArray[np.integer]
    heads: Sites
    front: Front


def lane(stroke: Stroke) -> Mark:
    grid, line, carried = stroke.grid, stroke.line, stroke.carried
    if len(line) == 1 and stroke.direction:  # a dab has no course of its own
        half = grid.directions[grid.nearest_spin(stroke.direction)] * (stroke.radius + 0.5)
        line = grid.nearest_sites(line - half) * grid.scale + [0 * half, 2 * half]
    middle = line[0] + carried["middle"] if carried else grid.nearest_sites(line[:1])[0] * grid.scale
    heading, course = carried.get("heading", np.zeros(1, np.uint8)), np.asarray(carried.get("course", ()))
    if grid.dimensions == 2:
        targets, front = divided(line, 1), Front(*middle.tolist(), *course.tolist())
        require_memory(int(200 * len(targets) * (2 * stroke.radius + 1)), "a stroke this large")
        sites, spins, travelled, heads, front = _steer(grid, front, targets, int(stroke.radius), not stroke.joined)
        quanta, middle, course = np.rint(QUANTA * beaded(travelled / BEAD)), np.array(front[:2]), np.array(front[2:])
    else:
        waits = stroke.joined and np.linalg.norm(line - middle, axis=1).max() < 2 * SHAKE
        targets = middle[None] if waits else divided(np.vstack([middle, line[1:]]), 1)
        sites, spins, heads = follow(grid, targets[None], np.rint(middle[None]).astype(int), heading)
        quanta, middle = np.full(len(sites), QUANTA), heads[0] * grid.scale
    carry = {"middle": middle - stroke.line[-1], "course": course, "heads": heads, "tick": np.array(stroke.field.tick)}
    carry["heading"] = spins[-1:].astype(np.uint8) if len(spins) else heading
    spill = _spill(stroke) if carried else sites[:0]
    blank = np.zeros(len(spill), np.uint8)
    return Mark.on(grid, np.vstack([spill, sites]), matter(np.append(blank, quanta), np.append(blank, spins)), carry)


def _spill(stroke: Stroke) -> Sites:
    """The sites that have flowed straight on from the lane's end since the last piece. They would cut the next bend."""
    grid, spin = stroke.grid, int(stroke.carried["heading"][0])
    ticks = stroke.field.tick - int(stroke.carried["tick"][0])
    hops = np.outer(np.arange(min(ticks, min(grid.shape) // 2) if spin else 0), grid.ports[spin - 1])
    rays = stroke.carried["heads"].reshape(-1, 1, grid.dimensions) + hops
    along = stroke.field.read("spin", grid.nodes(rays).ravel()).reshape(rays.shape[:2]) == spin
    return rays[np.logical_and.accumulate(along, axis=1)]


def _steer(grid: Grid, front: Front, targets: Points, half: int, arrive: bool) -> Band:
    """`half` strands run on each side of the middle one. The front trails each target, unless it must `arrive`."""
    hops: list[list[float]] = (grid.ports * grid.scale).tolist()
    degree, lag = len(hops), 1.5 * (half + 2)  # a target that is nearer may lie inside the tightest turn
    x, y, sector, owed = front.x, front.y, int(front.sector), front.owed
    first_sector = sector
    # Each move is a port, the middle strand's hops, and the extra hops for each strand to its left.
    moves: list[tuple[int, int, int]] = []
    legs = [(*target, lag) for target in targets.tolist()] + [(*targets[-1].tolist(), 0.75)] * arrive
    for target_x, target_y, near in legs:
        while math.hypot(dx := target_x - x, dy := target_y - y) > near:
            if sector < 0:
                first_sector = sector = int(math.atan2(dy, dx) / math.tau * degree // 1) % degree
            left = (sector + 1) % degree
            (rx, ry), (lx, ly) = hops[sector], hops[left]
            to_right, to_left = dx * ly - dy * lx, dy * rx - dx * ry  # the target, in hops of the two ports
            if near == lag and min(to_right, to_left) < -SLACK * max(to_right, to_left):
                port, side = (left, 1) if to_right < to_left else (sector, -1)
                shift = int(degree == 6 or port % 2)  # on oct8, fronts on both sides of an axis are parallel
                move, sector = (port, half * shift + 1, -side * shift), (sector + side) % degree
            elif to_right + to_left < 0.5:
                break
            else:
                owed += min(1, max(0, to_left / (to_right + to_left)))
                move, owed = (left if owed >= 1 else sector, 1, 0), owed % 1
            moves.append(move)
            x, y = x + move[1] * hops[move[0]][0], y + move[1] * hops[move[0]][1]

    ports, middles, extras = np.array(moves, int).reshape(-1, 3).T
    abreast = np.arange(-half, half + 1)
    counts = middles + np.outer(abreast, extras)
    move_of = np.tile(np.arange(len(moves)), len(abreast)).repeat(counts.ravel())
    taken = grid.ports[ports[move_of]]
    across = grid.ports[(first_sector + 1) % degree] - grid.ports[first_sector]
    heads = np.rint(np.array(front[:2]) / grid.scale).astype(int) + np.outer(abreast, across)
    spans = counts @ grid.ports[ports]  # one running sum serves every strand, less the strands before it
    sites = (heads - spans.cumsum(axis=0) + spans).repeat(counts.sum(axis=1), axis=0) + taken.cumsum(axis=0) - taken
    travelled = int(front.travelled) + middles.cumsum()
    moved = Front(x, y, sector, owed, front.travelled + middles.sum())
    return Band(sites, ports[move_of] + 1, travelled[move_of], heads + spans, moved)
