#!/usr/bin/env python3
"""Plant random faults in ScummVM's source, and count those that the lab catches on the corpus's
movies, with playthroughs and without.

A fault makes one void method of the Director engine return at once. It is drawn from those that
the movies reach, and is run on the movies that reach it until one shows it. Whether an uncaught
fault changes anything is decided without the judge, from the library's raw stream and the log.
One that changes only the engine's own messages is run again with its warnings replayed.
Needs FRAMELAB_CORPUS, FRAMELAB_ENGINES, g++, and the headers of SDL 2, FreeType and libpng.
Exits with 1 if playthroughs catch under 95% of the faults that change anything, or a clean build
raises news.
"""

import hashlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import planting
from common import arguments, corpus_targets, folder_from

Movie = tuple[str, str]
Case = dict[str, Any]

TIMEOUT_SECONDS = 40
PLAY = f'play = {{ duration = "20s", monkey = 1 }}\ntimeout = {TIMEOUT_SECONDS}'
WAYS = {"plain": "", "played": PLAY, "warnings": f"{PLAY}\nlog.replay = ['^-- ', '^WARNING: ']"}
JOBS = os.cpu_count() or 1


@dataclass(frozen=True)
class Bench:
    """The programs and folders of one measurement."""

    framelab: Path
    tree: Path
    scratch: Path

    def engine(self, fault: object) -> Path:
        """Give a build whose launcher switches a fault on."""
        folder = self.scratch / f"engine-{fault}"
        data = folder_from("FRAMELAB_ENGINES") / "trixie/data"
        if not folder.exists():
            folder.mkdir()
            start = f"'{self.tree}/scummvm' --extrapath='{data}' --themepath='{data}'"
            (folder / "scummvm").write_text(f'#!/bin/sh\nFAULT={fault} exec {start} "$@"\n')
            (folder / "scummvm").chmod(0o755)
        return folder

    def call(self, lab: Path, *words: str) -> str:
        """Give what a command prints."""
        env = {"PATH": os.defpath, "FRAMELAB_CACHE": str(self.scratch / "cache")}
        command = [str(self.framelab), *words, f"--lab={lab}"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"{' '.join(command)} failed: {done.stderr}{done.stdout[:2000]}")
        return done.stdout

    def run(self, lab: Path, way: str, fault: object, *more: str) -> list[Case]:
        """Run a build, with no second attempts."""
        targets, engine = self.scratch / f"{way}.toml", self.engine(fault)
        flags = [f"--targets={targets}", f"--engine={engine}", "--confirm=0", "--json"]
        cases: list[Case] = json.loads(self.call(lab, "run", *flags, *more))["cases"]
        return cases

    def reach(self, way: str) -> dict[int, list[Movie]]:
        """Give the movies that reach each method, the quickest first."""
        lab, reached = self.scratch / f"reach-{way}", defaultdict(list)
        for case in sorted(self.run(lab, way, "list"), key=lambda case: int(case["millis"])):
            log = self.call(lab, "log", "1", case["case"], f"--target={case['target']}")
            for number in re.findall(rf"{planting.REACHED}(\d+)", log):
                reached[int(number)].append((case["target"], case["case"]))
        return reached

    def catch(self, way: str, fault: int, movies: list[Movie]) -> Case | None:
        """Give the first case that is news, of a run on a copy of the clean build's lab."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            lab = Path(folder) / "lab"
            shutil.copytree(self.scratch / way, lab, copy_function=link_unless_database)
            size = 2
            while movies:
                batch, movies, size = movies[:size], movies[size:], size * 2
                flags = [f"--target={target}" for target in {target for target, _ in batch}]
                flags += [f"--case={case}" for _, case in batch]
                if news := [case for case in self.run(lab, way, fault, *flags) if case["news"]]:
                    return news[0]
        return None

    def raw(self, fault: object, movie: Movie) -> tuple[str, list[str], list[str]]:
        """Give a digest of the pictures and samples, the `put` lines, and the whole log."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            flags = [f"--target={movie[0]}", f"--engine={self.engine(fault)}", f"--dir={folder}"]
            command = self.call(self.scratch / "reach-played", "repro", "1", movie[1], *flags)
            stream, log = Path(folder) / "play/stream", Path(folder) / "log"
            stream.touch()
            with log.open("wb") as file:
                shell = ["sh", "-c", command]
                engine = subprocess.Popen(shell, stdout=file, stderr=file, start_new_session=True)
            try:
                engine.wait(TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(engine.pid, signal.SIGKILL)
                engine.wait()
            with stream.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            lines = log.read_text("latin-1").replace(folder, "").splitlines()
        put = [line for line in lines if line.startswith("-- ")]
        return digest, put, [re.sub(r"0x[0-9a-f]+", "", line) for line in lines]


def link_unless_database(source: str, copy: str) -> None:
    """A lab never changes a picture or a file that it has stored."""
    (shutil.copyfile if ".db" in Path(source).name else os.link)(source, copy)


def main() -> int:
    """Print a line for each fault, and the counts."""
    parser = arguments(__doc__)
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    names = planting.build(args.work / "scummvm")
    with tempfile.TemporaryDirectory(dir=args.work) as scratch, ThreadPoolExecutor(JOBS) as pool:
        bench, alarms = Bench(args.framelab, args.work / "scummvm", Path(scratch)), 0
        for way, settings in WAYS.items():
            (bench.scratch / f"{way}.toml").write_text(corpus_targets(settings))
            bench.run(bench.scratch / way, way, -1)
            alarms += sum(case["news"] for case in bench.run(bench.scratch / way, way, -2))
        reach = {way: bench.reach(way) for way in ("plain", "played")}
        reached = sorted({*reach["plain"], *reach["played"]})
        counts = ", ".join(f"{len(reach[way])} {way}" for way in reach)
        print(f"{len(names)} methods; reached: {counts}; news on a clean build: {alarms}")
        clean: dict[Movie, tuple[str, list[str], list[str]]] = {}

        def unseen(fault: int) -> str:
            """Say what an uncaught fault changes."""
            found = "nothing"
            for movie in reach["played"][fault]:
                if movie not in clean:
                    clean[movie] = bench.raw(-1, movie)
                was, now = clean[movie], bench.raw(fault, movie)
                if was[:2] != now[:2]:
                    return f"MISSED in {movie[1]}"
                if was != now:
                    found = "MISSED in the engine's own messages"
                    if bench.catch("warnings", fault, [movie]):
                        return "caught where warnings are replayed"
            return found

        def try_fault(fault: int) -> tuple[bool, bool, str]:
            plain, played = (bench.catch(way, fault, reach[way][fault]) for way in reach)
            first = (played or {}).get("play", {}).get("first_difference") or {}
            how = f"{played['verdict']}, {first.get('track')}" if played else unseen(fault)
            print(f"{names[fault]}: plain {'caught' if plain else 'same'}; played: {how}")
            return plain is not None, played is not None, how

        chosen = random.Random(args.seed).sample(reached, args.faults)
        results = list(pool.map(try_fault, chosen))
    plain, played = sum(result[0] for result in results), sum(result[1] for result in results)
    missed = sum(how.startswith("MISSED") for _, _, how in results)
    warned = sum(how.startswith("caught") for _, _, how in results)
    either = sum(result[0] or result[1] for result in results)
    print(f"of {len(results)} faults, caught: {plain} plain, {played} played, {either} by either")
    print(f"{warned} more change only warnings, and are caught where those are replayed")
    print(f"playthroughs miss {missed} that change a picture, a sample or any line")
    return 0 if alarms == 0 and missed <= 0.05 * (played + warned + missed) else 1


if __name__ == "__main__":
    sys.exit(main())
