"""Which worker each shard should go to."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Holders:
    """Who has a shard's games, as `framelab status --holders` gives it."""

    shard: int
    played_millis: dict[str, int]
    #: Where it has games that stay on workers: those that have played them all.
    holders: list[str] | None


@dataclass(frozen=True)
class Place:
    """Where one shard goes."""

    #: The workers that may take it, as long as one of them is on duty.
    allowed: list[str]
    #: The one that has most of its games, and is waited for a while.
    favourite: str | None


def place(
    shards: Sequence[Holders], workers: Collection[str], with_games: Collection[str]
) -> dict[int, Place]:
    """Give no worker more than its share as a favourite, so that a new one gets work too."""
    allowed = {}
    for each in shards:
        able = [] if each.holders is None else [it for it in each.holders if it in workers]
        if each.holders is not None and not able:
            able = [it for it in with_games if it in workers]
        allowed[each.shard] = sorted(able or workers)
    share = math.ceil(len(shards) / max(len(workers), 1))
    favourites = {shard: names[0] for shard, names in allowed.items() if len(names) == 1}
    taken = Counter(favourites.values())
    pairs = [
        (millis, name, each.shard) for each in shards for name, millis in each.played_millis.items()
    ]
    for _, name, shard in sorted(pairs, reverse=True):
        if shard not in favourites and name in allowed[shard] and taken[name] < share:
            favourites[shard] = name
            taken[name] += 1
    # The rest must not take the workers that others are waiting for.
    for shard, names in allowed.items():
        if favourites and names and shard not in favourites:
            favourites[shard] = min(names, key=lambda name: taken[name])
            taken[favourites[shard]] += 1
    return {shard: Place(names, favourites.get(shard)) for shard, names in allowed.items()}
