"""A law is a setting like any other: it is edited, undone, saved, put in scenes and swept."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.cli import main
from hopfloom.files import runs
from hopfloom.laws.settings import BUILT_IN, built_in_text
from hopfloom.render.style import style_of
from hopfloom.render.view import view_of
from hopfloom.scenes.writer import scene_text

FIRST = '''"""Sand that spreads."""
sand: float32 = 0
rate = setting(0.1, 0, 0.2, "How fast it spreads.")
@stage
def spread(old, new):
    new.sand = old.sand + rate * laplacian(old.sand)
    tally("moved", abs(new.sand - old.sand))
@reading
def total(node):
    return node.sand
@derived
def slope(node):
    return node.neighbours[0].sand - node.sand
'''
SECOND = """sand: float32 = 0
rate = setting(0.1, 0, 0.2, "How fast it spreads.")
rain = setting(0.01, 0, 1, "The chance of a new grain.")
@stage
def spread(old, new):
    fallen = random() < rain
    new.sand = old.sand + rate * laplacian(old.sand) + fallen
    tally("fallen", fallen)
    tally("moved", abs(new.sand - old.sand))
@reading
def dry(node):
    return node.sand < 0.5
"""
KEPT = Path(__file__).parents[1] / "data" / "two-laws-2.hopf"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first.law").write_text(FIRST, "utf-8")
    Path("second.law").write_text(SECOND, "utf-8")
    return tmp_path


def two_laws():
    """At tick 150 of 200. The second law takes over at tick 100, and the first is due to return at 250."""
    world = hl.Automaton("first.law", "hex6", (40, 20), "wall", seed=7, rate=0.15)
    world.apply(hl.Fill("ball", radius=3, sand=(1, 2)))
    world.schedule(hl.Configure({"law": "first.law"}), 250)
    world.seek(100)
    world.configure(law="second.law", rain=0.02)
    world.seek(200)
    world.seek(150)
    return world


def digests(world):
    return [world.seek(tick) or world.digest() for tick in (200, 50, 100, 300, 0, 129)]


def test_a_new_law_is_an_edit_that_undo_takes_back(folder):
    world = two_laws()
    assert (world.settings.rate, world.settings.rain) == (0.15, 0.02)
    series = world.series
    assert np.ptp(series["total"][:100]) < 1e-4, "nothing diffuses out through a wall"
    assert np.isnan(series["total"][100:]).all() & np.isnan(series["fallen"][:100]).all()
    assert (np.diff(series["moved"]) >= 0).all()
    assert world["sand"].sum() == pytest.approx(series["total"][0] + world.ledger.fallen)
    world.undo()
    world.seek(200)
    assert (world.settings.law, list(world.series)) == (FIRST, ["tick", "moved", "total"])
    assert world["sand"].sum() == pytest.approx(series["total"][0])


def test_a_setting_follows_a_changed_default_and_otherwise_keeps_its_value(folder):
    world = hl.Automaton("first.law", "oct8", (4, 4), rate=0.15)
    for old, new, rate in [("Sand", "Dust", 0.15), ("0, 0.2", "0, 0.12", 0.1), ("(0.1,", "(0.05,", 0.05)]:
        world.configure(law=FIRST.replace(old, new))
        assert world.settings.rate == rate
    with pytest.raises(hl.HopfloomError, match="unknown setting 'rain'"):
        world.configure(rain=1)


def test_a_saved_run_replays_in_a_fresh_process_without_its_files(folder):
    hl.save(world := two_laws(), "run.hopf")
    for path in folder.glob("*.law"):
        path.unlink()
    program = "import hopfloom as hl; w = hl.open('run.hopf'); print(list(w.series)); "
    program += "print([w.seek(tick) or w.digest() for tick in (200, 50, 100, 300, 0, 129)])"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == (f"{list(world.series)}\n{digests(world)}\n", "")


def test_the_kept_run_with_two_laws_opens_whole(folder, caplog):
    kept, made = hl.open(KEPT), two_laws()
    np.testing.assert_equal(kept.series, made.series)
    assert (kept.tick, digests(kept), caplog.messages) == (150, digests(made), [])


def test_a_saved_run_cannot_make_us_read_a_file(folder, monkeypatch):
    world = two_laws()
    monkeypatch.setattr(runs, "every_key", lambda settings: vars(settings) | {"law": "first.law"})
    hl.save(world, "forged.hopf")
    with pytest.raises(hl.HopfloomError, match="cannot name other files"):
        hl.open("forged.hopf")


def test_a_run_opens_though_its_view_shows_what_its_last_law_lacks(folder):
    world = two_laws()
    world.notes = type(world.notes)(view={"color": "slope"})
    hl.save(world, "run.hopf")
    assert view_of(hl.open("run.hopf")).color == "sand"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        bytes.rstrip,
        lambda text: text.replace(b"    ", b"\t"),
    ],
)
def test_a_file_as_editors_save_it_gives_the_same_run(folder, saved):
    Path("Other.LAW").write_bytes(saved(FIRST.encode()))
    worlds = [hl.Automaton(law, "oct8", (9, 9)) for law in ("Other.LAW", FIRST)]
    for world in worlds:
        world.apply(hl.Fill("ball", radius=2, sand=1))
        world.step(5)
    assert np.array_equal(*(world["sand"] for world in worlds))


def test_a_scene_finds_laws_beside_it_and_its_copy_needs_none(folder, monkeypatch):
    Path("scene.toml").write_text(
        '[world]\nkind = "automaton"\nlaw = "first.law"\nlattice = "oct8"\nsize = [9, 9]\n'
        '[[actions]]\ntick = 5\ndo = "configure"\nsettings = { law = "second.law", rain = 0.5 }\n'
    )
    monkeypatch.chdir(folder.parent)
    world = hl.open(folder / "scene.toml", {"world.rate": 0.05})
    for path in folder.glob("*.law"):
        path.unlink()
    world.seek(9)
    (folder / "copy.toml").write_text(scene_text(world), "utf-8")
    copy = hl.open(folder / "copy.toml")
    copy.seek(9)
    assert (copy.digest(), copy.ledger.fallen > 100) == (world.digest(), True)


def test_the_commands_copy_change_run_and_sweep_a_law(folder, capsys):
    assert (main(["laws"]), [line.split()[0] for line in capsys.readouterr().out.splitlines()]) == (0, [*BUILT_IN])
    assert (main(["laws", "Field"]), capsys.readouterr().out) == (0, built_in_text("field"))
    text = (
        built_in_text("field").replace("15 * new.quanta", "glow * new.quanta")
        + 'glow = setting(15, 0, 99, "Heat for a quantum.")\n'
    )
    Path("mine.law").write_text(text + "@reading\ndef hot(node):\n    return node.heat > 1000\n", "utf-8")
    run = ["trefoil", "--ticks", "20", "--set", "world.law=mine.law"]
    assert main(["run", *run, "--set", "world.glow=40", "--json"]) == 0
    digest = json.loads(capsys.readouterr().out)["digest"]
    table = hl.sweep("trefoil", {"world.glow": [0, 40]}, overrides={"world.law": "mine.law", "ticks": 20})
    assert (table["digest"][1], table["hot"][0] < table["hot"][1]) == (digest, True)
    assert (main(["run", *run, "--set", "world.glo=1"]), "'glow'" in capsys.readouterr().err) == (2, True)
    assert (main(["laws", "lief"]), "life" in capsys.readouterr().err) == (2, True)


def test_a_law_with_the_fields_registers_is_a_field_with_more_to_show():
    more = (
        "age: uint16\n@stage\ndef ageing(old, new):\n    new.age = old.age + (old.quanta > 0)\n    tally('aged', 1)\n"
    )
    field = hl.Automaton(more + built_in_text("field"), size=(40, 40, 40))
    field.apply(hl.Weave("trefoil"))
    field.step(3)
    assert (type(field), field["age"].max(), field.books()["law.aged"]) == (hl.Field, 3, 3 * field.grid.count)
    assert (hl.topology(field).strands[0].knot.name, list(style_of(field).colourings)[-2:]) == (
        "3_1",
        ["strand", "age"],
    )


def test_a_field_whose_law_adds_and_drops_things_keeps_its_tools_and_its_ledger():
    source = """dye: float32
@stage
def source(old, new):
    if old.x + old.y == 0:
        new.buffer += 1
        tally("injected", 1)
"""
    text = re.sub(r"(deadlock|thermal_limit) = setting.*", r"\1 = 100", built_in_text("field")) + source
    field = hl.Field("oct8", (20, 20), law=text)
    field.step(9)
    assert field.ledger.injected == field.ledger.present + field.ledger.thermalized == 9
    assert not hasattr(field.settings, "deadlock")
    for brush in (hl.sample(field, (0, 0), 3), "cryo"):
        field.apply(hl.Stamp(brush, (10, 10)))
    field["dye"] = 1
    assert hl.texture(field, "dye", clim=(0, 2)).sum() < hl.texture(field, "dye").sum()
    assert hl.texture(field).any()


def test_a_law_file_opens_as_an_empty_world(folder):
    world = hl.open("first.law", {"world.lattice": "hex6", "world.rate": 0.2})
    assert (world.settings.law, world.settings.rate, world.grid.lattice) == (FIRST, 0.2, "hex6")


def test_a_legend_gives_the_value_of_each_colour(folder):
    world = hl.Automaton("first.law", "oct8", (4, 2))
    world["sand"] = [0, 1.5, 3, 3]
    for color, labels, places in [
        ("sand", ["0", "1.5", "3"], [0, 30, 60, 60]),
        ("slope", ["-3", "-0.75", "1.5"], [60, 60, 40, 0]),
    ]:
        legend = style_of(world).colourings[color].legend(world, view_of(world, {"color": color}))
        assert legend.labels == labels
        np.testing.assert_allclose(hl.texture(world, color)[0], legend.colours[places], atol=1)
    assert not np.array_equal(hl.texture(world, clim=(0, 6)), hl.texture(world))


def test_derived_quantities_are_exported(folder):
    world = two_laws()
    world.seek(3)
    assert np.array_equal(hl.to_pyvista(world)["slope"], world["slope"].ravel())


def test_a_world_without_a_law_never_imports_numba():
    program = "import sys, hopfloom as hl; hl.open('smash').step(); hl.open('jets'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("lattice", ["fcc12", "hex6"])
def test_a_law_with_no_reading_and_no_tally_works_in_every_interface(folder, gl, lattice):
    Path("bare.law").write_text("u: int16 = 3\n@stage\ndef f(old, new):\n    new.u = old.u - old.x\n")
    size = "world.size=" + ",".join("888"[: len(hl.Grid(lattice).size)])
    source = ["bare.law", "--set", f"world.lattice={lattice}", "--set", size]
    assert main(["run", *source, "--ticks", "2", "--save", "a.hopf", "--export", "a.pvd"]) == 0
    assert main(["render", "a.hopf", "-o", "a.gif", "--ticks", "0", "2", "--size", "64", "48"]) == 0
    assert "<img" in hl.open("a.hopf")._repr_html_()
