"""The names of branches, tags and pull requests, as the engine's repository has them."""

import re


def ref_of(name: str) -> str:
    """Give a ref's full name. A pull request is tested at its head, not merged."""
    if pull := re.fullmatch(r"refs/(?:remotes/)?pull/(\d+)/(?:head|merge)", name):
        return f"refs/pull/{pull[1]}/head"
    if remote := re.fullmatch(r"(?:(?:refs/)?remotes/[^/]+|origin)/(.+)", name):
        return f"refs/heads/{remote[1]}"
    return name if name.startswith("refs/") else f"refs/heads/{name}"


def short_name(name: str) -> str:
    """Give a branch's plain name, unless that would be read as another ref's."""
    ref = ref_of(name)
    plain = ref.removeprefix("refs/heads/")
    return plain if ref_of(plain) == ref else ref


def is_pull_request(name: str) -> bool:
    """Say whether a name is that of a pull request."""
    return ref_of(name).startswith("refs/pull/")
