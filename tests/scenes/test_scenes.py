import pytest

import hopfloom as hl

SCENE = """
title = "Mine"
start_tick = 3

[world]
lattice = "oct8"
size = [40, 30]

[[actions]]
do = "fill"
name = "feed"
region = "disc"
radius = 0
quanta = 10
spin = 1
every = 2
until = 7

[[actions]]
do = "fill"
tick = 50
quanta = 0
"""


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.toml"

    return write


def strands_at(world, tick):
    world.seek(tick)
    return len(hl.topology(world).strands)


@pytest.mark.parametrize(("name", "count"), [("hopfion", 24), ("hopfion-dense", 96)])
def test_a_hopfion_left_alone_loses_nothing(name, count):
    world = hl.open(name)
    assert strands_at(world, world.notes.ticks) == count
    assert world.ledger.present == world.ledger.injected


def test_smash_snaps_some_strands_and_spares_some(smash):
    assert strands_at(smash, 25) == 24
    assert 8 <= strands_at(smash, smash.notes.ticks) <= 16
    assert 8 <= strands_at(smash, 2000) <= 16


def test_burn_is_lit_by_the_hit_and_consumes_the_torus():
    world, unhit = hl.open("burn"), hl.open("burn", {"throw.tick": 10_000})
    assert (strands_at(world, 200), strands_at(unhit, 200)) == (0, 96)
    assert world.ledger.thermalized > 0.9 * world.ledger.injected
    assert unhit.ledger.unwound == 0


def test_a_scene_file_with_repeats_and_overrides(write):
    world = hl.open(write(SCENE), {"feed.quanta": 7, "world.dissipation": 3, "ticks": 12, "view.mode": "flat"})
    assert (world.tick, world.notes.title, world.notes.ticks, world.settings.dissipation) == (3, "Mine", 12, 3)
    world.seek(20)
    assert world.ledger.injected == 4 * 7


def test_a_scene_as_windows_saves_it_and_people_type_it(write):
    typed = SCENE.replace("\n", "\r\n").replace('"fill"', '"Fill"').replace("oct8", "OCT8").replace("= 10", "= 10.0")
    assert hl.open(write(typed, "utf-8-sig")).digest() == hl.open(write(SCENE)).digest()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title", "titel", "unknown key 'titel'; did you mean 'title'"),
        ("size =", "sise =", r"\[world\]: unknown key 'sise'; did you mean 'size'"),
        ("radius", "raduis", "action 1: unknown key 'raduis'; did you mean 'radius'"),
        ('do = "fill"\ntick', 'do = "trow"\ntick', "action 2: unknown action 'trow'; did you mean 'throw'"),
        ('do = "fill"\ntick', "tick", "action 2: it needs `do`"),
        ('"fill"\ntick', '"throw"\ntick', "action 2: the key 'target' is missing"),
        ("spin = 1", "spin = 9", "action 1: spin must be"),
        ("every = 2", "every = 0", "every must be"),
        ('"Mine"', "Mine", "line 2"),
        ("[world]", "[[world]]", r"written \[world\]"),
        ("start_tick = 3", "[view]\ncolor = 'hot'", "unknown color 'hot'"),
        (SCENE, "", "empty"),
    ],
)
def test_a_broken_scene_names_its_fault(write, old, new, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.open(write(SCENE.replace(old, new)))


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("fill.quanta", "fits 2 actions; use feed.quanta"),
        ("fead.quanta", "did you mean 'feed'"),
        ("feed.quantum", "did you mean 'quanta'"),
        ("quanta", "must name its table or action"),
    ],
)
def test_a_bad_override_is_refused(write, key, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.open(write(SCENE), {key: 1})


def test_a_source_that_is_no_scene(write, tmp_path):
    for source, message in (
        ("smsh", "did you mean 'smash'"),
        (tmp_path, "cannot read"),
        (write(SCENE, "utf-16"), "UTF-8"),
    ):
        with pytest.raises(hl.HopfloomError, match=message):
            hl.open(source)
