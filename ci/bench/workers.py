#!/usr/bin/env python3
"""A run where nothing changed, on a two-worker fleet, beside ScummVM's own Buildbot design.

One master and one pair of workers serve both. Upstream's design has a builder for each target, all
running at once, and a step for each movie; it fetches nothing and judges nothing. The lab's time
is that of the whole build: fetch, push, plan, shards and verdict. Each side runs once unmeasured,
so that caches, baselines and the engine's earlier screenshots are there. Exits with 1 if the ratio
falls short.
"""

import base64
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from common import arguments

HERE = Path(__file__).resolve().parent


class Buildbot:
    """The master's REST API, logged in."""

    def __init__(self, port: int, password: str) -> None:
        self._address = f"http://127.0.0.1:{port}"
        self._web = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        login = base64.b64encode(f"admin:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"}
        self._web.open(urllib.request.Request(f"{self._address}/auth/login", None, headers)).close()

    def _call(self, path: str, body: object = None) -> dict[str, Any]:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self._address}/api/v2/{path}", data, headers)
        with self._web.open(request) as response:
            return dict(json.load(response))

    def time(self, scheduler: str, *, must_pass: bool) -> float:
        """Force a scheduler's builders, and give the seconds until all have finished."""
        began = time.monotonic()
        force = {"jsonrpc": "2.0", "id": 1, "method": "force", "params": {}}
        buildset = self._call(f"forceschedulers/{scheduler}", force)["result"][0]
        while not (state := self._call(f"buildsets/{buildset}")["buildsets"][0])["complete"]:
            time.sleep(0.25)
        if must_pass and state["results"] != 0:
            sys.exit(f"a build of {scheduler} failed, so its time means nothing")
        return time.monotonic() - began


def free_ports(count: int) -> list[int]:
    """Find ports that nothing listens on."""
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def measure(framelab: Path, work: Path, rounds: int) -> tuple[float, float]:
    """Give the median times of the lab and of upstream's design."""
    games = Path(os.environ["FRAMELAB_CORPUS"]).resolve() / "director-tests"
    engine = Path(os.environ["FRAMELAB_ENGINES"]).resolve() / "trixie"
    # Upstream's steps let the engine write to the games' folders.
    shutil.copytree(games, work / "games")
    (work / "master").mkdir()
    shutil.copy(HERE / "fleet-master.cfg", work / "master/master.cfg")
    (work / "engine").symlink_to(engine)

    ports = free_ports(3)
    fleet = HERE.parent / "fleet"
    start = [f"--framelab={framelab}", f"--engine={engine}", f"--targets={games}/targets.json"]
    start += ["--ports", *map(str, ports)]
    subprocess.run([fleet, "up", f"--dir={work}", *start], check=True, stdout=subprocess.DEVNULL)
    try:
        buildbot = Buildbot(ports[1], (work / "master/secrets/admin-password").read_text().strip())
        # A first run has news: the movies that fail are new.
        buildbot.time("framelab-force", must_pass=False)
        buildbot.time("upstream", must_pass=True)
        lab, upstream = [], []
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        commit = ["git", "-C", f"{work}/repository", *identity, "commit", "--allow-empty", "-qm."]
        for _ in range(rounds):
            # A commit is not its own baseline.
            subprocess.run(commit, check=True)
            lab.append(buildbot.time("framelab-force", must_pass=True))
            upstream.append(buildbot.time("upstream", must_pass=True))
    finally:
        subprocess.run([fleet, "down", f"--dir={work}"], check=True)
    return statistics.median(lab), statistics.median(upstream)


def main() -> int:
    """Print both times and their ratio."""
    parser = arguments(__doc__, rounds=3)
    options = parser.parse_args()
    for name in ("FRAMELAB_CORPUS", "FRAMELAB_ENGINES"):
        if name not in os.environ:
            parser.error(f"set {name}")
    options.work.mkdir(parents=True, exist_ok=True)
    # It is kept after a failure, for its logs.
    work = Path(tempfile.mkdtemp(prefix="fleet-", dir=options.work))
    lab, upstream = measure(options.framelab, work, options.rounds)
    shutil.rmtree(work)
    print(
        f"unchanged run on two workers: framelab {lab:.1f} s, "
        f"a step per movie {upstream:.1f} s: {upstream / lab:.2f}x faster (goal: 2x)"
    )
    return 0 if upstream / lab >= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
