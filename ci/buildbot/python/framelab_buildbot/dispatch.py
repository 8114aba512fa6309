"""What the coordinating build's steps share: sending requests, and ending with a reason."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from buildbot.process import results
from buildbot.process.buildstep import BuildStep
from buildbot.process.properties import Properties
from buildbot.reporters.utils import getURLForBuildrequest
from buildbot.util.twisted import async_to_deferred
from twisted.internet import defer, reactor
from twisted.python.failure import Failure

from . import properties
from .errors import FleetError
from .lab import CommitState, Lab
from .settings import Settings

if TYPE_CHECKING:
    from buildbot.master import BuildMaster
    from buildbot.process.build import Build
    from twisted.internet.interfaces import IReactorTime

clock = cast("IReactorTime", reactor)


@dataclass(frozen=True)
class Order:
    """A request for another builder."""

    title: str
    values: dict[str, object]


@dataclass(frozen=True)
class Attempt:
    """A build that was started for an order."""

    build_id: int
    worker: str
    succeeded: bool


class CoordinatingStep(BuildStep):
    """A step that runs on the master, can be stopped at any moment, and never ends in warnings.

    Buildbot leaves a build green after a step's warnings, and repeats one without limit after a
    retry, so a step here succeeds, fails or is skipped.
    """

    haltOnFailure = True
    flunkOnFailure = True
    build: "Build"
    master: "BuildMaster"

    def __init__(self, settings: Settings, **kwargs: Any) -> None:  # noqa: ANN401 - Buildbot's
        super().__init__(updateBuildSummaryPolicy=True, **kwargs)
        self.settings = settings
        self.summary = ""
        #: Whether the summary is the whole build's too, when the step succeeds.
        self.is_last_word = False
        self._work: defer.Deferred[int] | None = None

    async def perform(self) -> int:
        """Do the step's work, and give one of Buildbot's results."""
        raise NotImplementedError

    @async_to_deferred
    async def run(self) -> int:
        """Turn a `FleetError` into a failure that names its cause."""
        self._work = defer.Deferred.fromCoroutine(self.perform())
        try:
            return await self._work
        except defer.CancelledError:
            self.summary = "stopped"
            # Not waited for: a master that is stopping must not hang on a lab that is away.
            defer.Deferred.fromCoroutine(self.note("failed", "the build was stopped"))
            return results.CANCELLED
        except FleetError as error:
            self.summary = str(error).partition("\n")[0]
            await self.addCompleteLog("error", f"{error}\n")
            await self.note("failed", self.summary)
            return results.FAILURE

    def interrupt(self, reason: str | Failure) -> defer.Deferred[None]:
        """Stop whatever the step is waiting for."""
        stopping = super().interrupt(reason)
        if self._work is not None:
            self._work.cancel()
        return stopping

    def getResultSummary(self) -> dict[str, str]:
        """Give the step's line on the build's page."""
        return {"step": self.summary} if self.summary else super().getResultSummary()

    @async_to_deferred
    async def getBuildResultSummary(self) -> dict[str, str]:
        """Give the step's part of the build's own line."""
        summary = self.getResultSummary()
        matters = self.is_last_word or self.results not in (results.SUCCESS, results.SKIPPED)
        return {**summary, "build": summary["step"]} if matters else summary

    def recall(self, name: str) -> Any:  # noqa: ANN401 - any JSON
        """Read a property of the build, or `None`."""
        return self.build.properties.getProperty(name)

    def remember(self, name: str, value: object) -> None:
        """Set a property of the build."""
        self.build.properties.setProperty(name, value, "framelab")

    async def note(self, state: CommitState, reason: str) -> None:
        """Give the commit a status, unless its run does that."""
        commit, branch = self.recall(properties.COMMIT), self.recall(properties.BRANCH)
        if commit and not self.recall(properties.RUN):
            await Lab(self.settings).note(commit, branch, state, reason, await self.build.getUrl())

    async def send(self, builder: str, orders: list[Order], deadline: float) -> list[Attempt]:
        """Request a build for each order, and wait for them all.

        At the deadline, the requests are cancelled and `defer.TimeoutError` is raised, with no
        wait for workers that may never answer.
        """
        scheduler = self.master.scheduler_manager.namedServices[builder]
        stamp = {
            "codebase": "",
            "repository": self.settings.repository,
            "branch": self.recall(properties.BRANCH),
            "revision": self.recall(properties.COMMIT),
        }
        requests: list[int] = []
        endings = []
        try:
            for order in orders:
                values = Properties()
                values.update({**order.values, "reason": order.title}, "framelab")
                made, ending = scheduler.trigger(
                    waited_for=True,
                    sourcestamps=[stamp],
                    set_props=values,
                    parent_buildid=self.build.buildid,
                    parent_relationship="Triggered from",
                )
                endings.append(ending)
                _, by_builder = await made
                for request in by_builder.values():
                    requests.append(request)
                    await self.addURL(order.title, getURLForBuildrequest(self.master, request))
            left = max(deadline - time.time(), 0)
            # A list that is cancelled ends as if all were well, so it is not waited for itself.
            all_ended: defer.Deferred[Any] = defer.Deferred()
            defer.DeferredList(endings, consumeErrors=True).chainDeferred(all_ended)
            await all_ended.addTimeout(left, clock)
        except (defer.CancelledError, defer.TimeoutError):
            why = {"reason": "its run was stopped, or passed its deadline"}
            for request in requests:
                self.master.data.control("cancel", why, ("buildrequests", request))
            raise
        return [attempt for request in requests for attempt in await self._attempts(request)]

    async def _attempts(self, request: int) -> list[Attempt]:
        attempts = []
        for build in await self.master.db.builds.getBuilds(buildrequestid=request):
            worker = await self.master.db.workers.getWorker(build.workerid)
            # A master's own compile steps may warn.
            succeeded = build.results in (results.SUCCESS, results.WARNINGS)
            attempts.append(Attempt(build.id, worker.name, succeeded))
        return attempts
