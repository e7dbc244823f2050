"""GROMACS's GRO files. They name no chains and list no bonds, so residues and distances tell where a chain ends."""

from collections.abc import Iterator

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers.backbones import Atoms, backbone, beads, residues_with
from hopfloom.knots.readers.chains import Box, Chain, Frame, is_ring, step_lengths, typical
from hopfloom.knots.readers.lines import Lines, columns, whole_number
from hopfloom.knots.readers.particles import require_few_particles
from hopfloom.knots.readers.periodic import make_box

LAST_OXYGENS = (b"OXT", b"OC2", b"OT2", b"H3T")  # which only the last residue of a chain has
FEWEST_IN_A_RING = 8  # beads of a residue that is a whole molecule; a smaller ring is part of a monomer


def read_gro(lines: Lines) -> Iterator[Frame]:
    while "".join((heading := lines.up_to(2))[1:]).strip():
        require_few_particles(count := whole_number(heading[1], lines.number))
        atoms = _atoms(lines.take(count, "atoms"), lines.number) if count else None
        (row,) = lines.take(1, "boxes")
        sides = columns([row], range(9 if len(row.split()) > 3 else 3), lines.number)[0]
        box = make_box(np.append(sides, np.zeros(6))[[0, 3, 4, 5, 1, 6, 7, 8, 2]])
        yield Frame([]) if atoms is None else _frame(atoms, box)
    if "".join(heading).strip():
        raise HopfloomError(f"line {lines.number} should hold a count of atoms")


def _atoms(rows: list[str], last_line: int) -> Atoms:
    """The fields have fixed widths, and that of a coordinate is the distance between two decimal points."""
    point = rows[0].find(".", 20)
    width = min(max(rows[0].find(".", point + 1) - point, 1), 40)
    layout = np.dtype([("number", "S5"), ("residue", "S5"), ("name", "S5"), ("id", "S5"), ("xyz", f"S{width}", 3)])
    fields = np.array([row.encode("ascii", "replace") for row in rows], f"S{layout.itemsize}").view(layout)
    try:
        numbers, points = fields["number"].astype(np.int64), fields["xyz"].astype(float)
    except ValueError:
        spaced = [" ".join([row[:5], *(row[k : k + width] for k in range(20, 20 + 3 * width, width))]) for row in rows]
        columns(spaced, range(4), last_line)  # names the line
        raise HopfloomError("its atoms are not in the fixed columns of a GRO file") from None
    kinds = np.strings.strip(fields["residue"])
    is_new = np.append(False, (numbers[1:] != numbers[:-1]) | (kinds[1:] != kinds[:-1]))
    return Atoms(points, np.strings.strip(fields["name"]), kinds, numbers, is_new.cumsum())


def _frame(atoms: Atoms, box: Box) -> Frame:
    rows = np.flatnonzero(backbone(atoms))
    is_trace = len(rows) >= 3
    rows = rows if is_trace else np.flatnonzero(beads(atoms))
    points, skips, steps = (
        atoms.points[rows],
        np.diff(atoms.residue_numbers[rows]),
        step_lengths(atoms.points[rows], box),
    )
    starts = np.flatnonzero(np.diff(atoms.residues[rows])) + 1
    is_whole = np.diff(starts, prepend=0, append=len(rows)).min() >= FEWEST_IN_A_RING
    if not (is_whole and all(is_ring(residue, box) for residue in np.split(points, starts))):
        # Residues that are missing make a long step too, but their numbers are skipped.
        ends = steps > 2.2 * typical(steps) * np.maximum(skips, 1)
        ends |= (skips < 0) & (skips != -99_999) & (steps > 1.3 * typical(steps))
        if is_trace:
            ends |= residues_with(atoms, LAST_OXYGENS)[rows[:-1]]
        starts = starts[ends[starts - 1]]
    runs = [run for run in np.split(rows, starts) if len(run) >= 3]
    require_within_limits(len(runs), 0)
    is_polymer = is_trace and bool((atoms.names == b"N").any())
    chains: list[Chain] = []
    for run in runs:
        residues = atoms.residue_numbers[run]
        closed = False if is_polymer and not is_ring(atoms.points[run], box, slack=1.1) else None
        chains.append(
            Chain(str(len(chains) + 1), atoms.points[run], closed, run + 1 if residues[0] == residues[1] else residues)
        )
    return Frame(chains, box, undivided=len(chains) == 1 and not is_polymer)
