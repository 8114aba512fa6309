"""Starts the Buildbot worker that worker.json describes. The folder may be moved anywhere."""

import json
from pathlib import Path

from buildbot_worker.bot import Worker
from twisted.application import service
from twisted.logger import ILogObserver, textFileLogObserver
from twisted.python.logfile import LogFile

folder = Path(__file__).resolve().parent
settings = json.loads((folder / "worker.json").read_text(encoding="utf-8"))
log = LogFile("twistd.log", str(folder), rotateLength=10_000_000, maxRotatedFiles=10)

# Buildbot's commands know a worker's folder by this line, quotes and all.
application = service.Application('buildbot-worker')  # fmt: skip
application.setComponent(ILogObserver, textFileLogObserver(log))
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
