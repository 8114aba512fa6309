#!/usr/bin/env python3
"""Have ScummVM judge the entries that `detect add` makes.

It makes up a new edition for each of six engines, inserts the entries in ScummVM 2.9.0's source,
compiles that, and asks the result about each folder. Needs FRAMELAB_ENGINES, and what faults.py
needs to build ScummVM. Exits with 1 if an edition is detected before, or is not afterwards.
"""

import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import planting
from common import arguments, folder_from
from workbench import Bench

# For each engine, a file of its games, and what a contributor would say.
EDITIONS = {
    "director": ("REEF.EXE", ["--title=Coral Reef", "--language=sv"]),
    "queen": ("queen.1", ["--language=fi", "--platform=dos", "--extra=Talkie"]),
    "lure": ("disk1.vga", ["--language=pl", "--demo"]),
    "kyra": ("GEMCUT.EMC", ["--language=fr"]),
    "wintermute": ("reef.dcp", ["--engine-id=wintermute", "--title=Reef", "--file=reef.dcp"]),
    "scumm": ("tentacle.000", ["--language=it"]),
}


def content(engine: str) -> bytes:
    """Give bytes past the longest hash, which for Director are framed as a projector."""
    noise = random.Random(engine).randbytes(3 << 19)
    return b"MZ" + noise + b"59JP" + noise[:9000] + struct.pack("<I", 2 + len(noise))


def link_detectors(tree: Path) -> None:
    """Add the other engines' detectors to a build that has only Director."""
    table = tree / "engines/detection_table.h"
    for engine in EDITIONS.keys() - {"director"}:
        table.write_text(table.read_text().replace(f"defined(ENABLE_{engine.upper()})", "1"))
        rules = (tree / "engines" / engine / "module.mk").read_text()
        with (tree / "engines/director/module.mk").open("a") as own:
            for name in re.findall(r"^DETECT_OBJS \+= \$\(MODULE\)(\S+)", rules, re.MULTILINE):
                own.write(f"\nDETECT_OBJS += engines/{engine}{name}\n")


def judge(bench: Bench) -> bool:
    """Ask the release, which must not know the editions, and then the new build."""
    planting.build(bench.work / "scummvm")
    tree = shutil.copytree(bench.work / "scummvm", bench.folder / "tree")
    link_detectors(tree)
    for engine, (name, flags) in EDITIONS.items():
        (bench.folder / engine).mkdir()
        (bench.folder / engine / name).write_bytes(content(engine))
        print(bench.ask("detect", "add", engine, f"--table={tree}", *flags)["cpp"], end="")
    subprocess.run(["make", f"-j{os.cpu_count()}"], cwd=tree, stdout=subprocess.DEVNULL, check=True)
    holds = True
    for engine in EDITIONS:
        builds = folder_from("FRAMELAB_ENGINES") / "trixie", tree
        old, new = (bench.ask("detect", "verify", engine, f"--engine={it}") for it in builds)
        print(f"{engine}: before, {old['reason']}; after, {new['reason'] or new['games']}")
        holds &= new["detected"] and not old["detected"]
    return holds


def main() -> int:
    """Work in a folder that goes afterwards."""
    args = arguments(__doc__).parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        return 0 if judge(Bench(args.framelab, args.work, Path(folder))) else 1


if __name__ == "__main__":
    sys.exit(main())
