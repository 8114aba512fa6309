"""framelab's builders and steps for a Buildbot master.

Buildbot schedules, and the lab plans, serves and judges. This package reaches the lab only
through the `framelab` program, and never decides a verdict.
"""

from .config import add_fleet, add_site
from .coordinator import Compile, RunCases, SelectCommit
from .hook import GitHubHook
from .settings import Machine, Settings
from .worker_steps import PushBuild, RunShard

__all__ = [
    "Compile",
    "GitHubHook",
    "Machine",
    "PushBuild",
    "RunCases",
    "RunShard",
    "SelectCommit",
    "Settings",
    "add_fleet",
    "add_site",
]
