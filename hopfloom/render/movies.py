"""Movies, encoded by the FFmpeg that imageio-ffmpeg brings."""

import contextlib
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Real
from hopfloom.base.paths import destination, replacing
from hopfloom.base.progress import tracked
from hopfloom.core.world import World, a_world, tick_list
from hopfloom.render.canvas import SIZE, Canvas
from hopfloom.render.view import view_of

FORMATS = (".mp4", ".gif")
MOST_FRAMES = 1_000_000
# What every player shows rightly: even sides, 4:2:0 and BT.709. The colour tags go on the frames, with setparams,
# because the encoder of a recent FFmpeg takes them from there and ignores options such as -color_trc.
MP4 = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,"
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
    "-pix_fmt yuv420p -c:v libx264 -crf 17 -preset veryfast -movflags +faststart"
)


def movie(
    world: World[Any],
    path: str | os.PathLike[str],
    ticks: Iterable[int] | None = None,
    size: tuple[int, int] = (1280, 720),
    fps: float = 30,
    turntable: float = 0,
    **view: Any,
) -> None:
    """Save a movie. The world stays as it is.

    Args:
        world: The world to draw.
        path: An .mp4 or .gif file.
        ticks: The tick of each frame, in any order; by default the whole timeline.
        size: The width and the height, in pixels.
        fps: Frames a second.
        turntable: How many times the camera goes round.
        **view: The keys of a scene's [view] table.

    Example:
        hl.movie(hl.open("smash"), "rewind.mp4", range(300, 0, -1))
    """
    target, first = destination(path, *FORMATS), view_of(a_world(world), view)
    asked = range(world.end_tick + 1) if ticks is None else ticks
    shown = tick_list(asked, MOST_FRAMES, "range(300), or range(300, 0, -1) backwards")
    (width, height), turns = SIZE.check("size", size), Real(-1000, 1000).check("turntable", turntable)
    rate = Real(0.1, 50 if target.suffix.lower() == ".gif" else 240).check("fps", fps)
    source, twin = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i -", world.fork()

    def frames() -> Iterable[bytes]:
        for number, tick in enumerate(tracked(shown, "frame")):
            twin.seek(tick)
            turned = first.replace({"azimuth": (first.azimuth + 360 * turns * number / len(shown)) % 360})
            yield canvas.draw(twin, turned, (width, height), fine=True).tobytes()

    with Canvas() as canvas, replacing(target) as draft:
        if draft.suffix == ".mp4":
            _ffmpeg(f"{source} {MP4}", draft, frames())
            return
        # The GIF's palette is made from all the frames, so they are kept in a file meanwhile, and not in memory.
        _ffmpeg(f"{source} -c:v utvideo", draft.with_name("frames.mkv"), frames())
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
