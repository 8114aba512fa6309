"""The lab, as the master reaches it: through `framelab plan`, `status` and `note`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from twisted.python import log

from .errors import FleetError
from .placing import Holders
from .process import Finished, call
from .refs import ref_of
from .settings import Settings

BAD_INPUT = 2

CommitState = Literal["waiting", "filtered", "failed"]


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

    async def holders(self, run: int) -> dict[int, Holders]:
        """Ask who has the games of each shard with missing cases. An older lab does not say."""
        finished = await self._call("status", "--json", "--holders", str(run))
        found = json.loads(finished.stdout)["holders"] if finished.stdout else []
        return {
            it["shard"]: Holders(it["shard"], it["played_millis"], it["holders"]) for it in found
        }

    async def note(
        self, commit: str, branch: str, state: CommitState, reason: str, url: str
    ) -> None:
        """Say how a commit without a run stands. No build fails if the lab does not hear it."""
        settings = self._settings
        series = settings.series or ("builtin" if settings.build_engine == "builtin" else "default")
        flags = {
            "branch": ref_of(branch),
            "state": state,
            "reason": reason,
            "series": series,
            "job-url": url,
        }
        try:
            finished = await self._call(
                "note", commit, *(f"--{name}={it}" for name, it in flags.items())
            )
            problem = finished.stderr if finished.code else None
        except FleetError as error:
            problem = str(error)
        if problem is not None:
            log.msg(f"framelab: the lab was not told of {commit}: {problem}")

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
