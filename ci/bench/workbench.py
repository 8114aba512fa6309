"""A lab in a folder, and builds of ScummVM with a change to its source."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import planting
from common import folder_from


@dataclass(frozen=True)
class Bench:
    """A program, and a folder that is its working folder and holds its lab."""

    framelab: Path
    work: Path
    folder: Path

    def ask(self, *words: object) -> dict[str, Any]:
        """Give a command's JSON."""
        command = [str(self.framelab), *map(str, words), "--json"]
        env = {"PATH": os.defpath, "FRAMELAB_CACHE": str(self.folder / "cache")}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"{shlex.join(command)} failed: {done.stderr.decode()}")
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def builder(self) -> str:
        """Give a command that builds ScummVM in `out`, with the files under `engines` here."""
        planting.build(self.work / "scummvm")
        tree, data = self.folder / "tree", folder_from("FRAMELAB_ENGINES") / "trixie/data"
        shutil.copytree(self.work / "scummvm", tree)
        start = f"\"${{0%/*}}/scummvm.bin\" --extrapath='{data}' --themepath='{data}'"
        (tree / "launcher").write_text(f'#!/bin/sh\nexec {start} "$@"\n')
        return (
            f"cp -r engines '{tree}' && make -C '{tree}' >/dev/null 2>&1 && mkdir -p out"
            f" && install '{tree}/scummvm' out/scummvm.bin && install '{tree}/launcher' out/scummvm"
        )

    def source(self, file: Path, after: str, code: str) -> None:
        """Put a file of the source here, with code at the start of a function."""
        text = (self.work / "scummvm" / file).read_text("latin-1")
        (self.folder / "source" / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "source" / file).write_text(text.replace(after, after + code, 1), "latin-1")

    def shell(self, command: str) -> str:
        """Run a command in the folder of sources."""
        source = self.folder / "source"
        return subprocess.check_output(command, shell=True, cwd=source, text=True).strip()
