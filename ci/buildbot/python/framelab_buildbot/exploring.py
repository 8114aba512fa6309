"""The nightly search: each shard of the main branch's run is explored by a worker."""

import re
import time

from buildbot.process import results
from buildbot.process.buildstep import BuildStep
from buildbot.process.properties import Properties, renderer
from buildbot.steps.transfer import DirectoryUpload
from twisted.internet import defer

from . import properties
from .dispatch import CoordinatingStep, Order
from .errors import FleetError
from .lab import Lab
from .settings import Machine, Settings
from .worker_steps import WorkerStep, machine_options

#: On a worker it is kept from night to night, so that a search goes on from the last.
FOLDER = "explored"
MAX_UPLOAD_BYTES = 256 << 20
#: Seconds for fetching the files, and for shrinking what is found at the end.
MARGIN = 3600
INCOMPLETE = 3


class ExploreCases(CoordinatingStep):
    """Sends out the run's shards. It fails on a finding, or if a shard is not explored."""

    name = "explore"

    async def perform(self) -> int:
        """Request a search of each shard, and wait for them all."""
        settings, run = self.settings, self.recall(properties.RUN)
        if not run:
            raise FleetError("there is no run to explore")
        orders = [
            Order(f"explore shard {shard}", {properties.RUN: run, properties.SHARD: shard})
            for shard in (await Lab(settings).progress(run)).shards
        ]
        deadline = time.time() + settings.deadline + len(orders) * settings.explore_for
        try:
            attempts = await self.send(settings.explore_builder, orders, deadline)
        except defer.TimeoutError:
            raise FleetError("the search passed its deadline") from None
        left = len(orders) - sum(attempt.succeeded for attempt in attempts)
        self.is_last_word = True
        self.summary = (
            f"{left} of {len(orders)} shards have findings or could not be explored"
            if left
            else f"no crash or hang in {len(orders)} shards"
        )
        return results.FAILURE if left else results.SUCCESS


class ExploreShard(WorkerStep):
    """Explores the cases of one shard. Its log is the report."""

    name = "explore"

    async def perform(self, machine: Machine) -> int:
        """Call `framelab explore`."""
        seconds, values = self.settings.explore_for, self.build.properties
        run, shard = values.getProperty(properties.RUN), values.getProperty(properties.SHARD)
        command = [machine.program, "explore", f"--run={run}", f"--shard={shard}"]
        command += [f"--for={seconds}s", f"--out={FOLDER}"]
        command += machine_options(machine, f"../{self.settings.shard_builder}/cache")
        remote = await self.call(command, "worker-token", silence=seconds + MARGIN, collect=True)
        # Most lists have cases that quit at once, or more than one night has time for.
        if remote.rc == INCOMPLETE and re.match(r".* in [1-9][\d,]* plays? of ", remote.stdout):
            self.descriptionDone = ["no crash or hang, but some cases were left out"]
            return results.WARNINGS
        words = {0: "no crash or hang", 1: "found a crash or a hang"}
        self.descriptionDone = [words.get(remote.rc or 0, "nothing was explored")]
        return remote.results()


def explore_steps(settings: Settings) -> list[BuildStep]:
    """Give a worker's steps: the search, and sending its scripts to the master."""

    def folder(build: Properties) -> str:
        # Buildbot deletes the folder of an upload that breaks, so no two share one.
        run, shard = build.getProperty(properties.RUN), build.getProperty(properties.SHARD)
        return str(settings.folder / FOLDER / f"run-{run}" / f"shard-{shard}")

    upload = DirectoryUpload(
        name="scripts",
        workersrc=FOLDER,
        masterdest=renderer(folder),
        workdir=".",
        maxsize=MAX_UPLOAD_BYTES,
        alwaysRun=True,
    )
    return [ExploreShard(settings, workdir="."), upload]
