"""PDB and mmCIF files, through the gemmi library. Each model is a frame."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.readers.backbones import Atoms, Mask, among, backbone, beads
from hopfloom.knots.readers.chains import Box, Chain, Frame, Integers, is_ring, step_lengths, typical
from hopfloom.knots.readers.lines import Lines, columns
from hopfloom.knots.readers.particles import bonded_chains, require_few_particles, walk_bonds
from hopfloom.knots.readers.periodic import is_cut, make_box

if TYPE_CHECKING:
    import gemmi

PEPTIDE_STEP, NUCLEIC_STEP = 4.3, 8.0  # the most, in ångströms, between the traced atoms of bonded residues
COVALENT_BOND = 1.9
_MISPLACED_ATOM = re.compile(r"[^A-Z#].{0,9}(ATOM|HETATM)")
_COORDINATES = re.compile(r"(?:(?=.{4}\.) *-?\d+\.\d{3}){3}", re.ASCII)  # as they are nearly always written


def read_pdb(lines: Lines) -> Iterator[Frame]:
    """gemmi is given one model at a time, so that a long trajectory takes little memory."""
    import gemmi

    cell, bonds = "", _bonds_of(lines)
    records: list[str] = []
    for line in itertools.chain(lines, ["END"]):
        if not line.isascii():  # gemmi counts columns in bytes
            line = line.replace("\xa0", " ").encode("ascii", "replace").decode()
        if line.startswith(("ATOM", "HETATM")):
            if not _COORDINATES.match(line, 30):
                _require_coordinates(line, lines.number)
            records.append(line)
            if len(records) % 100_000 == 0:
                require_few_particles(len(records))
        elif _MISPLACED_ATOM.match(line):
            raise HopfloomError(
                f"line {lines.number} has something before its ATOM or HETATM, which shifts its columns"
            )
        elif line.startswith("TER") and records:
            records.append(line)
        elif line.startswith("CRYST1"):
            cell = line
        elif line.startswith(("END", "MODEL")) and records:
            with _reading("PDB"):
                structure = gemmi.read_pdb_string(cell + "".join(records), max_line_length=72, split_chain_on_ter=True)
                frame = _frame(structure, bonds)
            yield frame
            records.clear()


def read_mmcif(lines: Lines) -> Iterator[Frame]:
    import gemmi

    with _reading("mmCIF"):
        blocks = [block for block in gemmi.cif.read_string(lines.whole()) if block.find_values("_atom_site.Cartn_x")]
        if not blocks:
            raise HopfloomError("it is a CIF file with no _atom_site.Cartn_x, and only the mmCIF of a polymer is read")
        for structure in map(gemmi.make_structure_from_block, blocks):
            for model in structure:
                single = gemmi.Structure()
                single.cell = structure.cell
                single.add_model(model)
                yield _frame(single, [])


@contextlib.contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except HopfloomError:
        raise
    except (RuntimeError, ValueError, IndexError, OverflowError) as error:
        raise HopfloomError(f"cannot read it as {kind}: {error}") from error


def _require_coordinates(line: str, number: int) -> None:
    """gemmi would take a damaged number as 0, or read as much of it as it can."""
    fields = [line[start : start + 8].strip().replace(" ", "_") or "_" for start in (30, 38, 46)]
    try:
        columns([" ".join(fields)], range(3), number)
    except HopfloomError as error:
        raise HopfloomError(f"line {number} lacks x, y and z in columns 31 to 54, where a PDB file has them") from error


def _bonds_of(lines: Lines) -> list[tuple[int, int]]:
    """The CONECT records, which follow the last model and hold for all."""
    bonds = []
    for line in lines.preview():
        if line.startswith("CONECT"):
            fields = [line[start : start + 5].strip() for start in range(6, 31, 5)]
            first, *others = [int(field) for field in fields if field.isdecimal()] or [0]
            bonds += [(first, other) for other in others]
            require_few_particles(len(bonds) // 4)
    return bonds


def _frame(structure: "gemmi.Structure", bonds: list[tuple[int, int]]) -> Frame:
    import gemmi

    if not len(structure) or not structure[0].count_atom_sites():
        return Frame([])
    flat: Any = gemmi.FlatStructure(structure)
    flat.strings_as_numbers = False
    parts = np.repeat(np.arange(len(structure[0])), [part.count_atom_sites() for part in structure[0]])
    serials = flat.serials.astype(np.int64)
    # gemmi gathers atoms by residue number, which mixes two chains that have no names. The serial numbers part them.
    order = serials.argsort(kind="stable")
    is_numbered = np.diff(serials[order]).all()
    if not is_numbered or step_lengths(flat.pos[order]).sum() >= step_lengths(flat.pos).sum():
        order = np.arange(len(serials))
    parts, labels, numbers = parts[order], flat.chain_ids[order], flat.resnums[order].astype(np.int64)
    is_new = np.diff(np.column_stack([parts, numbers, flat.icodes[order]]), axis=0, prepend=-1).any(axis=1)
    atoms = Atoms(flat.pos[order], flat.atom_names[order], flat.residue_names[order], numbers, is_new.cumsum())
    is_kept = _is_first_place(atoms, flat.altlocs[order])
    box = make_box(np.array(structure.cell.orth.mat).T) if structure.cell.is_crystal() else None

    is_ligand = flat.entity_type[order] > gemmi.EntityType.Polymer.value
    is_hetero = (flat.het_flags[order] == ord("H")) & (flat.entity_type[order] != gemmi.EntityType.Polymer.value)
    traced = np.flatnonzero(backbone(atoms) & is_kept & ~is_ligand)
    is_beads = len(traced) < 3
    rows = np.flatnonzero(beads(atoms) & is_kept) if is_beads else traced
    if bonds and is_numbered and len(rows):
        ids = serials[order][rows]
        inner = np.array(bonds)[np.isin(bonds, ids).all(axis=1)]
        if np.isin(ids, inner).all():  # a model of beads, whose file lists every bond
            chains = bonded_chains(atoms.points[rows], ids, walks := walk_bonds(inner))
            names = [labels[rows[(ids == numbers[0]).argmax()]].decode(errors="replace") for numbers, _ in walks]
            chains = [chain._replace(name=name) for chain, name in zip(chains, names, strict=True)]
            return Frame(_named_apart(chains), box, wrapped=False)
    if not is_beads:
        rows = rows[~is_hetero[rows] | _is_bonded(atoms, rows, box)]

    chains = [
        Chain(labels[run[0]].decode(errors="replace"), atoms.points[run], _is_cyclic(atoms, run, box), numbers[run])
        for run in _runs(rows, labels, parts, atoms, box)
    ]
    if is_beads:
        chains = [chain._replace(closed=None) for chain in chains]
    return Frame(_named_apart(chains), box, wrapped=False, undivided=is_beads and len(chains) == 1)


def _is_first_place(atoms: Atoms, places: Integers) -> Mask:
    """False for each alternate place of an atom but the first."""
    is_first, alternates = places == 0, np.flatnonzero(places)
    keys = np.column_stack([atoms.residues[alternates], atoms.names[alternates].astype("S8").view(np.int64)])
    if len(alternates):
        is_first[alternates[np.unique(keys, axis=0, return_index=True)[1]]] = True
    return is_first


def _is_bonded(atoms: Atoms, rows: Integers, box: Box | None) -> Mask:
    """Whether each traced atom is next to the one before or after it, as a modified residue is and a ligand is not."""
    reach = np.where(atoms.names[rows] == b"CA", PEPTIDE_STEP, NUCLEIC_STEP)
    steps = step_lengths(atoms.points[rows], box)
    is_near = steps <= np.maximum(np.minimum(reach[1:], reach[:-1]), 1.15 * typical(steps, 0.8))
    return np.append(is_near, False) | np.append(False, is_near)


def _runs(rows: Integers, labels: Any, parts: Integers, atoms: Atoms, box: Box | None) -> list[Integers]:
    """The rows of each chain. One ends at a new name, at TER, and where the numbers start again somewhere else."""
    steps, numbers = step_lengths(atoms.points[rows], box), atoms.residue_numbers
    restarts = (np.diff(numbers[rows]) < 0) & (steps > 1.5 * typical(steps))
    ends = (np.diff(parts[rows]) != 0) | (restarts & (numbers[rows[1:]] <= max(1, numbers[rows[:1]].sum())))
    runs: list[Integers] = []
    for run in np.split(rows, np.flatnonzero(ends) + 1):
        if len(run) < 3:
            continue
        # Some programs write TER at each gap, and then the numbers skip.
        last = runs[-1][-1] if runs else run[0]
        goes_on = labels[run[0]] and labels[run[0]] == labels[last] and numbers[run[0]] > numbers[last] + 1
        runs.append(np.append(runs.pop(), run) if goes_on else run)
    return runs


def _is_cyclic(atoms: Atoms, run: Integers, box: Box | None) -> bool | None:
    """Whether the last residue is bonded to the first. Of a bare trace whose ends are neighbours, that is unknown."""
    if box is not None and not is_cut(Chain("", atoms.points[run], False, atoms.residue_numbers[run]), box):
        box = None  # in a crystal, one end may touch the other end of a neighbour
    ends = atoms.residues[run[[0, -1]]]
    first, last = map(slice, atoms.residues.searchsorted(ends), atoms.residues.searchsorted(ends, "right"))
    start = atoms.points[first][among(atoms.names[first], (b"N", b"P"))]
    end = atoms.points[last][among(atoms.names[last], (b"C", b"O3'"))]
    if len(end) and (len(start) or atoms.names[run[0]] != b"CA"):
        return bool((step_lengths(np.vstack([end[:1], start[:1]]), box) < COVALENT_BOND).any())
    return None if is_ring(atoms.points[run], box, slack=1.1) else False


def _named_apart(chains: list[Chain]) -> list[Chain]:
    """A chain with no name gets its number, and the second chain named A becomes A.2."""
    seen: Counter[str] = Counter()
    named = []
    for number, chain in enumerate(chains, 1):
        seen[name := chain.name or str(number)] += 1
        named.append(chain._replace(name=name if seen[name] == 1 else f"{name}.{seen[name]}"))
    return named
