"""The pulse in saved runs, exports, sweeps and the command line."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import pyvista

import hopfloom as hl
from hopfloom.cli import main
from hopfloom.core.edits import Edit
from hopfloom.sweeps.dask_import import Client

SMALL = {"world.level": 4, "world.life": 60, "world.decay": 20}


@pytest.fixture(scope="module")
def young():
    pulse = hl.open("life", SMALL)
    pulse.seek(140)
    return pulse


def test_a_saved_life_replays_in_every_epoch(tmp_path, caplog):
    pulse = hl.open("life", SMALL)
    pulse.schedule(hl.Paint((30, 30), 3, (255, 0, 0), through=[(35, 31)]), 20, every=50)
    pulse.seek(130)
    pulse.apply(hl.AddDisc(count=30))
    pulse.seek(200)
    hl.save(pulse, tmp_path / "a.hopf")
    opened = hl.open(tmp_path / "a.hopf")
    for tick in (200, 25, 90, 131, 230):
        opened.seek(tick)
        pulse.seek(tick)
        assert (opened.digest(), opened.ledger, opened.readout()) == (pulse.digest(), pulse.ledger, pulse.readout())
    assert opened.done
    assert not caplog.records


def test_version_1_opens_as_it_was_saved():
    pulse = hl.open(Path(__file__).parents[2] / "data" / "pulse-1.hopf")
    assert (pulse.tick, pulse.last_tick, pulse.settings.viscosity, pulse.arguments["seed"]) == (36, 40, 0.05, 7)
    # Stored ticks are the same bits anywhere. A replay may round otherwise on another machine.
    for tick, wanted in ((36, "99affe1e8675"), (32, "d43d52d8919d"), (0, "b55999ba3d0a")):
        pulse.seek(tick)
        wells = pulse.wells[["x", "y"]].astype([("x", "f8"), ("y", "f8")])
        arrays = pulse.bodies, wells, pulse.sites, pulse.crystals, pulse["state"], pulse["lineage"]
        assert hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12] == wanted
    pulse.seek(60)
    assert pulse.ledger.present == 9075
    assert pulse.wells[["x", "y"]].item() == pytest.approx((2.0056, 29.9881), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("bodies.x", lambda values: values * np.nan),
        ("bodies.y", lambda values: values + 64),
        ("bodies.vx", lambda values: values + 1e9),
        ("bodies.id", lambda values: values[::-1]),
        ("wells.mass", lambda values: -values),
        ("wells.color", lambda values: values[1:]),
        ("sites.born", lambda values: values.astype(np.float32)),
        ("seen.cell", lambda values: values + 64**2),
        ("clock.epoch", lambda values: values + 2),
        ("lineage", lambda values: values[..., 0]),
        ("state", lambda values: values + 1),
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(young, name, spoil):
    pulse = young.fork()
    pulse.apply(hl.AddSite((1, 1)))
    pulse.step()
    engine, before = pulse.history.engine, pulse.digest()
    state = dict(engine.state())
    with pytest.raises(hl.HopfloomError, match=r"damaged|state must be"):
        engine.load(state | {name: spoil(state[name])}, engine.settings, engine.reading())
    assert pulse.digest() == before


def test_a_damaged_edit_is_refused(young):
    arrays = hl.AddBody((1, 1)).resolve(young).arrays
    with pytest.raises(hl.HopfloomError, match="damaged"):
        young.fork().history.engine.write(Edit.of(arrays | {"new.vx": np.array([np.inf])}))


def test_export_has_the_skin_the_bodies_and_the_crystals(young, tmp_path):
    for suffix in ("vti", "vts", "vtp"):
        hl.export(young, tmp_path / f"a.{suffix}")
    flat, torus, things = (pyvista.read(tmp_path / f"a.{suffix}") for suffix in ("vti", "vts", "vtp"))
    for skin in (flat, torus):
        assert np.array_equal(skin["color"], hl.texture(young).reshape(-1, 3))
        assert np.array_equal(skin["density"], young["density"].ravel())
    assert things["mass"].sum() == young.ledger.present
    for number, name in enumerate(things.field_data["things"]):
        assert things.points[things["thing"] == number, 0] == pytest.approx(getattr(young, name)["x"])
    assert things["depth"].max() == young.crystals["depth"].max()


def test_a_series_may_begin_before_there_is_matter(young, tmp_path):
    hl.export(young, tmp_path / "a.pvd", [0, 140])
    assert pyvista.get_reader(tmp_path / "a.pvd").time_values == [0, 140]


def test_a_sweep_has_the_readouts_of_single_runs():
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        table = hl.sweep("life", {"world.first_wells": [2, 4]}, ticks=125, overrides=SMALL, scheduler=client)
    single = hl.open("life", SMALL | {"world.first_wells": 4})
    single.seek(125)
    assert (table["wells"].tolist(), table["digest"][1]) == ([2, 4], single.digest())


def test_the_command_line_reports_a_pulse(capsys):
    main(["run", "daisy", "--ticks", "12", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["readout"]["deepest meeting"], report["ledger"]["momentum"]["capped"]) == (6, [0, 0])
