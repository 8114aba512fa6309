"""Drives the master's hook and mirror against a real repository, with no master around them.

Arguments: the master's folder, and the repository that its settings name.
"""

import hmac
import io
import json
import subprocess
import sys
from pathlib import Path

from twisted.internet import task
from twisted.web.server import Request
from twisted.web.test.requesthelper import DummyChannel

from framelab_buildbot.errors import FleetError
from framelab_buildbot.hook import GitHubHook
from framelab_buildbot.mirror import Mirror
from framelab_buildbot.settings import Settings

SETTINGS = Settings.load(sys.argv[1])
REPO = Path(sys.argv[2])
MIRROR = Mirror(SETTINGS)


def git(*arguments: str) -> str:
    """Run git in the engine's repository."""
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments]
    return subprocess.check_output(command, cwd=REPO, text=True).strip()


def commit(path: str, text: str) -> str:
    """Commit one file."""
    (REPO / path).write_text(text)
    git("add", path)
    git("commit", "-qm", text)
    return git("rev-parse", "HEAD")


async def pushed(ref: str) -> str:
    """Give the branch of the change that a signed push to a ref becomes."""
    site = {"html_url": "", "full_name": ""}
    body = json.dumps({"ref": ref, "before": "0", "after": "1", "repository": site}).encode()
    signature = hmac.new(SETTINGS.secret("webhook").encode(), body, "sha256").hexdigest()
    request = Request(DummyChannel())
    request.content = io.BytesIO(body)
    request.requestHeaders.addRawHeader("X-GitHub-Event", "push")
    request.requestHeaders.addRawHeader("X-Hub-Signature-256", f"sha256={signature}")
    changes, _ = await GitHubHook(None, {"settings": SETTINGS}).getChanges(request)
    return changes[0]["branch"]


async def fetches(name: str, wanted: str) -> bool | str:
    """Say whether a name leads to a commit, or why it leads to none."""
    try:
        return await MIRROR.fetch(name, None) == wanted
    except FleetError as error:
        return str(error)


async def main(_reactor: object) -> None:
    """Print what was found, as JSON."""
    base = commit("engine", "bug")
    git("checkout", "-qb", "ship")
    fix = commit("engine", "fix")
    git("tag", "ship", base)
    git("update-ref", "refs/pull/7/head", fix)
    names = ["ship", "origin/ship", "refs/heads/ship", "refs/remotes/up/ship", "refs/pull/7/merge"]
    fetched = {name: await fetches(name, fix) for name in [*names, "a:b"]}
    fetched["refs/tags/ship"] = await fetches("refs/tags/ship", base)
    git("branch", "-m", "ship/é")
    undone = commit("engine", "bug")
    fetched["ship/é"] = await fetches("ship/é", undone)

    git("checkout", "-qb", "notes", base)
    notes = commit("README", "notes")
    await MIRROR.fetch("notes", notes)
    git("checkout", "-q", "main")
    later = commit("engine", "later")
    await MIRROR.fetch("main", later)
    runs = {
        "undone fix": await MIRROR.touches_paths(undone, "ship/é", None),
        "follows main": await MIRROR.touches_paths(later, "stable", base),
        "notes": await MIRROR.touches_paths(notes, "notes", base),
    }

    branches = ["main", "origin/main", "refs/pull/7/head", "ship/é", "topic"]
    changes = [await pushed(f"refs/heads/{branch}") for branch in branches]
    watched = {branch: SETTINGS.watches(branch) for branch in changes}
    json.dump({"fetched": fetched, "runs": runs, "watched": watched}, sys.stdout)


task.react(main)
