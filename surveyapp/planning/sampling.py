"""A stratified random sample that anyone can draw again from its seed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Stratum = tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    """`name` identifies a paper apart from any database, so that the same papers give the same sample anywhere."""

    id: int
    name: str
    stratum: Stratum = ()


@dataclass(frozen=True)
class Share:
    stratum: Stratum
    population: int
    chosen: tuple[int, ...]


def draw(units: Iterable[Unit], size: int, seed: str, *, equal: bool = False) -> list[Share]:
    """`size` units in all, shared among the strata in proportion to their sizes, or equally."""
    strata: defaultdict[Stratum, list[Unit]] = defaultdict(list)
    for unit in units:
        strata[unit.stratum].append(unit)
    populations = {stratum: len(members) for stratum, members in strata.items()}
    if not 0 <= size <= sum(populations.values()):
        raise ValueError("The sample must fit in the population.")
    sizes = (_equal_sizes if equal else _proportional_sizes)(populations, size, seed)
    shares = []
    for stratum in sorted(strata):
        ranked = in_order(strata[stratum], seed)
        shares.append(Share(stratum, len(ranked), tuple(unit.id for unit in ranked[: sizes[stratum]])))
    return shares


def in_order(units: Iterable[Unit], seed: str) -> list[Unit]:
    """The order in which a stratum's units are drawn."""
    return sorted(units, key=lambda unit: (ticket(seed, unit.name), unit.id))


def ticket(seed: str, name: str) -> str:
    """A hash, unlike a random number generator, is the same in every language and release."""
    return hashlib.sha256(f"{seed}:{name}".encode()).hexdigest()


def _proportional_sizes(populations: Mapping[Stratum, int], size: int, seed: str) -> dict[Stratum, int]:
    """Rounds each share up or down by systematic sampling, which gives every unit exactly the same chance.

    Rounding to the largest remainders would never draw from the smallest strata.
    """
    total = sum(populations.values())
    sizes: dict[Stratum, int] = {}
    carried = int(ticket(seed, "start"), 16) % total if total else 0
    for stratum in sorted(populations):
        sizes[stratum], carried = divmod(carried + populations[stratum] * size, total)
    return sizes


def _equal_sizes(populations: Mapping[Stratum, int], size: int, seed: str) -> dict[Stratum, int]:
    """A stratum too small for its share gives all it has, and the others make up for it."""
    sizes = dict.fromkeys(populations, 0)
    with_room = sorted(populations, key=lambda stratum: ticket(seed, "/".join(stratum)))
    while size:
        for stratum in with_room[:size]:
            sizes[stratum] += 1
            size -= 1
        with_room = [stratum for stratum in with_room if sizes[stratum] < populations[stratum]]
    return sizes
