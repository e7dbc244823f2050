"""Curves exported from a periodic box link as the strands do."""

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.files.unwrapping import unwrapped
from hopfloom.knots.naming import link_jones


def polygons_in(path):
    return [np.loadtxt(block.splitlines(), np.int32) for block in path.read_text().split("\n\n")]


@pytest.mark.parametrize("name", ["hopf", "borromean"])
def test_a_link_stays_whole_wherever_it_is_towed(tmp_path, name):
    field = hl.Field(size=(40, 40, 40), boundary="periodic")
    field.apply(hl.Weave(name, radius=10))
    jones, total = hl.topology(field).jones, hl.topology(field).total_linking
    for _ in range(30):
        field.apply(hl.Tow((1, 0, 1)))
        hl.export(field, path := tmp_path / "a.txt")
        assert (link_jones(polygons_in(path)), abs(hl.linking(path)).sum()) == (jones, 2 * total)


def chain(starts, length):
    """Rectangles along x, which lie flat and stand upright by turns, so that each links those that it overlaps."""
    corners = np.array([[0, -2, 0], [length, -2, 0], [length, 2, 0], [0, 2, 0]], np.int32)
    return [(corners[:, [0, 2, 1]] if k % 2 else corners) + np.int32([x, 5, 5]) for k, x in enumerate(starts)]


def test_a_chain_longer_than_the_box_is_parted_only_where_it_is_not_linked(caplog):
    flat, upright, last = chain([30, 4, 18], 16)
    last += np.int32([0, 0, 1])
    bystander = np.array([[10, 0, 0], [45, 0, 0], [45, 9, 0], [45, 9, 9], [45, 0, 9], [10, 0, 9]], np.int32)
    linking = hl.linking(unwrapped([flat, upright, last, bystander], (40, 10, 10)))
    assert (abs(linking[0, 1]), abs(linking[1, 2]), "right round" in caplog.text) == (1, 1, True)


def test_an_endless_chain_is_refused():
    with pytest.raises(hl.HopfloomError, match="chain that goes right round"):
        unwrapped(chain([0, 10, 20, 30], 14), (40, 10, 10))
