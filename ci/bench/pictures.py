#!/usr/bin/env python3
"""Time `framelab diff` beside odiff on real ScummVM frames.

Needs FRAMELAB_CORPUS and FRAMELAB_ENGINES, npm, and ImageMagick to tile the large pair.
Exits with 1 if a ratio falls short.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import HEADLESS, arguments, copy_game, folder_from

ODIFF = "odiff-bin@4.5"
ODIFF_FOUND_PIXELS = 22
SUITES = {"old": "bookworm", "new": "trixie"}
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Pairs:
    """Two folders with the same file names, in which every pair differs."""

    old: Path
    new: Path
    names: list[str]


def install_odiff(work: Path) -> Path:
    """Return odiff's native program, not the launcher that starts Node first."""
    prefix = work / "odiff"
    pattern = "node_modules/@odiff/*/odiff"
    if not any(prefix.glob(pattern)):
        install = ["npm", "install", "--prefix", str(prefix), ODIFF]
        subprocess.run(install, check=True, stdout=sys.stderr)
    return next(prefix.glob(pattern))


def play(engine: Path, game: Path, out: Path, movie: str) -> None:
    """Play one movie in a copy of its game, and keep its frames."""
    with tempfile.TemporaryDirectory() as home:
        copy = copy_game(game, Path(home, "game"))
        subprocess.run(
            [
                engine,
                "--debugflags=fewframesonly,fast,screenshot",
                f"--start-movie={movie}",
                "--path=.",
                "--auto-detect",
            ],
            cwd=copy,
            env=HEADLESS | {"HOME": home},
            capture_output=True,
            timeout=120,
            check=False,  # One movie crashes ScummVM 2.7.0.
        )
        for frame in (copy / "dumps").glob("*.png"):
            shutil.move(frame, out / f"{movie}-{frame.name.rsplit('-', 1)[1]}")


def capture(work: Path) -> Path:
    """Return a folder with the corpus's frames from two builds, made once."""
    frames = work / "frames"
    if frames.is_dir():
        return frames
    tests = folder_from("FRAMELAB_CORPUS") / "director-tests"
    engines = folder_from("FRAMELAB_ENGINES")
    unfinished = Path(tempfile.mkdtemp(dir=work))
    with ThreadPoolExecutor(4 * CORES) as pool:
        for side, suite in SUITES.items():
            (unfinished / side).mkdir()
            for target in json.loads((tests / "targets.json").read_text()):
                game = tests / target["directory"]
                job = partial(play, engines / suite / "scummvm", game, unfinished / side)
                list(pool.map(job, target["movienames"]))
    return unfinished.rename(frames)


def diff(framelab: Path, old: Path, new: Path) -> list[str]:
    """Return the names whose pixels differ, as `framelab diff` finds them."""
    command = [str(framelab), "diff", str(old), str(new), "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    pairs = json.loads(done.stdout)["pairs"]
    return [pair["name"] for pair in pairs if pair["kind"] == "pixels"]


def gather(frames: Path, names: list[str], folder: Path) -> Pairs:
    """Copy some frames of each side into folders of their own."""
    shutil.rmtree(folder, ignore_errors=True)
    for side in SUITES:
        (folder / side).mkdir(parents=True)
        for name in names:
            shutil.copy(frames / side / name, folder / side)
    return Pairs(folder / "old", folder / "new", names)


def tile(pairs: Pairs, folder: Path) -> Pairs:
    """Make one 3840x2160 pair out of 30 smaller ones."""
    shutil.rmtree(folder, ignore_errors=True)
    for side, source in (("old", pairs.old), ("new", pairs.new)):
        (folder / side).mkdir(parents=True)
        command = ["convert"]
        for row in range(5):
            names = pairs.names[6 * row : 6 * row + 6]
            command += ["(", *(str(source / name) for name in names), "+append", ")"]
        command += ["-append", "-crop", "3840x2160+0+0", "+repage"]
        subprocess.run([*command, f"png32:{folder / side / '4k.png'}"], check=True)
    return Pairs(folder / "old", folder / "new", ["4k.png"])


def odiff_processes(odiff: Path, pairs: Pairs) -> None:
    """Start a process for each pair, on every core, and draw nothing."""

    def compare(name: str) -> int:
        command = [str(odiff), str(pairs.old / name), str(pairs.new / name), "-t", "0"]
        return subprocess.run(command, capture_output=True, check=False).returncode

    with ThreadPoolExecutor(CORES) as pool:
        if set(pool.map(compare, pairs.names)) != {ODIFF_FOUND_PIXELS}:
            sys.exit("odiff did not find every pair changed")


def odiff_servers(odiff: Path, pairs: Pairs) -> None:
    """Share the pairs among a server on each core. A server must draw."""

    def serve(core: int) -> int:
        requests = [
            {
                "requestId": number,
                "base": str(pairs.old / name),
                "compare": str(pairs.new / name),
                "output": str(pairs.old.parent / f"odiff-{core}.png"),
                "options": {"threshold": 0},
            }
            for number, name in enumerate(pairs.names[core::CORES])
        ]
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        done = subprocess.run(
            [odiff, "--server"], input=lines, capture_output=True, text=True, check=False
        )
        return done.stdout.count('"pixel-diff"')

    with ThreadPoolExecutor(CORES) as pool:
        if sum(pool.map(serve, range(min(CORES, len(pairs.names))))) != len(pairs.names):
            sys.exit("odiff's server did not find every pair changed")


def race(runners: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return median seconds. The runners take turns, so noise falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, runner in runners.items():
            start = time.perf_counter()
            runner()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken) for name, taken in times.items()}


def main() -> int:
    """Print a line for each ratio."""
    args = arguments(__doc__, rounds=7).parse_args()
    framelab, work = args.framelab, args.work
    work.mkdir(parents=True, exist_ok=True)
    odiff = install_odiff(work)
    frames = capture(work)

    contents = {
        name: tuple((frames / side / name).read_bytes() for side in SUITES)
        for name in diff(framelab, frames / "old", frames / "new")
    }
    vga = struct.pack(">II", 640, 480)
    changed = [name for name, files in contents.items() if files[0][16:24] == vga]
    distinct = list({contents[name]: name for name in changed}.values())
    without_repeats = gather(frames, distinct, work / "distinct")
    races = [
        (f"{len(changed)} changed 640x480 pairs", gather(frames, changed, work / "all"), 3.0),
        (f"the {len(distinct)} distinct ones among them", without_repeats, 3.0),
        ("one 3840x2160 pair", tile(without_repeats, work / "large"), 1.5),
    ]
    are_met = True
    for title, pairs, to_reach in races:
        if sorted(diff(framelab, pairs.old, pairs.new)) != sorted(pairs.names):
            sys.exit("framelab did not find every pair changed")
        runners: dict[str, Callable[[], object]] = {
            "framelab": partial(diff, framelab, pairs.old, pairs.new),
            "processes": partial(odiff_processes, odiff, pairs),
            "servers": partial(odiff_servers, odiff, pairs),
        }
        times = race(runners, args.rounds)
        ours = times.pop("framelab")
        mode = min(times, key=times.__getitem__)
        ratio = times[mode] / ours
        are_met &= ratio >= to_reach
        print(
            f"diff, {title}: {ratio:.1f}x odiff's speed (framelab {ours * 1000:.1f} ms, "
            f"odiff {times[mode] * 1000:.1f} ms as {mode}; to reach {to_reach}x)",
            flush=True,
        )
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
