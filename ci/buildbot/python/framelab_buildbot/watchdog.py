"""Drops workers that have stopped answering.

A frozen machine keeps its connection open, and Buildbot would wait an hour or more for it. Once it
is dropped, Buildbot gives its request to another worker.
"""

from typing import TYPE_CHECKING

from buildbot.util import service
from buildbot.util.twisted import async_to_deferred
from twisted.internet import defer, task
from twisted.python import log

from .dispatch import clock
from .settings import Settings

if TYPE_CHECKING:
    from buildbot.worker.protocols.pb import Connection


class Watchdog(service.BuildbotService):
    """Pings each worker that has one of the fleet's builds."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, name=f"{settings.name}-watchdog")  # type: ignore[no-untyped-call]
        self._rounds: task.LoopingCall | None = None

    def checkConfig(self, settings: Settings) -> None:
        """Accept the settings, which `framelab buildbot init` has checked."""

    @async_to_deferred
    async def reconfigService(self, settings: Settings) -> None:  # type: ignore[override]
        """Restart the periodic check."""
        self._stop()
        self._settings = settings
        self._asked: set[Connection] = set()
        self._rounds = task.LoopingCall(self._round)
        self._rounds.start(settings.silence / 4, now=False)

    @async_to_deferred
    async def stopService(self) -> None:
        """Stop the periodic check."""
        self._stop()
        await super().stopService()

    def _stop(self) -> None:
        if self._rounds is not None and self._rounds.running:
            self._rounds.stop()

    def _round(self) -> None:
        for name in (self._settings.build_builder, self._settings.shard_builder):
            # A request may be waiting for a preferred worker that has gone since.
            self.master.botmaster.maybeStartBuildsForBuilder(name)
            builder = self.master.botmaster.builders.get(name)
            for build in builder.building if builder else []:
                worker = build.workerforbuilder and build.workerforbuilder.worker
                if worker and worker.conn and worker.conn not in self._asked:
                    defer.Deferred.fromCoroutine(self._ask(worker.name, worker.conn))

    async def _ask(self, name: str, connection: "Connection") -> None:
        asked, silence = self._asked, self._settings.silence
        asked.add(connection)
        try:
            await connection.remotePrint(message="still there?").addTimeout(silence, clock)
        except defer.TimeoutError:
            log.msg(f"framelab: dropping {name}, which has not answered for {silence} s")
            # A graceful close would wait until the worker has read all that was sent to it.
            connection.mind.broker.transport.abortConnection()
        except Exception as error:  # noqa: BLE001 - however it was lost, Buildbot has seen it too
            log.msg(f"framelab: {name} is gone: {error}")
        finally:
            asked.discard(connection)
