"""Starts the Buildbot worker that worker.json describes. The folder may be moved anywhere."""

import json
import os
from pathlib import Path

from buildbot_worker.bot import Worker
from twisted.application import service
from twisted.logger import ILogObserver, LogEvent, formatEvent, textFileLogObserver
from twisted.python.logfile import LogFile

folder = Path(__file__).resolve().parent
settings = json.loads((folder / "worker.json").read_text(encoding="utf-8"))
log = LogFile("twistd.log", str(folder), rotateLength=10_000_000, maxRotatedFiles=10)
to_file = textFileLogObserver(log)
# Twisted takes over `sys.stderr`.
terminal = os.fdopen(os.dup(2), "w", buffering=1)
NEWS = (
    "Connected to buildmaster",
    "unauthorized login",
    "Scheduling retry",
    "Lost connection",
)


def observe(event: LogEvent) -> None:
    """Log everything, and show whether the master is reached."""
    to_file(event)
    if (text := formatEvent(event)).startswith(NEWS):
        print(text.partition("\n")[0], file=terminal)


# Buildbot's commands know a worker's folder by this line, quotes and all.
application = service.Application('buildbot-worker')  # fmt: skip
application.setComponent(ILogObserver, observe)
Worker(
    buildmaster_host=None,
    port=None,
    connection_string=settings["master"],
    name=settings["name"],
    passwd=settings["password"],
    basedir=str(folder),
    keepalive=60,
    maxdelay=30,
    umask=0o022,
).setServiceParent(application)
