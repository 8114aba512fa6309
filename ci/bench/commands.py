#!/usr/bin/env python3
"""Time `framelab play` beside ScummVM 2.9.0, and `demo` and `detect import` by themselves.

Needs FRAMELAB_CORPUS and FRAMELAB_ENGINES. Exits with 1 if a figure falls short.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import HEADLESS, arguments, copy_game, folder_from

MAX_SHARE_OF_SCUMMVM = 0.1

DIRECTOR_TABLE = "sources/2.7.0/engines/director/detection_tables.h"


def seconds(command: list[str | Path], folder: Path) -> float:
    """Time a command that must succeed, with a folder as its home and its output in `log` there."""
    env = HEADLESS | {"HOME": str(folder)}
    with (folder / "log").open("wb") as log:
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=env, stdout=log, stderr=subprocess.PIPE, check=True)
        return time.perf_counter() - began


def side_by_side(framelab: Path, scummvm: Path, movie: Path, work: Path) -> tuple[float, float]:
    """Give the built-in engine's time and ScummVM's, for the frames that ScummVM writes."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        game = copy_game(movie.parent, Path(name, "game"))
        flags = ["--debugflags=fewframesonly,fast,screenshot", f"--start-movie={movie.name}"]
        theirs = seconds([scummvm, *flags, "--path=.", "--auto-detect"], game)
        frames = len(list(game.glob("dumps/*.png")))
        ours = seconds([framelab, "play", movie.name, "--out=out", f"--frames={frames}"], game)
        if not frames or not any(game.glob("out/*.png")):
            sys.exit(f"an engine drew nothing of {movie.name}, so its time means nothing")
        return ours, theirs


def alone(command: list[str | Path], work: Path, rounds: int) -> float:
    """Give a command's median time, each round with no lab and no cache."""
    times = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory(dir=work) as name:
            times.append(seconds(command, Path(name)))
    return statistics.median(times)


def main() -> int:
    """Print a line for each figure."""
    args = arguments(__doc__, rounds=5).parse_args()
    framelab, work = args.framelab, args.work
    work.mkdir(parents=True, exist_ok=True)
    engines = folder_from("FRAMELAB_ENGINES")
    scummvm = engines / "trixie/scummvm"
    corpus = folder_from("FRAMELAB_CORPUS") / "director-tests"
    runs = [row.split("\t") for row in (corpus / "expected-runs.tsv").read_text().splitlines()]
    movies = [corpus / row[1] / row[2] for row in runs if row[0] == "2.9.0" and row[4] != "0"]

    times = [side_by_side(framelab, scummvm, movie, work) for movie in movies]
    ours, theirs = (statistics.median(side) for side in zip(*times, strict=True))
    worst = max(ours / theirs for ours, theirs in times)
    print(
        f"play, {len(movies)} movies: {ours * 1000:.0f} ms, ScummVM {theirs * 1000:.0f} ms; "
        f"the worst takes {worst:.3f}x its time (at most {MAX_SHARE_OF_SCUMMVM}x)"
    )
    are_met = worst <= MAX_SHARE_OF_SCUMMVM

    seconds([scummvm, "--dump-all-detection-entries"], work)
    dump = (work / "log").rename(work / "dump.dat")
    timed: list[tuple[str, list[str | Path], int]] = [
        ("demo", ["demo", "--no-serve"], 10),
        ("importing 2.7.0's table", ["detect", "import", engines / DIRECTOR_TABLE], 1),
        ("importing 2.9.0's dump", ["detect", "import", dump], 1),
    ]
    for title, words, most in timed:
        taken = alone([framelab, *words], work, args.rounds)
        print(f"{title}: {taken:.2f} s (under {most} s)")
        are_met &= taken < most
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
