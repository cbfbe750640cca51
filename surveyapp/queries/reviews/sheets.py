"""A review as its reviewer sees it: one row for each criterion."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from surveyapp import access
from surveyapp.checklist.types import Answer
from surveyapp.evidence.items import Evidence
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.queries.reviews.pending import asked_of, open_criteria


@dataclass
class Row:
    criterion: Criterion
    label: str = ""
    note: str = ""
    evidence: Evidence = field(default_factory=list)
    version: int = 0
    # Set on a row of a posted form that was not saved: why not, and what is stored if the reason is a newer version.
    refusal: str = ""
    current: Mapping[str, Any] | None = None

    @property
    def key(self) -> str:
        """Names the wording too, so that an answer never lands on a question that has changed its meaning."""
        return f"{self.criterion.pk}-{self.criterion.revision}"

    @property
    def shown(self) -> str:
        """All that the row shows, to key what is rendered from it."""
        c = self.criterion
        wording = self.key, c.code, c.name, c.question, c.guidance, c.when, c.high_impact, c.labels
        return repr((wording, self.label, self.note, self.evidence, self.version, self.refusal, self.current))

    @property
    def choices(self) -> list[tuple[Answer, str]]:
        """Each label, and when to choose it."""
        return self.criterion.choices

    @property
    def symbols_differ(self) -> bool:
        return len({label["counts_as"] for label in self.criterion.labels}) == len(self.criterion.labels)

    @property
    def evidence_json(self) -> str:
        return json.dumps(self.evidence)


@dataclass
class ReviewSheet:
    review: Review
    rows: list[Row]
    revealed: bool

    @property
    def asked_rows(self) -> list[Row]:
        """Those that the reviewer's own answers to their gates open."""
        asked = asked_of([row.criterion for row in self.rows], {row.criterion.pk: row.label for row in self.rows})
        codes = {criterion.code for criterion in asked}
        return [row for row in self.rows if row.criterion.code in codes]

    @property
    def answered(self) -> int:
        return len(self.asked_rows) - self.left

    @property
    def left(self) -> int:
        return sum(not row.label for row in self.asked_rows)

    @property
    def is_recheck(self) -> bool:
        return self.review.paper.revealed and not self.review.calibration_id and not self.revealed


def blank_rows(criteria: Iterable[Criterion]) -> list[Row]:
    return [Row(criterion) for criterion in criteria]


def review_sheet(member: Membership, review: Review) -> ReviewSheet:
    """The rows to answer or, once none is open, those that this reviewer answered and not a predecessor."""
    criteria = list(open_criteria(member, review))
    revealed = bool(review.calibration.closed_at) if review.calibration else not criteria
    rows = blank_rows(criteria or Criterion.objects.active().filter(survey_id=member.survey_id))
    verdicts = {verdict.criterion_id: verdict for verdict in access.own_verdicts(member, review)}
    for row in rows:
        if verdict := verdicts.get(row.criterion.pk):
            row.label, row.note, row.evidence = verdict.label, verdict.note, verdict.evidence
            row.version = verdict.version
    if revealed and not review.calibration_id:
        gave = Q(first_verdict__review=review) | Q(second_verdict__review=review)
        own = set(Outcome.objects.standing().filter(gave, paper=review.paper_id).values_list("criterion", flat=True))
        rows = [row for row in rows if row.criterion.pk in own]
    return ReviewSheet(review, rows, revealed)
