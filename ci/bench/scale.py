#!/usr/bin/env python3
"""Measure a lab of ScummVM's size at 200 and at 10,000 runs.

Needs the generator: `cargo build --release -p framelab-history --example scale_lab`.
The labs are made once, and kept in the work folder. Exits with 1 if a figure falls short.
"""

from __future__ import annotations

import json
import math
import os
import random
import shutil
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import arguments
from served import Client, Figures, Millis, Place, Server, output, peak_memory, serve

READERS = 20
READER_PAUSE = 0.5  # The mean, in seconds, between an answer and the reader's next request.
WORKERS = 2
RESULTS_A_SECOND = 25  # For each worker.
REQUESTS_ALONE = 20
TIMED_RUNS = 5
FLEET_RUNS = 5
MIN_RESULTS_A_SECOND = 3000
MIN_SPEEDUP = 0.8  # Of the number of cores.
MAX_MILLIS = 50
MAX_MEMORY = 200e6
MAX_BYTES = 1e6
MAX_SECONDS = 5

CASE = "target={target}&case={case}"
# Each of these is both a page and, under /api/v1, a call.
TWINS = f"""
    /runs /runs?branch=master /runs/{{run}} /runs/{{run}}/case?{CASE} /runs/{{run}}/logs?q=absent
    /history?target={{target}} /history?target={{target}}&from={{run}} /targets /builds /workers
    /flaky
""".split()
PAGES = f"""
    / /?decision=rejected /runs/1 /runs/{{open}} /runs/{{run}}?verdict=same /runs/{{run}}?q=movie12
    /runs/{{newest}}?against=1 /runs/{{run}}/case?{CASE}&against=1 /runs/{{run}}/log?{CASE}
    /runs/{{open}}/shards /history/case?{CASE} /catalogue /badge.svg /metrics /healthz
    /api/target_data/{{target}}
""".split()
CALLS = f"""
    /inbox /runs/{{run}}/cases /runs/{{run}}/groups /runs/{{open}}/progress
    /runs/{{run}}/case/frames?{CASE} /runs/{{run}}/case/log?{CASE} /runs/{{run}}/case/recipe?{CASE}
    /runs/{{run}}/case/bug-report?{CASE} /history/pictures?{CASE} /history/events?{CASE}
    /changes/{{change}}/reviews /masks?target={{target}} /pictures/{{new}}
    /pictures/{{new}}?width=160 /pictures/{{new}}/difference/{{old}} /blobs/picture/{{new}}
    /editions /plans?key=open /runs/{{open}}/shard?number={{shard}}
    /runs/{{run}}/report?number={{shard}} /openapi.json
""".split()
ROUTES = TWINS + PAGES + [f"/api/v1{path}" for path in TWINS + CALLS]


def copy_lab(lab: Path, to: Path) -> Path:
    """Copy a closed lab. Blobs never change, so the copy shares them."""

    def copy(source: str, target: str) -> None:
        (os.link if source.endswith((".png", ".zst")) else shutil.copyfile)(source, target)

    shutil.rmtree(to, ignore_errors=True)
    shutil.copytree(lab, to, copy_function=copy)
    os.sync()
    return to


def generate(generator: Path, work: Path, runs: int, smaller: Path | None) -> Path:
    """Return a lab of so many runs, grown from a smaller one if there is one."""
    lab, unfinished = work / f"lab-{runs}", work / "unfinished"
    if not lab.is_dir():
        shutil.rmtree(unfinished, ignore_errors=True)
        if smaller:
            copy_lab(smaller, unfinished)
        output(generator, "grow", unfinished, runs)
        unfinished.rename(lab)
    return lab


def size(lab: Path) -> int:
    """Return the bytes in a lab's files."""
    return sum(path.stat().st_size for path in lab.rglob("*") if path.is_file())


def find_places(client: Client, newest: int, plan: dict[str, Any]) -> list[Place]:
    """Return about 200 changed cases from all over the lab's history, to fill routes in with."""
    chance = random.Random(0)
    places: list[Place] = []
    for _ in range(200):
        run: Place = {"run": chance.randint(2, newest), "newest": newest, "open": newest + 1}
        listed = client.send("GET", "/api/v1/runs/{run}/cases?verdict=changed", run)
        cases = json.loads(listed)["items"]
        # The history starts over now and then, with a run in which all is new.
        if not (cases := [case for case in cases if case["frame_changes"]]):
            continue
        case = chance.choice(cases)
        frame = case["frame_changes"][0]
        places.append(
            run
            | {key: case[key] for key in ("target", "case", "change")}
            | {"old": frame["old"], "new": frame["new"], "shard": chance.randint(1, plan["shards"])}
        )
    return places


def read(server: Server, places: list[Place], seconds: float, seed: int) -> Millis:
    """Go round every route in a shuffled order, with pauses."""
    client, chance = Client(server), random.Random(seed)
    end = time.monotonic() + seconds
    while True:
        for route in chance.sample(ROUTES, len(ROUTES)):
            time.sleep(chance.uniform(0, 2 * READER_PAUSE))
            if time.monotonic() > end:
                return client.millis
            client.send("GET", route, chance.choice(places))


def upload(server: Server, cases: list[dict[str, Any]], pace: float) -> Millis:
    """Hand results in as a worker does, at most `pace` a second."""
    client, start = Client(server), time.monotonic()
    for number, case in enumerate(cases):
        time.sleep(max(0, start + number / pace - time.monotonic()))
        result = case["result"]
        blobs = [{"kind": "file", "digest": result["output"]["log"]}]
        client.post("/api/v1/blobs/missing", blobs)
        if case["changed"]:
            new = result["output"]["frames"][-1]["kept"]
            png = (server.lab / "pictures" / new[:2] / f"{new}.png").read_bytes()
            client.send("PUT", "/api/v1/blobs/picture/{new}", {"new": new}, png)
        client.post("/api/v1/results", result)
    return client.millis


def crowd(
    server: Server, cases: list[dict[str, Any]], pace: float, places: list[Place], readers: int
) -> Millis:
    """Have the workers upload some cases, while readers read."""
    # Workers have processes of their own, so that no reader waits for their turn at Python.
    with ProcessPoolExecutor(WORKERS) as processes, ThreadPoolExecutor(READERS) as threads:
        jobs = [processes.submit(upload, server, cases[n::WORKERS], pace) for n in range(WORKERS)]
        seconds = len(cases) / WORKERS / pace
        jobs += [threads.submit(read, server, places, seconds, n) for n in range(readers)]
        millis: Millis = defaultdict(list)
        for job in jobs:
            for route, times in job.result().items():
                millis[route] += times
        return millis


def p95(times: list[float]) -> float:
    """Return the 95th percentile, by the nearest rank."""
    return sorted(times)[math.ceil(len(times) * 0.95) - 1]


def measure_runs(generator: Path, lab: Path, title: str, figures: Figures) -> None:
    """Add runs with 1% changed and an unchanged one, with every result handed in."""
    runs = [json.loads(output(generator, "changed", lab))["seconds"] for _ in range(TIMED_RUNS)]
    runs.sort(key=lambda seconds: sum(seconds.values()))
    totals, median = [sum(seconds.values()) for seconds in runs], TIMED_RUNS // 2
    parts = ", ".join(f"{part} {time:.2f} s" for part, time in runs[median].items())
    figures.show(
        f"{title}: planning and judging a run: {totals[median]:.2f} s ({parts}); "
        f"{TIMED_RUNS} runs took from {totals[0]:.2f} to {totals[-1]:.2f} s",
        is_met=totals[median] < MAX_SECONDS,
    )
    bytes_before = size(lab)
    output(generator, "unchanged", lab)
    added = size(lab) - bytes_before
    figures.show(f"{title}: an unchanged run adds {added / 1e6:.2f} MB", is_met=added < MAX_BYTES)


def measure_server(
    server: Server, script: dict[str, Any], seconds: int, title: str, figures: Figures
) -> None:
    """Time every route alone and in a crowd, while the script's run is under way."""
    client, bulk = Client(server), Client(server)
    newest = json.loads(bulk.post("/api/v1/plans", script["plan"] | {"key": "open"}))["run"] - 1
    bulk.send("GET", "/api/v1/runs/{open}/shard", {"open": newest + 1})
    bulk.send("GET", "/api/v1/runs/{run}/report", {"run": newest})
    places = find_places(Client(server), newest, script["plan"])
    for route in ROUTES:
        for place in places[:REQUESTS_ALONE]:
            client.send("GET", route, place)
    for place in places[-REQUESTS_ALONE:]:
        client.post("/api/v1/reviews", {"decision": "rejected", "changes": [place["change"]]})
    paced = seconds * RESULTS_A_SECOND * WORKERS
    loaded = crowd(server, script["cases"][:paced], RESULTS_A_SECOND, places, READERS)
    for route in sorted(client.millis.keys() | loaded.keys()):
        sides = {"alone": client.millis.get(route), "in the crowd": loaded.get(route)}
        found = {side: p95(times) for side, times in sides.items() if times}
        line = ", ".join(f"{millis:.1f} ms {side}" for side, millis in found.items())
        figures.show(f"{title}: p95 of {route}: {line}", is_met=max(found.values()) < MAX_MILLIS)
    every = [millis for route in ROUTES for millis in loaded[f"GET {route}"]]
    figures.show(f"{title}: p95 of all {len(every)} reads in the crowd: {p95(every):.1f} ms")

    crowd(server, script["cases"][paced:], math.inf, places, 0)
    bulk.connection.close()  # The server has, since it was idle.
    if not json.loads(Client(server).send("GET", "/api/v1/runs/{open}", places[0]))["complete"]:
        sys.exit("the uploaded run is not complete")
    rect = {"x": 0, "y": 0, "width": 8, "height": 8}
    bulk.post("/api/v1/masks", {"target": "game-43", "case": "FOLDER00/MOVIE000.MMM", "rect": rect})
    bulk.post("/api/v1/masks", {"target": "game-43", "rect": rect})
    notes = {"POST /api/v1/masks": " (on a case, then on a target of 121 cases)"}
    for route, times in bulk.millis.items():
        line = ", ".join(f"{millis:.0f} ms" for millis in times) + notes.get(route, "")
        figures.show(f"{title}: the bulk call {route}, which is held to no bound: {line}")
    show_memory(server, f"{title}, after all that", figures)


def show_memory(server: Server, title: str, figures: Figures) -> None:
    """Hold the server's peak to its bound."""
    memory = peak_memory(server)
    figures.show(
        f"{title}: the server's peak memory: {memory / 1e6:.0f} MB", is_met=memory < MAX_MEMORY
    )


def work_runs(generator: Path, server: Server, *loads: str) -> list[dict[str, Any]]:
    """Have a hundred workers hand in a run for each load, and add its `rate` to its figures."""
    lines = output(generator, "fleet", server.lab, server.address, server.token, *loads)
    runs = [json.loads(line) for line in lines.splitlines()]
    return [run | {"rate": run["results"] / run["seconds"]} for run in runs]


def measure_fleet(framelab: Path, generator: Path, lab: Path, title: str, figures: Figures) -> None:
    """Time a hundred workers, on runs in which nothing changed and in which every picture did."""
    with serve(framelab, lab, "worker") as server:
        runs = work_runs(generator, server, *["unchanged", "baselines"] * FLEET_RUNS)
        if any(run["verdicts"].keys() - {"same", "flaky"} for run in runs):
            sys.exit("an unchanged run has changes")
        for first, kind in enumerate(["", " that fetch each baseline's frames too"]):
            own = sorted(runs[first::2], key=lambda run: run["rate"])
            median = own[FLEET_RUNS // 2]
            figures.show(
                f"{title}: 100 workers{kind}: {median['rate']:.0f} unchanged results a second "
                f"(from {own[0]['rate']:.0f} to {own[-1]['rate']:.0f}), each within "
                f"{median['p95_millis']} ms at p95; "
                f"their shards took {median['shard_seconds']:.2f} s",
                is_met=bool(kind) or median["rate"] >= MIN_RESULTS_A_SECOND,
            )
        on_all = work_runs(generator, server, "redrawn")[0]["rate"]
        show_memory(server, f"{title}, with 100 workers", figures)
    with serve(framelab, lab, "worker", is_on_one_core=True) as server:
        on_one = work_runs(generator, server, "redrawn")[0]["rate"]
    cores = len(os.sched_getaffinity(0))
    figures.show(
        f"{title}: every picture changed: {on_one:.0f} cases a second on one core, "
        f"and {on_all:.0f} on {cores}: {on_all / on_one:.2f} times as many",
        is_met=on_all / on_one >= MIN_SPEEDUP * cores,
    )


def main() -> int:
    """Print a line for each figure."""
    parser = arguments(__doc__)
    parser.add_argument("--generator", type=Path, help="by default examples/scale_lab beside it")
    parser.add_argument("--runs", type=int, nargs="+", default=[200, 10000])
    parser.add_argument("--fsck", action="store_true", help="check labs of over 200 runs too")
    parser.add_argument("--seconds", type=int, default=30, help="how long the crowd stays")
    args = parser.parse_args()
    if not 10 <= args.seconds <= 200 or any(
        runs < 2 or (runs % 200 and runs > 200) for runs in args.runs
    ):
        parser.error("--seconds must be from 10 to 200, and --runs from 2 to 200 or a multiple")
    framelab, work = args.framelab, args.work
    generator = (args.generator or framelab.parent / "examples" / "scale_lab").resolve()
    if not generator.is_file():
        parser.error(f"there is no {generator}: --help says how to build it")
    work.mkdir(parents=True, exist_ok=True)

    figures, lab = Figures(), None
    for runs in sorted(args.runs):
        lab, title = generate(generator, work, runs, lab), f"{runs} runs"
        figures.show(f"{title}: the lab has {size(lab) / 1e6:.0f} MB")
        copy = copy_lab(lab, work / "in-use")
        script = json.loads(output(generator, "script", copy))
        with serve(framelab, copy, "admin") as server:
            measure_server(server, script, args.seconds, title, figures)
        measure_runs(generator, copy_lab(lab, copy), title, figures)
        measure_fleet(framelab, generator, copy_lab(lab, copy), title, figures)
        if runs <= 200 or args.fsck:
            start = time.monotonic()
            output(framelab, "fsck", "--lab", copy)
            figures.show(f"{title}: fsck finds it sound in {time.monotonic() - start:.0f} s")
        shutil.rmtree(copy)
    return 0 if figures.are_met else 1


if __name__ == "__main__":
    sys.exit(main())
