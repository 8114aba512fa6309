"""Finds pushes by asking the repository, for a master that GitHub's webhook cannot reach.

Buildbot's own poller makes a change of every commit, runs nothing at first, and cannot tell what
the webhook has announced. This one announces a push as the webhook does.
"""

from buildbot.changes.base import ReconfigurablePollingChangeSource
from buildbot.util.twisted import async_to_deferred
from twisted.python import log

from . import properties
from .announced import Announced
from .errors import FleetError
from .mirror import Mirror
from .refs import is_pull_request, ref_of, short_name
from .settings import Settings

#: With `every_commit`, as many as GitHub lists of one push.
MAX_COMMITS = 2048


class Poller(ReconfigurablePollingChangeSource):
    """Announces each watched branch that has moved. The first time, that is the main one alone."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, name=f"{settings.name}-poller")  # type: ignore[no-untyped-call]

    def checkConfig(self, settings: Settings) -> None:  # type: ignore[override]
        """Accept the settings, which `framelab buildbot init` has checked."""

    @async_to_deferred
    async def reconfigService(self, settings: Settings) -> None:  # type: ignore[override]
        """Take the settings, and poll at once if the interval is new."""
        self._settings = settings
        await super().reconfigService(name=self.name, pollInterval=settings.poll, pollAtLaunch=True)

    @async_to_deferred
    async def poll(self) -> None:  # type: ignore[override]
        """Compare the repository's branches with those of the last time."""
        settings = self._settings
        mirror, announced = Mirror(settings), Announced(settings)
        try:
            heads = await mirror.remote_heads()
        except FleetError as error:
            log.msg(f"framelab: cannot poll: {error}")
            return
        main = ref_of(settings.main_branch)
        if main not in heads:
            log.msg(f"framelab: the repository has no branch {settings.main_branch}")
        seen = announced.heads()
        if seen is None:
            seen = {ref: commit for ref, commit in heads.items() if ref != main}
        for ref, commit in heads.items():
            if seen.get(ref) != commit and settings.watches(ref):
                try:
                    await self._announce(mirror, announced, ref, seen.get(ref), commit)
                except FleetError as error:
                    log.msg(f"framelab: cannot fetch {ref}, and will try again: {error}")
                    heads[ref] = seen.get(ref, "")
        announced.set_heads(heads)

    async def _announce(
        self, mirror: Mirror, announced: Announced, ref: str, before: str | None, head: str
    ) -> None:
        settings = self._settings
        await mirror.fetch(short_name(ref), head)
        commits = [head]
        if before and settings.every_commit and not is_pull_request(ref):
            commits = await mirror.commits_between(before, head, MAX_COMMITS) or commits
        for commit in commits:
            author, message = await mirror.author(commit), await mirror.message(commit)
            if not announced.claim("poller", ref, commit):
                continue
            # Without a commit before it, the whole branch counts as pushed.
            known = {properties.BEFORE: before or "0" * len(head)} if commit == head else {}
            await self.master.data.updates.addChange(
                revision=commit,
                branch=short_name(ref),
                author=author.strip() or "unknown",
                comments=message,
                repository=settings.repository,
                project=settings.project or "",
                files=[],
                properties=known,
                src="git",
            )
