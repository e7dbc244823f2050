import os

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.knots import geometry, table
from hopfloom.knots.naming import link_jones
from hopfloom.knots.polynomials import Polynomial
from hopfloom.knots.shapes import closed_braid


@pytest.fixture(scope="module")
def regina():
    return pytest.importorskip("regina")


def by_regina(regina, curves, random):
    """Regina's link, from a random view of the curves in floating point, with none of the product's code."""
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    curves = [curve @ (turn * np.linalg.det(turn)) for curve in curves]
    starts, edges = np.vstack(curves), np.vstack([np.roll(curve, -1, axis=0) - curve for curve in curves])
    owners = np.repeat(range(len(curves)), list(map(len, curves)))

    def cross(a, b):
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

    area, gap = cross(edges[:, None], edges), starts - starts[:, None]
    along = cross(gap, edges) / np.where(area == 0, np.nan, area)
    inside = (along > 1e-7) & (along < 1 - 1e-7)
    height = starts[:, 2, None] + along * edges[:, 2, None]
    numbers, signs, strands = {}, [], [[] for _ in curves]
    for i, j in sorted(np.argwhere(inside & inside.T).tolist(), key=lambda pair: (pair[0], along[*pair])):
        over = height[i, j] > height[j, i]
        if (j, i) not in numbers:
            signs.append(int(np.sign(area[i, j] if over else area[j, i])))
            numbers[i, j] = numbers[j, i] = len(signs)
        strands[owners[i]].append(numbers[i, j] * (1 if over else -1))
    link = regina.Link.fromData(signs, strands)
    link.simplify()
    return link


def jones_of(link):
    jones = link.jones()
    return Polynomial.of((k / 2, int(str(jones[k]))) for k in range(jones.minExp(), jones.maxExp() + 1))


def assert_agrees(knot, link):
    alexander = link.alexander()
    terms = [int(str(alexander[k])) for k in range(alexander.degree() + 1)]
    assert knot.alexander == Polynomial.of((k - len(terms) // 2, c * sum(terms)) for k, c in enumerate(terms))
    assert knot.jones == jones_of(link)


def test_random_polygons_agree_with_regina(regina):
    random, names = np.random.default_rng(0), set()
    for count in random.integers(6, 36, 150):
        points = random.random((count, 3))
        knot = hl.identify(points)
        assert_agrees(knot, by_regina(regina, [points], random))
        names.add(knot.name)
    assert {"0_1", "3_1", "4_1", "not in the table"} < names


def test_random_links_agree_with_regina(regina):
    random = np.random.default_rng(1)
    for _ in range(80):
        curves = [random.random((count, 3)) for count in random.integers(3, 9, random.integers(2, 4))]
        link = by_regina(regina, curves, random)
        assert hl.linking(curves).sum() == 2 * link.linking()
        assert link_jones(geometry.polygons(curves)) == jones_of(link)


def test_lattice_knots_agree_with_regina(regina):
    random, knotted = np.random.default_rng(2), 0
    for count in random.integers(14, 28, 25):
        points, field = random.random((count, 3)), hl.Field(size=(60, 60, 60))
        field.apply(hl.Weave(points))
        (strand,) = hl.topology(field).strands
        assert_agrees(strand.knot, by_regina(regina, [strand.points], random))
        assert_agrees(strand.knot, by_regina(regina, [points], random))
        knotted += strand.knot.name != "0_1"
    assert knotted > 10


def test_the_table_agrees_with_regina(regina):
    random = np.random.default_rng(3)
    assert len(table.primes()) == 249
    for prime in table.primes().values():
        assert_agrees(prime.invariants, by_regina(regina, closed_braid(prime.braid), random))


def test_the_knots_of_the_table_weave_run_and_read_back():
    stride = 1 if "HOPFLOOM_FUZZ" in os.environ else 5  # all of them take most of a minute
    for name in list(table.primes())[::stride]:
        field = hl.Field(history_mb=0)
        field.apply(hl.Weave(name))
        field.step(200)
        (strand,) = hl.topology(field).strands
        assert strand.knot.name == name
        assert strand.knot.hand != "mirror"


@pytest.mark.parametrize(
    ("spec", "name", "hand"),
    [
        ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "0_1", "none"),
        ("braid:1 2", "0_1", "none"),
        ("braid:1,-2", "0_1", "none"),
        ("braid:1,1,1", "3_1", "table"),
        ("torus:2,3", "3_1", "table"),
        ("torus(3, -2)", "3_1", "mirror"),
        ("Trefoil*", "3_1", "mirror"),
        ("m3.1", "3_1", "mirror"),
        ("Figure eight knot", "4_1", "none"),
        ("5_1", "5_1", "table"),
        ("9_42", "9_42", "unknown"),
        ("torus:3,5", "10_124", "table"),
        ("4_1 # 3_1", "3_1#4_1", "table#none"),
        ("square", "3_1#3_1", "mirror#table"),
        ("torus:2,11", "11a_367", "table"),
        ("torus:2,13", "not in the table", "unknown"),
        ("torus:20,21", "too tangled", "unknown"),
    ],
)
def test_names_and_hands(spec, name, hand):
    knot = hl.identify(spec)
    assert (knot.name, knot.hand) == (name, hand)
    assert name in repr(knot)
    assert name in knot._repr_html_()


def test_a_hard_unknot():
    # The closed 4-braid of Morton, which no Markov move takes to fewer strands.
    assert hl.identify(closed_braid([-3, -3, 2, -3, 2, 1, 1, 1, -2, 1, -2])).name == "0_1"


def test_polynomials_with_large_coefficients():
    # The determinant of this Turk's head is the 80th Lucas number less 2, far beyond any one prime.
    knot, lucas = hl.identify(closed_braid([1, -2] * 40)), [2, 1]
    while len(lucas) <= 80:
        lucas.append(lucas[-1] + lucas[-2])
    for polynomial in (knot.alexander, knot.jones):
        assert abs(sum(c * (-1) ** (power % 2) for power, c in polynomial.terms)) == lucas[80] - 2


def test_writhe_is_the_gauss_integral():
    (curve,) = hl.curves("torus:2,3")
    edges = np.roll(curve, -1, axis=0) - curve
    gap = (curve + edges / 2)[:, None] - (curve + edges / 2)
    density = np.sum(np.cross(edges[:, None], edges) * gap, -1) / (np.linalg.norm(gap, axis=-1) + 1e-9) ** 3
    assert hl.identify(curve).writhe == pytest.approx(density.sum() / (4 * np.pi), abs=0.01)
    assert hl.identify(curve * [1, 1, -1]).writhe == pytest.approx(-hl.identify(curve).writhe)


@pytest.mark.parametrize(
    ("name", "strands", "total", "jones"),
    [
        ("hopf", 2, 1, None),
        ("solomon", 2, 2, None),
        ("chain:5", 5, 4, None),
        ("torus:3,6", 3, 6, None),
        ("whitehead", 2, 0, "t^(-7/2) - 2t^(-5/2) + t^(-3/2) - 2t^(-1/2) + t^(1/2) - t^(3/2)"),
        ("Borromean rings", 3, 0, "-t^-3 + 3t^-2 - 2t^-1 + 4 - 2t + 3t^2 - t^3"),
    ],
)
def test_links_by_name(name, strands, total, jones):
    field = hl.Field()
    field.apply(hl.Weave(name))
    found = hl.topology(field)
    assert (len(found.strands), found.total_linking, abs(hl.linking(name)).sum()) == (strands, total, 2 * total)
    assert jones in (None, repr(found.jones))
    assert f"{strands} × 0_1" in repr(found)
    assert f"{strands} × 0_1" in found._repr_html_()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("borromaen", "did you mean 'borromean'"),
        ("7_9", "the last with 7 crossings is '7_7'"),
        ("tours:2,3", "did you mean 'torus'"),
        ("torus:2", "list of 2 numbers"),
        ("1_" + "1111_" * 40, "unknown knot"),
        ("braid:1,0", "each from 1"),
        ("hopf#3_1", "a sum takes only"),
        ([[0, 0, 0], [2, 2, 0], [2, 0, 0], [0, 2, 0]], "touches itself"),
        ([np.eye(3), np.eye(3)[::-1]], "curves touch"),
        (np.zeros((10**6, 3)), "the limit is 500,000"),
        (np.zeros((5, 2)), r"shape \(n, 3\)"),
        (None, "curves must be"),
    ],
)
def test_bad_curves(spec, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.curves(spec)
