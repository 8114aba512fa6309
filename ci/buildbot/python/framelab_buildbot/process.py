"""Programs that run on the master."""

from collections.abc import Sequence
from dataclasses import dataclass

from buildbot.util import runprocess
from twisted.internet import defer, reactor

TIMEOUT = 3600


@dataclass(frozen=True)
class Finished:
    """What a program left behind."""

    code: int
    stdout: str
    stderr: str


async def call(command: Sequence[str], stdin: str = "") -> Finished:
    """Run a program without a shell. Cancelling the call ends the program."""
    process = runprocess.create_process(
        reactor,
        list(command),
        env={"GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1"},
        initial_stdin=stdin.encode(),
        io_timeout=None,
        runtime_timeout=TIMEOUT,
    )
    try:
        code, stdout, stderr = await process.start()
    except defer.CancelledError:
        process.kill("the build was stopped")
        raise
    return Finished(code, stdout.decode(errors="replace"), stderr.decode(errors="replace"))
