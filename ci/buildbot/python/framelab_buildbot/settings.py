"""A fleet's settings, as `framelab buildbot init` checked and completed them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from .errors import FleetError
from .refs import is_pull_request, ref_of


@dataclass(frozen=True)
class Machine:
    """A Buildbot worker. Paths are that machine's own."""

    name: str
    builds: bool
    runs: bool
    program: str
    jobs: int | None
    games: str | None
    cache_size: str | None
    sandbox: str | None = None
    grants: Sequence[str] = ()


@dataclass(frozen=True)
class Settings:
    """The content of `framelab.json`. Durations are in seconds."""

    folder: Path
    machines: tuple[Machine, ...]
    name: str
    program: str
    lab: str
    lab_page: str
    repository: str
    project: str | None
    main_branch: str
    branches: list[str]
    pull_requests: bool
    every_commit: bool
    paths: list[str]
    build_command: str
    build_engine: str
    build_exe: str | None
    build_timeout: int
    target_list: str
    series: str | None
    plan_args: list[str]
    shards: int
    resends: int
    deadline: int
    silence: int
    at_once: int
    url: str
    web_endpoint: str
    worker_endpoint: str
    release_branches: list[str] | None = None
    #: The hour and the minute of the nightly search, if there is one.
    explore_at: list[int] | None = None
    explore_for: int = 0
    #: 0 if the repository is not polled.
    poll: int = 0

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Read the settings of the master whose folder this is."""
        folder = Path(folder).resolve()
        values = json.loads((folder / "framelab.json").read_text(encoding="utf-8"))
        machines = tuple(Machine(**machine) for machine in values.pop("machines"))
        return cls(folder=folder, machines=machines, **values)

    @property
    def build_builder(self) -> str:
        """The name of the builder that compiles, and of its scheduler."""
        return f"{self.name}-build"

    @property
    def shard_builder(self) -> str:
        """The name of the builder that runs shards, and of its scheduler."""
        return f"{self.name}-shard"

    @property
    def nightly_builder(self) -> str:
        """The name of the builder that coordinates the nightly search, and of its scheduler."""
        return f"{self.name}-nightly"

    @property
    def explore_builder(self) -> str:
        """The name of the builder that explores a shard, and of its scheduler."""
        return f"{self.name}-explore"

    @property
    def upload_pack(self) -> list[str]:
        """The flag with which git reads a repository on this machine, whichever user owns it."""
        is_local = self.repository.startswith(("/", "file://"))
        return ["--upload-pack=git -c 'safe.directory=*' upload-pack"] if is_local else []

    def watches(self, branch: str) -> bool:
        """Say whether changes to a branch or a pull request are run."""
        if is_pull_request(branch):
            return self.pull_requests
        ref = ref_of(branch)
        return ref in map(ref_of, (self.main_branch, *self.branches)) or any(
            fnmatchcase(ref, f"refs/heads/{pattern}") for pattern in self.release_branches or []
        )

    def machine(self, name: str, environ: Mapping[str, str] | None = None) -> Machine:
        """Find a worker by name. What is not set may be in the environment from `fleet join`."""
        own = environ or {}
        for machine in self.machines:
            if machine.name == name:
                is_unset = machine.program == self.program
                return replace(
                    machine,
                    program=(is_unset and own.get("FRAMELAB_PROGRAM")) or machine.program,
                    games=machine.games or own.get("FRAMELAB_GAMES"),
                )
        raise FleetError(f"the worker {name} is not in the fleet's settings")

    def secret(self, name: str) -> str:
        """Read a secret. Steps read theirs at each use, so a token is replaced with no restart."""
        path = self.folder / "secrets" / name
        try:
            secret = path.read_text(encoding="utf-8").strip()
        except OSError as error:
            raise FleetError(f"cannot read {path}: {error.strerror}") from error
        if not secret:
            raise FleetError(f"{path} is empty")
        return secret
