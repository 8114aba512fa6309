#!/usr/bin/env python3
"""Measure what playthroughs cost, and whether twenty of them agree under load.

`cost` times Steel Sky, and the corpus's movies beside bare ScummVM. `agree` plays six real engines
again and again, with more cases at once than there are cores. Needs FRAMELAB_CORPUS,
FRAMELAB_ENGINES, what ci/test installs, and Debian's chromium-bsu.
Exits with 1 if a goal is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import arguments, corpus_targets, folder_from
from runs import JOBS, bare

HERE = Path(__file__).resolve().parent
GAME = HERE.parent.parent / "tests/playthroughs/game.c"
DOOM = ["-iwad", "/usr/share/games/doom/freedoom1.wad", "-window", "-geometry", "320x240"]


@dataclass(frozen=True)
class Run:
    """One `framelab run`: seconds, the most memory that the lab itself held, and its cases."""

    wall: float
    cpu: float
    peak_bytes: int
    cases: list[dict[str, Any]]


@dataclass(frozen=True)
class Lab:
    """A folder with a target file and a lab."""

    framelab: Path
    folder: Path
    engine: Path

    def with_targets(self, name: str, text: str, engine: Path | None = None) -> "Lab":
        """Give a new one inside this one."""
        (self.folder / name / "empty").mkdir(parents=True)
        (self.folder / name / "framelab.toml").write_text(text)
        return Lab(self.framelab, self.folder / name, engine or self.engine)

    def run(self, *flags: str) -> Run:
        """Run every target."""
        command = [str(self.framelab), "run", "--json", f"--engine={self.engine}", *flags]
        env = {"PATH": os.defpath, "FRAMELAB_CACHE": str(self.folder.parent / "cache")}
        with tempfile.TemporaryFile() as report:
            began, peak = time.monotonic(), 0
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=report)
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                status = Path(f"/proc/{process.pid}/status").read_text().split()
                peak = int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else peak
                time.sleep(0.01)
            wall, cpu = time.monotonic() - began, ended[2].ru_utime + ended[2].ru_stime
            report.seek(0)
            return Run(wall, cpu, peak * 1024, json.load(report)["cases"])

    def unchanged(self) -> Run:
        """Run every target, and insist that nothing changed."""
        run = self.run(f"--jobs={JOBS}")
        if {case["verdict"] for case in run.cases} != {"same"}:
            sys.exit(f"something changed in {self.folder.name}")
        return run

    def stored_bytes(self) -> int:
        """Give the room that the lab takes on the disk."""
        paths = (self.folder / ".framelab").rglob("*")
        return sum(path.stat().st_blocks * 512 for path in paths if path.name != "reserve")


def sky(duration: str, name: str = "sky", script: bool = True) -> str:
    """Give a target of Steel Sky. Its script walks out of the first room."""
    game = folder_from("FRAMELAB_ENGINES") / "games/sky"
    played = f", input = '{HERE / 'steel-sky.input'}'" if script else ""
    target = f"name = '{name}'\npath = '{game}'\ngame_id = 'sky'\ncases = ['sky']"
    return f"[[target]]\n{target}\nplay = {{ duration = '{duration}'{played} }}\n"


def cost(top: Lab, rounds: int) -> bool:
    """Print each figure with its goal."""
    figures: list[tuple[str, float, float]] = []
    first = top.with_targets("first", sky("2m", script=False))
    pictures = first.run().cases[0]["play"]["pictures"]
    figures.append(
        (f"MB for the first two minutes, {pictures} pictures", first.stored_bytes() / 1e6, 8)
    )
    cpu = {}
    for name, duration, script in [
        ("ten minutes with the script", "10m", True),
        ("ten minutes with no input", "10m", False),
        ("six minutes", "6m", True),
        ("an hour", "1h", True),
    ]:
        lab = top.with_targets(name, sky(duration, script=script))
        stored, before = lab.run(), lab.stored_bytes()
        runs = [lab.unchanged() for _ in range(rounds)]
        cpu[name] = statistics.median(run.cpu for run in runs)
        pictures = stored.cases[0]["play"]["pictures"]
        print(f"{name}: {pictures} pictures, {before / 1e6:.1f} MB")
        print(f"{name}: {stored.cpu:.1f} s of CPU at first, then {cpu[name]:.1f} s")
        if duration == "10m":
            figures.append((f"s of CPU for {name}", cpu[name], 6))
            figures.append(("kB added by each", (lab.stored_bytes() - before) / rounds / 1e3, 50))
            figures.append(
                ("MB of memory", max(run.peak_bytes for run in [stored, *runs]) / 1e6, 150)
            )
    figures.append(
        ("times the CPU of six minutes, for an hour", cpu["an hour"] / cpu["six minutes"], 10.5)
    )

    movies = top.with_targets("movies", corpus_targets("play = { duration = '2s' }"))
    movies.run()
    games, ours, peers = folder_from("FRAMELAB_CORPUS") / "director-tests", [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory(dir=top.folder) as scratch:
            peers.append(bare(top.engine, games, Path(scratch)).wall)
        ours.append(movies.unchanged().wall)
    mine, peer = statistics.median(ours), statistics.median(peers)
    figures.append(
        (f"of the bare engine's time for the movies: {mine:.1f} s, {peer:.1f} s", mine / peer, 0.5)
    )
    for name, figure, goal in figures:
        print(f"{figure:.2f} {name} (at most {goal})")
    return all(figure <= goal for _, figure, goal in figures)


def command(name: str, words: list[str], duration: str) -> str:
    """Give a target of the command driver, with a monkey."""
    target = f"name = '{name}'\ndriver = 'command'\npath = 'empty'\ncases = ['play']"
    play = f"play = {{ duration = '{duration}', monkey = 1 }}\ntimeout = '10m'"
    return f"[[target]]\n{target}\ncommand = {json.dumps(['{engine}', *words])}\n{play}\n"


def agree(top: Lab, plays: int) -> bool:
    """Print how each engine's plays compared with its first."""
    sdl3 = folder_from("FRAMELAB_ENGINES") / "sdl3"
    flags = {
        "sdl3": ["-DSDL3", f"-I{sdl3}/include", f"{sdl3}/lib/libSDL3.so", f"-Wl,-rpath,{sdl3}/lib"],
        "asan": ["-fsanitize=address", "-lSDL2"],
    }
    for name, more in flags.items():
        subprocess.run(
            ["cc", "-w", GAME, "-o", top.folder / f"{name}.bin", *more, "-lm"], check=True
        )
    engines = [
        ("Steel Sky", sky("10m"), top.engine),
        ("movies", corpus_targets("play = { duration = '20s', monkey = 1 }"), top.engine),
        ("Chocolate Doom", command("doom", DOOM, "1m"), Path("/usr/games/chocolate-doom")),
        (
            "Chromium B.S.U.",
            command("bsu", ["--window", "--vidmode", "0"], "5s"),
            Path("/usr/games/chromium-bsu"),
        ),
        ("SDL 3", command("sdl3", ["renderer loader"], "1m"), top.folder / "sdl3.bin"),
        ("AddressSanitizer", command("asan", ["renderer loader"], "1m"), top.folder / "asan.bin"),
    ]
    labs = [top.with_targets(name, text, engine) for name, text, engine in engines]
    tallies = {lab: Counter[str]() for lab in labs}
    # The six run side by side, and the movies eight at a time.
    with ThreadPoolExecutor(len(labs)) as pool:
        for _ in range(plays):
            for lab, run in zip(
                labs, pool.map(lambda lab: lab.run("--confirm=0"), labs), strict=True
            ):
                tallies[lab].update(case["verdict"] for case in run.cases)
                for case in run.cases:
                    if case["verdict"] not in ("new", "same") or case["frames"] < 1:
                        print(case["name"], case["verdict"], case["group"], case.get("play"))
    for lab, tally in tallies.items():
        print(f"{lab.folder.name}: {dict(tally)}")
    return all(
        tally["same"] == tally["new"] * (plays - 1) > 0 and len(tally) == 2
        for tally in tallies.values()
    )


def main() -> int:
    """Measure one of the two."""
    parser = arguments(__doc__, rounds=3)
    parser.add_argument("what", choices=["cost", "agree"])
    parser.add_argument("--plays", type=int, default=20)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        top = Lab(args.framelab, Path(folder), folder_from("FRAMELAB_ENGINES") / "trixie")
        met = cost(top, args.rounds) if args.what == "cost" else agree(top, args.plays)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
