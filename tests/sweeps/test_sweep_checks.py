"""What a sweep refuses before its first run: clashing keys, a bad plot and unfit workers."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

import hopfloom as hl
from hopfloom import sweeps
from hopfloom.base.output_guard import _locked
from hopfloom.cli import main
from hopfloom.sweeps import cluster
from hopfloom.sweeps.dask_import import Client, LocalCluster
from hopfloom.sweeps.plans import Plan, carry_out, outcome_of


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(
        'ticks = 1\nworld = {size = [4, 4, 4]}\nactions = [{do = "fill", name = "foam", quanta = 9}]'
    )


@pytest.fixture
def no_runs(monkeypatch):
    monkeypatch.setattr(sweeps, "outcomes", mock.Mock(side_effect=AssertionError("the runs have begun")))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sweep a.toml -o a.csv --vary fill.seed=1,2 --vary foam.seed=7", "'fill.seed' and 'foam.seed' are two names"),
        ("sweep a.toml -o a.csv --vary fill.seed=1,2 --set foam.seed=7", "two names for one value"),
        ("run a.toml --set fill.seed=1 --set foam.seed=7", "two names for one value"),
        ("sweep a.hopf -o a.csv --vary world.redshift=1,2 --set World.redshift=3", "two names for one value"),
        ("sweep a.toml -o a.csv --vary fill.seed=1,2 --plot peak_heat", "did you mean 'peak heat'"),
        ("sweep a.toml -o a.csv --vary fill.seed=1,2 --plot digest", "unknown column"),
        ("sweep a.hopf -o a.csv --vary world.redshift=1,2 --plot strand", "did you mean 'strands'"),
        ("sweep daisy -o a.csv --vary ticks=1,2 --plot strands", "unknown column"),
        ("sweep a.toml -o mine.csv --vary fill.seed=1,2", "no sweep's journal"),
        ("sweep a.toml -o busy.csv --vary fill.seed=1,2 --overwrite", "another hopfloom process"),
    ],
)
def test_mistakes_are_refused_before_any_run(no_runs, capsys, words, message):
    hl.save(hl.open("a.toml"), "a.hopf")
    Path("mine.rows.jsonl").write_text('{"my": "notes"}')
    with _locked(Path("busy.csv")):
        assert (main(words.split()), message in capsys.readouterr().err) == (2, True)


@pytest.mark.parametrize("source", ["trefoil", "daisy", "drops", "life"])
def test_every_column_of_outcomes_may_be_plotted(source):
    plan = Plan(source, {"ticks": [1]}, {"start_tick": 0})
    outcome = carry_out(plan.runs[0], plan.shared, 1)
    figures = [name for name in outcome if name not in ("digest", "error")]
    with pytest.raises(hl.HopfloomError, match="choose from") as refused:
        plan.check_column("?")
    assert str(refused.value).endswith(f"choose from {', '.join(figures)}")
    assert ("core" in figures) == (source == "drops")  # though the gas has none yet


@contextmanager
def cluster_with_a_worker(preparation):
    """The worker is a process of its own, which first runs the code `preparation`."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, **options) as started, Client(started, set_as_default=False) as client:
        words = [client.scheduler.address, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        words += ["--dashboard-address", "127.0.0.1:0"]
        script = f"import sys; {preparation}; from distributed.cli.dask_worker import main; main({words})"
        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as worker:
            try:
                client.wait_for_workers(1, timeout=120)
                yield client
                assert worker.poll() is None
            finally:
                worker.kill()


@pytest.mark.parametrize(
    ("preparation", "message"),
    [
        ("sys.modules['hopfloom'] = sys.modules['snappy'] = None", "cannot import hopfloom"),
        ("import hopfloom.sweeps.cluster as c; c.RELEASE = '0.0.1'", "has hopfloom 0.0.1"),
    ],
)
def test_an_unfit_worker_stops_the_sweep_and_lives(monkeypatch, preparation, message):
    with cluster_with_a_worker(preparation) as client:
        with mock.patch.object(client, "submit", side_effect=AssertionError), pytest.raises(ValueError, match=message):
            hl.sweep("a.toml", {"fill.seed": [1, 2]}, scheduler=client)
        checks = iter([lambda _: None, cluster._check_workers])  # as if it joined after the first check
        monkeypatch.setattr(cluster, "_check_workers", lambda client: next(checks)(client))
        with pytest.raises(hl.HopfloomError, match=message):
            hl.sweep("a.toml", {"fill.seed": [1, 2]}, scheduler=client)


def test_the_worker_command_works_beside_snappy(tmp_path):
    Path("snappy.py").write_text("class Manifold: ...")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, **options) as started, Client(started, set_as_default=False) as client:
        words = (
            f"dask worker {client.scheduler.address} --no-dashboard --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
        )
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
        with subprocess.Popen([sys.executable, "-m", "hopfloom", *words.split()], env=environment) as worker:
            try:
                client.wait_for_workers(1, timeout=120)
                assert list(hl.sweep("a.toml", {"fill.seed": [1]}, scheduler=client)["error"]) == [""]
            finally:
                worker.terminate()


def test_a_sweep_works_beside_snappy_and_keeps_odd_text_in_its_cell(tmp_path):
    Path("snappy.py").write_text("class Manifold: ...")  # like SnapPy, it has no `compress`
    words = ["sweep", "a.toml", "--vary", "title=a\rb,\x1b[2J", "--set", "about=x", "--workers", "1", "-o", "a.csv"]
    path = os.pathsep.join([str(tmp_path), *sys.path])
    result = subprocess.run(
        [sys.executable, "-m", "hopfloom", *words], env=os.environ | {"PYTHONPATH": path}, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert list(pd.read_csv("a.csv")["title"]) == ["a\rb", "\x1b[2J"]


@pytest.mark.parametrize("saved", [False, True])
def test_runs_are_told_apart_by_a_setting_with_the_name_of_a_heading(saved, tmp_path):
    law = tmp_path / "ice.law"
    law.write_text(
        'u: float32\nshelf = setting(1.0, 0, 9, "Depth.")\n@stage\ndef grow(old, new):\n    new.u = old.u + shelf\n'
    )
    source = hl.Automaton(law, "oct8", (8, 8)) if saved else law

    def keys(vary):
        return {run.key for run in Plan(source, vary, {}).runs}

    assert len(keys({"world.shelf": [1, 2]})) == 2
    assert len(keys({"world.shelf": [2, 2.0], "world.threads": [1, 2], "title": ["a", "b"]})) == 1


def test_a_laws_figures_do_not_collide_with_our_columns(tmp_path):
    (law := tmp_path / "mine.law").write_text(
        """re: float32 = 1
im: float32 = 0
strands = vortices(re, im)
@stage
def rest(old, new):
    tally("length", 2)
@reading
def helicity(node):
    return node.re
"""
    )
    fluid = hl.Automaton(law, size=(4, 4, 4))
    fluid.step()
    row = outcome_of(fluid, with_story=False, until=1)
    assert [row[name] for name in ("length", "law.length", "helicity", "law.helicity")] == [0, 64, 0, 32]
