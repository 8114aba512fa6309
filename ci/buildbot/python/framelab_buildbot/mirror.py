"""The master's own copy of the engine's repository.

The path filter and a run's ancestry come from here, and not from a worker's checkout, where a
pull request's build may have changed anything.
"""

import re
import shutil
from collections import defaultdict
from pathlib import Path

from twisted.internet import defer

from .errors import FleetError
from .process import Finished, call
from .refs import ref_of
from .settings import Settings

SHA256_LENGTH = 64

_fetching: defaultdict[Path, defer.DeferredLock] = defaultdict(defer.DeferredLock)


class Mirror:
    """A bare repository in the master's folder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._main = ref_of(settings.main_branch)
        self._remote = [*settings.upload_pack, "--", settings.repository]
        self.path = settings.folder / f"{settings.name}.git"

    async def fetch(self, branch: str, revision: str | None) -> str:
        """Fetch a branch and the main one, and give the full id of `revision` or of the head."""
        if revision and not re.fullmatch(r"[0-9a-fA-F]{7,64}", revision):
            raise FleetError(f"{revision!r} is not a commit's id")
        ref = ref_of(branch)
        if (await call(["git", "check-ref-format", ref])).code != 0:
            raise FleetError(f"{branch!r} is not the name of a branch, a tag or a pull request")
        refspecs = [f"+{each}:{each}" for each in {self._main, ref}]
        async with _fetching[self.path]:
            await self._create()
            await self._make_room_for(ref)
            await self._must("fetch", "--quiet", "--no-tags", *self._remote, *refspecs)
        commit = await self._find(revision or ref)
        if commit is None:
            raise FleetError(f"{revision} is not on {branch}: a later push may have replaced it")
        return commit

    async def remote_heads(self) -> dict[str, str]:
        """Ask the repository for the commit of each branch and pull request."""
        listed = await self._must("ls-remote", *self._remote, "refs/heads/*", "refs/pull/*/head")
        rows = (line.split("\t") for line in listed.split("\n") if line)
        return {
            ref: commit for commit, ref in rows if ref.startswith(("refs/heads/", "refs/pull/"))
        }

    async def commits_between(self, before: str, head: str, most: int) -> list[str]:
        """Give the last commits of a push, oldest first; none if it is not known where it began."""
        span = ["--reverse", "--topo-order", f"--max-count={most}", f"{before}..{head}"]
        return (await self._git("rev-list", *span)).stdout.split()

    async def author(self, commit: str) -> str:
        """Give the name of a commit's author."""
        return await self._must("log", "-1", "--format=%an", commit)

    async def message(self, commit: str) -> str:
        """Give a commit's whole message."""
        return await self._must("log", "-1", "--format=%B", commit)

    async def touches_paths(self, commit: str, branch: str, before: str | None) -> bool:
        """Say whether a push changed anything that the filter names. In doubt, it did."""
        if ref_of(branch) == self._main:
            return await self._differs(await self._find(before or f"{commit}^"), commit)
        base = (await self._git("merge-base", self._main, commit)).stdout.strip()
        if await self._differs(base, commit):
            return True
        # A release branch is compared with its own commits. One that undoes its fix is like its
        # merge base again, and one that follows the main branch is its own merge base.
        since = ["-1", "--full-history", f"{base}..{commit}"]
        if await self._must("rev-list", *since, "--", *self._settings.paths):
            return True
        earlier = await self._find(before) if before else None
        return earlier is not None and await self._differs(earlier, commit)

    async def _differs(self, base: str | None, commit: str) -> bool:
        if not base:
            return True
        paths = self._settings.paths
        diff = await self._git("diff", "--quiet", "--no-renames", base, commit, "--", *paths)
        if diff.code not in (0, 1):
            raise FleetError(f"git diff failed\n{diff.stderr}")
        if diff.code == 0 and not await self._must("rev-list", "-1", commit, "--", *paths):
            raise FleetError(f"no commit has ever touched {', '.join(paths)}: mend `paths`")
        return diff.code == 1

    async def _create(self) -> None:
        """Start with the repository's kind of hash, unless something has been fetched."""
        if (await self._git("for-each-ref", "--count=1")).stdout:
            return
        is_sha256 = any(len(it) == SHA256_LENGTH for it in (await self.remote_heads()).values())
        shutil.rmtree(self.path, ignore_errors=True)
        await self._must(
            "init", "--quiet", "--bare", *(["--object-format=sha256"] if is_sha256 else [])
        )

    async def _make_room_for(self, ref: str) -> None:
        """Forget deleted branches that are in the way: git cannot hold both `a` and `a/b`."""
        for held in (await self._must("for-each-ref", "--format=%(refname)")).split("\n"):
            if held.startswith(f"{ref}/") or ref.startswith(f"{held}/"):
                await self._must("update-ref", "-d", held)

    async def _find(self, name: str) -> str | None:
        found = await self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return found.stdout.strip() if found.code == 0 else None

    async def _git(self, *arguments: str) -> Finished:
        return await call(["git", f"--git-dir={self.path}", *arguments])

    async def _must(self, *arguments: str) -> str:
        finished = await self._git(*arguments)
        if finished.code != 0:
            raise FleetError(f"git {arguments[0]} failed\n{finished.stderr}")
        return finished.stdout
