"""Picks the atoms that trace a polymer: one for each residue of a protein or a nucleic acid, or else every bead."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Points
from hopfloom.knots.readers.chains import Integers

Names = NDArray[np.bytes_]
Mask = NDArray[np.bool_]

# Where a residue has several, the first is taken. BB and BB1 are the backbone beads of the Martini model.
TRACED = (b"CA", b"BB", b"P", b"C4'", b"C4*", b"C3'", b"C3*", b"BB1")
SUGAR = (b"C4'", b"C4*")
BASES = [
    kind + base + end for kind in (b"", b"D", b"R") for base in b"A C G T U I".split() for end in (b"", b"3", b"5")
]
NUCLEOTIDES = [*BASES, b"ADE", b"CYT", b"GUA", b"THY", b"URA"]
WATERS = b"HOH DOD H2O WAT SOL TIP TIP3 TIP4 TIP5 SPC SPCE T3P T4P W WF PW"
IONS = b"ION NA NA+ Na+ SOD CL CL- Cl- CLA K K+ POT MG MG2+ CA CA2+ CAL ZN ZN2 ZN2+ MN FE CU NI CO CD LI CS RB BR IOD"
SOLVENT = [*WATERS.split(), *IONS.split()]


class Atoms(NamedTuple):
    """The atoms of one frame, with an entry for each in every array."""

    points: Points
    names: Names
    residue_names: Names
    residue_numbers: Integers
    residues: Integers  # counts up by one at each new residue


def among(names: Names, wanted: list[bytes] | tuple[bytes, ...]) -> Mask:
    """As `numpy.isin`, but quick for names of at most eight bytes."""
    known, codes = np.sort(np.array(wanted, "S8").view(np.uint64)), names.astype("S8").view(np.uint64)
    return known[known.searchsorted(codes).clip(max=len(known) - 1)] == codes


def residues_with(atoms: Atoms, names: tuple[bytes, ...]) -> Mask:
    """For each atom, whether its residue has an atom with one of the names."""
    return np.bincount(atoms.residues, among(atoms.names, names))[atoms.residues] > 0


def backbone(atoms: Atoms) -> Mask:
    """The alpha carbon of each amino acid, and the phosphorus or else a sugar carbon of each nucleotide."""
    found, is_traced = np.zeros(len(atoms.names), bool), among(atoms.residue_names, SOLVENT)
    sizes = np.bincount(atoms.residues[~is_traced])
    for name in TRACED:
        if (chosen := (atoms.names == name) & ~is_traced).any():
            if name not in (b"CA", b"BB"):  # lipids have phosphorus too
                chosen &= among(atoms.residue_names, NUCLEOTIDES) | residues_with(atoms, SUGAR)
            found |= chosen
            is_traced |= np.bincount(atoms.residues, chosen)[atoms.residues] > 0
    # In a model of beads, one kind of bead may be named CA by chance.
    traced = np.count_nonzero(np.bincount(atoms.residues[found]))
    are_beads = traced < 3 or (sizes.max() == 1 and traced < 0.9 * sizes.sum())
    return np.zeros_like(found) if are_beads else found


def beads(atoms: Atoms) -> Mask:
    """All but the solvent, and but the hydrogens of an all-atom model."""
    found = ~among(atoms.residue_names, SOLVENT)
    initials = np.strings.lstrip(atoms.names, b"0123456789").astype("S1")
    return found & (initials != b"H") if (initials[found] == b"C").any() else found
