import csv
import io
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import hopfloom as hl
from hopfloom.base import progress
from hopfloom.cli import main
from hopfloom.cli.sweeping import values_of
from hopfloom.sweeps import cluster
from hopfloom.sweeps.dask_import import Client, LocalCluster

SCENE = """
ticks = 30
[world]
lattice = "oct8"
size = [24, 16]
[[actions]]
do = "fill"
name = "=noise"
quanta = [0, 150]
spin = [1, 8]
"""


@pytest.fixture(scope="module")
def client():
    """Of a real scheduler, with two worker processes."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        cluster._spawning_cleanly(),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as started,
        Client(started, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("noise.toml").write_text(SCENE)


@contextmanager
def watching(tell):
    token = progress.watcher.set(tell)
    try:
        yield
    finally:
        progress.watcher.reset(token)


def single_run(source, changes, tick):
    world = hl.open(source, changes)
    world.seek(tick)
    return world


def rows_of(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text("utf-8"))))


def test_the_table_is_that_of_single_runs_though_a_worker_is_killed(client):
    vary = {"throw.quanta": range(40, 200, 40), "throw.radius": np.array([1, 2.5, 4])}
    workers = client.run(os.getpid)
    with watching(lambda share: share == 0.25 and os.kill(min(workers.values()), signal.SIGKILL)):
        table = hl.sweep("smash", vary, "a.csv", ticks=90, scheduler=client.scheduler.address)
    client.wait_for_workers(2, timeout=120)  # the killed one is replaced
    assert client.run(os.getpid) != workers
    expected = []
    for values in itertools.product(*vary.values()):
        world = single_run("smash", dict(zip(vary, values, strict=True)), 90)
        found = hl.topology(world)
        expected.append([*values, world.digest(), *vars(world.ledger).values(), len(found.strands), found.summary])
    columns = [*vary, "digest", *vars(world.ledger), "strands", "knots"]
    assert list(table)[: len(columns)] == columns
    assert table[columns].to_numpy().tolist() == expected
    assert table["strands"].nunique() > 2
    pd.testing.assert_frame_equal(pd.read_csv("a.csv")[columns[:-1]], table[columns[:-1]])
    assert Image.open("a.png").size == (910, 624)


def test_an_interrupted_sweep_resumes_and_a_wider_one_adds_to_it(client):
    def interrupt(share):
        if share == 0.5:
            assert len(Path("a.rows.jsonl").read_text().splitlines()) == 1 + 3
            raise KeyboardInterrupt

    def runs_needed(seeds):
        shares = []
        with watching(shares.append):
            table = hl.sweep("noise.toml", {"fill.seed": seeds}, "a.csv", scheduler=client)
        assert list(table["digest"]) == [single_run("noise.toml", {"fill.seed": k}, 30).digest() for k in seeds]
        assert [row["digest"] for row in rows_of("a.csv")] == list(table["digest"])
        return len(shares)

    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        hl.sweep("noise.toml", {"fill.seed": range(6)}, "a.csv", scheduler=client)
    assert len(rows_of("a.csv")) == 3
    Path("a.rows.jsonl").write_bytes(Path("a.rows.jsonl").read_bytes()[:-30])  # as a kill would leave it
    assert [runs_needed(range(6)), runs_needed(range(6)), runs_needed(np.arange(7.0, -1, -1))] == [4, 0, 2]


def test_a_stopped_sweep_frees_the_workers_and_leaves_no_old_plot(client):
    def interrupt(share):
        if share:
            raise KeyboardInterrupt

    hl.sweep("noise.toml", {"ticks": [1]}, "a.csv", scheduler=client)
    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        hl.sweep("noise.toml", {"ticks": [2, 10**9]}, "a.csv", scheduler=client, overwrite=True)
    assert len([client.submit(int, workers=[name], pure=False).result(60) for name in client.nthreads()]) == 2
    assert not Path("a.png").exists()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda: None, {"ticks": 31}, "a different sweep"),
        (lambda: None, {"vary": {"fill.seed": [1, 3]}}, "a different sweep"),
        (lambda: Path("noise.toml").write_text(SCENE.replace("150", "151")), {}, "a different sweep"),
        (lambda: Path("a.csv").write_text("my notes"), {}, "not as a sweep left it"),
        (lambda: Path("a.rows.jsonl").unlink(), {}, "not as a sweep left it"),
        (lambda: Image.new("L", (1, 1)).save("a.png"), {}, "no sweep's plot"),
    ],
)
def test_other_results_are_neither_mixed_in_nor_replaced(client, change, options, message):
    same = {"source": "noise.toml", "vary": {"fill.seed": [1, 2]}, "output": "a.csv", "scheduler": client}
    hl.sweep(**same)
    change()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(hl.HopfloomError, match=message):
        hl.sweep(**same | options)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert hl.sweep(**same | options, overwrite=True).equals(hl.sweep(**same | options | {"output": None}))


def test_a_table_that_changes_during_a_sweep_is_left_alone(client):
    with watching(lambda _: Path("a.csv").write_text("another's")), pytest.raises(hl.HopfloomError, match="during"):
        hl.sweep("noise.toml", {"fill.seed": [1]}, "a.csv", scheduler=client)
    assert Path("a.csv").read_text() == "another's"


def test_a_run_that_fails_is_a_row_and_text_is_no_formula(client):
    vary = {"=noise.quanta": [7, -1], "title": ["=1+1", " @A1", "a;-2", "$^$"]}
    table = hl.sweep("noise.toml", vary, "a.csv", scheduler=client)
    assert ["not -1" in error for error in table["error"]] == [False] * 4 + [True] * 4
    assert (table["present"].dtype, table["present"].count(), table["title"][0]) == ("Int64", 4, "=1+1")
    rows = rows_of("a.csv")
    assert [row["title"] for row in rows[:4]] == ["'=1+1", "' @A1", "a;'-2", "$^$"]
    assert (rows[0]["present"], rows[4]["present"], rows[4]["'=noise.quanta"]) == (str(table["present"][0]), "", "-1")


def test_workers_need_none_of_the_files(client):
    np.savetxt("knot.txt", hl.curves("4_1")[0])  # the workers were started in another folder
    vary = {"weave.curves": [Path("knot.txt"), "3_1", "missing.txt"]}
    table = hl.sweep("trefoil", vary, ticks=1, scheduler=client)
    assert (list(table["knots"][:2]), "No such file" in table["error"][2]) == (["4_1", "3_1"], True)


def test_a_measure_runs_on_workers_that_lack_its_file_and_is_not_mixed_with_another(client):
    def sweep(least, seeds):
        def measure(world):
            return {"dense": (world["quanta"] >= least).sum()}

        return hl.sweep("noise.toml", {"fill.seed": seeds}, "a.csv", measure=measure, scheduler=client)

    expected = [(single_run("noise.toml", {"fill.seed": k}, 30)["quanta"] >= 9).sum() for k in (1, 2, 3)]
    assert (list(sweep(9, [1, 2])["dense"]), list(sweep(9, [1, 2, 3])["dense"])) == (expected[:2], expected)
    with pytest.raises(hl.HopfloomError, match="a different sweep"):
        sweep(8, [1, 2, 3, 4])


def test_a_world_or_a_saved_run_goes_on_under_each_setting(client):
    world = single_run("noise.toml", {}, 10)
    hl.save(world, "a.hopf")
    tables = [hl.sweep(source, {"world.redshift": [0, 9]}, scheduler=client) for source in (world, "a.hopf")]
    world.configure(redshift=9)
    world.seek(30)
    assert tables[0].drop(columns="reopen").equals(tables[1].drop(columns="reopen"))
    assert list(tables[0]["reopen"]) == [None, None]
    assert "too late to act" in hl.sweep(world, {"world.redshift": [0]}, scheduler=client)["error"][0]
    assert tables[0]["digest"][1] == world.digest() != tables[0]["digest"][0]


def test_other_kinds_of_world(client):
    table = hl.sweep("life", {"world.seed": [1, 2]}, "a.csv", ticks=150, overrides={"world.level": 4}, scheduler=client)
    pulse = single_run("life", {"world.level": 4, "world.seed": 2}, 150)
    assert table.iloc[1].to_dict().items() >= ({"digest": pulse.digest()} | pulse.books() | pulse.readout()).items()
    gas = hl.Gas((8, 8, 8))
    gas["rest"] = 32
    table = hl.sweep(gas, {"world.boil": [0, 4]}, ticks=5, scheduler=client)
    assert (list(table["mass.present"]), table["digest"].nunique()) == ([gas.ledger.mass.present] * 2, 2)


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({}, {}, "vary must be"),
        ({"throw.quanta": 5}, {}, "a list or a range"),
        ({"throw.quanta": "123"}, {}, "a list or a range"),
        ({"throw.qanta": [1]}, {}, "did you mean 'quanta'"),
        ({"seed": [1]}, {}, "must name its table"),
        ({"throw.quanta": [1], "Throw.quanta": [2]}, {}, "varied twice"),
        ({"throw.quanta": range(10**12)}, {}, "at most 100,000"),
        ({"throw.quanta": [1]}, {"ticks": -1}, "ticks must be"),
        ({"throw.quanta": [1]}, {"workers": 0}, "workers must be"),
        ({"throw.quanta": [1]}, {"output": "a.xlsx"}, "must end in .csv"),
    ],
)
def test_bad_input_is_refused_before_any_run(vary, options, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.sweep("smash", vary, **{"output": "a.csv"} | options)
    assert not list(Path().glob("a.*"))


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(hl.HopfloomError, match="cannot reach a Dask scheduler"):
            hl.sweep("smash", {"throw.quanta": [1]}, scheduler=f"127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.parametrize(
    ("key", "text", "values"),
    [
        ("a.b", "1, 2.5,-3,", [1, 2.5, -3]),
        ("a.b", "[1,2]", [1, 2]),
        ("a.b", "0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("a.b", "1..3,9:4:-2", [1, 2, 3, 9, 7, 5]),
        ("a.b", "True,wall", [True, "wall"]),
        ("a.b", "[1,2],(3, 4)", [[1, 2], [3, 4]]),
        ("a.curves", "8_19,torus:3,-5,'braid:1,1',3_1", ["8_19", "torus:3,-5", "braid:1,1", "3_1"]),
    ],
)
def test_lists_and_ranges(key, text, values):
    assert repr(values_of(key, text)) == repr(values)


def test_the_command(client, capsys):
    def run(words):
        return main(["sweep", "noise.toml", "--scheduler", client.scheduler.address, *words.split()])

    assert run("--vary fill.seed=1:2 --vary world.tension=true,false --set world.redshift=2 -o a.csv") == 0
    table, plot, _, command = capsys.readouterr().out.splitlines()
    assert (table, plot, command in [row["reopen"] for row in rows_of("a.csv")]) == ("a.csv", "a.png", True)
    changes = {"fill.seed": 2, "world.tension": False, "world.redshift": 2}
    assert rows_of("a.csv")[3]["digest"] == single_run("noise.toml", changes, 30).digest()
    for words, message in [
        ("fill.seed=-1,-2", "every run failed"),
        ("fill.seed=1-5", "cannot read '1-5'"),
        ("fill.seed=1,5;2,5", "cannot read '5;2'"),
        ("fill.seed=1:9:0", "FIRST:LAST:STEP"),
        ("fill.seed=10:10:200,1:2:9", "the step comes last"),
        ("fill.seed=1 --plot presnt", "did you mean 'present'"),
    ]:
        assert (run(f"-o b.csv --vary {words}"), message in capsys.readouterr().err) == (2, True)


WATCHED_EXAMPLE = """
import json, os, runpy, sys, psutil
from hopfloom.base import progress

def look(share):
    if share:
        ours = [psutil.Process(), *psutil.Process().children(recursive=True)]
        hosts.update(c.laddr.ip for p in ours for c in p.net_connections() if c.status == "LISTEN")

hosts, environment = set(), dict(os.environ)
progress.watcher.set(look)
runpy.run_path(sys.argv.pop(1))
print(json.dumps({"hosts": list(hosts), "environment": list(environment.items() ^ os.environ.items())}))
"""


def test_the_example_needs_no_set_up_and_listens_only_on_loopback():
    Path("unguarded.py").write_text(WATCHED_EXAMPLE)
    command = [sys.executable, "unguarded.py", Path(__file__).parents[2] / "examples" / "survival.py", "2"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout.splitlines()[-1]) == {"hosts": ["127.0.0.1"], "environment": []}
    assert hl.open("worst.hopf").digest() in [row["digest"] for row in rows_of("survival.csv")]
