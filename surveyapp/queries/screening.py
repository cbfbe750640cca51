"""From the imported records to the included papers: screening, the random sample and the flow."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Membership, Paper, PaperImport, Repeat, Sample
from surveyapp.planning.sampling import Share, Unit, draw

DUPLICATE = "Duplicate"
NOT_DRAWN = "Not drawn in the random sample"
DEFAULT_REASONS = ("Off topic", "Not a research paper", "Fails the inclusion criteria")


@dataclass(frozen=True)
class Design:
    """How to draw a sample."""

    size: int
    seed: str
    by_year: bool = True
    by_venue: bool = True
    equal: bool = False


class Exclusion(TypedDict):
    reason: str
    papers: int


class Flow(TypedDict):
    """Imported = duplicates + excluded + not drawn + candidates + included."""

    imported: int
    duplicates: int
    excluded: int
    reasons: list[Exclusion]
    not_drawn: int
    seed: str | None
    candidates: int
    included: int
    left_out: int


def flow(member: Membership) -> Flow:
    access.require_chair(member)
    papers = access.papers(member).filter(follows=None)
    statuses: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for status, reason, count in papers.values_list("status", "exclusion_reason").annotate(Count("pk")):
        statuses[status] += count
        if status == Paper.Status.EXCLUDED:
            reasons[reason or "No reason given"] += count
    repeats = _repeats(member, papers)
    merged, not_drawn = reasons.pop(DUPLICATE, 0), reasons.pop(NOT_DRAWN, 0)
    sample = current_sample(member)
    return {
        "imported": statuses.total() + repeats,
        "duplicates": repeats + merged,
        "excluded": reasons.total(),
        "reasons": [
            {"reason": reason, "papers": count}
            for reason, count in sorted(reasons.items(), key=lambda r: (-r[1], r[0]))
        ],
        "not_drawn": not_drawn,
        "seed": sample.seed if sample else None,
        "candidates": statuses[Paper.Status.CANDIDATE],
        "included": statuses[Paper.Status.INCLUDED],
        "left_out": access.left_out_count(member),
    }


def _repeats(member: Membership, papers: QuerySet[Paper]) -> int:
    """Records that were merged on import. Those of a file that was imported again count once."""
    repeats = Repeat.objects.filter(paper__in=papers)
    total = repeats.count()
    earlier: list[PaperImport] = []
    for each in PaperImport.objects.filter(member__survey=member.survey_id).order_by("pk") if total else ():
        if same := [other for other in earlier if each.is_same_file_as(other)]:
            held = Exists(Repeat.objects.filter(paper=OuterRef("paper"), paper_import__in=same))
            total -= repeats.filter(Q(paper__paper_import__in=same) | held, paper_import=each).count()
        earlier.append(each)
    return total


def exclusion_reasons(member: Membership) -> list[str]:
    return list(member.survey.exclusion_reasons or DEFAULT_REASONS)


def next_candidate(member: Membership, start: int = 0) -> Paper | None:
    """The first candidate from this id on, going round. Without an id, members start at different places."""
    candidates = access.candidates(member).order_by("pk")
    if start:
        return candidates.filter(pk__gte=start).first() or candidates.first()
    team = Membership.objects.team().filter(survey=member.survey).exclude(role=Membership.Role.OBSERVER)
    at = candidates.count() * team.filter(pk__lt=member.pk).count() // max(team.count(), 1)
    return candidates[at:].first()


def current_sample(member: Membership) -> Sample | None:
    return Sample.objects.filter(survey=member.survey).first()


def population(member: Membership) -> QuerySet[Paper]:
    return access.result_papers(member).filter(follows=None)


def shares(member: Membership, design: Design) -> list[Share]:
    """What the design draws from the papers that are included now."""
    units = [
        Unit(pk, f"{key}:{year or ''}", _stratum(design, year, venue))
        for pk, key, year, venue in population(member).values_list("pk", "title_key", "year", "venue")
    ]
    if not units:
        raise Refused("There are no included papers to draw from. Import or include some first.")
    if not 1 <= design.size <= len(units):
        raise Refused(f"A sample from {len(units):,} included papers has between 1 and {len(units):,} of them.")
    return draw(units, design.size, design.seed, equal=design.equal)


def digest(design: Design, drawn: Sequence[Share]) -> str:
    """Tells whether a draw is still the one that its preview showed."""
    return hashlib.sha256(repr((design, list(drawn))).encode()).hexdigest()


def drawn_shares(member: Membership, sample: Sample) -> list[Share]:
    """The sample as it was drawn, by the years and venues that its papers have now."""
    strata: dict[tuple[str, ...], list[tuple[int, bool | None]]] = {}
    papers = access.papers(member).exclude(drawn=None)
    for pk, drawn, year, venue in papers.values_list("pk", "drawn", "year", "venue"):
        strata.setdefault(_stratum(sample, year, venue), []).append((pk, drawn))
    return [
        Share(stratum, len(members), tuple(pk for pk, drawn in members if drawn))
        for stratum, members in sorted(strata.items())
    ]


def reviewed_but_not_drawn(member: Membership, drawn: Sequence[Share]) -> int:
    chosen = {pk for share in drawn for pk in share.chosen}
    return sum(pk not in chosen for pk in access.with_verdicts(population(member)).values_list("pk", flat=True))


def _stratum(design: Design | Sample, year: int | None, venue: str) -> tuple[str, str]:
    return (str(year or "") if design.by_year else "", venue if design.by_venue else "")
