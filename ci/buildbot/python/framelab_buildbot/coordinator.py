"""The steps of the build that coordinates a commit. They run on the master, in this order."""

import re
import time

from buildbot.process import results
from twisted.internet import defer

from . import properties
from .dispatch import CoordinatingStep, Order
from .errors import FleetError
from .lab import Lab, Progress
from .mirror import Mirror
from .refs import short_name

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
        if not is_forced and (reason := await self._why_skip(mirror, commit, branch)):
            self.summary = f"skipped: {reason}"
            self.is_last_word = True
            # Otherwise a build whose steps were all skipped would be green.
            self.build.results = results.SKIPPED
            self.build.terminate = True
            return results.SKIPPED

        first = await self._first_request()
        self.remember(properties.KEY, f"{self.settings.url}{first}/{commit}")
        return results.SUCCESS

    async def _why_skip(self, mirror: Mirror, commit: str, branch: str) -> str | None:
        paths = self.settings.paths
        before = self.recall(properties.BEFORE)
        if paths and not await mirror.touches_paths(commit, branch, before):
            return f"nothing changed in {', '.join(paths)}"
        if SKIP_REQUEST.search(await mirror.message(commit)):
            return "the commit's message asks for that"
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
        holders = [each.name for each in settings.machines if each.runs and each.games]
        for _ in range(1 + settings.resends):
            common: dict[str, object] = {properties.RUN: progress.run}
            orders = [
                Order(
                    f"shard {shard} of run {progress.run}",
                    {**common, properties.SHARD: shard, properties.PREFERRED: sorted(sound)},
                )
                for shard in progress.unfinished
            ]
            if progress.data_missing:
                orders += [
                    Order(f"games held by {name}", {**common, properties.PREFERRED: [name]})
                    for name in holders
                ]
                holders = []
            if not orders:
                return
            attempts = await self.send(settings.shard_builder, orders, deadline)
            sound -= {attempt.worker for attempt in attempts if not attempt.succeeded}
            progress = await lab.progress(progress.run)
