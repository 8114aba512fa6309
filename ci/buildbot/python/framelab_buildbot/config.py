"""Puts a fleet into a master's configuration."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from buildbot.changes.filter import ChangeFilter
from buildbot.config.builder import BuilderConfig
from buildbot.process.buildstep import BuildStep
from buildbot.process.factory import BuildFactory
from buildbot.process.properties import Properties, renderer
from buildbot.schedulers.basic import AnyBranchScheduler
from buildbot.schedulers.forcesched import (
    CodebaseParameter,
    FixedParameter,
    ForceScheduler,
    StringParameter,
)
from buildbot.schedulers.timed import Nightly
from buildbot.schedulers.triggerable import Triggerable
from buildbot.steps.shell import ShellCommand
from buildbot.worker.base import Worker
from buildbot.worker.local import LocalWorker
from buildbot.www.auth import UserPasswordAuth
from buildbot.www.authz import Authz
from buildbot.www.authz.endpointmatchers import AnyControlEndpointMatcher
from buildbot.www.authz.roles import RolesFromUsername

from . import properties
from .coordinator import Compile, RunCases, SelectCommit
from .exploring import ExploreCases, explore_steps
from .hook import GitHubHook
from .poller import Poller
from .refs import is_pull_request, ref_of
from .settings import Settings
from .sidebar import Sidebar
from .watchdog import Watchdog
from .worker_steps import Checkout, ClearBuild, PushBuild, RunShard

if TYPE_CHECKING:
    from buildbot.changes.changes import Change
    from buildbot.process.builder import Builder
    from buildbot.process.buildrequest import BuildRequest
    from buildbot.process.workerforbuilder import WorkerForBuilder

Config = dict[str, Any]


def add_site(config: Config, settings: Settings) -> None:
    """Set what a master needs beside its builders: its ports, its database and a login.

    Anyone may look. Forcing, stopping and pausing are for the user `admin`.
    """
    config["title"] = settings.name
    config["titleURL"] = settings.lab_page
    config["buildbotURL"] = settings.url
    config["buildbotNetUsageData"] = None
    config["db"] = {"db_url": "sqlite:///state.sqlite"}
    config["protocols"] = {"pb": {"port": settings.worker_endpoint}}
    config["www"] = {
        "port": settings.web_endpoint,
        "avatar_methods": [],
        "auth": UserPasswordAuth({"admin": settings.secret("admin-password")}),
        "authz": Authz(
            allowRules=[AnyControlEndpointMatcher(role="admins")],
            roleMatchers=[RolesFromUsername(roles=["admins"], usernames=["admin"])],
        ),
    }


def add_fleet(
    config: Config, settings: Settings, build_steps: Sequence[BuildStep] | None = None
) -> None:
    """Add the fleet's workers, builders, schedulers, webhook and sidebar page to what is there.

    `build_steps` replace the checkout and the build command of the settings. A worker or a
    `github` hook that the master has already is left as it is.
    """
    # A waiting build holds its worker, and could starve its own shards. One builder runs one
    # build on a worker at a time, so each commit in flight needs a coordinator of its own.
    coordinators = [f"{settings.name}-coordinator-{n + 1}" for n in range(settings.at_once)]
    workers = config.setdefault("workers", [])
    known = {worker.name for worker in workers}
    workers += [LocalWorker(name) for name in coordinators]
    workers += [
        Worker(machine.name, settings.secret(f"worker-{machine.name}-password"), max_builds=1)
        for machine in settings.machines
        if machine.name not in known
    ]
    config.setdefault("builders", []).extend(_builders(settings, coordinators, build_steps))
    config.setdefault("schedulers", []).extend(_schedulers(settings))
    config.setdefault("services", []).append(Watchdog(settings))
    if settings.poll:
        sources = config.get("change_source") or []
        sources = sources if isinstance(sources, list | tuple) else [sources]
        config["change_source"] = [*sources, Poller(settings)]

    www = config.setdefault("www", {})
    hook = {"custom_class": GitHubHook, "settings": settings}
    www.setdefault("change_hook_dialects", {}).setdefault("github", hook)
    www.setdefault("plugins", {}).setdefault("wsgi_dashboards", []).append(
        {
            "name": settings.name,
            "caption": settings.name,
            "app": Sidebar(settings.lab_page),
            "order": 5,
            "icon": "Film",
        }
    )


def _builders(
    settings: Settings, coordinators: list[str], build_steps: Sequence[BuildStep] | None
) -> list[BuilderConfig]:
    def folder(build: Properties) -> str:
        # What a pull request leaves in its folder must not get into a baseline's build.
        branch = build.getProperty("branch")
        if is_pull_request(branch):
            return "pulls"
        return "main" if ref_of(branch) == ref_of(settings.main_branch) else "branches"

    if build_steps is None:
        checkout = renderer(folder)
        push = PushBuild(settings, workdir=checkout)
        build_steps = [
            Checkout(settings, workdir=checkout),
            ClearBuild(settings, workdir=checkout),
            ShellCommand(
                name="build",
                command=settings.build_command,
                workdir=checkout,
                timeout=settings.build_timeout,
                maxTime=settings.build_timeout,
                logEnviron=False,
                haltOnFailure=True,
            ),
        ]
    else:
        push = PushBuild(settings)

    def builder(name: str, workers: list[str], steps: Sequence[BuildStep]) -> BuilderConfig:
        return BuilderConfig(
            name=name,
            workernames=workers,
            factory=BuildFactory(steps),
            tags=[settings.name],
            # By default, requests for one commit are merged: all shards but one would be dropped.
            collapseRequests=False,
            canStartBuild=_is_preferred,
        )

    runners = [machine.name for machine in settings.machines if machine.runs]
    builders = [
        builder(
            settings.name,
            coordinators,
            [SelectCommit(settings), Compile(settings), RunCases(settings)],
        ),
        builder(
            settings.build_builder,
            [machine.name for machine in settings.machines if machine.builds],
            [*build_steps, push],
        ),
        builder(settings.shard_builder, runners, [RunShard(settings, workdir=".")]),
    ]
    if settings.explore_at:
        # News is for the commit's own build to report.
        run = RunCases(settings, haltOnFailure=False, flunkOnFailure=False)
        steps = [SelectCommit(settings), Compile(settings), run, ExploreCases(settings)]
        builders.append(builder(settings.nightly_builder, coordinators, steps))
        builders.append(builder(settings.explore_builder, runners, explore_steps(settings)))
    return builders


def _is_preferred(builder: "Builder", slot: "WorkerForBuilder", request: "BuildRequest") -> bool:
    slots: list[Any] = builder.workers
    on_duty = {each.worker.name for each in slots if each.worker and not each.worker.isPaused()}
    preferred = on_duty.intersection(request.properties.getProperty(properties.PREFERRED, []))
    favourite, until = request.properties.getProperty(properties.FAVOURITE, (None, 0))
    if favourite in on_duty and time.time() < until:
        preferred = {favourite}
    return not preferred or (slot.worker is not None and slot.worker.name in preferred)


def _schedulers(settings: Settings) -> list[object]:
    def is_watched(change: "Change") -> bool:
        if settings.project not in (None, change.project):
            return False
        return settings.watches(change.branch or "")

    nightly: list[object] = []
    if settings.explore_at:
        name, (hour, minute) = settings.nightly_builder, settings.explore_at
        nightly = [
            Nightly(name=name, builderNames=[name], hour=hour, minute=minute),
            ForceScheduler(
                name=f"{name}-force",
                buttonName="Explore now",
                builderNames=[name],
                codebases=[
                    CodebaseParameter("", branch=None, revision=None, repository=None, project=None)
                ],
            ),
            Triggerable(name=settings.explore_builder, builderNames=[settings.explore_builder]),
        ]
    return [
        *nightly,
        AnyBranchScheduler(
            name=settings.name,
            builderNames=[settings.name],
            change_filter=ChangeFilter(filter_fn=is_watched),
        ),
        ForceScheduler(
            name=f"{settings.name}-force",
            buttonName="Run a commit",
            builderNames=[settings.name],
            codebases=[
                CodebaseParameter(
                    "",
                    branch=StringParameter(name="branch", default=settings.main_branch),
                    revision=StringParameter(name="revision", label="Commit, if not the head"),
                    repository=FixedParameter(name="repository", default=""),
                    project=FixedParameter(name="project", default=""),
                )
            ],
        ),
        Triggerable(name=settings.build_builder, builderNames=[settings.build_builder]),
        Triggerable(name=settings.shard_builder, builderNames=[settings.shard_builder]),
    ]
