"""Users' text stays text in a report, a message, a CSV file and an index of frames."""

import csv
import io
import logging
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import pyvista

import hopfloom as hl
from hopfloom.base.text import csv_row, printable
from hopfloom.cli import main

FORGED = "Füße\x1b[2J\r\ndigest  0\x9b\u2028\u202e"
ESCAPED = r"Füße\x1b[2J\r\ndigest  0\x9b\u2028\u202e"


def test_reports_and_messages_show_control_characters_as_escapes(capsys, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["run", "trefoil", "--set", f"title={FORGED}", "--save", f"{FORGED}.hopf", "--ticks", "1"]
    assert (main(words), main(words), main(["run", f"{FORGED}.toml"])) == (0, 0, 2)
    out, err = capsys.readouterr()
    assert (out.count(ESCAPED), err.count(ESCAPED), err.count("\n")) == (2, 2, 2)
    assert (out + err).replace("\n", "").isprintable()
    monkeypatch.setattr("hopfloom.open", lambda *_: logging.getLogger("hopfloom").warning("%s", FORGED) or sys.exit())
    with pytest.raises(SystemExit):
        main(["run", "trefoil"])
    assert caplog.messages == [ESCAPED]


def test_ordinary_text_is_printed_as_it_is():
    assert printable(text := "結び目 C:\\knots 2 × 3₁\u00a0é") == text


def test_a_csv_row_keeps_each_value_in_its_cell():
    values = ["a\rb", "a\nb", 'a,"b', "=1", "a\r@b", "\udcff", np.int64(-3), -0.5, None]
    read = list(csv.reader(io.StringIO(csv_row(values), newline="")))
    assert read == [["a\rb", "a\nb", 'a,"b', "'=1", "a\r'@b", r"\udcff", "-3", "-0.5", ""]]


@pytest.mark.parametrize("stem", ["a\x1bb", "a\nb", os.fsdecode(b"caf\xe9")])
def test_a_series_with_an_odd_name_opens(tmp_path, stem):
    hl.export(hl.Field("oct8", (4, 4)), tmp_path / f"{stem}.pvd", [0], "flat")
    index = Path(tmp_path, f"{stem}.pvd").rename(tmp_path / "plain.pvd")
    assert pyvista.read(index)[0].n_points == 16
