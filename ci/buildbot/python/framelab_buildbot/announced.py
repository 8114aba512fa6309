"""What the poller has seen, and who has announced the last pushes, so that none runs twice."""

import json
from typing import Any, Literal

from .settings import Settings

MAX_REMEMBERED = 5000


class Announced:
    """A file in the master's folder."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.folder / f"{settings.name}-polled.json"

    def heads(self) -> dict[str, str] | None:
        """Give each ref's commit at the last poll, if there has been one."""
        heads: dict[str, str] | None = self._read().get("heads")
        return heads

    def set_heads(self, heads: dict[str, str]) -> None:
        """Record a poll."""
        if heads != self.heads():
            self._write({**self._read(), "heads": heads})

    def claim(self, source: Literal["poller", "hook"], ref: str, commit: str) -> bool:
        """Say whether a source is to announce a push: not if the other has just done so."""
        state, push = self._read(), f"{ref} {commit}"
        waiting: dict[str, str] = state.get("pushes", {})
        is_first = waiting.pop(push, source) == source
        if is_first:
            waiting[push] = source
        self._write({**state, "pushes": dict(list(waiting.items())[-MAX_REMEMBERED:])})
        return is_first

    def _read(self) -> dict[str, Any]:
        if not self._path.exists():
            return {}
        state: dict[str, Any] = json.loads(self._path.read_text(encoding="utf-8"))
        return state

    def _write(self, state: dict[str, Any]) -> None:
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(state), encoding="utf-8")
        draft.replace(self._path)
