"""Finds statements that cannot both hold. Claims meet by hashing, so no statement is compared with every other."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from memory.health.claims import NUMBER, Claim, claims_in

Key = TypeVar("Key", bound=Hashable)

# How many words one claim may have beyond those of the claim that it contradicts.
MOST_EXTRA = 2
MOST_TERMS = 16
# More values than this for one thing are a series, such as daily readings.
MOST_VALUES = 3
# Of many statements that say the same, this many are paired with each rival.
MOST_ALIKE = 3


def contradictions(statements: Iterable[tuple[Key, str]]) -> list[tuple[Key, Key]]:
    """Pairs of keys, each once. Denials come before rival values, and numbers last, as the least sure."""
    keys, claims = [], []
    for place, (key, text) in enumerate(statements):
        keys.append(key)
        claims += [(place, claim) for claim in claims_in(text)]
    numeric = [(place, claim) for place, claim in claims if claim.measure and NUMBER in claim.measure[0]]
    worded = [(place, claim) for place, claim in claims if claim.measure and NUMBER not in claim.measure[0]]
    found = dict.fromkeys(
        pair
        for pairs in (_denials(claims), _rival_values(worded), _rival_values(numeric))
        for pair in sorted((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1])
    )
    return [(keys[first], keys[second]) for first, second in _in_turns(found)]


def _in_turns(pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Every statement's first pair before anyone's second, so that one quarrel cannot fill a report."""
    seen: Counter[int] = Counter()
    turns = {}
    for pair in pairs:
        turns[pair] = max(seen[place] for place in pair)
        seen.update(pair)
    return sorted(turns, key=turns.__getitem__)


def _denials(claims: list[tuple[int, Claim]]) -> Iterator[tuple[int, int]]:
    """A general claim is contradicted by a narrower one: "no tea" by "green tea", but not the reverse."""
    general: dict[bool, dict[frozenset[str], list[tuple[int, Claim]]]] = {True: {}, False: {}}
    for place, claim in claims:
        if claim.denied or claim.universal:
            alike = general[claim.denied].setdefault(frozenset(claim.topic), [])
            if len(alike) < MOST_ALIKE:
                alike.append((place, claim))
    words = {denied: frozenset().union(*topics) for denied, topics in general.items()}
    for place, claim in claims:
        rivals = general[not claim.denied]
        for topic in _wider(frozenset(claim.topic), words[not claim.denied]):
            for other, rival in rivals.get(topic, ()):
                if not _swapped(rival, claim):
                    yield place, other


def _wider(topic: frozenset[str], known: frozenset[str]) -> Iterator[frozenset[str]]:
    """The topic, and what is left of it without a few words. A word that no rival has must be one of them."""
    shared = topic & known
    spare = (MOST_EXTRA if len(topic) <= MOST_TERMS else 0) - (len(topic) - len(shared))
    for dropped in range(spare + 1):
        if len(shared) - dropped >= min(len(topic), 2):
            yield from map(shared.difference, combinations(shared, dropped))


def _swapped(general: Claim, narrow: Claim) -> bool:
    """Ann trusts Bo, and Bo does not trust Ann."""
    shared = [term for term in narrow.topic if term in general.topic]
    ends = general.topic[0], general.topic[-1]
    return len(shared) > 2 and ends[0] != ends[1] and ends == (shared[-1], shared[0])


def _rival_values(claims: list[tuple[int, Claim]]) -> Iterator[tuple[int, int]]:
    given: defaultdict[tuple[str, ...], dict[frozenset[str], int]] = defaultdict(dict)
    for place, claim in claims:
        if claim.measure:
            about, value = claim.measure
            given[about].setdefault(value, place)
    for values in given.values():
        if len(values) <= MOST_VALUES:
            for first, second in combinations(values, 2):
                if first.isdisjoint(second):
                    yield values[first], values[second]
