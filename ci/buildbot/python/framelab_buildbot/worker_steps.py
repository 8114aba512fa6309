"""The steps that run on workers.

A token goes to `framelab` on its standard input, so it is never in a worker's files, in an
environment that an engine could inherit or read, or in a step's log.
"""

import re
from typing import TYPE_CHECKING, Any

from buildbot.process import results
from buildbot.process.buildstep import BuildStep, ShellMixin
from buildbot.process.remotecommand import RemoteShellCommand
from buildbot.steps.source.git import Git
from buildbot.util.twisted import async_to_deferred
from twisted.internet import defer

from . import properties
from .errors import FleetError
from .lab import BAD_INPUT
from .refs import ref_of
from .settings import Machine, Settings

if TYPE_CHECKING:
    from buildbot.master import BuildMaster
    from buildbot.process.build import Build

#: How often one request is started. Buildbot itself starts it again whenever a worker is lost,
#: so a shard that brings down its machine would go round the fleet for ever.
STARTS = 3
#: `framelab work` says that it is alive this many times in the silence that it is allowed.
BEATS = 4


class Checkout(Git):
    """Fetches by the ref's full name. Given a plain one, git prefers a tag to the branch."""

    def __init__(self, settings: Settings, **kwargs: Any) -> None:  # noqa: ANN401 - Buildbot's
        # Buildbot ends a command that is silent for 20 minutes, as a first clone may be.
        super().__init__(repourl=settings.repository, progress=True, logEnviron=False, **kwargs)
        self._upload_pack = settings.upload_pack

    def run_vc(self, branch: str, revision: str, patch: object) -> defer.Deferred[Any]:
        """Check the commit out."""
        return super().run_vc(ref_of(branch), revision, patch)

    @async_to_deferred
    async def parseGotRevision(self, _: object = None) -> int:
        """Take a commit's id of any length: Buildbot knows only SHA-1."""
        revision = await self._dovccmd(["rev-parse", "HEAD"], collectStdout=True)
        self.updateSourceProperty("got_revision", revision.strip())  # type: ignore[no-untyped-call]
        return 0

    def _dovccmd(self, command: list[str], *more: Any, **options: Any) -> defer.Deferred[Any]:  # noqa: ANN401
        if self._upload_pack and command[0] in ("clone", "fetch"):
            # A clone from a path would read the other user's files by itself.
            through_git = ["--no-local"] if command[0] == "clone" else []
            command = [command[0], *through_git, *self._upload_pack, *command[1:]]
        return super()._dovccmd(command, *more, **options)


class WorkerStep(ShellMixin, BuildStep):
    """A call of `framelab` on a worker."""

    haltOnFailure = True
    flunkOnFailure = True
    build: "Build"
    master: "BuildMaster"

    def __init__(self, settings: Settings, **kwargs: Any) -> None:  # noqa: ANN401 - Buildbot's
        # SIGTERM lets it end its engines, which are in process groups of their own.
        defaults = {"logEnviron": False, "sigtermTime": 10}
        super().__init__(**self.setupShellMixin(defaults | kwargs, prohibitArgs=["command"]))
        self.settings = settings

    async def perform(self, machine: Machine) -> int:
        """Do the step's work, and give one of Buildbot's results."""
        raise NotImplementedError

    @async_to_deferred
    async def run(self) -> int:
        """Turn a `FleetError` into a failure that names its cause."""
        try:
            await self._check_request()
            environ = getattr(self.worker, "worker_environ", None)
            return await self.perform(self.settings.machine(str(self.getWorkerName()), environ))
        except FleetError as error:
            self.descriptionDone = [str(error)]
            return results.FAILURE

    async def _check_request(self) -> None:
        db, request = self.master.db, self.build.requests[0]
        if len(await db.builds.getBuilds(buildrequestid=request.id)) > STARTS:
            raise FleetError(f"given up: {STARTS} workers were lost while they ran it")
        # A request outlives its cancelling if its worker or the master went away at that moment.
        buildset = await db.buildsets.getBuildset(request.bsid)
        if buildset and buildset.parent_buildid and buildset.rebuilt_buildid is None:
            parent = await db.builds.getBuild(buildset.parent_buildid)
            if parent and parent.complete_at:
                raise FleetError("not run: the build that asked for it has ended")

    async def call(
        self, command: list[str], token: str, *, silence: int, collect: bool = False
    ) -> RemoteShellCommand:
        """Run a command against the lab, and end it after `silence` seconds without output."""
        remote: RemoteShellCommand = await self.makeRemoteShellCommand(
            command=[*command, f"--server={self.settings.lab}", "--token-file=-"],
            initialStdin=self.settings.secret(token),
            timeout=silence,
            collectStdout=collect,
        )
        await self.runCommand(remote)
        return remote


class ClearBuild(WorkerStep):
    """Removes the last program, which a build command that hides its failure would leave."""

    name = "clear"

    async def perform(self, machine: Machine) -> int:
        """Call `framelab build clear`."""
        remote = await self.makeRemoteShellCommand(
            command=[machine.program, "build", "clear", *_engine_options(self.settings)],
            # A worker whose framelab lacks the command can still build.
            decodeRC={0: results.SUCCESS, BAD_INPUT: results.WARNINGS},
        )
        await self.runCommand(remote)
        return int(remote.results())


def _engine_options(settings: Settings) -> list[str]:
    exe = [f"--exe={settings.build_exe}"] if settings.build_exe else []
    return [f"--engine={settings.build_engine}", *exe]


class PushBuild(WorkerStep):
    """Pushes what the steps before it built, and leaves its digest in a property."""

    name = "push"

    async def perform(self, machine: Machine) -> int:
        """Call `framelab build push`."""
        settings = self.settings
        command = [machine.program, "build", "push", *_engine_options(settings)]
        remote = await self.call(
            command, "builder-token", silence=settings.build_timeout, collect=True
        )
        if remote.results() != results.SUCCESS:
            return remote.results()
        digest = remote.stdout.strip()
        if not re.fullmatch(r"[0-9a-f]{64}", digest):
            raise FleetError("the push printed no digest")
        self.build.properties.setProperty(properties.BUILD, digest, "framelab")
        self.descriptionDone = [f"pushed {digest[:12]}"]
        return results.SUCCESS


def machine_options(machine: Machine, cache: str) -> list[str]:
    """Give the flags that a worker's own settings stand for."""
    options = [
        ("cache", cache),
        ("cache-size", machine.cache_size),
        ("games", machine.games),
        ("jobs", machine.jobs),
        ("sandbox", machine.sandbox),
        *(("grant", grant) for grant in machine.grants),
    ]
    return [f"--{name}={value}" for name, value in options if value]


class RunShard(WorkerStep):
    """Runs the cases of a shard that still lack a result. News is no failure here."""

    name = "shard"

    async def perform(self, machine: Machine) -> int:
        """Call `framelab work`."""
        run = self.build.properties.getProperty(properties.RUN)
        shard = self.build.properties.getProperty(properties.SHARD)
        if shard is None and not machine.games:
            raise FleetError("the worker that holds those games is away")
        silence = self.settings.silence
        options = {
            "run": run,
            "shard": shard,
            "name": machine.name,
            "job-url": await self.build.getUrl(),
            "heartbeat": min(max(silence // BEATS, 1), 15),
        }
        command = [machine.program, "work", *machine_options(machine, "cache")]
        command += [f"--{name}={value}" for name, value in options.items() if value is not None]
        if shard is None:
            command.append("--held-only")
        self.descriptionDone = [f"shard {shard} of run {run}" if shard else f"games for run {run}"]
        remote = await self.call(command, "worker-token", silence=silence)
        return remote.results()
