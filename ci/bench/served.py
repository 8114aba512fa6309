"""A server for a benchmark, a client that times it, and figures that are held to bounds."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote_plus

Millis = dict[str, list[float]]
Place = dict[str, object]


@dataclass(frozen=True)
class Server:
    """A running `framelab serve`, and the secret of a token."""

    lab: Path
    pid: int
    address: str
    token: str


class Client:
    """One connection, which notes how long each kind of request took."""

    def __init__(self, server: Server) -> None:
        self.connection = HTTPConnection(server.address, timeout=60)
        self.headers = {
            "Authorization": f"Bearer {server.token}",
            "Content-Type": "application/json",
        }
        self.millis: Millis = defaultdict(list)

    def send(self, method: str, route: str, place: Place, body: bytes | None = None) -> bytes:
        """Fill a route in, and return the answer's body."""
        path = route.format_map({key: quote_plus(str(value)) for key, value in place.items()})
        start = time.perf_counter()
        self.connection.request(method, path, body, self.headers)
        answer = self.connection.getresponse()
        content = answer.read()
        self.millis[f"{method} {route}"].append((time.perf_counter() - start) * 1000)
        if not 200 <= answer.status < 300:
            sys.exit(f"{method} {path} gave {answer.status}: {content[:300]!r}")
        return content

    def post(self, route: str, body: object) -> bytes:
        """Send JSON."""
        return self.send("POST", route, {}, json.dumps(body).encode())


class Figures:
    """Prints figures, and remembers whether all were met."""

    def __init__(self) -> None:
        self.are_met = True

    def show(self, line: str, *, is_met: bool = True) -> None:
        """Print one figure."""
        self.are_met &= is_met
        print(line if is_met else f"{line}  FALLS SHORT", flush=True)


def output(*command: object) -> str:
    """Run a command that must succeed, and return what it printed."""
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def serve(
    framelab: Path, lab: Path, role: str, *, is_on_one_core: bool = False
) -> Iterator[Server]:
    """Serve a lab on a free port of the loopback address."""
    name = f"bench-{time.time_ns()}"
    token = output(framelab, "token", "create", name, "--role", role, "--lab", lab).strip()
    command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if is_on_one_core else []
    command += [str(framelab), "serve", "--lab", str(lab), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = (re.match(r"Listening on http://(\S+)", line) for line in process.stdout or [])
            yield Server(lab, process.pid, next(filter(None, lines))[1], token)
        finally:
            process.terminate()


def peak_memory(server: Server) -> int:
    """Return the most bytes that the server has had in memory."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024
