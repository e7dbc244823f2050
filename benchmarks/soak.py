"""Memory over ten minutes of play and orbit in the browser: `python benchmarks/soak.py [SCENE]`."""

import math
import sys
import time

import psutil
from browser import browser_page, server_process


def megabytes(processes: list[psutil.Process]) -> str:
    return f"{sum(process.memory_full_info().uss for process in processes) / 1e6:.0f} MB"


with browser_page() as page, server_process(*sys.argv[1:]) as (server, url):
    page.goto(url)
    page.wait_for_selector("#picture[width]")
    page.mouse.move(500, 350)
    page.mouse.down(button="right")
    print("| minute | tick | server | browser |\n|---|---|---|---|")
    start = time.monotonic()
    for minute in range(1, 11):
        while (now := time.monotonic() - start) < 60 * minute:
            page.mouse.move(500 + 200 * math.sin(now / 2), 350 + 40 * math.sin(now / 3))
            page.wait_for_timeout(40)
        chromium = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
        held = megabytes([psutil.Process(server.pid)]), megabytes(chromium)
        print(f"| {minute} | {page.inner_text('#tick')} | {' | '.join(held)} |", flush=True)
