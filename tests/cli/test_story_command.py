import json

import pytest
from PIL import Image

import hopfloom as hl
from hopfloom import cli


def test_the_story_in_words_and_as_json(capsys):
    assert cli.main(["story", "smash", "--ticks", "40"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "tick 36: strand 0 (0_1) was cut by the throw at tick 20",
        "24 strands from tick 0 to 40: 1 woven, 1 cut",
    ]
    assert cli.main(["story", "smash", "--set", "throw.tick=10", "--set", "ticks=30", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["last_tick"], report["counts"]["cut"], len(report["lifelines"])) == (30, 1, 24)
    assert report["events"][1]["blame"] == [{"cause": "throw at tick 10", "share": 1}]


def test_the_figure_replaces_no_file_unless_told_to(tmp_path, capsys):
    target = tmp_path / "story.png"
    target.write_text("mine")
    words = ["story", "smash", "--ticks", "70", "--set", "title=$a^^$", "-o", str(target)]
    assert cli.main(words) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert target.read_text() == "mine"
    assert cli.main([*words, "--overwrite"]) == 0
    with Image.open(target) as picture:
        assert picture.width == 1500


def test_the_figure_shows_the_lifelines_and_the_causes(smash):
    lifelines, tree = hl.story(smash, 70).figure().axes
    assert len(lifelines.get_yticks()) == 24
    assert {"throw at tick 20", "strand 3 (39% by strand 19)"} <= {text.get_text() for text in tree.texts}
    (alone,) = hl.story(hl.Field(size=(8, 8, 8))).figure().axes
    assert "nothing happened" in alone.get_title("left")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [("game-of-life", "one with strands"), ("smash -o story.txt", "must end in .png"), ("smash --ticks -1", "--ticks")],
)
def test_bad_input_is_refused(words, complaint, capsys):
    assert cli.main(["story", *words.split()]) == 2
    assert complaint in capsys.readouterr().err
