"""A review as its reviewer sees it: one row for each criterion."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Q

from surveyapp import access
from surveyapp.checklist.kinds import DIGIT_KEYS
from surveyapp.checklist.types import Answer
from surveyapp.evidence.items import Evidence
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.models.outcomes import PLACEHOLDERS
from surveyapp.queries.reviews import gates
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
    is_asked: bool = True  # by the reviewer's own answers to its gates
    held_back: str = ""  # in a revealed review: what its gate made of it, such as "Not asked"

    @property
    def key(self) -> str:
        """Names the wording too, so that an answer never lands on a question that has changed its meaning."""
        return f"{self.criterion.pk}-{self.criterion.revision}"

    @property
    def shown(self) -> str:
        """All that the row shows, to key what is rendered from it."""
        c = self.criterion
        wording = self.key, c.code, c.name, c.question, c.guidance, c.when, c.high_impact, c.labels
        controls = c.kind, c.options, c.other, c.adopted, c.unit, c.min, c.max, c.asked_if
        state = self.refusal, self.current, self.is_asked, self.held_back
        return repr((wording, controls, self.label, self.note, self.evidence, self.version, state))

    @property
    def controls(self) -> str:
        """The template of a question's controls."""
        return f"reviews/answers/{self.criterion.answers.name}.html"

    @property
    def picked(self) -> list[str]:
        return self.criterion.answers.items(self.label)

    @property
    def typed(self) -> str:
        return self.criterion.answers.typed(self.label)

    @property
    def is_long_list(self) -> bool:
        return len(self.criterion.options) > DIGIT_KEYS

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

    @property
    def gate_json(self) -> str:
        return json.dumps(self.criterion.asked_if)

    @property
    def adopted_json(self) -> str:
        return json.dumps(self.criterion.adopted)


@dataclass
class ReviewSheet:
    review: Review
    rows: list[Row]
    revealed: bool
    held_back: list[Row] = field(default_factory=list)  # of a revealed review, by the paper's gates

    @property
    def asked_rows(self) -> list[Row]:
        """Those that the reviewer's own answers to their gates open, or that were revealed."""
        if self.revealed and not self.review.calibration_id:
            return self.rows
        asked = asked_of([row.criterion for row in self.rows], {row.criterion.pk: row.label for row in self.rows})
        codes = {criterion.code for criterion in asked}
        return [row for row in self.rows if row.criterion.code in codes]

    @property
    def page_rows(self) -> list[Row]:
        """All that the page lists, each knowing whether it is asked as the answers stand now."""
        asked = {row.key for row in self.asked_rows}
        for row in self.rows:
            row.is_asked = row.key in asked
        return sorted([*self.rows, *self.held_back], key=lambda row: (row.criterion.position, row.criterion.pk))

    @cached_property
    def opened_gates(self) -> list[Outcome]:
        """The gates that were settled as open, if that is why this review has more to answer."""
        criteria = [row.criterion for row in self.rows]
        return gates.opened_by_settling(self.review.paper, criteria) if self.is_recheck else []

    @property
    def changed_criteria(self) -> list[Criterion]:
        """Those of a recheck that are open because the checklist has changed."""
        criteria = [row.criterion for row in self.rows]
        opened = gates.behind({gate.criterion.code for gate in self.opened_gates}, criteria)
        return [criterion for criterion in criteria if criterion not in opened] if self.is_recheck else []

    @property
    def answered(self) -> int:
        return sum(bool(row.label) for row in self.asked_rows)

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
    has_outcomes = revealed and not review.calibration_id
    for row in rows:
        verdict = verdicts.get(row.criterion.pk)
        if verdict and not (has_outcomes and verdict.hidden):
            row.label, row.note, row.evidence = verdict.label, verdict.note, verdict.evidence
            row.version = verdict.version
    return _as_revealed(review, rows) if has_outcomes else ReviewSheet(review, rows, revealed)


def _as_revealed(review: Review, rows: list[Row]) -> ReviewSheet:
    gave = Q(first_verdict__review=review) | Q(second_verdict__review=review)
    outcomes = Outcome.objects.standing().filter(gave | Q(how__in=PLACEHOLDERS), paper=review.paper_id)
    hows, sheet = dict(outcomes.values_list("criterion", "how")), ReviewSheet(review, [], revealed=True)
    for row in rows:
        if (how := hows.get(row.criterion.pk)) in PLACEHOLDERS:
            row.held_back, row.is_asked = Outcome.How(how).label, bool(row.label)
            sheet.held_back.append(row)
        elif how is not None:
            sheet.rows.append(row)
    return sheet
