"""`vortices`, `@weaving` and `assert` in the language, and the actions that they give a world."""

import re

import numpy as np
import pytest
from yardstick import plain_superfluid

import hopfloom as hl
from hopfloom.knots.table import primes
from hopfloom.laws.settings import built_in_text

SUPERFLUID, SIZE = built_in_text("superfluid"), (40, 36, 32)
TURN = np.linspace(0, 2 * np.pi, 40, endpoint=False)
RING = np.column_stack([20.2 + 9 * np.cos(TURN), 18.1 + 7.2 * np.sin(TURN), 15.3 + 5.4 * np.sin(TURN)])
STILL = "u: float32 = 1\nv: float32 = 0\n@stage\ndef rest(old, new):\n    pass\n"


def woven(*arguments, law="superfluid", size=SIZE, boundary="periodic", **keys):
    world = hl.Automaton(law, size=size, boundary=boundary)
    world.apply(hl.Weave(*arguments, **keys))
    return world


def test_every_knot_of_up_to_seven_crossings_reads_back_with_its_name_and_hand():
    names = [name for name in primes() if re.fullmatch(r"[3-7]_\d", name)]
    assert len(names) == 14
    empty = hl.Automaton("superfluid")
    for name in [*names, "3_1*", "7_4*"]:
        (world := empty.fork()).apply(hl.Weave(name))
        assert hl.topology(world).summary == name.replace("*", " (mirror)")


def test_a_weave_is_the_state_that_the_sum_over_edges_gives():
    world, plain = woven(RING, fit=False), plain_superfluid.start([RING], SIZE)
    ours = world["re"] + 1j * world["im"]
    ours *= np.exp(1j * np.angle(np.vdot(ours, plain)))  # any constant may be added to the phase
    assert abs(ours - plain).mean() < 0.01
    assert abs(abs(ours) - abs(plain)).max() < 0.06
    assert world.readout()["energy"] == pytest.approx(plain_superfluid.energy(plain), rel=0.01)


@pytest.mark.parametrize("boundary", ["periodic", "wall", "open"])
def test_a_link_weaves_in_any_box(boundary):
    assert hl.topology(woven("borromean", boundary=boundary)).link_summary == "L6a4"


def test_a_link_may_cross_the_faces_of_a_periodic_box_only():
    assert hl.topology(woven("torus:2,2", center=(1, 35, 16), radius=15)).total_linking == 1
    with pytest.raises(hl.HopfloomError, match="must stay 2 units inside the box"):
        woven("0_1", center=(1, 35, 16), radius=9, boundary="wall")


def test_weaves_add_up_and_keep_clear_of_one_another():
    world = woven("0_1", center=(14, 18, 16), radius=9)
    with pytest.raises(hl.HopfloomError, match="within 5 units of a vortex"):
        world.apply(hl.Weave("0_1", center=(14, 18, 19), radius=9))
    world.apply(hl.Weave("0_1", center=(23, 18, 16), radius=9, rotate=(90, 0, 0)))
    assert (hl.topology(world).summary, hl.topology(world).total_linking) == ("2 × 0_1", 1)


@pytest.mark.parametrize(
    ("curves", "size", "radius"),
    [("3_1", SIZE, 4), ("5_1", (20, 20, 20), 6), ("hopf:8", SIZE, None), ("hopf:12", None, None), ("hopf:5", SIZE, 9)],
)
def test_the_advice_for_curves_that_are_too_tight_works(curves, size, radius):
    with pytest.raises(hl.HopfloomError, match=r"their cores need 5;|too fast for the lattice;") as refusal:
        woven(curves, size=size, radius=radius)
    box, reach = (re.search(pattern, str(refusal.value)) for pattern in (r"size \((.*)\)", r"radius (\d+)"))
    size = tuple(map(int, box[1].split(","))) if box else size
    assert hl.topology(woven(curves, size=size, radius=reach and int(reach[1]))).strands


def test_huge_curves_and_huge_cores_are_refused():
    with pytest.raises(hl.HopfloomError, match=r"too wide for the box .*; make them smaller"):
        woven(1e6 * RING, fit=False)
    with pytest.raises(hl.HopfloomError, match="smaller than the box, not 1e"):
        woven("3_1", law=SUPERFLUID.replace("core=1 / spacing", "core=1e30"))


def test_curves_with_no_radius_are_inflated_to_fit():
    assert hl.topology(woven("7_1", size=(30, 30, 30))).summary == "7_1"


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [("-phase", "runs against its curve"), ("0", "is missing"), ("phase + distance * old.x", "the weave was traced")],
)
def test_the_proof_catches_a_wrong_weaving_function(wrong, fault):
    law = SUPERFLUID.replace("cos(phase), size * sin(phase)", f"cos({wrong}), size * sin({wrong})")
    world = hl.Automaton(law, size=SIZE)
    with pytest.raises(hl.HopfloomError, match=fault):
        world.apply(hl.Weave(RING, fit=False))
    assert not world.events
    assert (world["re"] == 1).all()


@pytest.mark.parametrize(
    ("lattice", "size", "direction"),
    [("fcc12", SIZE, (2, -1, 1)), ("oct8", (80, 80), (-1, 2)), ("hex6", (160, 92), (1, 1))],
)
def test_what_is_thrown_flies_to_its_target(lattice, size, direction):
    world = hl.Automaton("superfluid", lattice, size)
    world.apply(hl.Throw(target := world.grid.center, direction, hops=8))
    misses = []
    for _ in range(30):
        points = np.vstack([strand.points for strand in hl.topology(world).strands])
        misses.append(np.linalg.norm(points.mean(axis=0) - target))
        world.step(10)
    assert misses[0] == pytest.approx(8, abs=0.5)
    assert min(misses) < 1


def test_a_ring_starts_clear_of_the_vortices_in_its_way_and_is_wide_enough_for_its_core():
    world = hl.Automaton("superfluid", size=SIZE, boundary="wall")
    for _ in range(2):
        world.apply(hl.Throw((30, 18, 16), (1, 0, 0)))
    assert hl.topology(world).summary == "2 × 0_1"
    with pytest.raises(hl.HopfloomError, match=r"too tight for its core; radius 2\.6 works"):
        world.apply(hl.Throw((30, 18, 16), (0, 1, 0), radius=1))
    world.apply(hl.Throw((30, 18, 16), (0, 1, 0), radius=2.6))


@pytest.mark.parametrize(("lattice", "size"), [("oct8", (80, 80)), ("hex6", (160, 92))])
def test_point_vortices_get_their_places_and_signs(lattice, size):
    world = hl.Automaton("superfluid", lattice, size)
    world.apply(hl.Vortices(positive=[(10.3, 20), (70, 61.6)], negative=[(40, 5), (22.5, 70)]))
    found = sorted((strand.charge, *strand.points[0]) for strand in hl.topology(world).strands)
    np.testing.assert_allclose(found, [(-1, 22.5, 70), (-1, 40, 5), (1, 10.3, 20), (1, 70, 61.6)], atol=0.4)
    for vortices, cause in [
        (hl.Vortices([(50, 40)]), "as many positive"),
        (hl.Vortices([(50, 40)], [(52, 40)]), "2 units apart"),
        (hl.Vortices([(50, 40)], [(41, 6)]), "units apart"),
        (hl.Vortices(), "at least one point"),
    ]:
        with pytest.raises(hl.HopfloomError, match=cause):
            world.apply(vortices)


def test_a_point_may_lie_on_either_edge_of_a_periodic_box():
    world = hl.Automaton("superfluid", "oct8", (80, 80))
    world.apply(hl.Vortices([(0, 0)], [(80, 40)]))
    assert hl.topology(world).summary == "antivortex, vortex"


def test_noise_has_too_many_vortices_to_link_but_still_prints():
    world = hl.Automaton("superfluid", size=SIZE)
    world["re"], world["im"] = np.random.default_rng(0).normal(size=(2, *world.grid.shape))
    found = hl.topology(world)
    assert 1000 < len(found.strands) < 4096  # so it is their periodic repeats that are too many
    with pytest.raises(hl.HopfloomError, match="too many strands to link"):
        _ = found.helicity
    assert repr(found).endswith(" × 0_1")


def test_walls_allow_a_lone_vortex():
    world = hl.Automaton("superfluid", "oct8", (80, 80), "wall")
    world.apply(hl.Vortices(negative=[(30, 40)]))
    assert hl.topology(world).summary == "antivortex"


def test_a_scroll_ring_keeps_turning_in_an_excitable_medium():
    world = woven("0_1", radius=20, law="excitable", size=(64, 64, 36), boundary="wall")
    world.step(1200)
    assert hl.topology(world).summary == "0_1"
    assert world.readout()["excited"] > 3 * world.series["excited"][0]


@pytest.mark.parametrize("action", [hl.Weave("3_1"), hl.Throw((4, 4, 4), (1, 0, 0)), hl.Vortices([(1, 1)])])
def test_a_law_without_weaving_refuses_its_actions(action):
    with pytest.raises(hl.HopfloomError, match="acts on"):
        hl.Automaton(STILL, size=(8, 8, 8)).schedule(action, 5)


def test_there_are_no_strands_at_the_ticks_whose_law_declares_none():
    world = woven(RING, fit=False)
    world.step()
    world.configure(law=STILL.replace("u:", "re:").replace("v:", "im:"))
    assert hl.topology(world).summary == "none"
    world.seek(0)
    assert hl.topology(world).summary == "0_1"


def test_a_law_may_still_use_the_words_for_its_own_ends():
    law = "def vortices(a, b):\n    return a + b\nweaving = core = 2\nstrands = vortices(weaving, core)\n"
    world = hl.Automaton(law + STILL.replace("pass", "new.v = strands"), size=(8, 8, 8))
    world.step()
    assert (world["v"] == 4).all()
    assert not world.has_strands


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("strands = vortices(u, w)", "line 6.*register or derived quantity 'w'"),
        ("lines = vortices(u, v)", "line 6.*write strands = vortices"),
        ("strands = vortices(u, u)", "line 6.*write strands = vortices"),
        ("strands = vortices(u, v, core=tick)", "line 6.*not on the tick"),
        ("@weaving\ndef lay(old, new, phase, distance):\n    pass", "line 7.*needs a line such as"),
        ("@weaving\ndef lay(old, new):\n    pass", r"line 7.*takes \(old, new, phase, distance\)"),
        ("assert DEGREE == 6", "line 6.*write assert"),
        ("assert DEGREE == 6, 'this law needs hex6'", "^this law needs hex6$"),
        ("n = setting(3, 0, 9, 'N')\nassert n % 4 == 0, 'it is uneven'", "with n = 3, it is uneven; n = 4 would work"),
        ("on = setting(True, 'On')\nassert not on, 'it burns'", "with on = True, it burns; on = False would work"),
    ],
)
def test_mistakes_are_named(lines, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        hl.Automaton(f"{STILL}{lines}\n", size=(8, 8, 8))
