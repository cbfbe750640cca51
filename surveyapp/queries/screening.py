"""From the imported records to the included papers: screening, the random sample and the flow."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Ineligibility, Membership, Paper, PaperImport, Repeat, Sample
from surveyapp.models.papers import NOT_RETRIEVED
from surveyapp.planning.sampling import Share, Unit, draw, in_order
from surveyapp.queries import votes

DUPLICATE = "Duplicate"
NOT_DRAWN = "Not drawn in the random sample"
NO_FILE = "Added in other ways"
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


class Source(TypedDict):
    name: str
    records: int


class Flow(TypedDict):
    """Imported = duplicates + excluded + not drawn + candidates + included.

    The sources add up to imported. Excluded = screening reasons + not retrieved + eligibility reasons.
    """

    imported: int
    sources: list[Source]
    duplicates: int
    excluded: int
    reasons: list[Exclusion]
    screening_reasons: list[Exclusion]
    not_retrieved: int
    eligibility_reasons: list[Exclusion]
    not_drawn: int
    seed: str | None
    replaced: int  # papers drawn in place of ineligible ones
    candidates: int
    included: int
    left_out: int
    screened_twice: votes.ScreeningAgreement | None


def flow(member: Membership) -> Flow:
    access.require_chair(member)
    papers = access.papers(member).filter(follows=None)
    statuses = Counter(dict(papers.values_list("status").annotate(Count("pk"))))
    excluded = papers.filter(status=Paper.Status.EXCLUDED)
    reasons = _by_reason(excluded)
    on_reading = _by_reason(_read(excluded).exclude(exclusion_reason__in=(DUPLICATE, NOT_DRAWN, NOT_RETRIEVED)))
    merged, not_drawn = reasons.pop(DUPLICATE, 0), reasons.pop(NOT_DRAWN, 0)
    in_screening = reasons - on_reading
    not_retrieved = in_screening.pop(NOT_RETRIEVED, 0)
    repeats = _repeats(member, papers)
    sources = repeats.copy()
    for name, count in papers.values_list("paper_import__file_name").annotate(Count("pk")):
        sources[name or NO_FILE] += count
    sample = current_sample(member)
    return {
        "imported": statuses.total() + repeats.total(),
        "sources": [{"name": name, "records": count} for name, count in _largest_first(sources)],
        "duplicates": repeats.total() + merged,
        "excluded": reasons.total(),
        "reasons": _exclusions(reasons),
        "screening_reasons": _exclusions(in_screening),
        "not_retrieved": not_retrieved,
        "eligibility_reasons": _exclusions(on_reading),
        "not_drawn": not_drawn,
        "seed": sample.seed if sample else None,
        "replaced": sample.replacements.filter(paper__in=papers).count() if sample else 0,
        "candidates": statuses[Paper.Status.CANDIDATE],
        "included": statuses[Paper.Status.INCLUDED],
        "left_out": access.left_out_count(member),
        "screened_twice": votes.agreement(member),
    }


def _read(excluded: QuerySet[Paper]) -> QuerySet[Paper]:
    """Those that got past screening: found ineligible, or excluded by a chair after the draw or after a verdict."""
    found = Ineligibility.objects.filter(paper=OuterRef("pk"), confirmed=True, reason=OuterRef("exclusion_reason"))
    return excluded.filter(Exists(found) | Q(drawn=True)) | access.with_verdicts(excluded)


def _by_reason(excluded: QuerySet[Paper]) -> Counter[str]:
    reasons: Counter[str] = Counter()
    for reason, count in excluded.values_list("exclusion_reason").annotate(Count("pk")):
        reasons[reason or "No reason given"] += count
    return reasons


def _exclusions(reasons: Counter[str]) -> list[Exclusion]:
    return [{"reason": reason, "papers": count} for reason, count in _largest_first(reasons)]


def _largest_first(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted((+counts).items(), key=lambda row: (-row[1], row[0]))


def _repeats(member: Membership, papers: QuerySet[Paper]) -> Counter[str]:
    """Records that were merged on import, by file name. Those of a file that was imported again count once."""
    repeats = Repeat.objects.filter(paper__in=papers)
    by_import = dict(repeats.values_list("paper_import").annotate(Count("pk")))
    counts: Counter[str] = Counter()
    earlier: list[PaperImport] = []
    for each in PaperImport.objects.filter(member__survey=member.survey_id).order_by("pk") if by_import else ():
        count = by_import.get(each.pk, 0)
        if same := [other for other in earlier if each.is_same_file_as(other)]:
            held = Exists(Repeat.objects.filter(paper=OuterRef("paper"), paper_import__in=same))
            count -= repeats.filter(Q(paper__paper_import__in=same) | held, paper_import=each).count()
        counts[each.file_name or NO_FILE] += count
        earlier.append(each)
    return counts


def exclusion_reasons(member: Membership) -> list[str]:
    return list(member.survey.exclusion_reasons or DEFAULT_REASONS)


def next_candidate(member: Membership, start: int = 0, among: QuerySet[Paper] | None = None) -> Paper | None:
    """The first candidate from this id on, going round. Without an id, members start at different places."""
    candidates = (votes.to_screen(member) if among is None else among).order_by("pk")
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
    units = _units(design, population(member))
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


def next_in_stratum(sample: Sample, paper: Paper) -> int | None:
    """The id of the paper that the seed would have drawn next beside this one, whoever has a conflict on it."""
    left_out = Paper.objects.filter(survey=paper.survey_id, drawn=False, exclusion_reason=NOT_DRAWN, follows=None)
    stratum = _stratum(sample, paper.year, paper.venue)
    ranked = in_order((unit for unit in _units(sample, left_out) if unit.stratum == stratum), sample.seed)
    return ranked[0].id if ranked else None


def _units(design: Design | Sample, papers: QuerySet[Paper]) -> list[Unit]:
    return [
        Unit(pk, f"{key}:{year or ''}", _stratum(design, year, venue))
        for pk, key, year, venue in papers.values_list("pk", "title_key", "year", "venue")
    ]


def _stratum(design: Design | Sample, year: int | None, venue: str) -> tuple[str, str]:
    return (str(year or "") if design.by_year else "", venue if design.by_venue else "")
