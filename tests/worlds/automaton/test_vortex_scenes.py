"""The scenes of vortices do what their captions say. The untying is checked with the physics."""

import numpy as np

import hopfloom as hl
from hopfloom.render.view import view_of


def watched(scene, every, until=None):
    """The topology at every so many ticks, up to the scene's end."""
    world, found = hl.open(scene), []
    for tick in range(0, (until or world.notes.ticks) + 1, every):
        world.seek(tick)
        found.append(hl.topology(world))
    return found


def test_leapfrogging_rings_take_turns_to_pass_inside_each_other():
    leads = []
    for found in watched("leapfrog", 20, 900):
        wide, narrow = sorted(found.strands, key=lambda strand: -strand.length)
        if wide.length > 1.2 * narrow.length:
            leads.append(narrow.path[:, 0].mean() > wide.path[:, 0].mean())
    assert (np.diff(np.array(leads, int)) == 1).sum() >= 2


def test_rings_that_meet_head_on_stretch_and_burst():
    first, *_, stretched, _, _, last = watched("head-on", 100, 1000)
    assert (len(first.strands), len(stretched.strands)) == (2, 2)
    assert stretched.length > 1.5 * first.length
    assert len(last.strands) >= 7
    assert max(strand.length for strand in last.strands) < first.length / 4


def test_colliding_trefoils_make_a_square_knot_that_unties():
    first, *_, merged, _, _, _, last = watched("knots-collide", 100)
    assert (first.summary, merged.summary) == ("3_1, 3_1 (mirror)", hl.identify("square").label)
    assert ({strand.label for strand in last.strands}, last.groups) == ({"0_1"}, [])


def test_hopf_vortices_tie_knots_and_shed_rings():
    first, *later = watched("hopf-vortices", 50)
    assert (first.summary, first.total_linking) == ("6 × 0_1", 15)
    assert any(strand.knot.name != "0_1" for found in later for strand in found.strands)
    assert sum(strand.length < 60 for strand in later[-1].strands) >= 3


def test_a_tangle_reaches_round_the_box():
    first, *later = watched("tangle", 20, 900)
    assert first.summary == "9 × 0_1"
    assert any(any(strand.winding) for found in later for strand in found.strands)


def test_like_vortices_circle_and_unlike_ones_fly():
    def motion(near):
        """Of the two vortices nearest to a point: their total charge, how far they go, and the angle that they turn."""
        pairs = [sorted(found.strands, key=lambda vortex: np.linalg.norm(vortex.path[0] - near))[:2] for found in run]
        (a, b), (c, d) = ([complex(*vortex.path[0]) for vortex in pair] for pair in pairs)
        return (
            sum(vortex.charge for vortex in pairs[1]),
            abs(c + d - a - b) / 2,
            abs(np.angle(((c - d) / (a - b)) ** 2)) / 2,
        )

    run = watched("vortex-dance", 400, 400)
    (like, _, circled), (unlike, flown, veered) = motion((137, 16)), motion((222, 10))
    assert (like, unlike) == (2, 0)
    assert circled > 0.8
    assert veered < 0.3
    assert flown > 5


def test_a_scroll_ring_lasts_and_drifts_while_it_sends_out_waves():
    world, heights, at_a_corner = hl.open("scroll-ring"), [], []
    for tick in range(200, 1201, 20):
        world.seek(tick)
        (ring,) = hl.topology(world).strands
        heights.append(ring.path[:, 2].mean())
        at_a_corner.append(world["u"][30, 10, 5] > 0.5)
    assert heights[-1] > heights[0] + 2
    assert (np.diff(np.array(at_a_corner, int)) == 1).sum() >= 3


def test_a_scene_lends_its_scale_to_no_other_colouring():
    world = hl.open("leapfrog")
    sound, phase = view_of(world), view_of(world, {"color": "phase"})
    assert (sound.cmap, sound.clim, phase.cmap, phase.clim) == ("blackbody", (1, 1.3), None, None)
