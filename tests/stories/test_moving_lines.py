"""Stories of vortices, which move at every tick and reconnect in an instant."""

import numpy as np

import hopfloom as hl


def test_a_trefoil_unties_through_a_hopf_link():
    u = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    r = 10 + 4 * np.cos(3 * u)
    bent = np.column_stack([r * np.cos(2 * u) + np.sin(u + 1), r * np.sin(2 * u), 4 * np.sin(3 * u) + 1.5 * np.sin(u)])
    fluid = hl.Automaton("superfluid", size=(48, 48, 36), boundary="periodic")
    fluid.apply(hl.Weave(bent, radius=17))
    story = hl.story(fluid, 400)
    woven, split, joined = story.events[:3]
    assert (woven.kind, woven.after) == ("woven", ["3_1"])
    assert (split.kind, split.before, split.after, split.results) == ("reconnected", ["3_1"], ["L2a1"], [0, 1])
    assert (joined.kind, joined.before, joined.after, joined.sources) == ("reconnected", ["L2a1"], ["0_1"], [0, 1])
    assert story.strands_at(joined.tick - 1) == [0, 1]

    fluid.seek(split.tick)  # the place is where the two new strands are closest
    for strand in hl.topology(fluid).strands:
        assert np.linalg.norm(strand.points - split.point, axis=1).min() < 4


def test_a_ring_keeps_its_id_round_a_periodic_box():
    fluid = hl.Automaton("superfluid", size=(32, 32, 24), boundary="periodic")
    fluid.apply(hl.Throw((16, 16, 20), (0, 0, 1), 6, hops=0))
    assert [event.kind for event in hl.story(fluid, 200).events] == ["woven"]
    fluid.seek(200)
    assert hl.topology(fluid).strands[0].points[:, 2].max() < 16


def test_a_vortex_and_an_antivortex_vanish_together():
    fluid = hl.Automaton("superfluid", lattice="oct8", size=(64, 64), damping=0.1)
    fluid.apply(hl.Throw((32, 32), (1, 0), 5, hops=0))
    events = hl.story(fluid, 800).events
    assert [event.kind for event in events] == ["woven", "woven", "vanished", "vanished"]
    assert {*events[2].before, *events[3].before} == {"vortex", "antivortex"}
    assert events[2].tick == events[3].tick
