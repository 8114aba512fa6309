"""The build properties through which steps and builds pass values to each other."""

from typing import Final

#: From the hook: the commit at which the branch stood before the push.
BEFORE: Final = "framelab_before"
#: From the hook: the branch that a pull request is to be merged into.
BASE: Final = "framelab_base"
#: The commit under test.
COMMIT: Final = "framelab_commit"
#: Its branch, or `refs/pull/N/head`.
BRANCH: Final = "framelab_branch"
#: What a build and its rebuilds share, so that they make one run.
KEY: Final = "framelab_key"
#: The digest of the engine build that was pushed to the lab.
BUILD: Final = "framelab_build"
#: The run's number in the lab.
RUN: Final = "framelab_run"
#: A shard's number. Without it, a worker takes the cases whose data only it may hold.
SHARD: Final = "framelab_shard"
#: The workers that should take a request, as long as one of them is connected and not paused.
PREFERRED: Final = "framelab_preferred"
#: The one of them that has its games, and the time until which it is waited for.
FAVOURITE: Final = "framelab_favourite"
#: The lab's word for the run: `quiet`, `news` or `incomplete`.
STATUS: Final = "framelab_status"
