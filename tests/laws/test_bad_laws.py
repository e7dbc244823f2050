"""A law's text is someone's input. A bad one gets a message with its line, and changes nothing."""

import contextlib
import re

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.laws.settings import built_in_text

HEAD = "u: float32 = 0\nn: int32 = 0\n@stage\ndef f(old, new):\n    "
GOOD = HEAD + "new.n = old.n + 1\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("import os\n" + GOOD, 1, "no imports"),
        (HEAD + "from os import system\n", 5, "no imports"),
        (HEAD + "new.u = old.__class__\n", 5, "attribute '__class__'"),
        (HEAD + "new.u = __import__('os')\n", 5, "name '__import__'"),
        (HEAD + "open('made', 'w')\n", 5, "name 'open'"),
        (HEAD + "new.u = (lambda: 1)()\n", 5, "no `lambda`"),
        (HEAD + "new.u = g(1)\ndef g(x):\n    return g(x)\n", 7, "itself"),
        (HEAD + "while True:\n        pass\n", 5, "`while`"),
        (HEAD + "for i in range(10**9):\n        new.n += 1\n", 5, "1,000,000,000"),
        (
            HEAD + "new.n = sum(a * b * c for a in range(999) for b in range(999) for c in range(999))\n",
            5,
            "60,000 steps",
        ),
        (HEAD + "new.n = 9**9**9\n", 5, "power"),
        (HEAD + "new.n = (1,) * 10**9\n", 5, ""),
        (HEAD + "new.n = " + "(" * 5000 + "1" + ")" * 5000 + "\n", 5, "nested"),
        (HEAD + "new.n = " + "-" * 9000 + "1\n", 5, "nested"),
        (HEAD + "new.n = 1" + " + old.n" * 9000 + "\n", 5, "nested"),
        (HEAD + "new.u = speed\n", 5, "name 'speed'"),
        (HEAD + "new.u = u\n", 5, "as in old.u"),
        (HEAD + "old.u = 1\n", 5, ""),
        (HEAD + "new.u = old.u +\n", 5, "syntax"),
        (HEAD + "new.n = old.u << 1\n", 5, "whole numbers"),
        (HEAD + "new.u = old.neighbours[8].u\n", 5, "index"),
        (GOOD + "replace = setting(1, 0, 2, '')\n", 6, "uses the name"),
        (GOOD + "rate = setting(3, 0, 2, '')\n", 6, "its default"),
        (GOOD + "@reading\ndef noise(node):\n    return random()\n", 7, "cannot use the tick"),
        (HEAD + "tally('tick', 1)\n", 5, "uses the name"),
        (GOOD + "color: uint8\n", 6, "uses the name"),
        (GOOD + "U: uint8\n", 6, "another case"),
        (GOOD.replace("int32", "float64"), 2, "type"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_refused_with_its_line(text, line, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = hl.Automaton(GOOD, "oct8", (8, 8))
    world.seek(9)
    world.seek(4)
    before = world.digest()
    with pytest.raises(hl.HopfloomError, match=rf"line {line}, column \d+: .*{re.escape(words)}"):
        world.configure(law=text)
    assert (world.digest(), world.last_tick, world.events, list(tmp_path.iterdir())) == (before, 9, [], [])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("new.u = 1e30 * (old.n > 199) * (old.x == 3) * 1e30", r"u is not finite, at the site \(3, 0\)"),
        ("new.u = 7 // (200 - old.n)", "division by zero"),
        ("new.u = sqrt(199 - old.n)", "square root"),
        ("new.u = min(n.u for n in old.neighbours if n.n < 200)", "empty sequence"),
        ("new.u = (1, 2)[old.n // 100]", "index"),
    ],
)
def test_a_failure_stops_at_the_tick_before_with_the_history_whole(line, words, tmp_path):
    world = hl.Automaton(f"{GOOD}    {line}\n", "oct8", (8, 8))
    for _ in range(2):
        with pytest.raises(hl.HopfloomError, match=rf"on the way to tick 201: line 6.*{words}"):
            world.seek(300)
        assert (world.tick, world.last_tick, set(world["n"].flat)) == (200, 200, {200})
    hl.save(world, tmp_path / "a.hopf")
    world = hl.open(tmp_path / "a.hopf")
    world.seek(150)
    assert set(world["n"].flat) == {150}
    world.configure(law=GOOD)
    world.seek(300)
    assert set(world["n"].flat) == {300}


def test_a_division_that_a_branch_avoids_does_not_stop_the_run():
    world = hl.Automaton(HEAD + "new.n = 12 // old.x if old.x else -1\n", "oct8", (5, 2))
    world.step()
    assert world["n"][0].tolist() == [-1, 12, 6, 4, 3]


@pytest.mark.parametrize(
    ("boundary", "lines", "fails"),
    [
        ("open", "new.u = laplacian(log(old.n))", True),
        ("open", "share = 60\n    share //= old.n\n    new.u = laplacian(share)", True),
        ("open", "new.u = laplacian(log(old.n) if old.n > 0 else 0)", False),
        ("open", "new.u = log(old.n) + laplacian(old.n)", False),
        ("wall", "new.u = laplacian(log(old.n))", False),
        ("wall", "if old.n > 1:\n        new.u = laplacian(log(old.n - 1))", True),
    ],
)
def test_a_laplacian_stops_the_run_if_it_fails_at_a_neighbour(boundary, lines, fails):
    world = hl.Automaton(f"{HEAD}{lines}\n", "oct8", (4, 4), boundary)
    world["n"] = [1, 2, 1, 1]
    with pytest.raises(hl.HopfloomError, match="at a neighbour") if fails else contextlib.nullcontext():
        world.step()
    assert world.tick == (not fails)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("thermalized: uint8", "uses the name 'thermalized'"),
        ("@reading\ndef injected(node):\n    return 1", "uses the name 'injected'"),
        ("@stage\ndef f(old, new):\n    tally('mean_heat', 1)", "uses the name 'mean_heat'"),
        ("@stage\ndef f(old, new):\n    tally('escaped', 0.5)", "must count whole numbers"),
    ],
)
def test_a_law_cannot_displace_a_fields_own_figures(more, words):
    with pytest.raises(hl.HopfloomError, match=words):
        hl.Field("oct8", (4, 4), law=built_in_text("field") + more)


def test_a_field_refuses_a_law_that_it_cannot_run():
    field = hl.Field("hex6", (8, 8))
    with pytest.raises(hl.HopfloomError, match="must keep the world's registers"):
        field.configure(law="life")
    with pytest.raises(hl.HopfloomError, match='kind "automaton"'):
        hl.Field(law="life")
    field.configure(law=built_in_text("field") + "@stage\ndef odd(old, new):\n    new.spin = 9 * (tick == 4)\n")
    with pytest.raises(hl.HopfloomError, match=r"tick 5: a spin must be 0 \(inert\), a port of hex6"):
        field.step(20)
    assert (field.tick, field["spin"].any()) == (4, False)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e39, "1"])
def test_a_register_takes_only_finite_numbers(value):
    with pytest.raises(hl.HopfloomError, match="finite numbers"):
        hl.Automaton(GOOD, "oct8", (8, 8))["u"] = value


def test_a_real_just_beyond_a_whole_register_is_refused():
    world = hl.Automaton("n: int32 = 0\n@stage\ndef rest(old, new):\n    pass", "oct8", (8, 8))
    with pytest.raises(hl.HopfloomError, match="whole numbers"):
        world["n"] = np.float32(2**31)
