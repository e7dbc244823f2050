import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yardstick.plain_rings import PlainRings

import hopfloom as hl


def with_sources(field, sources):
    for source in sources:
        field.add_source(*source)
    return field


@pytest.mark.parametrize(("age", "radii"), [(7, [3, 5, 7]), (100, range(2, 19, 2)), (101, range(3, 20, 2)), (-3, [])])
def test_radii_that_can_meet(age, radii):
    assert hl.RingField((64, 64)).radii(0, age) == list(radii)


def test_rings_meet_across_the_seam():
    field = with_sources(hl.RingField((64, 64)), [(61, 0, 0), (3, 0, 0)])
    assert field.meetings(5).tolist() == [(0, y, 2) for y in (0, 1, 4, 60, 63)]


@pytest.mark.parametrize("every", [1, 2])
def test_the_daisy(every):
    angles = np.radians(range(0, 360, 60 * every))
    field = with_sources(hl.RingField((64, 64)), [(8 * math.cos(a), 8 * math.sin(a)) for a in angles])
    heart = (0, 0, 6 // every)
    for t in range(16):
        field.step(t)
        assert (heart in field.crystals.tolist()) == (t >= 12)
    assert heart in field.meetings(8).tolist()


def test_a_crystal_is_forgotten_after_four_periods():
    field = with_sources(hl.RingField((64, 64)), [(61, 0, 0), (3, 0, 0)])
    for t in (5, 7, 9, 15):
        field.step(t)
    assert (0, 0, 2) in field.crystals.tolist()
    field.step(23)
    assert not len(field.crystals)


places = st.floats(-60, 60) | st.integers(-120, 120).map(lambda k: k / 2)
times = st.floats(0, 30) | st.integers(0, 30)


@settings(max_examples=120)
@given(
    size=st.tuples(st.integers(2, 36), st.integers(2, 36)),
    period=st.sampled_from([2, 1, 0.7, 0.1]) | st.floats(0.3, 5),
    speed=st.just(1) | st.floats(0, 4),
    eps=st.sampled_from([0.35, 0, 0.5, 1, 3, 50]) | st.floats(0, 2),
    max_rings=st.integers(1, 12),
    sources=st.lists(st.tuples(places, places, times), min_size=2, max_size=6),
    start=times,
    strides=st.lists(st.sampled_from([1, 1, 1, 2, 0.5, 7, -1, 0]), min_size=4, max_size=8),
)
def test_rings_equal_the_yardstick(size, period, speed, eps, max_rings, sources, start, strides):
    ours, plain = (with_sources(k(size, period, speed, eps, max_rings), sources) for k in (hl.RingField, PlainRings))
    for t in (10 + start + np.cumsum(strides)).tolist():
        ours.step(t)
        plain.step(t)
        assert ours.crystals.tolist() == plain.crystals.tolist()
    assert ours.meetings(t).tolist() == plain.meetings(t).tolist()
    assert ours.radii(sources[0][2], t) == plain.radii(sources[0][2], t)


def test_no_source_is_dropped_on_any_number_of_threads():
    random = np.random.default_rng(1)
    kinds = [(*random.uniform(0, 48, 2), born) for born in range(8)]
    each = [with_sources(hl.RingField((48, 40)), [kind]).depths(30) for kind in kinds]
    picks = random.integers(0, len(kinds), 20_000)
    for threads in (1, 3):
        field = with_sources(hl.RingField((48, 40), threads=threads), [kinds[k] for k in picks])
        assert np.array_equal(field.depths(30), np.tensordot(np.bincount(picks), each, 1))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: hl.RingField((0, 64)), "size"),
        (lambda: hl.RingField((10**6, 64)), "size"),
        (lambda: hl.RingField(period=0), "period"),
        (lambda: hl.RingField(speed=-1), "speed"),
        (lambda: hl.RingField(eps=math.nan), "eps"),
        (lambda: hl.RingField(max_rings=2.5), "max_rings"),
        (lambda: hl.RingField().add_source(math.inf, 0), "x must"),
        (lambda: hl.RingField().add_source(0, 0, "now"), "born"),
        (lambda: hl.RingField().meetings(math.nan), "t must"),
        (lambda: hl.RingField().step(1e300), "t must"),
    ],
)
def test_bad_input_is_refused(mistake, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        mistake()
