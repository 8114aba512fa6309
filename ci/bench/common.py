"""What the benchmarks share: their arguments, and a game on which bare ScummVM can draw."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

HEADLESS = {"PATH": os.defpath, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def arguments(description: str | None, rounds: int | None = None) -> argparse.ArgumentParser:
    """Give a parser of `--framelab` and `--work` as full paths, and of `--rounds` if wanted."""

    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--framelab", type=path, required=True, help="a release build")
    parser.add_argument("--work", type=path, required=True, help="a folder for scratch files")
    if rounds:
        parser.add_argument("--rounds", type=int, default=rounds, help="measured runs of each side")
    return parser


def folder_from(variable: str) -> Path:
    """Return the folder that an environment variable names."""
    value = os.environ.get(variable)
    if not value or not Path(value).is_dir():
        sys.exit(f"{variable} must name a folder")
    return Path(value).resolve()


def copy_game(game: Path, copy: Path) -> Path:
    """Make a writable copy, with the folder in which ScummVM leaves its frames."""
    shutil.copytree(game, copy, copy_function=shutil.copyfile)
    for folder in [copy, *(path for path in copy.rglob("*") if path.is_dir())]:
        folder.chmod(0o755)
    (copy / "dumps").mkdir()
    return copy


def corpus_targets(settings: str) -> str:
    """Give the corpus's movies as a `framelab.toml`, with these settings for each target."""
    games = folder_from("FRAMELAB_CORPUS") / "director-tests"
    tables = []
    for target in json.loads((games / "targets.json").read_text()):
        keys = {
            "name": target["name"],
            "path": str(games / target["directory"]),
            "cases": target["movienames"],
        }
        if not target.get("autodetect"):
            keys["game_id"] = target["game_id"]
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
        tables.append("\n".join(["[[target]]", *lines, settings, ""]))
    return "\n".join(tables)
