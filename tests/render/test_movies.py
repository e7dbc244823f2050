import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import hopfloom as hl
from hopfloom.cli import main

SIZE = (160, 96)


@pytest.fixture
def ball(gl):
    """It crosses a flat field from left to right."""
    field = hl.Field("oct8", (60, 36), "open")
    field.apply(hl.Throw((30, 18), (1, 0), radius=3))
    return field


def frames_of(path):
    if path.suffix == ".gif":
        with Image.open(path) as gif:
            return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]).astype(int)
    reader = imageio_ffmpeg.read_frames(str(path))
    width, height = next(reader)["size"]
    return np.array([np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader]).astype(int)


def columns(frames):
    return [np.nonzero(frame[..., 0] > 150)[1].mean() for frame in frames]


@pytest.mark.parametrize("suffix", [".mp4", ".gif"])
def test_a_movie_has_the_pictures_of_its_ticks_and_leaves_the_world_alone(ball, tmp_path, suffix):
    hl.movie(ball, tmp_path / f"a{suffix}", range(40, -1, -10), SIZE)
    assert (ball.tick, ball.last_tick) == (0, 0)
    frames = frames_of(tmp_path / f"a{suffix}")
    assert len(frames) == 5
    assert (np.diff(columns(frames)) < -15).all()
    hl.screenshot(ball, tmp_path / "a.png", SIZE)
    assert abs(frames[-1] - np.asarray(Image.open(tmp_path / "a.png"))).mean() < 3
    assert {path.name for path in tmp_path.iterdir()} == {"a.png", f"a{suffix}"}


def test_the_turntable_goes_round(gl, tmp_path):
    field = hl.Field(size=(40, 40, 40))
    field.apply(hl.Fill("ball", center=(34, 20, 20), radius=3, quanta=150))
    hl.movie(field, tmp_path / "a.mp4", [0] * 4, (161, 95), turntable=1, azimuth=-90)
    frames = frames_of(tmp_path / "a.mp4")
    assert frames.shape == (4, 96, 162, 3)
    assert np.sign(np.round((np.array(columns(frames)) - 80) / 15)).tolist() == [1, 0, -1, 0]


def test_the_command_runs_backwards(gl, tmp_path, capsys):
    words = f"render redshift -o {tmp_path}/a.gif --size 120 120 --ticks 200 100 --every 50 --set view.mode=flat"
    assert main(words.split()) == 0
    lit = (frames_of(tmp_path / "a.gif")[..., 0] > 100).sum(axis=(1, 2))
    assert lit[0] > lit[1] > lit[2] > 0
    assert main(["render", "-o", f"{tmp_path}/a.png", "--fps", "3"]) == 2
    assert "--fps is not for a .png" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ticks": 30}, "range"),
        ({"ticks": range(30, 0)}, "backwards"),
        ({"ticks": range(10**20)}, "1,000,000"),
        ({"ticks": [0, -1]}, "each tick"),
        ({"fps": 0}, "fps"),
        ({"size": (5, 5)}, "size"),
        ({"colour": "heat"}, "did you mean 'color'"),
    ],
)
def test_bad_options_are_refused(ball, tmp_path, options, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        hl.movie(ball, tmp_path / "a.mp4", **options)
    assert not list(tmp_path.iterdir())


def test_a_failure_midway_leaves_the_old_movie(ball, tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    ball.schedule(hl.Throw((900, 900), (1, 0)), 2)
    with pytest.raises(hl.HopfloomError, match="scheduled for tick 2"):
        hl.movie(ball, tmp_path / "a.mp4", range(5), SIZE)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_mp4_says_what_its_colours_are(ball, tmp_path):
    hl.movie(ball, tmp_path / "a.mp4", [0], SIZE)
    described = subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-i", tmp_path / "a.mp4"], capture_output=True).stderr
    assert b"yuv420p(tv, bt709/bt709/iec61966-2-1" in described
