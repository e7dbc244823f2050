"""Movies, as numbered pictures or encoded by the FFmpeg that imageio-ffmpeg brings."""

import contextlib
import glob
import itertools
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from hopfloom.base.errors import HopfloomError
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.base.output_guard import active_guard
from hopfloom.base.parameters import Real
from hopfloom.base.paths import destination, drafting, replacing, writable
from hopfloom.base.progress import tracked
from hopfloom.core.world import World, tick_list
from hopfloom.knots.selecting import CurveSpec
from hopfloom.render.canvas import SIZE, Canvas
from hopfloom.render.curves import Curves, subject_of
from hopfloom.render.levels import require_level_reached
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.storyboard import SLOW, storyboard
from hopfloom.render.view import NO_SCALE, checked_view, view_of

FORMATS = (".mp4", ".gif")
NUMBERED = re.compile(r"(.*?)(#{2,})([^#]*)", re.DOTALL)  # a name in which #### stands for the number of the frame
MOST_FRAMES, CURVE_FRAMES = 1_000_000, 120
# What every player shows rightly: even sides, 4:2:0 and BT.709. The colour tags go on the frames, with setparams,
# because the encoder of a recent FFmpeg takes them from there and ignores options such as -color_trc.
MP4 = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,"
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
    "-pix_fmt yuv420p -c:v libx264 -crf 17 -preset veryfast -movflags +faststart"
)


def movie(
    world: World[Any] | CurveSpec,
    path: str | os.PathLike[str],
    ticks: Iterable[int] | None = None,
    size: tuple[int, int] = (1280, 720),
    fps: float = 30,
    turntable: float = 0,
    slow: float = 1,
    **view: Any,
) -> None:
    """Save a movie. The world stays as it is.

    Args:
        world: A world, or anything that `hl.curves` takes, which stays at rest for 120 frames.
        path: An .mp4 or .gif file, or numbered pictures such as "frames/smash_####.png".
        ticks: The ticks to show, in any order; by default the whole timeline.
        size: The width and the height, in pixels.
        fps: Frames a second.
        turntable: How many times the camera goes round.
        slow: The frames from one of `ticks` to the next. They show the ticks between, if there are any.
        **view: The keys of a scene's [view] table. Its `keyframes` move the camera, and change `slow` and captions.

    Example:
        hl.movie(hl.open("smash"), "hit.mp4", range(120), keyframes=[{"tick": 40, "zoom": 2, "slow": 4}])
    """
    target, (subject, keys) = destination(path, *FORMATS, ".png"), subject_of(world, view)
    first, at_rest = view_of(subject, keys), isinstance(subject, Curves)
    if at_rest and ticks is not None:
        raise HopfloomError("curves that are not woven have no ticks; `slow` makes their movie longer")
    asked = [0] * CURVE_FRAMES if at_rest else range(subject.end_tick + 1) if ticks is None else ticks
    shown = tick_list(asked, MOST_FRAMES, "range(300), or range(300, 0, -1) backwards")
    (width, height), turns = SIZE.check("size", size), Real(-1000, 1000).check("turntable", turntable)
    rate, suffix = Real(0.1, 50 if target.suffix.lower() == ".gif" else 240).check("fps", fps), target.suffix.lower()
    planned = storyboard(
        shown, vars(first), rate, SLOW.check("slow", slow), lambda changes: vars(checked_view(subject, keys | changes))
    )
    if len(plan := list(itertools.islice(planned, MOST_FRAMES + 1))) > MOST_FRAMES:
        raise HopfloomError(f"the movie would have over {MOST_FRAMES:,} frames; use fewer ticks or less slow motion")
    names = _numbered(target, len(plan)) if suffix == ".png" else []
    if not names and any(changes.get("background", first.background) == TRANSPARENT for _, changes in plan):
        raise HopfloomError(
            f"a {suffix} file cannot have a transparent background; choose a colour, or write numbered pictures, as in "
            f"{target.stem}_####.png"
        )
    # As in a screenshot, the scale that the scene sets holds only for the scene's own colouring.
    unscaled = {key: None for key in NO_SCALE if key not in keys}
    plan = [(tick, new if new.get("color", first.color) == first.color else unscaled | new) for tick, new in plan]
    twin = subject if at_rest else subject.fork()
    require_level_reached(twin, ((tick, first.replace(changes)) for tick, changes in plan))

    def pictures() -> Iterator[Image.Image]:
        drawn = None
        for number, (tick, changes) in enumerate(tracked(plan, "frame")):
            azimuth = (changes.get("azimuth", first.azimuth) + 360 * turns * number / len(plan)) % 360
            if changes.get("caption") == "":  # a space keeps the caption's margin, so that the world does not jump
                changes["caption"] = " "
            if (wanted := (tick, first.replace({**changes, "azimuth": azimuth}))) != drawn:
                if tick != twin.tick:
                    twin.seek(tick)
                drawn, picture = wanted, canvas.draw(twin, wanted[1], (width, height), fine=True)
            yield picture

    with Canvas() as canvas:
        if names:
            _write_numbered(pictures(), target, names)
        else:
            _encode(pictures(), target, f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i -")


def is_movie(path: Path) -> bool:
    """Whether the name is that of a movie, or a pattern for numbered pictures."""
    return path.suffix.lower() in FORMATS or (path.suffix.lower() == ".png" and bool(NUMBERED.fullmatch(path.name)))


def _numbered(pattern: Path, count: int) -> list[str]:
    """The name of each picture. Those of an earlier movie count as files that this one replaces."""
    if not (parts := NUMBERED.fullmatch(pattern.name)):
        raise HopfloomError(f"numbered pictures need #### in their name, as in {pattern.stem}_####.png")
    before, digits, after = parts[1], len(parts[2]), parts[3]
    if count > 10**digits:
        raise HopfloomError(f"{parts[2]} is too few digits for {count:,} frames; use {'#' * len(str(count - 1))}")
    for old in _earlier_pictures(pattern):
        if guard := active_guard.get():
            guard.refuse_existing(old)
        writable(old, ".png")
    return [f"{before}{number:0{digits}}{after}" for number in range(count)]


def _earlier_pictures(pattern: Path) -> list[Path]:
    matching = NUMBERED.sub(lambda it: glob.escape(it[1]) + "[0-9]" * len(it[2]) + glob.escape(it[3]), pattern.name)
    return sorted(pattern.parent.glob(matching))


def _write_numbered(pictures: Iterable[Image.Image], pattern: Path, names: list[str]) -> None:
    """The pictures wait in a temporary folder, so that an earlier movie stays whole until this one is complete."""
    with drafting(pattern) as drafts:
        for name, picture in zip(names, pictures, strict=True):
            picture.save(drafts / name, compress_level=1)
        with HeldInterrupt():
            for old in _earlier_pictures(pattern):  # or a video editor would show those beyond the new end
                old.unlink()
            for name in names:
                (drafts / name).replace(pattern.with_name(name))


def _encode(pictures: Iterable[Image.Image], target: Path, source: str) -> None:
    frames = (picture.tobytes() for picture in pictures)
    with replacing(target) as draft:
        if draft.suffix == ".mp4":
            _ffmpeg(f"{source} {MP4}", draft, frames)
            return
        # The GIF's palette is made from all the frames, so they are kept in a file meanwhile, and not in memory.
        _ffmpeg(f"{source} -c:v utvideo", draft.with_name("frames.mkv"), frames)
        _ffmpeg("-i frames.mkv -vf palettegen -update 1", draft.with_name("palette.png"))
        _ffmpeg("-i frames.mkv -i palette.png -lavfi paletteuse=dither=bayer:bayer_scale=5", draft)


def _ffmpeg(options: str, output: Path, frames: Iterable[bytes] = ()) -> None:
    from imageio_ffmpeg import get_ffmpeg_exe

    command = [get_ffmpeg_exe(), "-v", "error", *options.split(), output.name]
    with subprocess.Popen(command, cwd=output.parent, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin
        with contextlib.suppress(BrokenPipeError):  # FFmpeg has stopped, and its message is read below
            encoder.stdin.writelines(frames)
        complaint = encoder.communicate()[1].decode(errors="replace")
    if encoder.returncode or complaint:
        raise HopfloomError(f"the movie could not be written: {complaint.strip().partition(chr(10))[0]}")
