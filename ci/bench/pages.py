#!/usr/bin/env python3
"""Time a minute of a canvas game, beside Playwright's clock with a screenshot of each frame.

Needs Chromium, Node, npm and ImageMagick. Exits with 1 if a goal is missed.
"""

import functools
import http.server
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import wave
from pathlib import Path

from common import arguments
from plays import HERE, Lab

GAME = HERE.parent.parent / "tests/playthroughs/pages/canvas"
PLAYWRIGHT = "playwright-core@1.64.1"
SECONDS = 60
MAX_CPU = 15
MIN_RATIO = 5
TARGET = f"""
[[target]]
name = "stars"
driver = "browser"
path = "../site/game"
cases = ["minute"]
play = {{ duration = "{SECONDS}s", monkey = 1 }}
timeout = "5m"
"""


def make_site(site: Path) -> None:
    """Copy the game, and make its pictures and its sound."""
    shutil.copytree(GAME, site)
    (site / "game").mkdir()
    for name, size, picture in [
        ("land", "640x480", "plasma:"),
        ("star", "12x12", "xc:yellow"),
        ("spark", "20x20", "xc:red"),
    ]:
        command = ["convert", "-seed", "1", "-size", size, picture, "-depth", "8"]
        subprocess.run([*command, site / f"game/{name}.png"], check=True)
    with wave.open(str(site / "game/tone.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes([96] * 8 + [160] * 8) * 125)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    """Serves files, and prints nothing."""

    def log_message(self, format: str, *args: object) -> None:
        """Leave the request out of the output."""


def playwright_seconds(work: Path, site: Path) -> float:
    """Give the time that the peer takes for the minute."""
    prefix = work / "playwright"
    if not (prefix / "node_modules").is_dir():
        subprocess.run(["npm", "install", "--silent", "--prefix", prefix, PLAYWRIGHT], check=True)
    script = shutil.copy(HERE / "playwright-peer.cjs", prefix)
    browser = shutil.which("chromium") or sys.exit("chromium must be on PATH")
    handler = functools.partial(QuietHandler, directory=str(site))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        began = time.monotonic()
        address = f"http://127.0.0.1:{server.server_port}/"
        subprocess.run(["node", script, browser, address, str(SECONDS)], check=True)
        took = time.monotonic() - began
        server.shutdown()
    return took


def main() -> int:
    """Print the figures."""
    parser = arguments(__doc__, rounds=3)
    parser.add_argument("--alone", action="store_true", help="leave the peer out")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        site = Path(scratch) / "site"
        make_site(site)
        lab = Lab(args.framelab, Path(scratch), site).with_targets("lab", TARGET)
        first = lab.run()
        pictures = first.cases[0]["play"]["pictures"]
        print(f"first: {pictures} pictures, {first.wall:.1f} s, {first.cpu:.1f} s of CPU")
        runs = [lab.unchanged() for _ in range(args.rounds)]
        wall = statistics.median(run.wall for run in runs)
        cpu = statistics.median(run.cpu for run in runs)
        print(f"unchanged: {wall:.1f} s, {cpu:.1f} s of CPU")
        if args.alone:
            return int(cpu > MAX_CPU)
        peer = playwright_seconds(args.work, site)
    print(f"Playwright: {peer:.1f} s, which is {peer / wall:.1f} times as long")
    return int(cpu > MAX_CPU or peer / wall < MIN_RATIO)


if __name__ == "__main__":
    sys.exit(main())
