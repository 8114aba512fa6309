"""Starts the Buildbot master of this folder."""

from pathlib import Path

from buildbot.master import BuildMaster
from twisted.application import service
from twisted.logger import ILogObserver, textFileLogObserver
from twisted.python.logfile import LogFile

basedir = str(Path(__file__).resolve().parent)
log = LogFile("twistd.log", basedir, rotateLength=10_000_000, maxRotatedFiles=10)

# Buildbot's commands know a master's folder by this line, quotes and all.
application = service.Application('buildmaster')  # fmt: skip
application.setComponent(ILogObserver, textFileLogObserver(log))
BuildMaster(basedir, "master.cfg").setServiceParent(application)
