"""`hopfloom identify` and `hl.identify_frames`."""

import csv
import json

import numpy as np
import pytest
from test_open_chains import ring, with_tails

import hopfloom as hl
from hopfloom.cli import main
from hopfloom.knots import selecting
from hopfloom.knots.readers import Chain
from hopfloom.knots.trajectories import stream_rows

COLUMNS = ["frame", "chain", "points", "knot", "hand", "certain", "share", "core_start", "core_end"]
NAMES = ["3_1", "0_1", "3_1*", "4_1"]


@pytest.fixture
def trajectory(tmp_path):
    with (path := tmp_path / "run.xyz").open("w") as file:
        for chain in map(with_tails, NAMES):
            np.savetxt(file, chain, "C %.4f %.4f %.4f", header=f"{len(chain)}\na frame", comments="")
    return str(path)


def test_json_is_a_list_of_rows(trajectory, capsys):
    assert main(["identify", trajectory, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [list(row) for row in rows] == [COLUMNS] * 4
    assert [(row["frame"], row["knot"], row["hand"], row["certain"]) for row in rows] == [
        (0, "3_1", "table", False),
        (1, "0_1", "none", False),
        (2, "3_1", "mirror", False),
        (3, "4_1", "none", False),
    ]
    assert [row["core_start"] is None for row in rows] == [False, True, False, False]
    assert rows == json.loads(hl.identify_frames(trajectory, threads=1).to_json(orient="records"))


def test_the_plain_table_shows_the_vote_of_one_frame(trajectory, capsys):
    assert main(["identify", trajectory, "--frame", "3"]) == 0
    heading, row = capsys.readouterr().out.splitlines()
    assert heading.split() == [*COLUMNS, "vote"]
    assert row.endswith(hl.identify(trajectory, frame=3).tally)
    assert main(["identify", trajectory, "--frame", "4"]) == 2
    assert "there is no frame 4; there are 4" in capsys.readouterr().err


def test_a_table_is_replaced_only_on_request(trajectory, tmp_path):
    (table := tmp_path / "table.csv").write_text("mine")
    assert main(["identify", trajectory, "-o", str(table)]) == 2
    assert table.read_text() == "mine"
    assert main(["identify", trajectory, "-o", str(table), "--overwrite", "--closed"]) == 0
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert list(rows[0]) == COLUMNS
    assert [(row["knot"], row["certain"]) for row in rows] == [(name[:3], "True") for name in NAMES]


def test_weave_takes_a_frame(trajectory, capsys):
    assert main(["weave", trajectory, "--frame", "3", "--open"]) == 0
    assert "4_1" in capsys.readouterr().out


def test_names_stay_text_and_cores_have_the_files_numbers(tmp_path, monkeypatch):
    chain = with_tails("3_1")
    given = [Chain("=1+1", chain, False, 1000 + np.arange(len(chain))), Chain("ion", chain[:1], False)]
    monkeypatch.setattr(selecting, "read_frames", lambda *_: iter([given]))
    table = hl.identify_frames("any.pdb", tmp_path / "table.csv")
    assert table.core_start[0] == 1000 + hl.identify_frames(chain).core_start[0]
    assert list(table.knot) == ["3_1", "0_1"]
    assert "'=1+1" in (tmp_path / "table.csv").read_text()


def test_frames_are_read_only_a_little_ahead(monkeypatch):
    read, chain = [], Chain("1", ring("0_1"))
    monkeypatch.setattr(selecting, "read_frames", lambda *_: (read.append(k) or [chain] for k in range(100)))
    assert max(len(read) - row.frame for row in stream_rows("any.xyz", None, None, None, None, None, 2)) < 12
    assert len(read) == 100


def test_a_chain_stays_open_when_its_ends_meet():
    loop = ring("3_1", 169)
    assert list(hl.identify_frames(np.array([with_tails("3_1"), loop])).certain) == [False, False]
    assert list(hl.identify_frames(np.array([loop, loop])).certain) == [True, True]


def test_a_bad_frame_is_named_and_leaves_no_table(tmp_path):
    frames = np.array([ring("3_1")] * 3)
    frames[2, 60] = frames[2, 10]
    with pytest.raises(hl.HopfloomError, match="frame 2, chain 1: the curve touches itself"):
        hl.identify_frames(frames, tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())


def test_the_plain_table_names_the_link_of_rings(capsys):
    assert main(["identify", "borromean"]) == 0
    assert capsys.readouterr().out.endswith("the chains of frame 0 are L6a4.\n")
