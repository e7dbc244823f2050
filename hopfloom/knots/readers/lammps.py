"""LAMMPS dumps and data files."""

import re
from collections.abc import Iterator

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.readers.chains import Box, Frame
from hopfloom.knots.readers.lines import Lines, columns, whole_number
from hopfloom.knots.readers.particles import bonded_chains, require_few_particles, unbonded_frame, walk_bonds
from hopfloom.knots.readers.periodic import make_box

HEADER = ("atoms", "bonds", "xhi", "yhi", "zhi", "yz", "avec", "bvec", "cvec")  # the last words of its lines
# For each atom style: the column of the molecule, that of x, and the number of columns before any image flags.
STYLES = {
    **dict.fromkeys(("angle", "bond", "molecular"), (1, 3, 6)),
    "atomic": (None, 2, 5),
    "bpm/sphere": (1, 5, 8),
    "charge": (None, 3, 6),
    "dipole": (None, 3, 9),
    "ellipsoid": (None, 4, 7),
    "full": (1, 4, 7),
    "hybrid": (None, 2, 0),  # its width depends on the styles that it combines
    "sphere": (None, 4, 7),
}


def read_dump(lines: Lines) -> Iterator[Frame]:
    count, box, origin, is_pending = None, None, np.zeros(3), False
    for line in lines:
        words = line.split()
        if words[:4] == ["ITEM:", "NUMBER", "OF", "ATOMS"]:
            require_few_particles(count := whole_number(lines.take(1, "counts of atoms")[0], lines.number))
        elif words[:3] == ["ITEM:", "BOX", "BOUNDS"]:
            box, origin = _dumped_box(words[3:], lines)
        elif words[:2] == ["ITEM:", "ATOMS"] and count is not None:
            yield _dumped_atoms(words[2:], lines, count, box, origin)
            count, is_pending = None, False
        elif words[:2] in (["ITEM:", "TIMESTEP"], ["ITEM:", "TIME"], ["ITEM:", "UNITS"]):
            is_pending = bool(lines.take(1, "times"))
        elif words[:1] == ["ITEM:"]:
            raise HopfloomError(f"line {lines.number} starts {' '.join(words[1:])}, and only a dump of atoms is read")
        elif words and not words[0].startswith("#"):
            raise HopfloomError(f"line {lines.number} should start with ITEM:, so the count of atoms may be wrong")
    if is_pending:
        raise HopfloomError("it ends before the atoms of its last frame")


def _dumped_box(words: list[str], lines: Lines) -> tuple[Box, Points]:
    """The box and its origin."""
    width = 4 if "abc" in words else 3 if "xy" in words else 2
    bounds = columns(lines.take(3, "bounds of the box"), range(width), lines.number)
    faces = [word == "pp" for word in words if re.fullmatch("[pfsm]{2}", word)]
    periodic = faces if len(faces) == 3 else True
    if width == 4:
        return make_box(bounds[:, :3], periodic), bounds[:, 3]
    xy, xz, yz = bounds[:, 2] if width == 3 else (0, 0, 0)
    # A dump gives the upright box round a slanted one.
    low = bounds[:, 0] - [min(0, xy, xz, xy + xz), min(0, yz), 0]
    x, y, z = bounds[:, 1] - [max(0, xy, xz, xy + xz), max(0, yz), 0] - low
    return make_box([[x, 0, 0], [xy, y, 0], [xz, yz, z]], periodic), low


def _dumped_atoms(names: list[str], lines: Lines, count: int, box: Box | None, origin: Points) -> Frame:
    kind = next((kind for kind in ("u", "su", "", "s") if all(axis + kind in names for axis in "xyz")), None)
    if kind is None:
        raise HopfloomError(f"line {lines.number} names no columns x y z, xu yu zu, xs ys zs or xsu ysu zsu")
    wanted = [axis + kind for axis in "xyz"] + [name for name in ("id", "mol", "ix", "iy", "iz") if name in names]
    values = columns(lines.take(count, "atoms"), [names.index(name) for name in wanted], lines.number)
    points, whole = values[:, :3], dict(zip(wanted[3:], values[:, 3:].T.astype(np.int64), strict=True))
    wrapped = "u" not in kind
    if "s" in kind:
        if box is None:
            raise HopfloomError("its coordinates are scaled by a box, and it has none")
        points = origin + points @ box.vectors
    if wrapped and box is not None and {"ix", "iy", "iz"} <= whole.keys():
        images = np.column_stack([whole["ix"], whole["iy"], whole["iz"]])
        points, wrapped = points + images @ box.vectors, not images.any()
    return unbonded_frame(points, whole.get("id"), whole.get("mol"), box)._replace(wrapped=wrapped, gaps=False)


def read_data(lines: Lines) -> Iterator[Frame]:
    header: dict[str, list[str]] = {}
    atoms, bonds, molecule = None, np.empty((0, 2)), None
    lines.up_to(1)  # the title
    for line in lines:
        text, _, comment = line.partition("#")
        words = text.split()
        if words == ["Atoms"]:
            rows = _section(lines, header, "atoms")
            molecule, wanted = _atom_columns(rows[0] if rows else "", [*comment.split(), ""][0], "bonds" in header)
            atoms = columns(rows, wanted, lines.number)
        elif words == ["Bonds"]:
            bonds = columns(_section(lines, header, "bonds"), (2, 3), lines.number)
        elif words and words[-1] in HEADER and words != ["0", "bonds"]:
            header.setdefault(words[-1], words[:-1])
    if atoms is None or ("bonds" in header and not len(bonds)):
        raise HopfloomError(f"it has no section {'Atoms' if atoms is None else 'Bonds'}")

    box, ids, images = _data_box(header), atoms[:, 0].astype(np.int64), atoms[:, 5:]
    points = atoms[:, 2:5] + images @ box.vectors if images.any() else atoms[:, 2:5]
    molecules = None if molecule is None else atoms[:, 1].astype(np.int64)
    if len(bonds):
        frame = Frame(bonded_chains(points, ids, walk_bonds(bonds.astype(np.int64)), molecules), box)
    else:
        frame = unbonded_frame(points, ids, molecules, box)
    yield frame._replace(wrapped=not images.any(), gaps=False)


def _section(lines: Lines, header: dict[str, list[str]], what: str) -> list[str]:
    if what not in header:
        raise HopfloomError(f"its header does not say how many {what} there are")
    require_few_particles(count := whole_number(" ".join(header[what]), lines.number))
    first = next((line for line in lines if line.partition("#")[0].strip()), "") if count else ""
    return [first, *lines.take(count - 1, f"other {what}")] if count else []


def _atom_columns(row: str, style: str, has_bonds: bool) -> tuple[int | None, list[int]]:
    """The column of the molecule, and those of id, molecule, x, y, z and any image flags."""
    words = row.partition("#")[0].split()
    if style not in STYLES:  # an older file does not name its style, so its columns tell
        has_molecules = has_bonds or "".join(words[2:3]).isdigit()
        fitting = ("atomic", "bond", "full") if has_molecules else ("atomic", "charge", "sphere")
        style = next((name for name in fitting if len(words) - STYLES[name][2] in (0, 3)), "")
        if not style:
            raise HopfloomError(f"its atom style is none of {', '.join(sorted(STYLES))}; name it as in 'Atoms # full'")
    molecule, x, width = STYLES[style]
    images = range(width, width + 3) if len(words) == width + 3 else ()
    return molecule, [0, molecule or 0, x, x + 1, x + 2, *images]


def _data_box(header: dict[str, list[str]]) -> Box:
    try:
        if "avec" in header:
            return make_box([[float(word) for word in header[name]] for name in ("avec", "bvec", "cvec")])
        x, y, z = (float(high) - float(low) for low, high, _ in (header.get(f"{a}hi", ["0"] * 3) for a in "xyz"))
        xy, xz, yz = map(float, header.get("yz", ["0"] * 3)[:3])
    except (ValueError, KeyError) as error:
        raise HopfloomError(f"the box in its header cannot be read: {error}") from error
    return make_box([[x, 0, 0], [xy, y, 0], [xz, yz, z]])
