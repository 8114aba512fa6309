#!/usr/bin/env python3
"""Measure how the lab finds bugs that no case was written for.

`cost` commits a slowdown and a leak to ScummVM's source, and runs and bisects them. `noise` runs
one build again and again while other load comes and goes. `crash` plants a crash behind two clicks
for `explore` to find. `screens` holds `explore` against the monkey. Needs FRAMELAB_CORPUS and
FRAMELAB_ENGINES; `cost` and `crash` also what faults.py needs.
Exits with 1 if a goal is missed.
"""

import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import arguments, corpus_targets, folder_from
from workbench import Bench

SCREENS_FLAGS = ("--seed=2", "--for=35m")
SCORE = Path("engines/director/score.cpp")
BUILTINS = Path("engines/director/lingo/lingo-builtins.cpp")
EACH_FRAME = "void Score::renderFrame(uint16 frameId, RenderMode mode) {"
COMMITS = {
    3: "for (volatile long step = 0; step < 150000000; step++) {}",
    6: "{ volatile char *kept = new char[16 << 20];"
    " for (int at = 0; at < 16 << 20; at += 4096) kept[at] = 1; }",
}
HERE = Path(__file__).resolve().parent


def cost(bench: Bench) -> bool:
    """Run commits 0, 4 and 8, of which 3 and 6 have the faults."""
    (bench.folder / "framelab.toml").write_text(corpus_targets(""))
    build, code, commits, is_right = bench.builder(), "", [], True
    for number in range(9):
        code += COMMITS.get(number, "")
        bench.source(SCORE, EACH_FRAME, f"{code} static volatile int commit = {number};")
        git = "git -c user.name=bench -c user.email=bench@localhost"
        bench.shell(f"git init -qb main 2>/dev/null; git add engines; {git} commit -qm {number}")
        commits.append(bench.shell("git rev-parse HEAD"))
        if number % 4:
            continue
        bench.shell(f"{build} && cp -r out ../build-{number}")
        flags = [f"--engine=build-{number}", "--repo=source", "--case=INK1B-[1-4].DIR"]
        report = bench.ask("run", *flags)
        for case in report["cases"]:
            print(f"commit {number}, {case['name']}: {case['verdict']}", case["cost_changes"])
        if number:
            kind, commit = ("cpu", 3) if number == 4 else ("memory", 6)
            flags = [f"--run={report['run']}", f"--build={build}", "--engine=out"]
            answer = bench.ask("bisect", "INK1B-1.DIR", *flags)
            print(f"bisected to {answer['suspects']} with {answer['builds']} builds")
            is_right &= answer["commit"] == commits[commit] and all(
                kind in [rise["kind"] for rise in case["cost_changes"]] for case in report["cases"]
            )
    return is_right


def game(name: str, duration: str) -> str:
    """Give a target of one of the freeware games."""
    path = folder_from("FRAMELAB_ENGINES") / "games" / name
    target = f"name = '{name}'\npath = '{path}'\ngame_id = '{name}'\ncases = ['{name}']"
    return f"[[target]]\n{target}\nplay = {{ duration = '{duration}' }}\n"


def noise(bench: Bench) -> bool:
    """The build is a lone launcher, so that the lab has only the history to go by."""
    (bench.folder / "framelab.toml").write_text(corpus_targets("") + game("sky", "3m"))
    launcher = bench.folder / "scummvm"
    launcher.write_text(
        f'#!/bin/sh\nexec "{folder_from("FRAMELAB_ENGINES")}/trixie/scummvm" "$@"\n'
    )
    launcher.chmod(0o755)
    chance, cases = random.Random(1), []
    load = "memory = bytearray(200 << 20)\nwhile True: memory[::64] = memory[1::64]"
    for _ in range(50):
        others = [
            subprocess.Popen([sys.executable, "-c", load])
            for _ in range(chance.choice([0, 0, 1, 3]))
        ]
        try:
            flags = ["--engine=./scummvm", "--case=sky", "--case=INK?B-1.DIR", "--case=palette2"]
            cases += bench.ask("run", *flags)["cases"]
        finally:
            for other in others:
                other.kill()
                other.wait()
    for name in sorted({case["name"] for case in cases}):
        cpu = [case["cost"]["cpu_millis"] for case in cases if case["name"] == name]
        print(f"{name}: {min(cpu)} to {max(cpu)} ms of CPU")
    alarms = sum(bool(case["cost_changes"]) for case in cases)
    notes = sum("cost_notes" in case for case in cases)
    print(f"{len(cases)} results: {alarms} alarms, {notes} notes")
    return alarms == 0


def crash(bench: Bench) -> bool:
    """The movie is one among the corpus's 49, none of which calls the function."""
    bench.source(BUILTINS, "void LB::b_puppetTransition(int nargs) {", "*(volatile int *)0 = 1;")
    bench.shell(bench.builder())
    own = f"[[target]]\nname = 'doors'\npath = '{HERE}'\ncases = ['two-doors']\n"
    (bench.folder / "framelab.toml").write_text(corpus_targets("") + own)
    report = bench.ask("explore", "--engine=source/out", "--for=2m", "--out=found")
    crashes = [finding for finding in report["findings"] if finding["kind"] == "crash"]
    for found in crashes:
        print(
            f"after {found['found_after_millis'] / 1000:.0f} s: {found['title']}", found["events"]
        )
    return any(
        "b_puppetTransition" in found["title"]
        and len(found["events"]) <= 4
        and found["found_after_millis"] <= 120_000
        for found in crashes
    )


def screens(bench: Bench) -> bool:
    """Both run side by side, one job each, and count the screens that need input."""
    (bench.folder / "framelab.toml").write_text(game("sky", "8m"))
    flags = [f"--engine={folder_from('FRAMELAB_ENGINES') / 'trixie'}", "--jobs=1"]

    def explore(out: str, *more: str) -> dict[str, Any]:
        case: dict[str, Any] = bench.ask("explore", *flags, f"--out={out}", *more)["cases"][0]
        return case

    given = explore("no-input", "--for=1s")["screens"]
    print(f"no input: {given} screens")
    with ThreadPoolExecutor(2) as pool:
        ways = {"explore": SCREENS_FLAGS, "monkey": (*SCREENS_FLAGS, "--monkey")}
        plays = {way: pool.submit(explore, way, *flags) for way, flags in ways.items()}
    gains = {}
    for way, play in plays.items():
        case = play.result()
        gains[way] = case["screens"] - given
        counts = f"{gains[way]} more screens, {case['views']} views, {case['plays']} plays"
        print(f"{way}: {counts}, {case['cpu_millis'] / 1000:.0f} s of engine CPU")
    return bool(gains["explore"] >= 2 * gains["monkey"])


def main() -> int:
    """Measure one of the four."""
    parser = arguments(__doc__)
    jobs = {"cost": cost, "noise": noise, "crash": crash, "screens": screens}
    parser.add_argument("what", choices=jobs)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        return 0 if jobs[args.what](Bench(args.framelab, args.work, Path(folder))) else 1


if __name__ == "__main__":
    sys.exit(main())
