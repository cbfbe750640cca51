"""Which baselines a chair may not see. Subtracting live results from the survey's own counts would show the papers
on which they have a conflict, as it would from a published report."""

import re
from collections import defaultdict

from django.db.models import Exists, OuterRef, QuerySet

from surveyapp import access
from surveyapp.formats.counts import read_counts
from surveyapp.models import Baseline, Criterion, Membership, Outcome, Paper
from surveyapp.stats.counts import Counts


def closed_ids(member: Membership) -> set[int]:
    """The baselines that may count a paper hidden from this person, in any survey whose live results they had."""
    hidden = {pk for place in _chairships(member) for pk in access.kept_from_earlier_totals(place)}
    baselines = member.survey.baselines.all() if hidden else ()
    return {baseline.pk for baseline in baselines if not hidden.isdisjoint(papers_of(baseline))}


def open_baselines(member: Membership) -> QuerySet[Baseline]:
    return member.survey.baselines.exclude(pk__in=closed_ids(member))


def papers_of(baseline: Baseline) -> list[int]:
    if baseline.papers is None:
        return sorted(_may_count(baseline.survey_id, read_counts(baseline.counts.encode())))
    return list(baseline.papers)


def papers_behind(member: Membership, counts: Counts) -> list[int]:
    """The papers that a file may count, in the surveys of the chair who adds it. Their own exports left out theirs."""
    places = _chairships(member)
    return sorted(pk for place in places for pk in _may_count(place.survey_id, counts) - access.conflicted_ids(place))


def _chairships(member: Membership) -> list[Membership]:
    others = Membership.objects.filter(user=member.user_id, role=Membership.Role.CHAIR).exclude(pk=member.pk)
    return [member, *(others if member.user_id else ())]


def _may_count(survey_id: int, counts: Counts) -> set[int]:
    """A file does not say where it is from, and may have been edited. So a group is taken for the survey's own unless
    its codes, its years or its size rule that out. No label is read, or being closed would tell about one."""
    codes = {code.casefold() for code in Criterion.objects.filter(survey_id=survey_id).values_list("code", flat=True)}
    sizes: defaultdict[str, int] = defaultdict(int)
    for row in counts.rows:
        if row.criterion.casefold() in codes:
            sizes[row.group] = max(sizes[row.group], row.applicable)
    judged = Paper.objects.filter(Exists(Outcome.objects.filter(paper=OuterRef("pk"))), survey_id=survey_id)
    years = dict(judged.values_list("pk", "year")) if sizes else {}
    found = set()
    for group, size in sizes.items():
        papers = {pk for pk, year in years.items() if counts.by != "year" or _covers(group, year)}
        found |= papers if size <= len(papers) else set()
    return found


def _covers(group: str, year: int | None) -> bool:
    """For groups such as "2015", "2010-2015 or unknown" and "unknown"."""
    named = [int(each) for each in re.findall(r"\d{4}", group)]
    if not named:
        return year is None or "unknown" not in group.lower()
    return "unknown" in group.lower() if year is None else min(named) <= year <= max(named)
