"""The pairs of papers that look alike. Searching for them is slow, so a search is kept until a description changes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet, Sum

from surveyapp import access
from surveyapp.db.expressions import Ids
from surveyapp.models import DistinctPair, Membership, Paper
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import likely_duplicates
from surveyapp.queries import kept_files
from surveyapp.queries.papers.import_plan import COMPARED, record_from

Reasons = dict[tuple[int, int], str]  # by the two papers' ids, the lower one first


@dataclass(frozen=True)
class Pair:
    first_id: int
    second_id: int
    reason: str


def likely_pairs(member: Membership) -> list[Pair]:
    """Those that nobody has decided yet, and of which at least one paper is still in the survey."""
    access.require_chair(member)
    papers = access.papers(member)
    found = _kept_search(member, papers.filter(follows=None))
    merged = papers.filter(merged_into__gt=0).values_list("pk", "merged_into__pk")  # "is not null" uses no index
    is_ours = Exists(Paper.objects.filter(pk=OuterRef("first"), survey=member.survey_id))  # a join reads every paper
    decided = set(DistinctPair.objects.filter(is_ours).values_list("first", "second"))
    excluded = _ids(papers.filter(status=Paper.Status.EXCLUDED))
    reasons = {
        pair: reason
        for pair, reason in _following_merges(found, dict(merged)).items()
        if pair not in decided and not excluded.issuperset(pair)
    }
    if unknown := [pair for pair, reason in reasons.items() if not reason]:
        reasons |= _compared_again(papers, unknown)
    return [Pair(*pair, reason) for pair, reason in sorted(reasons.items()) if reason]


def _kept_search(member: Membership, papers: QuerySet[Paper]) -> Reasons:
    # Asked apart, the last paper and the edited ones are found without reading the rest.
    if (last := papers.aggregate(last=Max("pk"))["last"]) is None:
        return {}
    raised = papers.filter(version__gt=1).aggregate(by=Sum(F("version") - 1, default=0), merges=Count("merged_into"))
    # Any edit raises a paper's version. A merge raises those of its two papers, and needs no new search.
    edits = raised["by"] - 2 * raised["merges"]
    conflicts = sorted(access.conflicted_ids(member))
    source = "likely pairs", member.survey.created_at, conflicts, papers.count(), last, edits

    def search() -> bytes:
        records = _records(papers.filter(merged_into=None, pk__lte=last))
        ids = list(records)
        found = likely_duplicates(list(records.values()))
        return json.dumps([(ids[each.first], ids[each.second], each.reason) for each in found]).encode()

    kept = json.loads(kept_files.made_once(member.survey_id, source, search))
    return {(first, second): reason for first, second, reason in kept}


def _following_merges(found: Reasons, merged_into: Mapping[int, int]) -> Reasons:
    """What was like either of two merged papers may be like the one that remains. Such a pair has no reason yet."""
    merged, reasons = {*merged_into, *merged_into.values()}, {}
    for pair, reason in found.items():
        if merged.isdisjoint(pair):
            reasons[pair] = reason
        else:
            first, second = sorted(merged_into.get(pk, pk) for pk in pair)
            if first != second:
                reasons[first, second] = ""
    return reasons


def _compared_again(papers: QuerySet[Paper], pairs: list[tuple[int, int]]) -> Reasons:
    records = _records(papers.filter(pk__in={pk for pair in pairs for pk in pair}))
    return {
        (first, second): likely.reason
        for first, second in pairs
        if first in records and second in records
        for likely in likely_duplicates([records[first], records[second]])
    }


def _records(papers: QuerySet[Paper]) -> dict[int, Record]:
    return {row["pk"]: record_from(row) for row in papers.order_by("pk").values("pk", *COMPARED)}


def _ids(papers: QuerySet[Paper]) -> set[int]:
    joined = papers.aggregate(ids=Ids("pk"))["ids"]
    return set(map(int, joined.split(","))) if joined else set()
