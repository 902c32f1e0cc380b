"""Exact tests and intervals for two proportions."""

from math import comb, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

Z_95 = NormalDist().inv_cdf(0.975)


class Share(NamedTuple):
    hits: int
    of: int

    @property
    def rate(self) -> float:
        return self.hits / self.of


def fisher(first: Share, second: Share) -> float:
    """Fisher's exact test, two-sided: the chance of the tables that are no likelier than this one."""
    hits = first.hits + second.hits
    ways = [comb(first.of, k) * comb(second.of, hits - k) for k in range(hits + 1)]
    return sum(count for count in ways if count <= ways[first.hits]) / sum(ways)


def wilson(share: Share) -> tuple[float, float]:
    """Wilson's 95% interval."""
    centre = share.hits + Z_95**2 / 2
    spread = Z_95 * sqrt(share.hits * (1 - share.rate) + Z_95**2 / 4)
    scale = share.of + Z_95**2
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


def newcombe(first: Share, second: Share) -> tuple[float, float]:
    """Newcombe's 95% interval for the first rate less the second."""
    (low_first, high_first), (low_second, high_second) = wilson(first), wilson(second)
    difference = first.rate - second.rate
    return (
        difference - hypot(first.rate - low_first, high_second - second.rate),
        difference + hypot(high_first - first.rate, second.rate - low_second),
    )
