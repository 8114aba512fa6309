"""The hook beside the poller, settings after a `reconfig`, and where shards go."""

import dataclasses
import hmac
import io
import json
import sys
from types import SimpleNamespace

from framelab_buildbot import GitHubHook, Settings
from framelab_buildbot.announced import Announced
from framelab_buildbot.placing import Holders, place

settings = Settings.load(sys.argv[1])
options = {"custom_class": GitHubHook, "settings": settings}
master = SimpleNamespace(config=SimpleNamespace(www={"change_hook_dialects": {"github": options}}))
hook = GitHubHook(master, dict(options))


def deliver(*commits):
    payload = {
        "ref": "refs/heads/master",
        "before": "0",
        "after": commits[-1],
        "commits": [{"id": it} for it in commits],
        "repository": {"html_url": "", "full_name": ""},
    }
    body = json.dumps(payload).encode()
    signature = hmac.new(settings.secret("webhook").encode(), body, "sha256").hexdigest()
    headers = {"X-GitHub-Event": "push", b"X-Hub-Signature-256": f"sha256={signature}".encode()}
    request = SimpleNamespace(content=io.BytesIO(body), getHeader=headers.get)
    return [it["revision"] for it in hook.getChanges(request).result[0]]


assert deliver("a", "b") == ["b"]
options["settings"] = dataclasses.replace(settings, every_commit=True)
assert deliver("c", "d") == ["c", "d"]

announced = Announced(settings)
assert not announced.claim("poller", "refs/heads/master", "d")
assert announced.claim("poller", "refs/heads/master", "e")
assert deliver("e") == []
# Somebody has pressed Redeliver.
assert deliver("e") == ["e"]


def where(shards, workers, with_games=()):
    places = place([Holders(n, *it) for n, it in enumerate(shards)], workers, with_games)
    return [("".join(it.allowed), it.favourite) for it in places.values()]


assert where([({}, None)] * 2, "ab") == [("ab", None)] * 2
assert where([({"b": 9, "a": 1}, None), ({"a": 5}, None)], "ab") == [("ab", "b"), ("ab", "a")]
assert where([({"a": 5}, None), ({"a": 9}, None)], "ab") == [("ab", "b"), ("ab", "a")]
assert where([({"a": 9}, None), ({"a": 1}, ["a"])], "ab") == [("ab", "b"), ("a", "a")]
assert where([({}, []), ({"c": 1}, ["c"])], "ab", "b") == [("b", "b")] * 2
print("all hold")
