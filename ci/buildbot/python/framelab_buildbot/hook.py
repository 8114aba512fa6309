"""GitHub's webhook: pushes and pull requests become changes, with no call to GitHub's API.

Buildbot's own handler asks the API for a pull request's files, reads one page, and takes an error
for an empty list. It also reads only the SHA-1 signature. Here changes carry no files at all: the
build asks git.
"""

import hmac
import json
from typing import TYPE_CHECKING, Any, TypedDict
from urllib.parse import parse_qs

from twisted.internet import defer
from twisted.web.server import Request

from . import properties
from .announced import Announced
from .refs import ref_of, short_name

if TYPE_CHECKING:
    from buildbot.master import BuildMaster

    from .settings import Settings

SIGNATURES = {"X-Hub-Signature-256": "sha256", "X-Hub-Signature": "sha1"}


class Change(TypedDict):
    """What Buildbot records of a commit."""

    revision: str
    branch: str
    author: str
    comments: str
    revlink: str
    repository: str
    project: str
    files: list[str]
    properties: dict[str, str]


class GitHubHook:
    """A change hook dialect: `{"custom_class": GitHubHook, "settings": settings}`.

    Buildbot answers a `ValueError` with status 400 and its text.
    """

    def __init__(self, master: "BuildMaster", options: dict[str, Any]) -> None:
        self._master = master
        self._first: Settings = options["settings"]

    @property
    def _settings(self) -> "Settings":
        """Those of the configuration in force: Buildbot keeps its hooks through a `reconfig`."""
        www = self._master.config.www if self._master else {}
        for options in www.get("change_hook_dialects", {}).values():
            is_ours = isinstance(options, dict) and options.get("custom_class") is type(self)
            if is_ours and options["settings"].name == self._first.name:
                current: Settings = options["settings"]
                return current
        return self._first

    def getChanges(self, request: Request) -> defer.Deferred[tuple[list[Change], str]]:
        """Check a delivery's signature, and give its changes."""
        body = request.content.read() if request.content else b""
        self._check_signature(request, body)
        event = request.getHeader("X-GitHub-Event")
        try:
            changes = self._changes(event, _payload(request, body))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError("The payload is not of the form that GitHub sends") from error
        if self._settings.poll:
            claim = Announced(self._settings).claim
            changes = [it for it in changes if claim("hook", ref_of(it["branch"]), it["revision"])]
        return defer.succeed((changes, "git"))

    def _check_signature(self, request: Request, body: bytes) -> None:
        secret = self._settings.secret("webhook").encode()
        for header, algorithm in SIGNATURES.items():
            if (given := request.getHeader(header.encode())) is not None:
                wanted = f"{algorithm}={hmac.new(secret, body, algorithm).hexdigest()}"
                if not hmac.compare_digest(given, wanted.encode()):
                    raise ValueError("The signature is wrong")
                return
        raise ValueError("The request has no signature")

    def _changes(self, event: str | None, payload: dict[str, Any]) -> list[Change]:
        if event == "push":
            return self._push(payload)
        if event == "pull_request":
            return _pull_request(payload)
        return []

    def _push(self, payload: dict[str, Any]) -> list[Change]:
        ref: str = payload["ref"]
        if payload.get("deleted") or not ref.startswith("refs/heads/"):
            return []
        branch = short_name(ref)

        def change(commit: dict[str, Any], known: dict[str, str]) -> Change:
            return Change(
                revision=commit["id"],
                branch=branch,
                author=commit.get("author", {}).get("name") or "unknown",
                comments=commit.get("message", ""),
                revlink=commit.get("url", ""),
                repository=payload["repository"]["html_url"],
                project=payload["repository"]["full_name"],
                files=[],
                properties=known,
            )

        head = payload.get("head_commit") or {"id": payload["after"]}
        listed = payload.get("commits", []) if self._settings.every_commit else []
        changes = [change(commit, {}) for commit in listed if commit["id"] != head["id"]]
        # The list of commits may be cut short, or empty after a forced push, so the head always
        # answers for the whole push.
        return [*changes, change(head, {properties.BEFORE: payload["before"]})]


def _payload(request: Request, body: bytes) -> dict[str, Any]:
    # Not `request.args`, which mixes in the query string: that is not signed.
    form = (request.getHeader("Content-Type") or "").startswith("application/x-www-form")
    payload: dict[str, Any] = json.loads(parse_qs(body)[b"payload"][0] if form else body)
    return payload


def _pull_request(payload: dict[str, Any]) -> list[Change]:
    if payload["action"] not in ("opened", "reopened", "synchronize"):
        return []
    pull = payload["pull_request"]
    base = pull.get("base", {}).get("ref")
    return [
        Change(
            revision=pull["head"]["sha"],
            branch=f"refs/pull/{payload['number']}/head",
            author=payload["sender"]["login"],
            comments=pull["title"],
            revlink=pull["html_url"],
            repository=payload["repository"]["html_url"],
            project=payload["repository"]["full_name"],
            files=[],
            properties={properties.BASE: base} if base else {},
        )
    ]
