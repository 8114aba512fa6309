"""The steps of the build that coordinates a commit. They run on the master, in this order."""

import re
import time

from buildbot.process import results
from twisted.internet import defer

from . import properties
from .dispatch import CoordinatingStep, Order
from .errors import FleetError
from .lab import CommitState, Lab, Progress
from .mirror import Mirror
from .placing import Holders, place
from .refs import short_name
from .settings import Machine

SKIP_REQUEST = re.compile(r"\[ *(skip +ci|ci +skip) *\]")


class SelectCommit(CoordinatingStep):
    """Finds the commit to test, and ends the build as skipped if the path filter says so."""

    name = "select"

    async def perform(self) -> int:
        """Fetch the commit and filter it. A forced build is never filtered."""
        stamp = self.build.getAllSourceStamps()[0]
        branch = short_name(stamp.branch or self.settings.main_branch)
        mirror = Mirror(self.settings)
        commit = await mirror.fetch(branch, stamp.revision)
        self.remember(properties.COMMIT, commit)
        self.remember(properties.BRANCH, branch)
        self.summary = f"{commit[:12]} on {branch}"

        is_forced = not list(self.build.allChanges())
        if not is_forced and (skip := await self._why_skip(mirror, commit, branch)):
            state, reason = skip
            self.summary = f"skipped: {reason}"
            await self.note(state, self.summary)
            self.is_last_word = True
            # Otherwise a build whose steps were all skipped would be green.
            self.build.results = results.SKIPPED
            self.build.terminate = True
            return results.SKIPPED

        await self.note("waiting", "the engine is being built")
        first = await self._first_request()
        self.remember(properties.KEY, f"{self.settings.url}{first}/{commit}")
        return results.SUCCESS

    async def _why_skip(
        self, mirror: Mirror, commit: str, branch: str
    ) -> tuple[CommitState, str] | None:
        paths = self.settings.paths
        before = self.recall(properties.BEFORE)
        if paths and not await mirror.touches_paths(commit, branch, before):
            return "filtered", f"nothing changed in {', '.join(paths)}"
        if SKIP_REQUEST.search(await mirror.message(commit)):
            # A message must not be a way round a required check.
            return "waiting", "the commit's message asks for that"
        return None

    async def _first_request(self) -> int:
        """Give the request that this build serves, or that the build it repeats served."""
        request = self.build.requests[0]
        buildset = await self.master.db.buildsets.getBuildset(request.bsid)
        if buildset and buildset.rebuilt_buildid is not None:
            repeated = await self.master.db.builds.getBuild(buildset.rebuilt_buildid)
            if repeated:
                return repeated.buildrequestid
        return int(request.id)


class Compile(CoordinatingStep):
    """Has a worker build the commit and push it to the lab, unless its run is planned already."""

    name = "compile"

    async def perform(self) -> int:
        """Request the build, and take over its digest."""
        settings = self.settings
        if planned := await Lab(settings).find(self.recall(properties.KEY)):
            self.remember(properties.RUN, planned.run)
            self.summary = f"not needed: run {planned.run} is taken up again"
            return results.SKIPPED
        deadline = time.time() + settings.deadline
        try:
            attempts = await self.send(settings.build_builder, [Order("build", {})], deadline)
        except defer.TimeoutError:
            raise FleetError("no worker built the engine before the deadline") from None
        for attempt in attempts:
            found = await self.master.db.builds.getBuildProperties(attempt.build_id)
            if attempt.succeeded and properties.BUILD in found:
                digest, _source = found[properties.BUILD]
                self.remember(properties.BUILD, digest)
                self.summary = f"build {digest[:12]}"
                return results.SUCCESS
        raise FleetError("the engine did not build")


class RunCases(CoordinatingStep):
    """Plans the run, sends out its shards until none is missing, and ends with the lab's verdict.

    The shards' own results count for nothing: Buildbot calls a build green whose requests were
    collapsed, or that made none. Only the lab knows what has come back.
    """

    name = "run"

    async def perform(self) -> int:
        """Drive the run to its end. Only a quiet run succeeds."""
        lab = Lab(self.settings)
        progress = await self._plan(lab)
        self.remember(properties.RUN, progress.run)
        await self.addURL(f"review run {progress.run}", progress.page)
        note = ""
        if progress.warnings:
            await self.addCompleteLog("warnings", progress.warnings)
            note = "; see its warnings"
        try:
            await self._send_until_done(lab, progress)
        except defer.TimeoutError:
            note += "; its deadline passed"
        except defer.CancelledError:
            # Not waited for: a master that is stopping must not hang on a lab that is away.
            defer.Deferred.fromCoroutine(lab.close(progress.run))
            raise
        await self.addCompleteLog("report", await lab.close(progress.run))
        progress = await lab.progress(progress.run)
        self.remember(properties.STATUS, progress.status)
        self.summary = f"run {progress.run}: {progress.headline}{note}"
        self.is_last_word = True
        return results.SUCCESS if progress.status == "quiet" else results.FAILURE

    async def _plan(self, lab: Lab) -> Progress:
        if run := self.recall(properties.RUN):
            return await lab.progress(run)
        return await lab.plan(
            build=self.recall(properties.BUILD),
            repo=Mirror(self.settings).path,
            commit=self.recall(properties.COMMIT),
            branch=self.recall(properties.BRANCH),
            base=self.recall(properties.BASE),
            key=self.recall(properties.KEY),
            url=await self.build.getUrl(),
        )

    async def _send_until_done(self, lab: Lab, progress: Progress) -> None:
        settings = self.settings
        deadline = time.time() + settings.deadline
        # A worker that is broken fails at once, so it is always the first to be free again.
        sound = {machine.name for machine in settings.machines if machine.runs}
        has_offered = False
        for _ in range(1 + settings.resends):
            common: dict[str, object] = {properties.RUN: progress.run}
            orders = await self._shard_orders(lab, progress, sound)
            if progress.data_missing and not has_offered:
                holders = [each.name for each in self._runners() if each.games]
                orders += [
                    Order(f"games held by {name}", {**common, properties.PREFERRED: [name]})
                    for name in holders
                ]
                has_offered = True
            if not orders:
                return
            attempts = await self.send(settings.shard_builder, orders, deadline)
            sound -= {attempt.worker for attempt in attempts if not attempt.succeeded}
            progress = await lab.progress(progress.run)

    async def _shard_orders(self, lab: Lab, progress: Progress, sound: set[str]) -> list[Order]:
        if not progress.unfinished:
            return []
        known = await lab.holders(progress.run)
        shards = [known.get(shard, Holders(shard, {}, None)) for shard in progress.unfinished]
        with_games = [each.name for each in self._runners() if each.games]
        # The watchdog looks at waiting requests four times in that silence.
        until = time.time() + self.settings.silence / 2
        return [
            Order(
                f"shard {shard} of run {progress.run}",
                {
                    properties.RUN: progress.run,
                    properties.SHARD: shard,
                    properties.PREFERRED: where.allowed,
                    properties.FAVOURITE: (where.favourite, until),
                },
            )
            for shard, where in place(shards, sound, with_games).items()
        ]

    def _runners(self) -> list[Machine]:
        workers = self.master.workers.workers
        return [
            self.settings.machine(it.name, getattr(workers.get(it.name), "worker_environ", None))
            for it in self.settings.machines
            if it.runs
        ]
