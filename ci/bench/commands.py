#!/usr/bin/env python3
"""Time `framelab play` beside ScummVM 2.9.0, and `demo` and `detect import` by themselves.

Needs FRAMELAB_CORPUS and FRAMELAB_ENGINES. Exits with 1 if a figure falls short.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_OF_SCUMMVM = 0.1


def seconds(command: list[str | Path], folder: Path) -> float:
    """Time a command that must succeed, with a folder as its home and its output in `log` there."""
    env = {"PATH": os.defpath, "HOME": str(folder)}
    env |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    with (folder / "log").open("wb") as log:
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=env, stdout=log, stderr=subprocess.PIPE, check=True)
        return time.perf_counter() - began


def side_by_side(framelab: Path, scummvm: Path, movie: Path, work: Path) -> tuple[float, float]:
    """Give the built-in engine's time and ScummVM's, for the frames that ScummVM writes."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        game = Path(name, "game")
        shutil.copytree(movie.parent, game, copy_function=shutil.copyfile)
        game.chmod(0o755)
        (game / "dumps").mkdir()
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--framelab", type=Path, required=True, help="a release build")
    parser.add_argument("--work", type=Path, required=True, help="a folder for scratch files")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    framelab, work = args.framelab.resolve(), args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    engines = Path(os.environ["FRAMELAB_ENGINES"]).resolve()
    scummvm = engines / "trixie/scummvm"
    movies = sorted(Path(os.environ["FRAMELAB_CORPUS"]).glob("director-tests/D4-win/INK*.DIR"))

    times = [side_by_side(framelab, scummvm, movie, work) for movie in movies]
    ours, theirs = (statistics.median(side) for side in zip(*times, strict=True))
    worst = max(ours / theirs for ours, theirs in times)
    print(
        f"play, {len(movies)} movies: {ours * 1000:.0f} ms, ScummVM {theirs * 1000:.0f} ms; "
        f"the worst takes {worst:.3f}x its time (at most {MOST_OF_SCUMMVM}x)"
    )
    are_met = worst <= MOST_OF_SCUMMVM

    seconds([scummvm, "--dump-all-detection-entries"], work)
    dump = (work / "log").rename(work / "dump.dat")
    timed: list[tuple[str, list[str | Path], int]] = [
        ("demo", ["demo", "--no-serve"], 10),
        ("importing 2.7.0's table", ["detect", "import", engines / "detection_tables.h"], 1),
        ("importing 2.9.0's dump", ["detect", "import", dump], 1),
    ]
    for title, words, most in timed:
        taken = alone([framelab, *words], work, args.rounds)
        print(f"{title}: {taken:.2f} s (under {most} s)")
        are_met &= taken < most
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
