"""The superfluid against theory. docs/superfluid.md gives the figures, which `pytest -s` prints."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import hopfloom as hl
from hopfloom.knots.geometry import resample

SPACING, DT = 0.6, 0.1  # the law's defaults
TURN = np.linspace(0, 2 * np.pi, 96, endpoint=False)
X, Y, Z = np.eye(3)


def ring(radius, center, first=X, second=Y):
    return center + radius * (np.outer(np.cos(TURN), first) + np.outer(np.sin(TURN), second))


def woven(curves, size):
    fluid = hl.Automaton("superfluid", size=size)
    fluid.apply(hl.Weave(curves, fit=False))
    return fluid


@pytest.mark.parametrize("radius", [7.7, 11.7])
def test_a_ring_flies_by_the_right_hand_at_the_speed_of_roberts_and_grant(radius):
    fluid, ticks, heights, radii = woven(ring(radius, (32, 32, 12)), (64, 64, 64)), np.arange(100, 501, 10), [], []
    for tick in ticks:
        fluid.seek(tick)
        (strand,) = hl.topology(fluid).strands
        path = SPACING * resample(strand.path, 1)
        heights.append(path[:, 2].mean())
        radii.append(np.linalg.norm((path - path.mean(axis=0))[:, :2], axis=1).mean())
    speed, r = np.polyfit(DT * ticks, heights, 1)[0], np.mean(radii)
    expected = (np.log(8 * 2**0.5 * r) - 0.615) / (2 * r)
    print(f"a ring of radius {r:.2f} flies at {speed:.4f}, against {expected:.4f}")
    assert speed == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("wavelength", [64, 16])
def test_sound_has_the_frequency_of_bogoliubov(wavelength):
    fluid = hl.Automaton("superfluid", size=(wavelength, 4, 4))
    wave = np.cos(2 * np.pi * fluid.positions[..., 0] / wavelength)
    fluid["re"], heights = 1 + 1e-3 * wave, np.empty(1000)
    for tick in range(len(heights)):
        fluid.seek(tick)
        heights[tick] = np.mean(wave * (fluid["density"] - 1))
    before = np.flatnonzero(heights[:-1] * heights[1:] < 0)
    zeros = before + heights[before] / (heights[before] - heights[before + 1])
    omega, k = np.pi / (DT * np.diff(zeros).mean()), 2 * np.pi / (SPACING * wavelength)
    print(f"sound of wavelength {wavelength} has ω = {omega:.4f}, against {np.sqrt(k**2 + k**4 / 4):.4f}")
    assert omega == pytest.approx(np.sqrt(k**2 + k**4 / 4), rel=0.02)


def test_energy_and_norm_are_kept_while_a_knot_unties():
    fluid = hl.Automaton("superfluid")
    fluid.apply(hl.Weave("4_1"))
    fluid.step(2000)
    energy, norm = (abs(fluid.series[name] / fluid.series[name][0] - 1).max() for name in ("energy", "norm"))
    print(f"the energy strays by {energy:.3%}, and the norm by {norm:.3%}")
    assert max(energy, norm) < 0.001
    found = hl.topology(fluid)
    assert ({strand.label for strand in found.strands}, found.groups) == ({"0_1"}, [])


def test_two_lines_close_in_as_the_square_root_of_the_time_left():
    fluid, gaps = woven([ring(12, (34, 32, 32)), ring(12, (46, 32, 32), X, Z)], (80, 64, 64)), []
    while len(strands := hl.topology(fluid).strands) == 2 and fluid.tick < 1000:
        one, other = (resample(strand.path, 0.2) for strand in strands)
        gaps.append(KDTree(one).query(other, distance_upper_bound=13)[0].min())
        fluid.step()
    assert len(strands) == 1
    ticks_left = len(gaps) - 0.5 - np.arange(len(gaps))
    late = (ticks_left > 5) & (ticks_left < 200)
    power = np.polyfit(np.log(ticks_left[late]), np.log(gaps)[late], 1)[0]
    print(f"the gap goes as the power {power:.3f} of the time left")
    assert power == pytest.approx(0.5, abs=0.08)


def test_a_bent_torus_knot_unties_one_crossing_at_a_time_and_the_story_tells_it():
    fluid = hl.open("untying")
    story = hl.story(fluid, 750)
    print(story)
    pathway = [["7_1"], ["L6a3"], ["5_1"], ["L4a1"], ["3_1"], ["L2a1"]]
    steps = [event for event in story.events if event.kind == "reconnected" and event.before in pathway]
    steps = [step for step in steps if step.before[0] not in step.after]  # the others shed a small ring
    assert [step.before for step in steps] == pathway
    assert [step.after[:1] for step in steps] == [*pathway[1:], ["0_1"]]
    for step in steps:
        fluid.seek(step.tick - 1)
        found = hl.topology(fluid)
        assert [(found.groups[0].link if found.groups else found.strands[0].knot).name] == step.before
        nearby = [np.linalg.norm(strand.points - step.point, axis=1) < 4 for strand in found.strands]
        assert sum((near & ~np.roll(near, 1)).sum() for near in nearby) == 2  # two stretches of line meet there
    fluid.seek(fluid.notes.ticks)
    assert (hl.topology(fluid).summary, hl.topology(fluid).groups) == ("2 × 0_1", [])


def test_the_example_measures_a_knot_and_draws_its_pathway(tmp_path, monkeypatch):
    example = runpy.run_path(Path(__file__).parents[3] / "examples" / "untying.py")
    names = ("loose rings", "10_124", "11n_34", "3_1#L2a1 U 4_1", "link of 3 strands")
    assert list(map(example["crossings"], names)) == [0, 10, 11, 9, None]
    fluid = hl.Automaton("superfluid", size=(56, 56, 48))
    fluid.apply(hl.Weave("3_1"))
    row = example["untie"](fluid)
    assert row["steps"].startswith("3_1 > ")
    assert row["steps"].endswith(" > loose rings")
    assert 0 < row["helicity after"] < row["helicity before"]
    monkeypatch.chdir(tmp_path)
    example["report"](example["pd"].DataFrame([{"weave.curves": "3_1", **row}]))
    assert Path("pathways.png").stat().st_size > 10_000
