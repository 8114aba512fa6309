#!/usr/bin/env python3
"""Time `framelab run` on the corpus's real movies beside bare ScummVM 2.9.0 under `xargs -P8`.

The bare engine gets a ready copy of the games, takes the same screenshots, and judges nothing.
The lab's first run starts with no lab and no cache. Needs FRAMELAB_CORPUS and FRAMELAB_ENGINES.
Exits with 1 if a ratio falls short.
"""

import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import HEADLESS, arguments, copy_game, folder_from

JOBS = 8


@dataclass(frozen=True)
class Timed:
    """What a command and all its children took, in seconds, and what it printed."""

    wall: float
    cpu: float
    done: subprocess.CompletedProcess[str]


def timed(command: list[str], env: dict[str, str], stdin: str = "") -> Timed:
    """Run a command to its end."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(
        command, env=env, input=stdin, capture_output=True, text=True, check=False
    )
    wall, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timed(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done)


def bare(engine: Path, games: Path, scratch: Path) -> Timed:
    """Play every movie with nothing around the engine."""
    lines: list[str] = []
    for target in json.loads((games / "targets.json").read_text()):
        game = copy_game(games / target["directory"], scratch / target["directory"])
        launch = ["-p", ".", "--auto-detect"]
        if not target.get("autodetect"):
            launch = ["-c", "scummvm.conf", target["game_id"]]
        for movie in target["movienames"]:
            home = scratch / f"home{len(lines)}"
            home.mkdir()
            flags = [f"--debugflags={target['debugflags']}", f"--start-movie={movie}"]
            play = shlex.join(["env", f"HOME={home}", str(engine / "scummvm"), *flags, *launch])
            lines.append(f"cd {shlex.quote(str(game))} && exec {play} >{home}/log 2>&1")
    taken = timed(["xargs", "-0", "-n1", f"-P{JOBS}", "sh", "-c"], HEADLESS, "\0".join(lines))
    if taken.done.returncode != 0 or not any(scratch.glob("*/dumps/*.png")):
        sys.exit("the bare engine failed, so its time means nothing")
    return taken


def lab(framelab: Path, engine: Path, games: Path, scratch: Path, verdict: str) -> Timed:
    """Run every movie in the lab, where each must get one verdict."""
    command = [str(framelab), "run", "--json", f"--jobs={JOBS}", f"--lab={scratch / 'lab'}"]
    command += [f"--engine={engine}", f"--targets={games / 'targets.json'}"]
    env = {"PATH": os.defpath, "FRAMELAB_CACHE": str(scratch / "cache"), "FRAMELAB_LOG": "info"}
    taken = timed(command, env)
    verdicts = {case["verdict"] for case in json.loads(taken.done.stdout)["cases"]}
    if verdicts != {verdict}:
        sys.exit(f"expected every case to be {verdict}, and found {verdicts}")
    return taken


def own_share(taken: Timed) -> float:
    """Return the lab's own CPU time as a part of the engines'."""
    found = re.search(r"engine_cpu_ms=(\d+)", taken.done.stderr)
    if not found:
        sys.exit("the lab did not log its engines' CPU time")
    engines = int(found[1]) / 1000
    return (taken.cpu - engines) / engines


def main() -> int:
    """Measure, and print a line for each figure."""
    args = arguments(__doc__, rounds=3).parse_args()
    games = folder_from("FRAMELAB_CORPUS") / "director-tests"
    engine = folder_from("FRAMELAB_ENGINES") / "trixie"
    args.work.mkdir(parents=True, exist_ok=True)

    peers, firsts, quiets = [], [], []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory(dir=args.work) as folder:
            scratch = Path(folder)
            peers.append(bare(engine, games, scratch))
            firsts.append(lab(args.framelab, engine, games, scratch, "new"))
            quiets.append(lab(args.framelab, engine, games, scratch, "same"))

    peer = statistics.median(taken.wall for taken in peers)
    met = True
    for name, runs, goal in [("first run", firsts, 1.10), ("unchanged run", quiets, 0.80)]:
        ours = statistics.median(taken.wall for taken in runs)
        share = statistics.median(own_share(taken) for taken in runs)
        print(f"{name}: {ours:.2f} s, bare {peer:.2f} s, {ours / peer:.2f}x (at most {goal:.2f}x)")
        print(f"{name}: the lab's own CPU is {share:.1%} of the engines' (at most 5%)")
        met = met and ours / peer <= goal and share <= 0.05
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
