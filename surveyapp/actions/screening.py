"""Which papers are in the survey: screening, including and excluding, and the random sample."""

from collections.abc import Iterable
from dataclasses import replace

from django.db import transaction
from django.db.models import F, Q, QuerySet

from surveyapp import access
from surveyapp.actions import votes
from surveyapp.actions.history import event
from surveyapp.actions.papers import bulk_edits
from surveyapp.actions.papers.editing import checked_text, locked
from surveyapp.actions.papers.reasons import checked_reason
from surveyapp.actions.papers.statuses import TOLD, change_status
from surveyapp.actions.team import conflicts
from surveyapp.db.bulk import batches
from surveyapp.db.locks import lock_papers, lock_survey, require_version
from surveyapp.errors import Refused, Stale
from surveyapp.models import BulkEdit, DistinctPair, Event, Membership, Paper, Sample, Survey, VotePair
from surveyapp.paper.record import LONGEST
from surveyapp.queries import screening as screening_queries
from surveyapp.queries.screening import NOT_DRAWN, Design
from surveyapp.text import plural, storable, tidy

MOST_REASONS = 9  # one for each number key
MOST_KEYWORDS, LONGEST_KEYWORD = 100, 100


@transaction.atomic
def set_up_screening(
    member: Membership,
    *,
    screening: bool,
    inclusion_criteria: str,
    reasons: Iterable[str],
    version: int,
    screeners: int | None = None,
    keywords: Iterable[str] | None = None,
) -> None:
    """What is None stays. Changing the number of screeners changes no decision, and reveals no vote."""
    survey = lock_survey(member)
    require_version(survey.version, version, "The survey’s set-up")
    reasons = list(dict.fromkeys(filter(None, (checked_text("reason", reason) for reason in reasons))))
    if len(reasons) > MOST_REASONS:
        raise Refused(f"Offer at most {MOST_REASONS} reasons. Members can always write another.")
    if len(inclusion_criteria) > LONGEST["abstract"]:
        raise Refused(f"Shorten the inclusion criteria to {LONGEST['abstract']:,} characters.")
    if screeners not in (None, 1, 2):
        raise Refused("A candidate has 1 or 2 screeners.")
    screeners = screeners or survey.screeners
    Survey.objects.filter(pk=survey.pk).update(
        screening=screening,
        screeners=screeners,
        inclusion_criteria=storable(inclusion_criteria).strip(),
        exclusion_reasons=reasons,
        keywords=survey.keywords if keywords is None else _checked_keywords(keywords),
        version=F("version") + 1,
    )
    text = f"set up screening, which is now {'on' if screening else 'off'}, with {plural(screeners, 'screener')}"
    event(member, Event.Kind.SCREENING_SET_UP, text).save()


@transaction.atomic
def screen(
    member: Membership, paper_id: int, *, include: bool | None, reason: str = "", screeners: int | None = None
) -> Paper:
    """With one screener this decides on a candidate. With two it is a vote, and `include` may be None for "unsure".

    `screeners` is the number that the member was shown: what they meant as a secret vote must not become a decision.
    """
    paper = votes.locked_for_screening(member, paper_id)
    if paper.status != Paper.Status.CANDIDATE:
        raise Stale("Somebody has already decided on that paper, so your decision was not recorded.")
    if paper.vote_pairs.filter(state=VotePair.State.OPEN).exists():
        raise Stale("Two screeners have already voted on that paper, so your answer was not recorded.")
    if screeners not in (None, member.survey.screeners):
        raise Stale(f"Nothing was recorded: a candidate now has {plural(member.survey.screeners, 'screener')}.")
    choice, reason = votes.checked_vote(include, reason)
    paper.vote_pairs.update(state=VotePair.State.SUPERSEDED)
    if member.survey.screeners == 2:
        votes.cast(member, paper, choice, reason)
    elif include is None:
        raise Refused("A single screener includes or excludes. If you are unsure, skip the candidate.")
    else:
        votes.decide(member, paper, choice, reason)
    paper.refresh_from_db()
    return paper


@transaction.atomic
def unscreen(member: Membership, paper_id: int) -> None:
    """Take one's own vote or decision back, while nothing has been built on it."""
    paper = votes.locked_for_screening(member, paper_id)
    if paper.status == Paper.Status.CANDIDATE:
        votes.take_back(member, paper)
        return
    if paper.screened_by_id != member.pk or paper.drawn is not None or paper.merged_into_id or paper.reviews.exists():
        raise Refused("This decision can no longer be taken back here. A chair can change it in the list of papers.")
    change_status(member, Paper.objects.filter(pk=paper.pk), Paper.Status.CANDIDATE, screened_by=None)
    votes.reopen(member, paper)


@transaction.atomic
def set_status(
    member: Membership, papers: QuerySet[Paper], status: str, reason: str = "", *, unmerge: bool | None = None
) -> int:
    """Verdicts on an excluded paper are kept, and count again when it is included. Returns how many changed.

    Merged duplicates stay as they are, unless `unmerge` is set or, without it, one of them is the only paper given.
    """
    if status not in Paper.Status.values:
        raise Refused(f"“{status}” is not a status. Choose from: {', '.join(Paper.Status.values)}.")
    status = Paper.Status(status)
    reason = checked_reason(status, reason)
    papers = locked(member, papers).exclude(follows__merged_into__isnull=False)  # it comes back only with its paper
    if status == Paper.Status.CANDIDATE:
        require_unjudged(papers)
    unmerge = status != Paper.Status.EXCLUDED and (papers.count() == 1 if unmerge is None else unmerge)
    parting = list(papers.exclude(merged_into=None).values_list("pk", flat=True)) if unmerge else []
    changing = papers.filter(merged_into=None).exclude(status=status, exclusion_reason=reason)
    text = TOLD[status].format("papers") + (f" as “{reason}”" if reason else "")
    bulk_edits.remember(member, changing, BulkEdit.Field.STATUS, {"status": status, "exclusion_reason": reason}, text)
    changed = change_status(member, changing, status, reason, screened_by=None)
    return changed + sum(_unmerge(member, Paper.objects.filter(pk__in=batch), status) for batch in batches(parting))


def require_unjudged(papers: QuerySet[Paper]) -> None:
    if access.with_verdicts(papers).exists():
        raise Refused("Some of these papers have verdicts, so they cannot go back to screening. Exclude them instead.")


@transaction.atomic
def draw_sample(member: Membership, design: Design, *, previewed: str | None = None) -> Sample:
    """Included papers that are not drawn become excluded. `previewed` is the `digest` of the draw that was shown."""
    lock_survey(member)
    if screening_queries.current_sample(member):
        raise Refused("This survey already has a sample. Put it back before you draw another.")
    design = replace(design, seed=checked_text("seed", design.seed, required=True))
    shares = screening_queries.shares(member, design)
    if previewed not in (None, screening_queries.digest(design, shares)):
        raise Stale("Nothing was drawn: the choices or the papers changed after the preview. Here is a new preview.")
    population = screening_queries.population(member)
    lock_papers(population)
    total = population.update(drawn=False)
    chosen = [pk for share in shares for pk in share.chosen]
    for batch in batches(chosen):
        Paper.objects.filter(pk__in=batch).update(drawn=True)
    change_status(member, population.filter(drawn=False), Paper.Status.EXCLUDED, NOT_DRAWN)
    strata = " and ".join(name for name, used in (("year", design.by_year), ("venue", design.by_venue)) if used)
    how = f", {'equally' if design.equal else 'in proportion'} by {strata}" if strata else ""
    event(
        member, Event.Kind.SAMPLE_DRAWN, f"drew {design.size:,} of {total:,} papers with the seed “{design.seed}”{how}"
    ).save()
    return Sample.objects.create(
        survey=member.survey, seed=design.seed, by_year=design.by_year, by_venue=design.by_venue, equal=design.equal
    )


@transaction.atomic
def put_sample_back(member: Membership, *, sample_id: int | None = None) -> int:
    """Include again what the draw excluded, whoever has a conflict on it. The history keeps the seed."""
    lock_survey(member)
    sample = screening_queries.current_sample(member)
    if sample is None:
        raise Refused("This survey has no sample to put back.")
    if sample_id not in (None, sample.pk):
        raise Stale("Another sample has been drawn in the meantime, and it stays. Look at it before you put it back.")
    papers = Paper.objects.filter(survey=member.survey).exclude(drawn=None)
    lock_papers(papers)
    left_out = papers.filter(status=Paper.Status.EXCLUDED, exclusion_reason=NOT_DRAWN)
    seen = access.papers(member).filter(pk__in=left_out).count()
    change_status(member, left_out, Paper.Status.INCLUDED)
    papers.update(drawn=None)
    event(member, Event.Kind.SAMPLE_PUT_BACK, f"put back the sample with the seed “{sample.seed}”").save()
    sample.delete()
    return seen


def _checked_keywords(keywords: Iterable[str]) -> list[str]:
    checked = list(dict.fromkeys(filter(None, map(tidy, keywords))))
    if len(checked) > MOST_KEYWORDS or any(len(keyword) > LONGEST_KEYWORD for keyword in checked):
        raise Refused(f"Give at most {MOST_KEYWORDS} keywords, each of at most {LONGEST_KEYWORD} characters.")
    return checked


def _unmerge(member: Membership, duplicates: QuerySet[Paper], status: Paper.Status) -> int:
    """To bring a merged duplicate back is to say that it is none."""
    merged = duplicates.values_list("pk", "merged_into")
    DistinctPair.objects.bulk_create(
        (DistinctPair(first_id=min(pk, into), second_id=max(pk, into)) for pk, into in merged if into),
        ignore_conflicts=True,
    )
    conflicts.part_duplicates(member, Paper.objects.filter(Q(pk__in=duplicates) | Q(follows__in=duplicates)))
    return change_status(member, duplicates, status, screened_by=None)
