"""Choosing the papers that are read twice where most are read once: a seeded share of each year."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction

from surveyapp.planning.sampling import Stratum, Unit, ticket


def choose(free: Iterable[Unit], decided: Iterable[tuple[Stratum, bool]], share: float, seed: str) -> set[int]:
    """The ids of those `free` papers that make up the share, beside the papers for which it is `decided` already.

    Each stratum gets its share rounded up or down, however its papers arrived. Within that, so does the whole.
    """
    exact = Fraction(str(share))  # 0.1 as a float is more than a tenth
    waiting: defaultdict[Stratum, list[int]] = defaultdict(list)
    for unit in sorted(free, key=lambda unit: (ticket(seed, f"twice:{unit.name}"), unit.id)):
        waiting[unit.stratum].append(unit.id)
    sizes, had = Counter({stratum: len(ids) for stratum, ids in waiting.items()}), Counter[Stratum]()
    for stratum, twice in decided:
        sizes[stratum] += 1
        had[stratum] += twice
    due = {stratum: size * exact for stratum, size in sizes.items()}
    taken = {
        stratum: min(max(math.floor(due[stratum]) - had[stratum], 0), len(ids)) for stratum, ids in waiting.items()
    }
    with_room = {
        stratum: due[stratum] % 1
        for stratum, count in taken.items()
        if count < len(waiting[stratum]) and had[stratum] + count < due[stratum]
    }
    lacking = _rounded(sizes.total() * exact, seed) - had.total() - sum(taken.values())
    for stratum in _by_lot(with_room, seed)[: max(lacking, 0)]:
        taken[stratum] += 1
    return {paper for stratum, count in taken.items() for paper in waiting[stratum][:count]}


def _rounded(due: Fraction, seed: str) -> int:
    """Up or down by a new lot for each whole number, so that papers which come one by one show no rhythm."""
    whole = math.floor(due)
    return whole + (_lot(seed, f"round:{whole}") < due - whole)


def _by_lot(remainders: Mapping[Stratum, Fraction], seed: str) -> list[Stratum]:
    """Rosén's Pareto sampling: a stratum's chance to be among the first is about its remainder."""

    def odds(stratum: Stratum) -> Fraction:
        lot, remainder = _lot(seed, f"stratum:{'/'.join(stratum)}"), remainders[stratum]
        return lot / (1 - lot) * (1 - remainder) / remainder

    return sorted(remainders, key=odds)


def _lot(seed: str, name: str) -> Fraction:
    """At least 0 and less than 1."""
    return Fraction(int(ticket(seed, name), 16), 2**256)
