"""Structures and trajectories: each format is read as it declares its columns, order, bonds and box."""

import bz2
import functools
import gzip
import json
import lzma
import tracemalloc
import zipfile
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest

import hopfloom as hl
from hopfloom.knots.geometry import resample
from hopfloom.knots.readers import chains_of_arrays, read_frames

DATA = Path(__file__).parents[1] / "data" / "curves"
MOLECULES = Path(__file__).parents[3] / "shared" / "molecules"
TREFOIL = np.load(DATA / "ring.npy")
TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
CIRCLE = 4 * np.column_stack([np.cos(TURN), np.sin(TURN), 0 * TURN])
HOPF = [CIRCLE, CIRCLE[:, [0, 2, 1]] + [4, 0.1, 0]]
HELIX = np.column_stack([2.3 * np.cos(1.745 * np.arange(12)), 2.3 * np.sin(1.745 * np.arange(12)), 1.5 * np.arange(12)])


@pytest.fixture
def read(tmp_path):
    def read(content, box=None, name="file"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_frames(tmp_path / name, box))

    return read


def assert_shape(chains, expected, tolerance=0.01):
    """The chains are the expected ones, all moved by one vector."""
    assert [len(chain.points) for chain in chains] == [len(curve) for curve in expected]
    offsets = np.vstack([chain.points for chain in chains]) - np.vstack(expected)
    assert np.ptp(offsets, axis=0).max() < tolerance


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def atom(serial, name, residue, chain, number, point, record="ATOM", place=" ", insertion=" "):
    coordinates = "".join(f"{value:8.3f}" for value in point)
    return (
        f"{record:6}{serial:5}  {name:3}{place}{residue:>3} {chain}{number:4}{insertion}   {coordinates}  1.00  0.00\n"
    )


def trace(points, chain="A", first=1, name="CA", residue="ALA", record="ATOM", serial=1):
    return "".join(atom(serial + k, name, residue, chain, first + k, point, record) for k, point in enumerate(points))


class System:
    """Chains wrapped in a box, as each program would save them, with the rows shuffled where a format has ids."""

    def __init__(self, curves, box, rng, closed=True):
        self.box, self.closed = box, closed
        fractions = (np.vstack(curves) + rng.uniform(-40, 40, 3)) @ np.linalg.inv(box)
        self.images, self.scaled = np.floor(fractions).astype(int), fractions % 1
        self.points, self.order = self.scaled @ box, rng.permutation(len(fractions))
        self.sizes = [len(curve) for curve in curves]
        self.molecules = np.repeat(np.arange(len(curves)) + 1, self.sizes)
        pieces = np.split(np.arange(len(fractions)), np.cumsum(self.sizes)[:-1])
        bonds = np.vstack([np.column_stack([ids, np.roll(ids, -1)])[: None if closed else -1] for ids in pieces])
        self.bonds = rng.permuted(rng.permutation(bonds), axis=1)

    def dump(self, names="x y z", values=None):
        (x, _, _), (xy, y, _), (xz, yz, z) = self.box
        low, high = min(0, xy, xz, xy + xz), max(0, xy, xz, xy + xz)
        bounds = lines([(low, x + high, xy), (min(0, yz), y + max(0, yz), xz), (0, z, yz)])
        rows = lines(
            ("C", *(self.points if values is None else values)[k], self.molecules[k], k + 1) for k in self.order
        )
        return (
            f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(self.order)}\nITEM: BOX BOUNDS xy xz yz pp pp pp\n{bounds}"
            f"ITEM: ATOMS element {names} mol id\n{rows}"
        )

    def scaled_dump(self):
        return self.dump("xs ys zs", self.scaled)

    def flagged_dump(self):
        return self.dump("x y z ix iy iz", np.hstack([self.points, self.images]))

    def data(self):
        """Its image flags are all 0, as many tools leave them."""
        (x, _, _), (xy, y, _), (xz, yz, z) = self.box
        atoms = lines((k + 1, self.molecules[k], 1, 0.0, *self.points[k], 0, 0, 0) for k in self.order)
        bonds = lines((k, 1, *pair + 1) for k, pair in enumerate(self.bonds, 1))
        return (
            f"LAMMPS data\n\n{len(self.order)} atoms\n{len(self.bonds)} bonds\n\n0 {x} xlo xhi\n0 {y} ylo yhi\n"
            f"0 {z} zlo zhi\n{xy} {xz} {yz} xy xz yz\n\nMasses\n\n1 1.0\n\nAtoms\n\n{atoms}\nBonds\n\n{bonds}"
        )

    def xyz(self):
        lattice = " ".join(map(str, self.box.ravel()))
        rows = lines((self.molecules[k], "C", k, *self.points[k]) for k in self.order)
        return f'{len(self.order)}\nProperties=mol:I:1:species:S:1:id:I:1:pos:R:3 Lattice="{lattice}"\n{rows}'

    def gro(self):
        rows = "".join(
            f"{self.molecules[k]:5}POL      B{k + 1:5}{x:10.5f}{y:10.5f}{z:10.5f}\n"
            for k, (x, y, z) in enumerate(self.points)
        )
        water = "  900SOL     OW  900   1.00000   1.00000   1.00000\n"
        return f"title\n{len(self.points) + 1}\n{rows}{water}{lines([self.box.ravel()[[0, 4, 8, 1, 2, 3, 5, 6, 7]]])}"

    def gsd(self, path):
        (x, _, _), (xy, y, _), (xz, yz, z) = self.box
        frame = gsd.hoomd.Frame()
        frame.configuration.box = [x, y, z, xy / y, xz / z, yz / z]
        frame.particles.N, frame.particles.position = len(self.points), self.points
        frame.bonds.N, frame.bonds.group = len(self.bonds), self.bonds
        with gsd.hoomd.open(path, "w") as file:
            file.extend([frame, frame])
        return path.read_bytes()


def random_box(rng, low, high, is_slanted):
    sides = rng.uniform(low, high, 3)
    return np.diag(sides) + is_slanted * np.tril(rng.uniform(-0.4, 0.4, (3, 3)) * sides, -1)


def turned(curves, rng):
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return [curve @ turn for curve in curves]


@functools.cache
def evenly(name, points):
    """A knot or link with steps of length 1."""
    curves = hl.curves(name)
    step = sum(np.linalg.norm(np.diff(curve, axis=0), axis=1).sum() for curve in curves) / points
    return [resample(curve, step) / step for curve in curves]


@pytest.mark.parametrize("form", ["dump", "scaled_dump", "flagged_dump", "data", "xyz", "gro", "gsd"])
def test_wrapped_and_shuffled_chains_come_back_whole(read, tmp_path, form):
    rng = np.random.default_rng(1)
    shapes = [evenly("3_1", 90), evenly("8_19", 160), HOPF, evenly("borromean", 120), evenly("chain:5", 150)]
    for trial in range(30):
        curves = turned(shapes[trial % 5], rng)
        size = max(np.ptp(curve, axis=0).max() for curve in curves)
        # A knot may be larger than its box, and so may a chain of rings.
        box = random_box(rng, *((0.6 * size, size) if len(curves) == 1 else (2.2 * size, 3 * size)), trial % 2)
        closed = len(curves) > 1 or trial % 3 > 0
        curves = curves if closed else [curves[0][:-20]]
        system = System(curves, box, rng, closed)
        chains = read(system.gsd(tmp_path / "a.gsd") if form == "gsd" else getattr(system, form)())[-1]
        assert_shape(chains, curves)
        assert {chain.closed for chain in chains} == {closed if form in ("data", "gsd") else None}


def test_rings_stay_linked_in_a_box_that_hardly_holds_them(read):
    rng = np.random.default_rng(2)
    for _ in range(20):
        chains = read(System(HOPF, np.diag([7.5, 9, 9]), rng).dump())[0]
        assert abs(hl.linking([chain.points for chain in chains])[0, 1]) == 1


def test_unwrapped_rings_in_different_images_are_brought_together(read):
    system = System(HOPF, np.diag([30.0, 30, 30]), np.random.default_rng(0))
    assert_shape(read(system.dump("xu yu zu", np.vstack([HOPF[0], HOPF[1] + [30, -60, 0]])))[0], HOPF)
    apart = [HOPF[0], HOPF[1] + [45, 0, 0]]
    assert_shape(read(system.dump("xu yu zu", np.vstack(apart)))[0], apart)


@pytest.mark.parametrize("is_slanted", [False, True])
def test_bare_wrapped_points_are_refused_until_their_box_is_given(read, is_slanted):
    rng = np.random.default_rng(3)
    for trial in range(40):
        (curve,) = turned(evenly(("3_1", "5_2", "8_19")[trial % 3], 150), rng)
        curve = curve if is_slanted or trial % 2 else np.delete(curve[:-25], [40, 41], axis=0)
        box = random_box(rng, 14, 30, is_slanted)
        points = System([curve], box, rng).points
        if np.ptp(points - curve, axis=0).max() > 1:
            with pytest.raises(hl.HopfloomError, match=r"jumps by .* box="):
                chains_of_arrays(points) if trial % 4 else read(lines(points))
        assert_shape(chains_of_arrays(points, box) if trial % 4 else read(lines(points), box)[0], [curve])
        assert_shape(chains_of_arrays(points, 0), [points])


def test_long_steps_are_no_jumps():
    rng = np.random.default_rng(4)
    arc = 30 * np.column_stack([np.cos(half := np.linspace(0, np.pi, 40)), np.sin(half), 0 * half])
    cap = arc[:, [1, 0, 2]] / 3 + [40, 0, 0]
    curves = [np.roll(arc, 7, axis=0), np.roll(np.vstack([cap, -cap]), 7, axis=0)]
    for trial in range(100):
        (knot,) = turned(evenly("5_2", 120), rng)
        start, far = rng.integers(5, 90), 10.0 ** rng.integers(5, 10) * np.eye(3)[trial % 3]
        moves = np.eye(3)[np.arange(24) % 3] * rng.integers(1, 7, (24, 1)) * rng.choice([-1, 1], (24, 1))
        curves += [
            np.delete(knot, range(start, start + rng.integers(2, 9)), axis=0),
            np.vstack([knot, knot[-1] + far, knot[0] + far]),
            np.vstack([knot[0] - far, knot, knot[-1] + far]),
            rng.random((rng.integers(6, 60), 3)),
            moves.cumsum(axis=0),
        ]
    for curve in curves:
        assert_shape(chains_of_arrays(curve), [curve])


@pytest.mark.parametrize("box", ["a", -1, [1, 2], True, np.nan, np.ones((3, 3))])
def test_bad_boxes(box):
    with pytest.raises(hl.HopfloomError, match="box"):
        chains_of_arrays(TREFOIL, box)


SAMPLES = {
    **dict.fromkeys(
        ["dump-mol-xu.lammpstrj", "dump-plain.lammpstrj", "dump-wrapped.lammpstrj", "dump-xu.lammpstrj"], 2
    ),
    **dict.fromkeys(["dump-unsorted.lammpstrj", "dump-velocities.lammpstrj", "block-copolymer.xyz", "braces.m"], 1),
    **dict.fromkeys(["wrapped-extended.xyz", "id-type-first-extended.xyz", "paraview-points.csv"], 1),
    **dict.fromkeys(["ring.data", "ring.gsd", "ring.npy", "ring.npz", "ring.xyz.gz"], 1),
    "knotprot-frames.xyz": 3,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_of_a_trefoil(name):
    frames = list(read_frames(DATA / name))
    assert len(frames) == SAMPLES[name]
    assert_shape(frames[0], [TREFOIL])


@pytest.mark.parametrize(
    ("path", "frames", "sizes"),
    [
        (DATA / "backbone-no-header.pdb", 1, {"A": 50}),
        (DATA / "ca-only.pdb", 1, {"A": 50}),
        (DATA / "ca-only.cif", 1, {"A": 50}),
        (DATA / "two-chains-altloc-models.pdb", 2, {"A": 50, "B": 8}),
        (DATA / "dump-two-rings.lammpstrj", 2, {"1": 16, "2": 16}),
        (DATA / "ring.gro", 1, {"1": 36}),
        (DATA / "semicolon-in-label.csv", 1, {"1": 6}),
        (MOLECULES / "1j85.pdb", 1, {"A": 156}),
        (MOLECULES / "1j85.cif", 1, {"A": 156}),
        (MOLECULES / "4ypz.pdb", 1, {"A": 236}),
        (MOLECULES / "4hhb.pdb", 1, {"A": 141, "B": 146, "C": 141, "D": 146}),
        (MOLECULES / "1o90_A.xyz", 1, {"1": 368}),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_chains_of_samples(path, frames, sizes):
    if path.parent == MOLECULES and not path.exists():
        pytest.skip("the real proteins are not here")
    assert [{chain.name: len(chain.points) for chain in frame} for frame in read_frames(path)] == [sizes] * frames


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("name", ["ring.gsd", "ring.npy", "ring.data", "ca-only.cif", "ca-only.pdb"])
def test_compressed_files(read, compress, name):
    assert_shape(read(compress((DATA / name).read_bytes()))[0], [next(read_frames(DATA / name))[0].points])


def test_a_protein_keeps_its_numbers_and_modified_residues_but_no_ligand(read):
    text = trace(HELIX[:4], first=-1) + atom(5, "CA", "MSE", "A", 3, HELIX[4], "HETATM")
    text += atom(6, "CA", "SER", "A", 3, HELIX[5], place="A", insertion="A")
    text += atom(7, "CA", "THR", "A", 3, HELIX[5] + 0.5, place="B", insertion="A")
    text += "TER\n" + trace(HELIX[9:], first=20, serial=8)
    text += atom(11, "CA", "SAH", "A", 23, [20, 0, 0], "HETATM") + atom(
        12, "CA", "CA", "A", 24, HELIX[-1] + 2, "HETATM"
    )
    ((chain,),) = read("CRYST1   90.000   90.000    9.000  90.00  90.00  90.00 P 1           1\n" + text)
    assert_shape([chain], [np.delete(HELIX, [6, 7, 8], axis=0)])
    assert (chain.numbers.tolist(), chain.closed) == ([-1, 0, 1, 2, 3, 3, 20, 21, 22], False)


@pytest.mark.parametrize(("between", "first"), [("TER\n", 13), ("", 1)])
def test_chains_with_no_names(read, between, first):
    (chains,) = read(trace(HELIX, " ") + between + trace(HELIX + 20, " ", first, serial=13))
    assert_shape(chains, [HELIX, HELIX + 20])
    assert [chain.name for chain in chains] == ["1", "2"]


def test_no_break_spaces_shift_no_column(read):
    assert_shape(read(trace(HELIX).replace(" ", "\xa0", 9))[0], [HELIX])


def test_atoms_added_to_a_model_keep_their_place(read):
    text = trace(HELIX[:4]) + trace(HELIX[4:8], first=5, serial=100) + trace(HELIX[8:], first=9, serial=5)
    assert_shape(read(text)[0], [HELIX])


@pytest.mark.parametrize("residues", [range(12), [1] * 12])
def test_no_bead_is_lost_where_some_are_named_ca(read, residues):
    text = "".join(atom(k + 1, ("CA", "CB")[k % 2], "POL", "A", residues[k], HELIX[k]) for k in range(12))
    assert_shape(read(text)[0], [HELIX])


def test_a_nucleic_acid_has_a_point_for_each_nucleotide(read):
    text = "".join(
        atom(2 * k + 1, "P", "DG", "B", k + 1, point) * (k > 0) + atom(2 * k + 2, "C4'", "DG", "B", k + 1, point + 1)
        for k, point in enumerate(1.6 * HELIX)
    )
    lipid = atom(30, "P", "POP", "B", 13, [0, 0, 40])
    assert_shape(read(text + lipid)[0], [np.vstack([1.6 * HELIX[0] + 1, 1.6 * HELIX[1:]])])


def test_a_cyclic_peptide_is_closed(read):
    text = "".join(
        atom(k + 1, ("N", "CA", "C")[k % 3], "GLY", "A", k // 3 + 1, point) for k, point in enumerate(1.4 * CIRCLE)
    )
    assert read(text)[0][0].closed is True
    assert read("".join(text.splitlines(keepends=True)[:-3]))[0][0].closed is False


def test_beads_in_a_pdb_file_follow_their_bonds_and_are_unwrapped(read):
    order = np.random.default_rng(0).permutation(34) + 1
    order = np.array([0, *order, 35])
    text = "CRYST1   20.000   20.000   20.000  90.00  90.00  90.00 P 1           1\n"
    text += f"MODEL 1\n{trace(TREFOIL[order.argsort()] % 20, name='B', residue='POL', record='HETATM')}ENDMDL\n" * 2
    text += "".join(f"CONECT{a + 1:5}{b + 1:5}\n" for a, b in zip(order, np.roll(order, -1), strict=True))
    frames = read(text)
    assert [(chain.name, chain.closed) for (chain,) in frames] == [("A", True)] * 2
    assert_shape(frames[0], [TREFOIL])


def test_a_dump_with_no_molecules_is_split_only_where_that_is_plain(read):
    def dump(*curves):
        rows = lines((k, *point) for k, point in enumerate(np.vstack(curves), 1))
        return f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{rows.count(chr(10))}\nITEM: ATOMS id x y z\n{rows}"

    assert_shape(read(dump(*HOPF))[0], HOPF)
    assert_shape(read(dump(HELIX, HELIX + 40, HELIX + 80))[0], [HELIX, HELIX + 40, HELIX + 80])
    with pytest.raises(hl.HopfloomError, match="save the molecule ids"):
        read(dump(HELIX, HELIX[:7] + 40))


def test_counted_blocks_are_components_or_frames(read):
    link = [resample(HOPF[0], 0.25), HOPF[1]]
    (chains,) = read("".join(f"{len(curve)}\n{lines(curve)}" for curve in link))
    assert_shape(chains, link)
    assert len(read(f"36\n{lines(TREFOIL)}36\n{lines(TREFOIL + 0.1)}")) == 2
    with pytest.raises(hl.HopfloomError, match="ambiguous"):
        read("".join(f"24\n{lines(curve)}" for curve in HOPF))
    assert len(read("".join(f"frame {k}\n{lines(curve)}" for k, curve in enumerate(HOPF)))) == 2
    assert_shape(read("".join(f"component {k}\n{lines(curve)}" for k, curve in enumerate(HOPF)))[0], HOPF)


@pytest.mark.parametrize("heading", ["", "id x y z\n", "36\n\n", "t 0\n"])
def test_rows_are_put_in_the_order_of_their_index(read, heading):
    ((chain,),) = read(heading + lines((k + 5, *TREFOIL[k]) for k in np.random.default_rng(0).permutation(36)))
    assert_shape([chain], [TREFOIL])
    assert chain.numbers.tolist() == list(range(5, 41))


def test_numpy_arrays_of_frames_and_links(tmp_path):
    np.save(tmp_path / "frames.npy", [TREFOIL, TREFOIL + 1])
    np.save(tmp_path / "links.npy", [HOPF])
    np.savez(tmp_path / "link.npz", *HOPF, velocities=HOPF[0])
    np.savez(tmp_path / "boxed.npz", positions=[TREFOIL % 20, TREFOIL % 21], box=[[20] * 3, [21] * 3])
    for name, frames in {"frames.npy": [[TREFOIL]] * 2, "links.npy": [HOPF], "link.npz": [HOPF]}.items():
        for found, expected in zip(read_frames(tmp_path / name), frames, strict=True):
            assert_shape(found, expected)
    for found in read_frames(tmp_path / "boxed.npz"):
        assert_shape(found, [TREFOIL])


def test_frames_of_tables_and_json(read):
    table = "frame,x,y,z\n" + "".join(f"{t},{x + t},{y},{z}\n" for t in range(3) for x, y, z in TREFOIL)
    for text in (table, json.dumps({"frames": [(TREFOIL + np.array([t, 0, 0])).tolist() for t in range(3)]})):
        assert [chain.points[0, 0] for (chain,) in read(text)] == [9, 10, 11]


@pytest.mark.parametrize("form", ["dump", "xyz", "gro", "pdb", "knotprot"])
def test_memory_does_not_grow_with_the_frames(tmp_path, form):
    system, peaks = System([TREFOIL], np.diag([20.0, 20, 20]), np.random.default_rng(0)), []
    others = {"pdb": trace(TREFOIL) + "END\n", "knotprot": "t 1\n" + lines(TREFOIL)}
    for count in (2, 70, 140):
        (tmp_path / "file").write_text((others.get(form) or getattr(system, form)()) * count)
        tracemalloc.start()
        assert sum(1 for _ in read_frames(tmp_path / "file")) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 30_000


def sample(name, old="", new=""):
    return (DATA / name).read_bytes().replace(old.encode(), new.encode(), 1)


REFUSALS = [
    ("0.5 1.5 2.5\n1.5 -0.560.563 2.5\n3.5 0.5 1.5\n4.5 4.5 0.5\n", "-0.560.563. has more than one decimal mark"),
    *((sample(name), "a PD code") for name in ("pd-atlas.txt", "pd-rows.txt", "pd-rows-4_1.txt", "pd.json")),
    (sample("gauss.txt"), "a Gauss code"),
    (b"O1 U2 O3 U1 O2 U3", "a Gauss code"),
    (sample("dt.txt"), "a DT code"),
    (sample("ring.k"), "a binary KnotPlot file"),
    (sample("arcs-with-bridge.xyz"), "line 21 is an X, which separates the arcs"),
    (sample("frames-no-count.txt"), "two frames of one curve or two components"),
    (b"\x89PNG\r\n\x1a\n", "a PNG image"),
    ("1 2 3".encode("utf-16"), "UTF-16"),
    (sample("../field-1.hopf"), "a saved run"),
    (b'[[actions]]\ndo = "weave"', "a scene"),
    (sample("ring.xyz.gz")[:-40], "cannot read the file"),
    (sample("ring.gsd")[:900], "damaged"),
    (sample("ring.npy")[:-9], "cannot read it as NumPy"),
    (sample("dump-plain.lammpstrj")[:-200], "frame 1: it ends after"),
    (sample("dump-plain.lammpstrj", "20.080", "nan"), "line 11 has a missing or invalid number"),
    (sample("dump-plain.lammpstrj", "\n36\n", "\n35\n"), "count of atoms may be wrong"),
    (sample("dump-unsorted.lammpstrj", "\n29 1", "\n18 1"), "two atoms have the id 18"),
    (sample("ring.data", "36 1 36 1", "36 1 36 9"), "branch at atom 9"),
    (sample("ring.data", "36 1 36 1", "36 1 36 99"), "atom 99, and there is no such atom"),
    (sample("ring.gro", "7.693", "7.6x3"), "line 4 has a missing"),
    (sample("ca-only.pdb", "30.827", "3x.827"), "line 2 lacks x, y and z"),
    (sample("ca-only.pdb", "ATOM", " ATOM"), "line 1 has something before its ATOM"),
    (sample("ca-only.cif", "30.827", "?"), "not a finite number"),
    (b"3\nwater\nO 0 0 0\nH 1 0 0\nH 0 1 0", "all the atoms of a molecule"),
    (f"35\n{lines(TREFOIL)}".encode(), "promises 35 points, but more follow"),
    (System([np.outer(range(12), [1, 0, 0])], np.diag([12.0] * 3), np.random.default_rng(0)).data(), "goes round"),
]


@pytest.mark.parametrize(("content", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_a_refusal_names_the_true_cause(read, content, message):
    with pytest.raises(hl.HopfloomError, match=f"named.txt: .*{message}"):
        read(content, name="named.txt")


def test_archives_that_are_not_read(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([TREFOIL, HELIX], object))
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
    for name, message in {"objects.npy": "Python objects", "book.xlsx": "Excel workbook"}.items():
        with pytest.raises(hl.HopfloomError, match=message):
            list(read_frames(tmp_path / name))
