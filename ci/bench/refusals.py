#!/usr/bin/env python3
"""Time the refusals of bad input and of crowds, and measure their memory.

Exits with 1 if one takes over a second, or over 256 MB.
"""

import gzip
import hashlib
import os
import resource
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from common import arguments
from served import Client, Figures, Server, peak_memory, serve

MAX_SECONDS = 1
MAX_MEMORY = 256e6
TARGET = """
[[target]]
name = "game"
driver = "command"
path = "game"
cases = ["a"]
command = ["{engine}"]
"""


def show(figures: Figures, what: str, seconds: float, memory: int) -> None:
    """Hold one refusal to the bounds."""
    figures.show(
        f"{what}: {seconds * 1000:.0f} ms, {memory / 1e6:.0f} MB",
        is_met=seconds < MAX_SECONDS and memory < MAX_MEMORY,
    )


def measure_commands(framelab: Path, work: Path, figures: Figures) -> None:
    """Run commands that must exit with 2."""
    (work / "game").mkdir()
    (work / "framelab.toml").write_text(TARGET)
    (work / "large.toml").write_text("a = [" + "1," * 5_000_000 + "]")
    header = tarfile.TarInfo("././@LongLink")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 400 << 20
    with gzip.open(work / "build.tar.gz", "wb", compresslevel=1) as archive:
        archive.write(header.tobuf(tarfile.GNU_FORMAT))
        for _ in range(400):
            archive.write(b"a" * (1 << 20))
    (work / "lost/files/aa").mkdir(parents=True)
    (work / f"lost/files/aa/{'a' * 64}.zst").touch()
    commands = {
        "10 MB of TOML": "targets check --targets large.toml",
        "An archive with a name of 400 MB": "run --engine build.tar.gz",
        "gc without a database": "gc --lab lost",
    }
    environment = os.environ | {"FRAMELAB_CACHE": str(work / "cache")}
    for what, line in commands.items():
        start = time.monotonic()
        ended = subprocess.run(
            [framelab, *line.split()], cwd=work, env=environment, capture_output=True, check=False
        )
        seconds = time.monotonic() - start
        if ended.returncode != 2 or b"Usage:" in ended.stderr:
            sys.exit(f"{line} exited with {ended.returncode}: {ended.stderr[:300]!r}")
        show(figures, what, seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << 10)


def send(server: Server, request: str, length: int = 0) -> socket.socket:
    """Open a connection, and send a request's head."""
    host, port = server.address.split(":")
    connection = socket.create_connection((host, int(port)), timeout=60)
    head = f"{request} HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer {server.token}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def wait(
    server: Server, request: str, statuses: list[int], length: int = 0, body: bytes = b""
) -> float:
    """Return the seconds from the last byte to the answer, which must have one of the statuses."""
    with send(server, request, length) as connection:
        with suppress(ConnectionError):
            connection.sendall(body)
        start = time.monotonic()
        answer = connection.recv(100)
    if int(answer.split()[1]) not in statuses:
        sys.exit(f"{request} gave {answer!r}")
    return time.monotonic() - start


def measure_server(server: Server, figures: Figures) -> None:
    """Time an answer beside each crowd. Memory is the server's peak so far."""
    content = os.urandom(30 << 20)
    file = f"/api/v1/blobs/file/{hashlib.sha256(content).hexdigest()}"
    Client(server).send("PUT", file, {}, content)
    seconds = wait(server, f"PUT {file}", [413], 17 << 30)
    show(figures, "An upload of 17 GiB", seconds, peak_memory(server))
    crowds = {
        "1,500 half-sent requests": (1500, "POST /api/v1/results", 900, "GET /healthz", 200),
        "520 stalled uploads": (520, f"PUT {file}", len(content), "GET /healthz", 200),
        "520 stalled downloads": (520, f"GET {file}", 0, f"GET {file}", 503),
    }
    for what, (count, request, length, asked, status) in crowds.items():
        with ExitStack() as stack:
            for _ in range(count):
                stack.enter_context(send(server, request, length))
            seconds = wait(server, asked, [status])
            show(figures, f"Beside {what}, {asked[:26]} ({status})", seconds, peak_memory(server))
    for request in ["POST /api/v1/blobs/missing", "PUT " + file.replace("/file/", "/picture/")]:
        with ThreadPoolExecutor(40) as threads:
            jobs = [
                threads.submit(wait, server, request, [400, 503], len(content), content)
                for _ in range(40)
            ]
            seconds = max(job.result() for job in jobs)
        show(
            figures,
            f"The last of forty times 30 MB to {request[:26]}",
            seconds,
            peak_memory(server),
        )


def main() -> int:
    """Print a line for each refusal."""
    args = arguments(__doc__).parse_args()
    work = args.work / "refusals"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    figures = Figures()
    measure_commands(args.framelab, work, figures)
    with serve(args.framelab, work / "lab", "admin") as server:
        measure_server(server, figures)
    return 0 if figures.are_met else 1


if __name__ == "__main__":
    sys.exit(main())
