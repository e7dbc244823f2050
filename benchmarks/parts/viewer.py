"""The viewer, in headless Chromium, with the server on the same cores. ONLY=REGEX picks cases."""

import os
import re
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from browser import browser_page, server_process

SCENES = {
    "foam": '[world]\nsize = [134, 134, 104]\nboundary = "periodic"\n'  # it settles at 205,000 live nodes
    '[[actions]]\ndo = "fill"\nquanta = [20, 120]\nspin = [1, 12]',
    "wide": '[world]\nlattice = "oct8"\nsize = [4000, 4000]\n[[actions]]\ndo = "foam"\n[view]\nmode = "flat"',
    "knot": 'ticks = 1000\n[[actions]]\ndo = "weave"\ncurves = "8_19"',
    "vast": '[world]\nsize = [322, 322, 322]\n[[actions]]\ndo = "weave"\ncurves = "hopf:24"',
}
CASES = {
    "24 fibres": "hopfion",
    "24 fibres, 1920×1080": "hopfion",
    "the smash, solid": "smash --set view.style=solid",
    "one knot": "knot.toml",
    "one knot, solid": "knot.toml --set view.style=solid",
    "96 fibres": "hopfion-dense",
    "200,000 nodes of foam": "foam.toml",
    "24 fibres in 322³": "vast.toml",
    "comets on the torus": "comets",
    "comets, flat": "comets --set view.mode=flat",
    "foam on 4,000×4,000": "wide.toml",
    "the gas's jets": "jets",
    "the pulse's galaxies": "galaxies",
}
WHAT_IF: list[list[object]] = [["tool", "throw"], ["click"]]
BESIDE: dict[str, tuple[str, list[list[object]]]] = {
    "the smash, with its story": ("smash", []),
    "the smash, with a node plotted": ("smash", [["tool", "plot"], ["click"]]),
    "the smash, two futures": ("smash", [*WHAT_IF, ["compare", "both"]]),
    "the smash, their difference": ("smash", [*WHAT_IF, ["compare", "difference"]]),
    "a superfluid knot, with its story": ("untying", [["speed", 100]]),
    "a superfluid knot, at full speed": ("untying", [["speed", 2000]]),
    "a superfluid knot, two futures": ("untying", [["speed", 100], *WHAT_IF, ["compare", "both"]]),
}
PICTURE = """const picture = document.getElementById("picture");
const drawn = () => new Promise((done) => picture.addEventListener("frame", done, { once: true }));
const until = async (holds) => {
  const start = performance.now();
  while (!holds()) await drawn();
  return performance.now() - start;
};
const text = (id) => document.getElementById(id).value;"""
COUNT_FRAMES = """let frames = 0;
picture.addEventListener("frame", (event) => (frames += event.detail));
await new Promise((done) => setTimeout(done, 4000));
return frames / 4;"""
COUNT_TICKS = f"""const first = +text("tick"), frames = await (async () => {{ {COUNT_FRAMES} }})();
return [frames, (text("tick") - first) / 4];"""
# From an event until the picture that answers it has been drawn.
SCRUB = """const slider = document.getElementById("timeline"), wanted = `${Math.floor(share * last)}`;
slider.value = wanted;
slider.dispatchEvent(new Event("input"));
return until(() => text("tick") === wanted);"""
PAINT = """const before = text("injected");
window.trame.trigger("run", ["use"]);
return until(() => text("injected") !== before);"""


def ask(page, body: str, **values: float) -> Any:
    return page.evaluate(f"async ({{ {', '.join(values)} }}) => {{ {PICTURE}\n{body} }}", values)


def measure(label: str, words: str, size: tuple[int, int]) -> None:
    with browser_page() as page:
        page.set_viewport_size({"width": size[0], "height": size[1]})
        start = time.perf_counter()
        with server_process(*words.split()) as (server, url):
            page.goto(url)
            page.wait_for_selector("#picture[width]")
            first, rate, paints = time.perf_counter() - start, ask(page, COUNT_FRAMES), []
            if page.locator("button:text-is('wall')").count():
                page.click("button:text-is('wall')")
                for k in range(9):
                    page.mouse.move(440 + 25 * k, 480)
                    paints.append(ask(page, PAINT))
            page.keyboard.press("Space")
            page.wait_for_timeout(300)
            last = int(page.inner_text("#tick"))
            scrubs = [ask(page, SCRUB, share=(0.9 - 0.382 * k) % 1, last=last) for k in range(15)]
            page.wait_for_timeout(1500)
            (process := psutil.Process(server.pid)).cpu_percent()
            page.wait_for_timeout(1500)
            brush = f"{median(paints):.0f} ms" if paints else ""
            scrub = f"{median(scrubs):.0f} ms (worst {max(scrubs):.0f})"
            print(
                f"| {label} | {first:.1f} s | {rate:.0f} | {scrub} | {brush} | {process.cpu_percent():.0f}% |",
                flush=True,
            )


def measure_beside(label: str, words: str, commands: list[list[object]]) -> None:
    """The rates of playback while the viewer works something out beside it, and how far that lags behind."""
    with browser_page() as page, server_process(*words.split()) as (_, url):
        page.goto(url)
        page.wait_for_selector("#picture[width]")
        for command in (["seek", 50], ["seek", 0], *commands, ["pause"], ["play"]):
            if command == ["click"]:
                page.click("#picture")
            else:
                page.evaluate("(command) => window.trame.trigger('run', command)", command)
            page.wait_for_timeout(700)
        frames, ticks = ask(page, COUNT_TICKS)
        page.keyboard.press("Space")
        start = time.perf_counter()
        page.wait_for_selector("[aria-busy=true]", state="detached", timeout=120_000)
        print(f"| {label} | {frames:.0f} | {ticks:.0f} | {time.perf_counter() - start:.1f} s |", flush=True)


if __name__ == "__main__":
    print("| scene | first picture | frames a second | scrub | brush | CPU paused |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        for name, text in SCENES.items():
            Path(folder, f"{name}.toml").write_text(text, encoding="utf-8")
        for label, words in CASES.items():
            if re.search(os.environ.get("ONLY", ""), label):
                size = (1920, 1080) if "1920" in label else (1280, 720)
                measure(label, f"{folder}/{words}" if ".toml" in words else words, size)
        print("\n| playing | frames a second | ticks a second | caught up after a pause in |\n|---|---|---|---|")
        for label, (words, commands) in BESIDE.items():
            if re.search(os.environ.get("ONLY", ""), label):
                measure_beside(label, words, commands)
