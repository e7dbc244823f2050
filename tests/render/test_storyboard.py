import tomllib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hopfloom as hl
from hopfloom.cli import main
from hopfloom.render.storyboard import storyboard
from hopfloom.render.view import view_of
from hopfloom.scenes.writer import scene_text

SIZE = (96, 64)


def planned(ticks, keyframes=(), slow=1, **view):
    world = hl.Field(size=(20, 20, 20))
    first = vars(view_of(world, {**view, "keyframes": keyframes}))
    frames = list(storyboard(list(ticks), first, 10, slow, lambda keys: vars(view_of(world, view | keys))))
    return {"tick": [tick for tick, _ in frames]} | {key: [each[key] for _, each in frames] for key in frames[0][1]}


def test_numbers_glide_through_their_keyframes_and_start_and_stop_gently():
    keyframes = [{"tick": 20, "azimuth": 40, "zoom": 16}, {"tick": 40, "azimuth": 90, "pan": (1, -1)}]
    frames = planned(range(51), keyframes, azimuth=0, zoom=1)
    azimuth, steps = np.array(frames["azimuth"]), np.diff(frames["azimuth"])
    assert azimuth[[0, 20, 40, 50]] == pytest.approx([0, 40, 90, 90])
    assert steps.min() >= 0
    assert max(steps[0], steps[39]) < 0.5 < 2 < steps[20]  # it does not stop at the keyframe between
    assert frames["zoom"][10] == pytest.approx(4)
    assert frames["pan"][20] == pytest.approx([0.5, -0.5])
    assert planned(range(50, -1, -1), keyframes, azimuth=0, zoom=1)["azimuth"] == frames["azimuth"][::-1]


def test_text_changes_at_its_keyframe_and_whole_numbers_stay_whole():
    frames = planned(range(5), [{"tick": 2, "mode": "Slice", "position": 0}, {"tick": 4, "position": 10}])
    assert frames["mode"] == ["volume", "volume", "slice", "slice", "slice"]
    assert frames["position"] == [0, 0, 0, 5, 10]


def test_slow_motion_shows_the_ticks_between():
    assert planned([0, 1], slow=3)["tick"] == [0, 0, 0, 1, 1, 1]
    assert planned([6, 3, 0], slow=3)["tick"] == [6, 5, 4, 3, 2, 1, 0, 0, 0]
    keyframes = [{"tick": 4, "slow": 4}, {"tick": 8, "slow": 1}]
    assert planned(range(0, 17, 4), keyframes)["tick"] == [0, 4, 5, 6, 7, 8, 12, 16]


def test_seconds_move_the_camera_round_a_world_at_rest():
    frames = planned([7], [{"second": 1, "elevation": 80}], slow=15, elevation=0)
    assert frames["tick"] == [7] * 15
    assert np.array(frames["elevation"])[[0, 5, 10, 14]] == pytest.approx([0, 40, 80, 80])


@pytest.mark.parametrize(
    ("keyframes", "cause"),
    [
        ({"tick": 1}, "a list of"),
        ([3], "keyframe 1.* a table"),
        ([{"zoom": 2}], "a tick or a second"),
        ([{"tick": 1}, {"second": 2}], "all the same"),
        ([{"tick": 1}, {"tick": 2, "zom": 2}], "keyframe 2.*did you mean 'zoom'"),
        ([{"tick": 1, "zoom": 0}], "zoom must be"),
        ([{"tick": 1, "slow": 0}], "slow must be"),
        ([{"tick": 1, "zoom": 2}, {"tick": 1, "zoom": 3}], "already sets zoom at tick 1"),
    ],
)
def test_bad_keyframes_are_refused(keyframes, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        planned(range(3), keyframes)


@pytest.fixture
def scene(gl, tmp_path):
    (tmp_path / "a.toml").write_text(
        '[world]\nsize = [20, 20, 20]\n[[actions]]\ndo = "fill"\nregion = "ball"\ncenter = [14, 10, 10]\nradius = 3\n'
        "quanta = 150\n[view]\nzoom = 1\n[[view.keyframes]]\ntick = 2\nzoom = 2\npan = [0.1, 0]\n"
    )
    return tmp_path / "a.toml"


def pixels(path):
    return np.asarray(Image.open(path))


def test_a_scenes_keyframes_reach_its_numbered_pictures_and_its_saved_run(scene, tmp_path):
    hl.save(hl.open(scene), tmp_path / "a.hopf")
    world = hl.open(tmp_path / "a.hopf")
    assert tomllib.loads(scene_text(world))["view"] == {
        "zoom": 1,
        "keyframes": [{"tick": 2, "zoom": 2, "pan": [0.1, 0]}],
    }
    hl.movie(world, tmp_path / "f[1]_##.png", range(3), SIZE)
    world.step(2)
    hl.screenshot(world, tmp_path / "last.png", SIZE, zoom=2, pan=(0.1, 0))
    assert np.array_equal(pixels(tmp_path / "f[1]_02.png"), pixels(tmp_path / "last.png"))

    (tmp_path / "f[1]_100.png").write_text("of another movie")
    hl.movie(world, tmp_path / "f[1]_##.png", range(2), SIZE)
    assert sorted(path.name for path in tmp_path.glob("f*")) == ["f[1]_00.png", "f[1]_01.png", "f[1]_100.png"]
    for name, cause in {"f.png": "need ####", "f##.png": "too few digits for 101 frames"}.items():
        with pytest.raises(hl.HopfloomError, match=cause):
            hl.movie(world, tmp_path / name, range(101), SIZE)


def test_the_command_takes_keyframes_and_keeps_earlier_pictures(scene, tmp_path, capsys):
    words = f"render {scene} -o {tmp_path}/f###.png --size 96 64 --ticks 0 0 --slow 4 --keyframe second=0.1 zoom=3"
    assert main(words.split()) == 0
    hl.screenshot(hl.open(scene), tmp_path / "last.png", SIZE, zoom=3)
    assert np.array_equal(pixels(tmp_path / "f003.png"), pixels(tmp_path / "last.png"))
    assert main(words.split()) == 2
    assert "f000.png exists" in capsys.readouterr().err
    assert main([*words.split(), "--overwrite"]) == 0


def test_captions_change_and_only_numbered_pictures_are_transparent(gl, tmp_path):
    view = {"caption": "One", "background": "transparent"}
    keyframes = [{"second": 0.5, "caption": "Two"}]
    hl.movie("3_1", tmp_path / "###.png", size=SIZE, fps=4, keyframes=keyframes, **view)
    for number, caption in enumerate(["One", "One", "Two"]):
        hl.screenshot("3_1", tmp_path / "a.png", SIZE, **view | {"caption": caption})
        assert np.array_equal(frame := pixels(tmp_path / f"00{number}.png"), pixels(tmp_path / "a.png"))
    assert (frame[..., 3].min(), frame[..., 3].max() > 200) == (0, True)
    with pytest.raises(hl.HopfloomError, match="cannot have a transparent background"):
        hl.movie("3_1", tmp_path / "a.mp4", keyframes=[{"second": 3, "background": "transparent"}])


def test_a_keyframes_colouring_does_not_keep_the_scale_that_the_scene_set_for_another(gl, tmp_path):
    world = hl.Field("oct8", (20, 12), "open")
    world.apply(hl.Fill("ball", radius=4, quanta=40))
    world.notes = replace(world.notes, view={"clim": [0, 9], "cmap": "ice"})
    hl.screenshot(world, tmp_path / "mass.png", SIZE, color="mass", colorbar=True)
    hl.movie(world, tmp_path / "##.png", [0], SIZE, colorbar=True, keyframes=[{"tick": 0, "color": "mass"}])
    assert np.array_equal(pixels(tmp_path / "00.png"), pixels(tmp_path / "mass.png"))


def test_a_slice_that_a_keyframe_turns_out_of_the_box_stops_at_its_face(gl, tmp_path):
    world, keyframes = hl.Field(size=(40, 20, 20)), [{"tick": 0, "axis": "x", "position": 35}, {"tick": 1, "axis": "z"}]
    hl.movie(world, tmp_path / "##.png", [1], SIZE, mode="slice", azimuth=20, keyframes=keyframes)
    hl.screenshot(world, tmp_path / "face.png", SIZE, mode="slice", azimuth=20, position=19)
    assert np.array_equal(pixels(tmp_path / "00.png"), pixels(tmp_path / "face.png"))
