#!/usr/bin/env python3
"""Measure the player and the inspector in Chromium.

`faults` builds ScummVM with one ink broken, with the mouse-up event dropped, and with sounds
dropped, and reads each change's page. `seek` times seeking and playing in Steel Sky. Needs
chromedriver, FRAMELAB_CORPUS and FRAMELAB_ENGINES; `faults` also what faults.py needs. The lab and
a picture of each page are left in the work folder. Exits with 1 if a goal is missed.
"""

import math
import random
import shutil
import statistics
import struct
import subprocess
import sys
import wave
from pathlib import Path

from browser import Browser, on_dashboard
from common import arguments, folder_from
from workbench import Bench

HERE = Path(__file__).resolve().parent
ENGINE = Path("engines/director")
#: A file, the text after which the fault goes, and the fault.
FAULTS = {
    "ink": ("graphics.cpp", "\n\tcase kInkTypeGhost:\n", "*dst = src; break;"),
    "click": ("events.cpp", "\tcase Common::EVENT_RBUTTONUP:\n", "return true;"),
    "sound": ("sound.cpp", "playFile(Common::String filename, uint8 soundChannel) {", "return;"),
}
SEEKS = 100
GOAL_MILLIS = 200

SEEK = """new Promise((resolve) => {
  const [start, seek] = [performance.now(), document.getElementById("seek")];
  const moment = document.getElementById("moment");
  Object.assign(seek, { value: %d }).dispatchEvent(new Event("input"));
  const check = () => {
    const isShown = document.getElementById("moment") !== moment
      && document.querySelectorAll(".pane[data-state=shown] img").length === 2;
    requestAnimationFrame(isShown ? () => resolve(performance.now() - start) : check);
  };
  check();
})"""
#: Ten seconds of play: the longest wait for a tick of the page, and how many pairs were shown.
PLAY = """new Promise((resolve) => {
  const [start, pairs] = [performance.now(), new Set()];
  let [last, longest] = [start, 0];
  document.getElementById("play").click();
  const tick = () => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
    pairs.add([...document.querySelectorAll(".pane img")].map((it) => it.src).join());
    if (last - start < 10000) return requestAnimationFrame(tick);
    document.getElementById("play").click();
    resolve([longest, pairs.size]);
  };
  tick();
})"""
#: The loudest sample of what the page is playing.
PEAK = """fetch(`/api/v1${stage.dataset.api}/sound?${stage.dataset.query}&old=%s`)
  .then((it) => it.arrayBuffer())
  .then((file) => new Int16Array(file, 44).reduce((peak, it) => Math.max(peak, it), 0))"""


def write_targets(bench: Bench) -> None:
    """Write a case for each fault, as a target of its name."""
    build = [bench.framelab, "movie", "build", HERE / "tune", "--out", bench.folder / "tune"]
    subprocess.run(list(map(str, build)), check=True, stdout=subprocess.DEVNULL)
    movie = next(it.name for it in (bench.folder / "tune").iterdir() if it.suffix.lower() == ".dir")
    with wave.open(str(bench.folder / "tune/TUNE.WAV"), "wb") as tune:
        tune.setparams((1, 2, 22050, 0, "NONE", ""))
        notes = (math.sin(at * (0.1 + at // 11025 % 4 * 0.03)) for at in range(6 * 22050))
        samples = (note * 9000 * (1 - at % 11025 / 11025) for at, note in enumerate(notes))
        tune.writeframes(b"".join(struct.pack("<h", int(it)) for it in samples))
    shutil.copytree(HERE / "two-doors", bench.folder / "doors/two-doors")
    (bench.folder / "doors.input").write_text("2s click 300 300\n4s click 536 76\n")
    inks = folder_from("FRAMELAB_CORPUS") / "director-tests/D4-win"
    (bench.folder / "framelab.toml").write_text(
        f"[[target]]\nname = 'ink'\npath = '{inks}'\ncases = ['INK8B-5.DIR']\n"
        "[[target]]\nname = 'click'\npath = 'doors'\ncases = ['two-doors']\n"
        "play = { duration = '10s', input = 'doors.input' }\n"
        f"[[target]]\nname = 'sound'\npath = 'tune'\ncases = ['{movie}']\n"
        "play = { duration = '10s' }\ndebugflags = ['nobytecode']\n"
    )


def read_page(browser: Browser, fault: str) -> bool:
    """Say whether the open page tells of its fault."""
    browser.text("#part-state table")
    if fault == "ink":
        lines = browser.text("#engine-changes")
        print(f"ink: {lines}")
        return ", ink 3: its pixels differ" in lines and len(lines.splitlines()) == 1
    moment = browser.text("#moment")
    if fault == "click":
        last = browser.text("#recent-input .line:last-child").split("\n")
        print(f"click: opens at {moment}, after {last}; {browser.text('#engine-changes')}")
        return last == ["0:04.000", "click 536 76"] and moment.startswith("0:04.")
    peaks = [browser.value(PEAK % side) for side in ("true", "false")]
    browser.value("document.querySelector('[data-sound=old]').click()")
    browser.wait("sound.duration > 0 && (play.click(), true)")
    browser.wait("sound.currentTime > 2 && !sound.paused && (play.click(), true)")
    print(f"sound: opens at {moment}; the loudest samples are {peaks}")
    return bool(peaks[0] > 1000 and peaks[1] == 0)


def faults(bench: Bench) -> bool:
    """Each faulty build follows the sound one, in a series of its own."""
    write_targets(bench)
    command, pages = bench.builder(), {}
    for name in ("clean", *FAULTS):
        for fault, (file, after, code) in FAULTS.items():
            bench.source(ENGINE / file, after, code if fault == name else "")
        bench.shell(f"{command} && cp -r out ../{name}-build")
    for fault in FAULTS:
        for build in ("clean", fault):
            flags = [f"--engine={build}-build", f"--target={fault}", f"--series={fault}"]
            report = bench.ask("run", *flags)
        case = report["cases"][0]
        pages[fault] = f"/runs/{report['run']}/case?target={fault}&case={case['case']}"
    told = []
    with on_dashboard(bench.framelab, bench.folder / ".framelab") as browser:
        for fault, page in pages.items():
            browser.open(page)
            told.append(read_page(browser, fault))
            browser.screenshot(bench.folder / f"{fault}.png")
    return all(told)


def seek(bench: Bench, minutes: int) -> bool:
    """The two plays get other input, so that nearly every moment needs two pictures."""
    engines = folder_from("FRAMELAB_ENGINES")
    script = (HERE / "steel-sky.input").read_text()
    for side, first in enumerate(["", "1s move 100 100\n"]):
        # The pointer never rests, so the game presents all the pictures that it can.
        chance = random.Random(side)
        times = range(140_000, minutes * 60_000, 60)
        moves = [f"{at}ms move {chance.randrange(320)} {chance.randrange(20, 200)}" for at in times]
        (bench.folder / "sky.input").write_text(first + script + "\n".join(moves))
        (bench.folder / "framelab.toml").write_text(
            f"[[target]]\nname = 'sky'\npath = '{engines}/games/sky'\ngame_id = 'sky'\n"
            f"cases = ['sky']\nplay = {{ duration = '{minutes}m', input = 'sky.input' }}\n"
        )
        report = bench.ask("run", f"--engine={engines}/trixie", "--confirm=0")
    with on_dashboard(bench.framelab, bench.folder / ".framelab") as browser:
        browser.open("/runs/2/case?target=sky&case=sky")
        browser.text("#moment")
        opened = browser.value("performance.now()")
        chance = random.Random(1)
        waits = [
            browser.value(SEEK % chance.randrange(1000, minutes * 60_000)) for _ in range(SEEKS)
        ]
        browser.value(SEEK % 300_000)
        longest, pairs = browser.value(PLAY)
        browser.screenshot(bench.folder / "sky.png")
    print(f"{minutes} minutes, {report['cases'][0]['play']['pictures']} pictures")
    print(f"the page showed its first pair after {opened:.0f} ms")
    print(f"{SEEKS} seeks: median {statistics.median(waits):.0f} ms, longest {max(waits):.0f} ms")
    print(f"10 s of play: {pairs} pairs shown, the longest tick {longest:.0f} ms")
    return bool(max(waits) <= GOAL_MILLIS)


def main() -> int:
    """Measure one of the two."""
    parser = arguments(__doc__)
    parser.add_argument("what", choices=["faults", "seek"])
    parser.add_argument("--minutes", type=int, default=10, help="how long `seek` plays")
    args = parser.parse_args()
    bench = Bench(args.framelab, args.work, args.work / f"watching-{args.what}")
    shutil.rmtree(bench.folder, ignore_errors=True)
    bench.folder.mkdir(parents=True)
    return 0 if (faults(bench) if args.what == "faults" else seek(bench, args.minutes)) else 1


if __name__ == "__main__":
    sys.exit(main())
