"""What the doctor reports. Each store gives its own findings, and `agent` puts them together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

MOST_CASES = 100


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome of one check. A case is the references that belong together, never their words."""

    check: str
    title: str
    advice: str
    count: int
    cases: list[list[str]]


def finding(check: str, title: str, advice: str, cases: Iterable[Sequence[str]]) -> Finding:
    """Counts every case, and keeps the first few."""
    remaining = iter(cases)
    kept = [list(case) for case in islice(remaining, MOST_CASES)]
    return Finding(check, title, advice, len(kept) + sum(1 for _ in remaining), kept)
