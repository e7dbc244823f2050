import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import pyvista

import hopfloom as hl
from hopfloom.base import progress
from hopfloom.files.formats import formats_for


def round_trip(world, path):
    hl.export(world, path)
    return pyvista.read(path)


@pytest.mark.parametrize("suffix", [".vtu", ".vti"])
@pytest.mark.parametrize(("lattice", "size"), [("fcc12", (20, 14, 8)), ("oct8", (21, 13)), ("hex6", (20, 14))])
def test_a_marked_node_is_where_it_was_put(tmp_path, lattice, size, suffix):
    field = hl.Field(lattice, size)
    point = field.positions.reshape(-1, len(size))[137]
    field.apply(hl.Fill(quanta=(0, 50)))
    field.apply(hl.Fill("ball", center=point, radius=0, quanta=199, spin=2))
    data = round_trip(field, tmp_path / f"a{suffix}")
    marked = data["quanta"].argmax()
    assert data.points[marked][: len(size)] == pytest.approx(point)
    assert data["direction"][marked][: len(size)] == pytest.approx(field.grid.directions[2])
    sites = data["site"] == 1 if suffix == ".vti" else ...
    assert data["quanta"][sites].sum() == data.field_data["present"][0] == field.ledger.present


def test_a_smooth_ball_contours_in_one_piece(tmp_path):
    field = hl.Field(size=(40, 40, 40))
    field["heat"] = np.rint(4000 * np.exp(-((field.positions - 20) ** 2).sum(axis=-1) / 150))
    surface = round_trip(field, tmp_path / "a.vti").contour([2000.5], "heat").connectivity()
    assert set(surface.cell_data["RegionId"]) == {0}


def test_strands_are_closed_lines(tmp_path, smash):
    data = round_trip(smash, tmp_path / "a.VTP")
    assert data.n_cells == data.n_lines == len(np.unique(data["strand"])) == 24
    assert all(cell.point_ids[0] == cell.point_ids[-1] for cell in data.cell)
    assert data["quanta"].sum() == smash.ledger.present
    assert round_trip(hl.Field(), tmp_path / "none.vtp").n_points == 0


def test_a_strand_round_a_periodic_box_is_not_drawn_across_it(tmp_path):
    field = hl.Field("oct8", (10, 4))
    field.apply(hl.Fill(center=(5, 1), size=(10, 1), quanta=5, spin=1))
    assert round_trip(field, tmp_path / "a.vtp").compute_cell_sizes()["Length"].sum() == 10


def test_cut_strands_are_marked_and_are_not_read_back_as_curves(tmp_path):
    smash = hl.open("smash")
    smash.seek(60)
    data, found = round_trip(smash, tmp_path / "a.vtp"), hl.topology(smash)
    assert data["cut"].tolist() == [0] * len(found.strands) + [1] * len(found.open_strands)
    assert np.array_equal(data.get_cell(data.n_cells - 1).points, found.open_strands[-1].path)
    assert np.array_equal(hl.linking(tmp_path / "a.vtp"), found.linking)


def test_to_pyvista_keeps_the_order_of_the_registers(smash):
    data = hl.to_pyvista(smash)
    assert np.array_equal(data["heat"], smash["heat"].ravel())
    assert np.array_equal(data.points, smash.positions.reshape(-1, 3))


def test_an_export_is_of_one_tick_while_another_thread_steps():
    field = hl.Field(size=(30, 30, 30))
    field.apply(hl.Fill(quanta=(0, 99), spin=(1, 12)))
    with ThreadPoolExecutor(1) as thread:
        for _ in range(10):
            thread.submit(lambda: [field.step() for _ in range(20)])
            data = hl.to_pyvista(field)
            assert data["quanta"].sum() + data["buffer"].sum() == data.field_data["present"][0]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, *_, **__):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a.vtp").write_text("old")
    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    with pytest.raises(hl.HopfloomError, match="No space left"):
        hl.export(hl.Field(), tmp_path / "a.vtp")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def frames_of(path):
    reader = pyvista.get_reader(path)
    for tick in reader.time_values:
        reader.set_active_time_value(tick)
        yield int(tick), reader.read()


def test_a_time_series_matches_the_ledger_and_leaves_the_world_alone(tmp_path):
    field = hl.Field(size=(40, 30, 24))
    field.apply(hl.Weave("trefoil"))
    field.schedule(hl.Throw(hl.topology(field).strands[0].points[40], (1, 1, 0), hops=0), 5)
    hl.export(field, tmp_path / "a <&> b.pvd", [100, 0, 4, 30])
    assert field.last_tick == 0
    knots = {}
    for tick, (volume, strands) in frames_of(tmp_path / "a <&> b.pvd"):
        field.seek(tick)
        assert sum(volume[name][volume["site"] == 1].sum() for name in ("quanta", "buffer")) == field.ledger.present
        assert (volume.field_data["escaped"][0], volume.active_vectors_name) == (field.ledger.escaped, "direction")
        knots[tick] = list(strands.cell_data.get("knot", []))
    assert knots == {0: ["3_1"], 4: ["3_1"], 30: ["open"], 100: ["open"]}
    assert [len(parts) for _, parts in frames_of(tmp_path / "a <&> b_frames" / "volume.pvd")] == [1] * 4


def test_a_series_replaces_an_earlier_one_whole_or_not_at_all(tmp_path):
    def contents():
        return {file.name: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    field = hl.Field("oct8", (8, 6))
    hl.export(field, tmp_path / "a.pvd", range(3))
    (tmp_path / "a_frames" / "notes.txt").write_text("mine")
    before, token = contents(), progress.watcher.set(cancel)
    field["heat"] = 99
    with pytest.raises(KeyboardInterrupt):
        hl.export(field, tmp_path / "a.pvd", range(5))
    progress.watcher.reset(token)
    assert contents() == before
    hl.export(field, tmp_path / "a.pvd", [1], "flat")
    assert contents().keys() == {"a.pvd", "flat.pvd", "flat_1.vti", "notes.txt"}
    (tmp_path / "b_frames").touch()
    with pytest.raises(hl.HopfloomError, match="is not a folder"):
        hl.export(field, tmp_path / "b.pvd")


def test_a_series_ends_on_the_last_tick(tmp_path):
    field = hl.Field("oct8", (4, 4))
    field.seek(307)
    hl.export(field, tmp_path / "a.pvd", parts="flat")
    assert pyvista.get_reader(tmp_path / "a.pvd").time_values[-3:] == [300, 306, 307]


def test_memory_does_not_grow_with_the_frames(tmp_path):
    field = hl.Field(size=(40, 40, 40))
    field.apply(hl.Fill(quanta=(0, 99), spin=(1, 12)))
    peaks = []
    for count in (2, 2, 20):
        tracemalloc.start()
        hl.export(field, tmp_path / "a.pvd", range(count), "volume")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.parametrize("suffix", [".txt", ".vect", ".obj", ".vtp"])
def test_curves_keep_their_hand_and_their_linking(tmp_path, smash, suffix):
    field = hl.Field(size=(44, 40, 30))
    field.apply(hl.Weave("torus:2,3"))
    hl.export(field, path := tmp_path / f"a{suffix}")
    knot = hl.identify(path)
    assert (knot.name, knot.hand, knot.writhe > 2) == ("3_1", hl.identify("braid:1,1,1").hand, True)
    hl.export(smash, path)
    assert np.array_equal(hl.linking(path), hl.topology(smash).linking)


def test_a_curve_across_the_edge_of_a_periodic_box_is_written_in_one_piece(tmp_path):
    field = hl.Field(size=(30, 30, 30), boundary="periodic")
    field.apply(hl.Weave("trefoil"))
    for _ in range(15):
        field.apply(hl.Tow((1, 1, 0)))
    hl.export(field, tmp_path / "a.txt")
    assert hl.identify(tmp_path / "a.txt").name == "3_1"
    pieces = round_trip(field, tmp_path / "a.vtp")
    assert pieces.n_cells > 1
    assert -1 <= pieces.points.min() < pieces.points.max() <= 30
    pieces.warp_by_vector("unwrap").save(tmp_path / "whole.vtp")
    assert hl.identify(tmp_path / "whole.vtp").name == "3_1"


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_a_torus_has_each_node_once_and_in_its_colour(tmp_path, lattice):
    field = hl.Field(lattice, (48, 20))
    field.apply(hl.Fill(quanta=(0, 50)))
    field.apply(hl.Fill("ball", center=field.grid.scale * (12, 10), radius=0, quanta=199))
    torus = round_trip(field, tmp_path / "a.vts")
    sites = torus["site"] == 1
    assert torus["quanta"][sites].sum() == field.ledger.present
    assert np.array_equal(torus["color"][sites], hl.texture(field).reshape(-1, 3))
    assert torus.extract_surface(algorithm=None).clean().n_open_edges == 0
    centers = torus.cell_centers().points
    x, y, z = centers[torus["quanta"].argmax()]  # a quarter of the way round, on the inner equator
    assert (x, y, z) == pytest.approx((0, np.hypot(*centers.T[:2]).min(), 0), abs=1e-4)


def test_a_gas(tmp_path):
    gas = hl.Gas((12, 8, 6), boil=4)
    gas["rest"] = 32
    gas.step(9)
    volume = round_trip(gas, tmp_path / "a.vti")
    sites = volume["site"] == 1
    assert volume["density"][sites].sum() == volume.field_data["mass.present"][0] == gas.ledger.mass.present
    assert np.array_equal(volume["velocity"][sites], gas["velocity"].reshape(-1, 3))
    assert list(formats_for(gas)) == [".html", ".glb", ".stl", ".vti", ".vtu", ".pvd"]


def test_a_pulse_with_its_things(tmp_path):
    pulse = hl.Pulse(level=4)
    hl.export(pulse, tmp_path / "a.pvd", [0, 150])
    pulse.seek(150)
    _, (_, (flat, torus, things)) = frames_of(tmp_path / "a.pvd")
    assert np.array_equal(flat["lineage"], pulse["lineage"].reshape(-1, 3))
    assert np.array_equal(torus["color"], hl.texture(pulse).reshape(-1, 3))
    assert things["mass"].sum() == pulse.ledger.present > 0
    wells = things["thing"] == list(things.field_data["things"]).index("wells")
    assert things.points[wells, 1] == pytest.approx(pulse.wells["y"])
    assert things["velocity"][wells, 0] == pytest.approx(pulse.wells["vx"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.vts", {}, "has no .vts; use .html, "),
        ("a.txt", {}, "no strand is a closed curve"),
        ("a.vti", {"ticks": range(9)}, "for a time series, write .*a.pvd"),
        ("a.pvd", {"ticks": 9}, "such as range"),
        ("a.pvd", {"ticks": range(10**9)}, "1 to 100,000"),
        ("a.pvd", {"ticks": [-1]}, "each tick"),
        ("a.pvd", {"parts": ["torus"]}, "choose from volume, strands"),
    ],
)
def test_refusals_write_nothing(tmp_path, name, options, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.export(hl.Field(size=(4, 4, 4)), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
