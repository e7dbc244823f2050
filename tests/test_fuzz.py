"""Seeded damage to all that users type. Each try ends in a result or in a short HopfloomError, and loses nothing."""

import ast
import dataclasses
import itertools
import json
import os
import random
import re
import shlex
import tomllib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from test_curve_files import ONE_CURVE, TWO_CURVES

import hopfloom as hl
from hopfloom.base.override_text import command_line, table_of, value_of
from hopfloom.base.parameters import Choice, Direction, Flag, Real, Several, Whole
from hopfloom.cli.sweeping import values_of
from hopfloom.core.registry import ACTIONS
from hopfloom.knots.readers import read_frames
from hopfloom.laws.conditions import check_conditions, value_under
from hopfloom.laws.declarations import read_law
from hopfloom.laws.passes import program_of
from hopfloom.laws.runner import box_of
from hopfloom.laws.settings import BUILT_IN, built_in_text
from hopfloom.render.figures import caption_of
from hopfloom.render.storyboard import storyboard
from hopfloom.render.view import checked_view

ROUNDS = int(os.environ.get("HOPFLOOM_FUZZ", "1"))  # more, to search further
pytestmark = pytest.mark.filterwarnings("error")

WORDS = [
    *("0", "-1", "1", "2", "0.5", "1e-320", "1e308", "1e999", "nan", "-inf", "9" * 20, "²", "٣", "−", "é"),
    *("true", "null", "x", "z", "frame", "VECT", "v", "l"),
    *" \t\n\r\x0c,;:.=#*_\"'[]{}()\\",
    *("", "\n\n", "[]", "{}", '""', "[[0]]", "9" * 5000, "\\ud800", "1979-05-27"),
]
ODD = [
    *(None, True, "", "x", "\0", "\ud800", "x" * 5000, b"1", 1j, object(), {}, {1: 2}, {"x": {}}, range(3), {1, 2}),
    *(-1, 0, 0.5, 1e-320, 1e308, 10**5000, float("nan"), float("inf"), np.float16(3), np.uint8(200), np.array(2)),
    *([], [[]], [1], [0, 0], [0, 0, 0], [1e-320, 0], [1, None], ["1", "2"], [[1, 2], [3]], [10**400, 1], np.eye(3)),
]


@contextmanager
def handled(given):
    try:
        yield
    except Exception as error:
        if isinstance(error, hl.HopfloomError) and len(str(error).encode()) < 1500:
            return
        error.add_note(f"given {ascii(given)[:2000] if isinstance(given, str) else 'the arguments above'}")
        raise


def damaged(text, dice):
    parts = re.findall(r"[\w.]+|\W", text)
    for _ in range(dice.choice((1, 1, 2, 4))):
        start = dice.randrange(min(len(parts), dice.choice((30, len(parts)))) + 1)
        stop = start + dice.choice((0, 1, 1, 1, 5, len(parts)))
        parts[start:stop] = dice.choice(([dice.choice(WORDS)], [dice.choice(WORDS)], parts[start:stop] * 2))
    return "".join(parts)


def test_curve_files(tmp_path):
    dice, path = random.Random(0), tmp_path / "curve"
    for text in [*ONE_CURVE.values(), *TWO_CURVES.values(), "0 1 1 0 0 0\n0 2 -2 0 0 0\n0 0 0 0 0 -.1\n0 0 0 0 0 0"]:
        for _ in range(6 * ROUNDS):
            path.write_text(given := damaged(text, dice), "utf-8")
            with handled(given):
                assert all(np.isfinite(curve).all() and curve.shape[1] == 3 for curve in hl.curves(path))


def test_the_files_of_simulations(tmp_path):
    dice, path, refused = random.Random(0), tmp_path / "file", 0
    for sample in sorted((Path(__file__).parent / "data" / "curves").iterdir()):
        for _ in range(12 * ROUNDS):
            content = bytearray(sample.read_bytes())
            start = dice.randrange(min(len(content), dice.choice((400, 10**6))))
            piece = dice.choice([b"", b"\n", b" ", b"-", b"9" * 30, b"nan", b"\xff", b"0", dice.randbytes(1)])
            content[start : start + dice.choice((len(piece), len(piece), 1, 40, 10**6))] = piece
            path.write_bytes(content)
            refused += 1
            with handled(f"{sample.name}, with {piece} at {start}"):
                assert all(np.isfinite(chain.points).all() for frame in read_frames(path, None) for chain in frame)
                refused -= 1
    assert refused > 100


def mutated(text, words, expressions, dice):
    """The text with a word, or else a whole expression, replaced by another from any built-in law."""
    if dice.random() < 0.4:
        place = dice.choice([*re.finditer(r"\w+|\S|\n *", text)])
        return text[: place.start()] + dice.choice(words) + text[place.end() :]
    target = ast.unparse(dice.choice([piece for piece in ast.walk(ast.parse(text)) if isinstance(piece, ast.expr)]))
    return text.replace(target, f"({dice.choice(expressions)})")


@pytest.mark.parametrize("name", BUILT_IN)
def test_laws_are_taken_or_refused_with_a_line(name):
    dice, texts = random.Random(name), [ast.unparse(ast.parse(built_in_text(each))) for each in BUILT_IN]
    words = [*re.findall(r"\w+|\S", "".join(texts)), "", "\0", "\t", "é", "1e999", "2j", "None", "...", "b''", "~", "@"]
    expressions = [ast.unparse(p) for text in texts for p in ast.walk(ast.parse(text)) if isinstance(p, ast.expr)]
    original, taken = ast.unparse(ast.parse(built_in_text(name))), 0
    for _ in range((60 if name == "field" else 400) * ROUNDS):
        text = mutated(original, words, expressions, dice)
        try:
            program = program_of(law := read_law(text), box_of(hl.Grid("hex6", boundary="wall")))
        except hl.HopfloomError as error:
            assert re.match(r"line \d+, column \d+: ", str(error)), text  # noqa: PT017
            continue
        taken, settings = taken + 1, {key: setting.default for key, setting in law.settings.items()}
        with handled(text):
            check_conditions(program.conditions, law.settings, settings)
            float(value_under(program.core, settings))
    assert taken


def test_knot_names():
    dice = random.Random(0)
    for name in ["3_1#m3_1*", "mirror trefoil", "torus:2,3", "braid:[1,-2]", "hopf:2", "chain(2)", "borromean rings"]:
        for _ in range(30 * ROUNDS):
            with handled(given := damaged(name, dice)):
                assert hl.curves(given)
    for given in ODD:
        with handled(given):
            assert hl.curves(given)


SCENE = """title = "A"
ticks = 9
[world]
lattice = "hex6"
size = [40, 20]
tension = true
[[actions]]
do = "stamp"
name = "pen"
brush = {lattice = "hex6", offsets = [[0, 0], [1, 1]], quanta = 9}
at = [3, 3]
[[actions]]
do = "configure"
tick = 1
every = 2
until = 5
settings = {redshift = 2}
[view]
mode = "torus"
"""


def test_scenes(tmp_path):
    dice, path = random.Random(0), tmp_path / "scene.toml"
    for _ in range(300 * ROUNDS):
        path.write_text(given := damaged(SCENE, dice), "utf-8")
        with handled(given):
            hl.open(path).step(3)


def test_a_key_of_many_parts_is_refused_before_it_is_parsed(tmp_path):
    (tmp_path / "scene.toml").write_text("a." * 5000 + "b = 1", "utf-8")
    with pytest.raises(hl.HopfloomError, match="too many dots"):
        hl.open(tmp_path / "scene.toml")


def test_overrides(tmp_path):
    dice, scene = random.Random(0), tomllib.loads(SCENE)
    (tmp_path / "scene.toml").write_text(SCENE, "utf-8")
    tables = {
        "world": scene["world"],
        "view": scene["view"],
        "pen": scene["actions"][0],
        "configure": scene["actions"][1],
    }
    keys = [
        "title",
        "ticks",
        "world.kind",
        "world.threads",
        *(f"{name}.{key}" for name in tables for key in tables[name]),
        *("pen.at.x", "pen.at.z", "world.size.y", "pen.brush.x", "pen.name.y", "configure.tick.x"),
    ]
    for _ in range(400 * ROUNDS):
        key = dice.choice(keys) if dice.random() < 0.9 else damaged(dice.choice(keys), dice)
        with handled(key):
            value = dice.choice(ODD) if dice.random() < 0.6 else value_of(key, damaged("[4, 6]", dice))
            hl.open(tmp_path / "scene.toml", {key: value}).step(3)


def test_the_text_of_overrides():
    dice = random.Random(0)
    for text in ["a.b=1,2.5", "a.curves='8_19'", "a.path=[(1, 2), (3, 4)]", '{"a.b": [1, "x;y"], "c": true}']:
        for _ in range(200 * ROUNDS):
            with handled(given := damaged(text, dice)):
                overrides = table_of([given])
                again = shlex.split(command_line("serve", "smash", overrides))[4::2]
                assert "printf" in "".join(again) or json.dumps(table_of(again)) == json.dumps(overrides)


def test_the_values_of_a_sweep():
    dice = random.Random(0)
    for text in ["1:5:0.5", "10..2:-2,40", "[(1, 2), (3, 4)]", "torus:2,3,'4_1'", "1e-3:1e-2:1e-3"]:
        for _ in range(200 * ROUNDS):
            with handled(given := damaged(text, dice)):
                assert len(values_of(dice.choice(("a.b", "a.curves")), given)) < 10**6


VIEW = """background = "rgb(10, 20, 30)"
cmap = "RdBu_r"
clim = [0, 2.5]
caption = "{knots} at {tick} {0} %s $x^2$ <b>"
keyframes = [{tick = 1, zoom = 2, slow = 2, pan = [0, 1]}, {tick = 3, zoom = 1, clim = [1, 9], background = "#fff"}]
"""


def test_colours_captions_and_keyframes():
    dice, field, shown = random.Random(0), hl.Field("hex6", (16, 8)), 0
    for _ in range(1000 * ROUNDS):
        try:
            keys = tomllib.loads(given := damaged(VIEW, dice))
        except ValueError:
            given, keys = ODD, tomllib.loads(VIEW)
            table = dice.choice([keys, *keys["keyframes"]])
            table[dice.choice([*table])] = dice.choice(ODD)
        with handled(given):
            view = checked_view(field, keys)
            frames = storyboard(range(4), vars(view), 30, 1, lambda more, k=keys: vars(checked_view(field, k | more)))
            for _, changes in itertools.islice(frames, 9):
                frame = view.replace(changes)
                assert len(frame.background_bytes) == 3
                assert "{tick}" not in caption_of(field, frame)
            shown += 1
    assert shown


def test_palettes():
    dice, field = random.Random(0), hl.Field("hex6", (16, 8))
    field.apply(hl.Foam())
    text = json.dumps(json.loads(hl.Palette(a=hl.sample(field, (2, 2), 1)).to_json()))
    for _ in range(1000 * ROUNDS):
        with handled(given := damaged(text, dice)):
            palette = hl.Palette.from_json(given)
            assert hl.Palette.from_json(palette.to_json()) == palette
            for patch in palette.values():
                field.apply(hl.Stamp(patch, (1, 1)))


def plausible(name, kind, dimensions, dice):
    """A value that its own check is likely to pass, and often at the edge of that."""
    if name in ("positive", "negative"):
        return [[dice.choice((0, 1e-300, -3, 40, *[20 * dice.random()] * 9)) for _ in range(dimensions)]]
    if name in ("through", "path"):
        return [[dice.choice((0, 5, 5, 11.5, -3, 1e-300, 40)) for _ in range(dimensions)] for _ in range(3)]
    if isinstance(kind, Several):
        count = dimensions if dimensions in kind.lengths else kind.lengths[0]
        odd = [1e-320] * isinstance(kind, Direction)
        return [dice.choice([plausible("", kind.each, 0, dice)] * 9 + odd) for _ in range(count)]
    if isinstance(kind, Whole | Real):
        some = dice.randint(0, 9) if isinstance(kind, Whole) else dice.choice((1, 9)) * dice.random()
        return dice.choice([kind.low, kind.high] + [min(max(some, kind.low), kind.high)] * 8)
    if isinstance(kind, Choice):
        return dice.choice(kind.options)
    others = {"curves": "0_1", "settings": {"redshift": 1}, "what": "", "name": ""}
    return dice.random() < 0.5 if isinstance(kind, Flag) else others.get(name, dice.randint(0, 3))


def worlds(kind):
    if kind == "pulse":
        pulse = hl.Pulse(level=4, start="empty")
        pulse.apply(hl.AddBody((9, 9), well=True))
        return [pulse]
    if kind == "gas":
        return [hl.Gas(size=(8, 8, 6))]
    sizes = {"oct8": [(21, 20), (2, 3)], "hex6": [(40, 24), (2, 2)], "fcc12": [(20, 20, 16)]}
    if kind == "automaton":  # few, since each is compiled
        boxes = [("oct8", (21, 20), "wall"), ("hex6", (40, 24), "periodic"), ("fcc12", (20, 20, 16), "periodic")]
        return [hl.Automaton("superfluid", *box) for box in boxes]
    return [
        hl.Field(name, size, edge) for name in sizes for size in sizes[name] for edge in ("periodic", "open", "wall")
    ]


@pytest.mark.parametrize("verb", ACTIONS)
def test_the_arguments_of_an_action(verb):
    dice, make, laid = random.Random(verb), ACTIONS[verb], 0
    kinds = ["automaton"] if verb == "vortices" else make.worlds or ["field", "gas", "pulse", "automaton"]
    places = [world for kind in kinds for world in worlds(kind)]
    if verb == "tow":
        for world in places[-3:]:
            world.apply(hl.Weave("0_1"))
    for _ in range(80 * ROUNDS):
        world, share = dice.choice(places), dice.choice((1, 2, 5)) / max(2, len(make.parameters()))
        keys = {
            name: dice.choice(ODD) if dice.random() < 0.08 else plausible(name, kind, world.grid.dimensions, dice)
            for name, kind, _, default in make.parameters()
            if default is dataclasses.MISSING or dice.random() < share
        }
        if make.open_ended:
            name = dice.choice([*world.registers, *world.fill_options])
            keys[name] = dice.choice(ODD if dice.random() < 0.3 else [1, 3, (0, 2)])
        before, events = world.ledger, len(world.events)
        with handled(keys):
            world.apply(action := make(**keys))
            laid += 1
        if len(world.events) == events:
            assert world.ledger == before
        else:
            assert repr(make.from_keys(action.plain())) == repr(action)
        if world.kind == "field":
            books = world.ledger
            assert books.injected == books.present + books.thermalized + books.escaped
    assert laid, "no try got past the checks"
