"""The lab, as the master reaches it: through `framelab plan` and `framelab status`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .errors import FleetError
from .process import Finished, call
from .refs import ref_of
from .settings import Settings

BAD_INPUT = 2


@dataclass(frozen=True)
class Progress:
    """What has come back of a run."""

    run: int
    #: `quiet`, `news` or `incomplete`.
    status: str
    headline: str
    #: The address of its review.
    page: str
    shards: list[int]
    #: The shards with cases that no worker has answered for.
    unfinished: list[int]
    #: How many cases went to a worker that lacks their data.
    data_missing: int
    #: What the command said beside its answer, such as that the build may be a stale one.
    warnings: str = ""

    @classmethod
    def parse(cls, finished: Finished) -> Self:
        """Read what `--json` printed."""
        if not finished.stdout:
            raise FleetError(f"the lab gave no answer\n{finished.stderr}")
        found = json.loads(finished.stdout)
        shards = found["progress"]
        return cls(
            run=found["run"],
            status=found["status"],
            headline=found["headline"],
            page=found["page"],
            shards=[each["shard"] for each in shards],
            unfinished=[each["shard"] for each in shards if each["missing"] > each["data_missing"]],
            data_missing=sum(each["data_missing"] for each in shards),
            warnings=finished.stderr,
        )


class Lab:
    """Calls with the master's token, which no worker ever sees."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def find(self, key: str) -> Progress | None:
        """Give the run that was planned under a key, if there is one."""
        finished = await self._call("status", "--json", f"--key={key}")
        return None if finished.code == BAD_INPUT else Progress.parse(finished)

    async def plan(
        self,
        *,
        build: str,
        repo: Path,
        commit: str,
        branch: str,
        key: str,
        url: str,
        base: str = "",
    ) -> Progress:
        """Plan a run of a build that was pushed."""
        settings = self._settings
        finished = await self._call(
            "plan",
            "--json",
            f"--build={build}",
            f"--list={settings.target_list}",
            f"--shards={settings.shards}",
            f"--repo={repo}",
            f"--commit={commit}",
            f"--branch={ref_of(branch)}",
            *([f"--base={ref_of(base)}"] if base else []),
            f"--main-branch={ref_of(settings.main_branch)}",
            *_release_branches(settings.release_branches),
            f"--key={key}",
            f"--job-url={url}",
            *([f"--series={settings.series}"] if settings.series else []),
            *([f"--exe={settings.build_exe}"] if settings.build_exe else []),
            *_repo_url(settings.repository),
            *settings.plan_args,
        )
        if finished.code != 0:
            raise FleetError(f"the run could not be planned\n{finished.stderr}")
        return Progress.parse(finished)

    async def progress(self, run: int) -> Progress:
        """Ask what has come back."""
        return Progress.parse(await self._call("status", "--json", str(run)))

    async def close(self, run: int) -> str:
        """Say that no more is on its way, and give the run's report."""
        finished = await self._call("status", "--close", str(run))
        return finished.stdout + finished.stderr

    async def _call(self, *arguments: str) -> Finished:
        settings = self._settings
        command = [settings.program, *arguments, f"--server={settings.lab}", "--token-file=-"]
        return await call(command, stdin=settings.secret("ci-token"))


def _release_branches(patterns: list[str] | None) -> list[str]:
    """Without the setting the usual names count, and with an empty list none does."""
    if patterns is None:
        return []
    return [f"--release-branch={pattern}" for pattern in patterns or [""]]


def _repo_url(repository: str) -> list[str]:
    """Link commits to the repository's site, unless its address is not for a browser."""
    if not repository.startswith("https://") or "@" in repository:
        return []
    return [f"--repo-url={repository.rstrip('/').removesuffix('.git')}"]
