"""Random samples, single coordinates as keys, maps of names, and the commands that reopen rows."""

import csv
import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import hopfloom as hl
from hopfloom import sweeps
from hopfloom.base.override_text import table_of
from hopfloom.cli import main
from hopfloom.knots import weaving
from hopfloom.scenes import loader
from hopfloom.sweeps import plots
from hopfloom.sweeps.combinations import combinations
from hopfloom.sweeps.plans import carry_out

SCENE = """
ticks = 6
world = {size = [16, 16, 16]}
[[actions]]
do = "throw"
name = "=it's;-a.ball"
target = [8, 8, 8]
direction = [1, 1, 0]
"""


@pytest.fixture(autouse=True)
def made(tmp_path, monkeypatch):
    """The runs that sweeps have made. They are made in this process, which is quicker than a cluster."""

    def outcomes(plan, runs, *_):
        keys.extend(run.key for run in runs)
        yield from ((run.key, carry_out(run, plan.shared, 1)) for run in runs)

    keys = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sweeps, "outcomes", outcomes)
    Path("a.toml").write_text(SCENE)
    return keys


def test_a_sample_is_seeded_even_and_without_repeats():
    axes = {"a": list(range(4)), "b": list(range(100_000)), "c": list(range(100_000))}
    drawn = combinations(axes, 2000, 0)
    assert drawn[:2] == [(3, 75795, 42057), (1, 51127, 40493)]  # a published seed must give the same runs for good
    assert combinations(axes, 50, 0) == drawn[:50] != combinations(axes, 50, 1)
    assert all(440 < count < 560 for count in Counter(a for a, *_ in drawn).values())
    small = {"a": [1, 2, 3], "b": [4, 5]}
    assert sorted(combinations(small, 99, 0)) == combinations(small, None, 0)


def test_a_larger_sample_adds_to_the_table(made):
    words = "sweep a.toml -o a.csv --vary throw.target.y=4:12 --vary throw.radius=1:3:0.01 --seed 5 --sample"
    assert main([*words.split(), "3"]) == 0
    first = pd.read_csv("a.csv")
    assert main([*words.split(), "5"]) == 0
    table = pd.read_csv("a.csv")
    assert (len(made), table[:3].equals(first)) == (5, True)
    for _, row in table.iterrows():
        world = hl.open("a.toml", {"throw.target": (8, row["throw.target.y"], 8), "throw.radius": row["throw.radius"]})
        world.seek(6)
        assert world.digest() == row["digest"]


@pytest.mark.parametrize(
    ("overrides", "table", "name", "point"),
    [
        ({"throw.target.y": 3}, 1, "target", [72, 3, 40]),
        ({"throw.target.z": 3, "Throw.target.X": 4}, 1, "target", [4, 28, 3]),
        ({"throw.target.y": 3, "throw.target": np.array([1, 2, 5])}, 1, "target", [1, 3, 5]),
        ({"weave.rotate.y": 30}, 0, "rotate", [0, 30, 0]),
    ],
)
def test_a_coordinate_changes_the_point_or_its_default(overrides, table, name, point):
    scene = loader.read("smash")
    assert loader.overridden(scene, overrides)["actions"][table][name] == point
    assert scene == loader.read("smash")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run smash --set throw.radius.x=1", "radius is not a point"),
        ("run smash --set throw.targt.x=1", "did you mean 'target'"),
        ("run smash --set weave.center.x=1", "the scene gives no center"),
        ("run smash --set view.pan.z=1", "has 2 coordinates"),
        ("run smash --set throw.target.y=1 --set throw.target.Y=2", "two names for one value"),
        ("run smash --set throw.target.y=up", "each part of target must be a number"),
        ("run smash --set {throw.quanta:1}", "or a JSON object"),
        ("sweep smash -o a.csv --vary throw.quanta=1:9 --sample 0", "sample must be"),
        ("sweep smash -o a.csv --vary throw.quanta=1:9 --seed 3", "it needs sample"),
    ],
)
def test_mistakes_are_named(capsys, words, message):
    assert (main(words.split()), message in capsys.readouterr().err) == (2, True)


def test_the_story_adds_its_counts_and_is_another_sweep(capsys):
    words = ["sweep", "retie", "-o", "a.csv", "--vary", "throw.quanta=13,210", "--ticks", "50"]
    assert main([*words, "--story", "--plot", "reconnected"]) == 0
    table = pd.read_csv("a.csv")
    for _, row in table.iterrows():
        counts = hl.story(hl.open("retie", {"throw.quanta": row["throw.quanta"]}), 50).counts
        assert row[list(counts)].to_dict() == counts
    assert list(table["reconnected"]) == [1, 0]
    assert (main(words), "a different sweep" in capsys.readouterr().err) == (2, True)
    with pytest.raises(hl.HopfloomError, match="one with strands"):
        hl.sweep("daisy", {"ticks": [1]}, story=True)


def test_runs_share_a_weave_only_where_it_is_the_same():
    vary = {"world.size.x": [64, 66], "weave.rotate.z": [0, 20], "weave.quanta": [30, 60]}
    fixed = {"weave.curves": "3_1", "ticks": 1}
    with mock.patch.object(weaving, "_weave", wraps=weaving._weave) as made:
        table = hl.sweep("retie", vary, overrides=fixed)
    assert made.call_count == 4
    for _, row in table.iterrows():
        world = hl.open("retie", fixed | row[list(vary)].to_dict())
        world.step()
        assert world.digest() == row["digest"]


def words_from_a_shell(command):
    """The arguments that `hopfloom` gets when a real shell runs the command."""
    printed = subprocess.check_output(["sh", "-c", f"""hopfloom() {{ printf '%s\\0' "$@"; }}; {command}"""])
    return printed.decode().split("\0")[:-1]


@pytest.mark.parametrize("file", ["a.toml", "-it's $(touch x) é.toml", "a;-b\n×.toml"])
def test_the_command_in_the_csv_file_reopens_its_row(file, capsys):
    Path(file).write_text(SCENE)
    titles = ["plain", "'; touch x; '", ";-`touch x`\n=$HOME", ' "2 × 3" \\', "12"]
    fixed = {"=it's;-a.ball.quanta": np.uint8(77), "throw.direction": np.array([0, -1, 1]), "world.tension": True}
    table = hl.sweep(file, {"title": titles, "throw.target.x": [-1 / 3 + 7]}, "a.csv", overrides=fixed, ticks=4)
    with Path("a.csv").open(encoding="utf-8", newline="") as written:
        assert [row["reopen"] for row in csv.DictReader(written)] == list(table["reopen"])
    for _, row in table.iterrows():
        serve, *words = words_from_a_shell(row["reopen"])
        assert (serve, table_of(words[2::2])["title"]) == ("serve", row["title"])
        assert main(["run", *words, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["digest"] == row["digest"]
    assert not Path("x").exists()


def test_the_printed_command_has_the_rarest_outcome(capsys):
    assert main(shlex.split("sweep a.toml -o a.csv --vary throw.radius=1,1.1,2,1.2 --plot injected")) == 0
    assert capsys.readouterr().out.splitlines()[-1] == "hopfloom serve a.toml --set throw.radius=2"


@pytest.fixture
def figures(monkeypatch):
    drawn, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda figure, *a, **keys: (drawn.append(figure), save(figure, *a, **keys)))
    return drawn


@pytest.mark.parametrize(("sample", "radii", "dots"), [(None, [1, 2], 0), (7, [1, 2, 3], 7), (None, [1], 3)])
def test_names_get_a_map_with_a_legend(figures, sample, radii, dots):
    def size(world):
        return "_small" if world.ledger.injected < 100 else "$large$"

    vary = {"throw.quanta": [1, 50, 200], "throw.radius": radii}
    table = hl.sweep("a.toml", vary, "a.csv", sample=sample, measure=size)
    (legend,), (axes,) = figures[0].legends, figures[0].axes
    expected = [f"{name} ({count})" for name, count in table["size"].value_counts().items()]
    assert (len(expected), [text.get_text() for text in legend.texts]) == (2, expected)
    assert sum(len(marks.get_offsets()) for marks in axes.collections[-2:]) == dots


def test_too_many_names_are_gathered_and_failed_runs_left_out(figures):
    keys = pd.DataFrame({"a": np.arange(15) % 5, "b": np.arange(15) // 5})
    plots.draw(keys, pd.Series([None, "z", *"zbcdefghijklm"], name="name"), "", Path("a.png"))
    entries = [text.get_text() for text in figures[0].legends[0].texts]
    assert (len(entries), entries[0], entries[-1]) == (10, "z (2)", "4 others (4)")
    assert figures[0].axes[0].collections[0].get_array().count() == 14


def test_a_sample_of_numbers_has_a_dot_for_each_run(figures):
    table = hl.sweep("a.toml", {"throw.quanta": range(1, 200), "throw.radius": [1, 2, 3]}, "a.csv", sample=5)
    assert list(figures[0].axes[0].collections[0].get_array()) == list(table[table.attrs["plot"]])
    with pytest.raises(hl.HopfloomError, match="did you mean 'mine'"):
        hl.sweep("a.toml", {"throw.quanta": [1]}, "b.csv", measure=lambda world: {"mine": 1}, plot="mien")
