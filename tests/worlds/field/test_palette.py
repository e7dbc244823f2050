import pytest

import hopfloom as hl

TYPED = """{"format": "hopfloom palette", "version": 1, "patches": {
  "pair": {"lattice": "hex6", "offsets": [[0, 0], [1, 1]], "quanta": [7, 9], "spin": 2}
}}"""


def test_a_palette_comes_back_whole(tmp_path):
    palette = hl.Palette()
    for lattice in ("oct8", "hex6", "fcc12"):
        field = hl.Field(lattice)
        field.apply(hl.Foam("ball", radius=9, most=255))
        field.step(2)
        palette[f'<"{lattice}" é>'] = hl.sample(field, field.grid.center, 5)
    palette.save(tmp_path / "mine.json")
    assert hl.Palette.load(tmp_path / "mine.json") == hl.Palette.from_json(palette.to_json()) == palette
    assert len(set(map(repr, palette.values()))) == 3


def test_a_palette_as_people_type_it_and_windows_saves_it(tmp_path):
    (tmp_path / "mine.json").write_bytes(
        TYPED.replace("hex6", "HEX6").replace("7", "7.0").replace("\n", "\r\n").encode("utf-8-sig")
    )
    totals = hl.Palette.load(tmp_path / "mine.json")["pair"].totals
    assert totals == {"nodes": 2, "live": 2, "aimed": 2, "quanta": 16, "buffer": 0, "tension": 0, "heat": 4}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}}", "}", "not valid JSON.*line 3"),
        (TYPED, "[" * 100_000, "not valid JSON"),
        (TYPED, "[]", "not a palette"),
        ('"version": 1', '"version": 2', "version must be 1"),
        ("patches", "patchs", "patches must be a JSON object"),
        ('"pair"', '"pair": {}, "pair"', "'pair' is used twice"),
        ('"pair"', '"other": 3, "pair"', "patch 'other': it must be a JSON object"),
        ('"pair"', '" "', "needs a name"),
        ("quanta", "quantum", "patch 'pair': unknown key 'quantum'; did you mean 'quanta'"),
        ("[7, 9]", "[7]", "one for each of the 2 sites"),
        ("[7, 9]", "[7, 256]", "not 256"),
        ("[7, 9]", "[7, NaN]", "not nan"),
        ("[7, 9]", '[7, "9"]', "whole numbers"),
        ("[7, 9]", f"[7, {10**30}]", "whole numbers"),
        ("[1, 1]]", "[1]]", "rows of one length"),
        ("[1, 1]]", "[1, 0]]", "no site of hex6"),
        ("[1, 1]]", "[0, 0]]", r"\[0, 0\] is given twice"),
        ("[[0, 0], [1, 1]]", "[]", "a list of sites"),
        ('"spin": 2', '"spin": 7', "from 0 to 6 on hex6"),
        ('"lattice": "hex6", ', "", "'lattice' is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_malformed_palette_names_its_fault(old, new, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.Palette.from_json(TYPED.replace(old, new))


def test_a_palette_holds_only_patches():
    with pytest.raises(hl.HopfloomError, match="must be a Patch"):
        hl.Palette(wall="wall")
