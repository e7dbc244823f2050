"""The field's strands, closed and cut."""

import numpy as np
import pytest

import hopfloom as hl


def woven_trefoil():
    loom = hl.Field(size=(40, 40, 32))
    loom.apply(hl.Weave("trefoil"))
    return loom


def test_a_closed_strand_has_a_path_and_a_length():
    loom = woven_trefoil()
    found = hl.topology(loom)
    (strand,) = found.strands
    assert strand.closed
    assert found.open_strands == []
    assert np.array_equal(strand.path, loom.grid.points(strand.nodes))
    assert found.length == strand.length == pytest.approx(len(strand.nodes) * 2**0.5)


def test_a_cut_strand_is_open_and_belongs_to_the_tick_at_which_it_was_found():
    loom = woven_trefoil()
    (whole,) = hl.topology(loom).strands
    spins = loom["spin"].copy()
    spins.flat[whole.nodes[10]] = 0
    loom["spin"] = spins
    found = hl.topology(loom)
    loom.apply(hl.Clear())
    (cut,) = found.open_strands
    assert (found.strands, cut.closed, cut.knot, cut.label) == ([], False, None, "open")
    assert np.array_equal(cut.path, np.roll(whole.path, -11, axis=0)[:-1])
    assert cut.length == pytest.approx(whole.length - 2 * 2**0.5)
    assert hl.topology(loom).open_strands == []


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_a_path_is_followed_out_of_a_periodic_box(lattice):
    skin = hl.Field(lattice, (12, 12))
    quanta = np.zeros(skin.grid.shape, np.uint8)
    quanta[4] = 9
    skin["quanta"], skin["spin"] = quanta, (quanta > 0).astype(np.uint8)
    (ring,) = hl.topology(skin).strands
    assert (ring.winding, ring.length) == ((1, 0), skin.grid.extent[0])
    quanta[4, 3] = 0
    skin["spin"] = (quanta > 0).astype(np.uint8)
    (cut,) = hl.topology(skin).open_strands
    assert cut.path[:, 0].tolist() == list(range(4, 3 + len(ring.nodes)))
    assert np.array_equal(cut.points, skin.grid.points(cut.nodes))
