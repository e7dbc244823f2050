from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import pyvista

import hopfloom as hl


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
    assert round_trip(field, tmp_path / "a.vtp").compute_cell_sizes()["Length"].sum() == 9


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
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a.vtp").write_text("old")
    monkeypatch.setattr("pathlib.Path.write_text", fill_the_disk)
    with pytest.raises(hl.HopfloomError, match="No space left"):
        hl.export(hl.Field(), tmp_path / "a.vtp")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
