"""Each gets one message that names its cause, and leaves the world as it was."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hopfloom as hl
from hopfloom import _native

NAN = float("nan")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lattice": "fcc"}, "did you mean 'fcc12'"),
        ({"size": (101, 100, 80)}, r"must be even.*try \(102, 100, 80\)"),
        ({"lattice": "hex6", "size": (80, 41)}, "must be even"),
        ({"size": (100, 100)}, "list of 3 numbers"),
        ({"size": (0, 2, 2)}, "from 2 to"),
        ({"size": (10**30, 2, 2)}, "from 2 to"),
        ({"size": (9000, 9000, 9000)}, "the limit is"),
        ({"boundary": "walls"}, "did you mean 'wall'"),
        ({"dissipation": 256}, "from 0 to 255"),
        ({"dissipation": 1.5}, "whole number"),
        ({"tension": "no"}, "true or false"),
        ({"thermal_limt": 5}, "did you mean 'thermal_limit'"),
        ({"threads": 0}, "threads must be"),
        ({"history_mb": NAN}, "history_mb must be"),
    ],
)
def test_bad_worlds(options, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.Field(**options)


def test_a_box_beyond_memory_is_refused_before_it_is_allocated(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 10**9}))
    monkeypatch.setattr(_native, "FieldEngine", None)
    with pytest.raises(hl.HopfloomError, match=r"needs about .* GB of memory and 1\.0 GB are free"):
        hl.Field(size=(800, 800, 800))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda f: f.__setitem__("spin", 13), "port of fcc12 from 1 to 12"),
        (lambda f: f.__setitem__("quanta", 256), "from 0 to 255, not 256"),
        (lambda f: f.__setitem__("heat", -1), "from 0 to 65,535"),
        (lambda f: f.__setitem__("heat", NAN), "not nan"),
        (lambda f: f.__setitem__("heat", 2.5), "not 2.5"),
        (lambda f: f.__setitem__("heat", 10**30), "whole numbers"),
        (lambda f: f.__setitem__("heat", "hot"), "whole numbers"),
        (lambda f: f.__setitem__("heat", np.zeros((3, 3))), "does not broadcast"),
        (lambda f: f["haet"], "did you mean 'heat'"),
        (lambda f: f.configure(dissipation=3, redshift=33), "from 0 to 32"),
        (lambda f: f.step(-1), "number of ticks"),
        (lambda f: f.seek(1.5), "whole number"),
        (lambda f: f.apply(hl.Throw), "an action must be"),
        (lambda f: f.apply(hl.Throw((NAN, 1, 1), (1, 1, 0))), "target must be a number"),
        (lambda f: f.apply(hl.Throw((1, 1, 1), (0, 0, 0))), "must not be zero"),
        (lambda f: f.apply(hl.Throw((1, 1), (1, 1, 0))), "needs 3 coordinates"),
        (lambda f: f.apply(hl.Throw((50, 1, 1), (1, 1, 0))), "outside the box"),
        (lambda f: f.apply(hl.Throw((9, 9, 9), (1, 1, 0), hops=50)), "7 is the most"),
        (lambda f: f.apply(hl.Fill(quanta=1, spin=(0, 15))), "spin must be"),
        (lambda f: f.apply(hl.Fill("ball", quanta=1)), "needs its radius"),
        (lambda f: f.apply(hl.Fill(radius=3, quanta=1)), "a box has no radius"),
        (lambda f: f.apply(hl.Fill("ball", center=(90, 9, 9), radius=2, quanta=1)), "holds no node"),
        (lambda f: f.apply(hl.Fill()), "at least one of"),
        (lambda f: f.apply(hl.Weave("hopf:0")), "from 1 to"),
        (lambda f: f.apply(hl.Weave("hopf:96")), "cannot weave"),
        (lambda f: f.apply(hl.Weave("hopf:2", quanta=161)), "from 1 to 160"),
        (lambda f: f.apply(hl.Weave("hopf:2", radius=500)), "outside the box"),
        (lambda f: f.apply(hl.Weave([[0, 0, 0], [1, NAN, 0], [0, 1, 0]])), "not a finite number"),
        (lambda f: f.apply(hl.Weave([[0, 0, 0], [1, 0, 0]])), "fewer than 3"),
        (lambda f: f.schedule(hl.Fill(quanta=1), 2), "in the past"),
        (lambda f: f.schedule(hl.Fill(quanta=1), 9, until=20), "needs every"),
        (lambda f: f.schedule(hl.Throw((50, 1, 1), (1, 1, 0)), 5), "outside the box"),
        (lambda f: hl.Throw((1, 1, 1), (1, 1, 0), radious=3), "did you mean 'radius'"),
        (lambda f: f.redo(), "nothing to redo"),
        (hl.texture, "only a 2D world"),
        (lambda f: hl.export(f, "a.vtk"), "must end in"),
        (lambda f: hl.screenshot(f, "no/such/a.png"), "no folder"),
        (lambda f: hl.screenshot(f, "a.png", mode="torus"), "volume or slice"),
    ],
)
def test_misuse_changes_nothing(misuse, message):
    field = hl.Field(size=(20, 20, 20))
    field.apply(hl.Throw((10, 10, 10), (1, 1, 0)))
    field.step(9)
    field.seek(5)
    before = field.digest(), field.ledger, field.last_tick, field.events
    with pytest.raises(hl.HopfloomError, match=message):
        misuse(field)
    assert (field.digest(), field.ledger, field.last_tick, field.events) == before


def test_registers_are_read_only_copies():
    with pytest.raises(ValueError, match="read-only"):
        hl.Field()["heat"][0] = 1


numbers = st.integers(-3, 70) | st.integers(-(2**31), 2**31 - 1)
node_lists = arrays(np.int32, st.integers(0, 6), elements=numbers)
polygons = st.tuples(st.integers(0, 9), st.just(3))


@given(
    nodes=node_lists,
    spins=arrays(np.uint8, st.sampled_from([0, 1, 6, 32])),
    curve=arrays(float, polygons, elements=st.floats(-9, 9) | st.floats()),
    polygon=arrays(np.int32, polygons, elements=numbers),
    visits=st.permutations(range(6)) | st.lists(numbers, max_size=6),
    rules=st.tuples(numbers, st.integers(-2, 3), numbers, numbers, numbers, st.booleans()),
)
def test_native_code_refuses_what_it_cannot_use(nodes, spins, curve, polygon, visits, rules):
    grid = _native.Grid("fcc12", (4, 4, 4), "periodic")
    engine = _native.FieldEngine(grid, "baseline", 2)
    for call in (
        lambda: engine.write("spin", nodes, spins),
        lambda: engine.write("quanta", None, spins),
        lambda: engine.read("heat", nodes),
        lambda: engine.advance(*rules[:-1], 160, 200, 2, rules[-1]),
        lambda: engine.restore(_native.FieldEngine(_native.Grid("oct8", (4, 4, 1), "open"), "baseline", 1).snapshot()),
        lambda: _native.Grid("hex6", rules[2:5], "wall"),
        lambda: (engine.trace(), engine.flow()),
        lambda: _native.route(grid, [curve, curve], nodes),
        lambda: _native.linking([polygon, polygon[::-1]]),
        lambda: _native.simple_diagram(_native.shrink([polygon, polygon // 2])),
        lambda: _native.relax([curve], rules[0], 0.1, (9, 9, 9), 12),
        lambda: (_native.clearance([curve, -curve], 5), _native.writhe(curve)),
        lambda: _native.alexander([visits], [1, -1, rules[0]], 2**31 - 1),
        lambda: _native.bracket([visits[:2], visits[2:]], [1, -1, rules[0]], rules[2]),
        lambda: _native.screen_glow(
            np.resize(spins, (len(nodes), 3, 4)), np.resize(spins, (2, len(curve), 4)), spins[:0], 2
        ),
        lambda: _native.join_streamlines(grid, nodes, spins[: len(nodes)], 2),
    ):
        with contextlib.suppress(ValueError):
            call()
    assert set(engine.read("spin", None).tolist()) <= {*range(13), 15}
