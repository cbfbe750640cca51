"""The k rule, which hides each paper in a group of at least k by year and venue, and the risk that remains."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from surveyapp.checklist.types import CountsAs
from surveyapp.errors import Refused

DEFAULT_K = 5
OTHER = "other"

YearAndVenue = tuple[int | None, str]


@dataclass(frozen=True)
class Generalization:
    """What may be shown. A year is `2015`, a pool such as `2010-2012` or `2015 or unknown`, or "" when unknown."""

    k: int
    shown: Mapping[YearAndVenue, tuple[str, str]]  # the real year and venue -> the ones to show
    sizes: Mapping[tuple[str, str], int]  # papers for each year and venue shown
    pooled_years: tuple[str, ...]
    blanked_venues: int  # papers whose venue is not shown

    @property
    def smallest_group(self) -> int:
        return min(self.sizes.values())

    def notes(self) -> list[str]:
        """What was generalized. It names no blanked venue, so it may be published."""
        notes = []
        if self.blanked_venues:
            papers = "1 paper" if self.blanked_venues == 1 else f"{self.blanked_venues:,} papers"
            notes.append(f"The venue is blank for {papers}, so that every group holds at least {self.k}.")
        if self.pooled_years:
            notes.append(f"Years with fewer than {self.k} papers are pooled: {', '.join(self.pooled_years)}.")
        return notes


def require_k(papers: int, k: int) -> None:
    if k < 2:
        raise Refused("The smallest group, k, must be at least 2: a group of one paper names it.")
    if papers < k:
        finished = {0: "No paper is", 1: "Only 1 paper is"}.get(papers, f"Only {papers} papers are")
        raise Refused(
            f"{finished} finished, and a paper stays anonymous only in a group of at least {k}. "
            "Finish more papers first."
        )


def pool_years(years: Iterable[int | None], k: int = DEFAULT_K) -> dict[int | None, str]:
    """The name to show for each year, given each paper's year. A small year joins its smaller neighbour."""
    counts = Counter(years)
    require_k(counts.total(), k)

    def size(pool: Sequence[int | None]) -> int:
        return sum(counts[year] for year in pool)

    pools: list[list[int | None]] = [[year] for year in sorted(year for year in counts if year is not None)]
    while len(pools) > 1 and size(smallest := min(pools, key=size)) < k:
        at = pools.index(smallest)
        neighbour = min((other for other in (at - 1, at + 1) if 0 <= other < len(pools)), key=lambda i: size(pools[i]))
        left = min(at, neighbour)
        pools[left : left + 2] = [pools[left] + pools[left + 1]]
    if None in counts:
        if counts[None] >= k and all(size(pool) >= k for pool in pools):
            pools.append([None])
        else:
            min(pools, key=size).append(None)
    return {year: _pool_name(pool) for pool in pools for year in pool}


def _pool_name(pool: Sequence[int | None]) -> str:
    years = [year for year in pool if year is not None]
    if not years:
        return ""
    span = str(years[0]) if len(years) == 1 else f"{years[0]}-{years[-1]}"
    return f"{span} or unknown" if None in pool else span


def pool_groups(groups: Iterable[str], k: int = DEFAULT_K, other: str = OTHER) -> dict[str, str]:
    """The name to show for each group, given each paper's group: its own, or `other`, which also holds k or none."""
    counts = Counter(groups)
    require_k(counts.total(), k)
    hidden = {group for group, count in counts.items() if count < k or group == other}
    if 0 < sum(counts[group] for group in hidden) < k:
        hidden.add(min(counts.keys() - hidden, key=lambda group: (counts[group], group)))
    return {group: other if group in hidden else group for group in counts}


def generalize(papers: Iterable[YearAndVenue], k: int = DEFAULT_K) -> Generalization:
    """Blanks venues, and pools the years that are too small even so, until every combination holds k papers."""
    real = list(papers)
    years = pool_years((year for year, _ in real), k)
    venues_by_year = defaultdict(list)
    for year, venue in real:
        venues_by_year[years[year]].append(venue)
    venues = {name: pool_groups(each, k, other="") for name, each in venues_by_year.items()}
    shown = {(year, venue): (years[year], venues[years[year]][venue]) for year, venue in real}
    return Generalization(
        k=k,
        shown=shown,
        sizes=dict(sorted(Counter(shown[paper] for paper in real).items())),
        pooled_years=tuple(sorted(name for name, count in Counter(years.values()).items() if count > 1)),
        blanked_venues=sum(shown[paper][1] != paper[1] for paper in real),
    )


@dataclass(frozen=True)
class Exposure:
    """What a reader learns who knows each paper's group and which criteria apply to it."""

    unique: int  # papers that no other paper of their group shares an N/A pattern with
    alike: int  # other papers whose look-alikes are all affected on one same criterion


def exposure(papers: Iterable[tuple[Hashable, Sequence[CountsAs | None]]]) -> Exposure:
    """From each paper's group and how its final label counts on each criterion (None where it has none)."""
    sizes: Counter[Hashable] = Counter()
    shared: dict[Hashable, int] = {}
    for group, finals in papers:
        key = group, sum(1 << at for at, final in enumerate(finals) if final == CountsAs.NOT_APPLICABLE)
        affected = sum(1 << at for at, final in enumerate(finals) if final and final.affected)
        sizes[key] += 1
        shared[key] = shared.get(key, affected) & affected
    return Exposure(
        unique=sum(size == 1 for size in sizes.values()),
        alike=sum(size for key, size in sizes.items() if size > 1 and shared[key]),
    )


def gives_away(applicable: int, affected: int) -> bool:
    """Whether a count tells that a paper is affected to anyone who knows that the criterion applies to it."""
    return 0 < applicable == affected
