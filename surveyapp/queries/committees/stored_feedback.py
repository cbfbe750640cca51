"""The feedback that goes to authors: a chair's stored edit where there is one, or else the generated text."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from surveyapp import access
from surveyapp.models import Criterion, FeedbackEdit, Membership, Paper
from surveyapp.queries.committees.feedback import Feedback, FeedbackWriter

_AT_ONCE = 200  # papers


@dataclass(frozen=True)
class LabelChange:
    """How a final label differs from the one that an edit was written for. An empty one is no final label."""

    code: str
    before: str
    now: str
    retired: bool = False  # its criterion


@dataclass(frozen=True)
class PaperFeedback:
    paper: Paper
    generated: Feedback  # of use only if `finished`
    edit: FeedbackEdit | None
    version: int  # which the next edit must name; 0 before the first
    changes: list[LabelChange]

    @property
    def finished(self) -> bool:
        return self.paper.in_results

    @property
    def text(self) -> str:
        return self.edit.text if self.edit else self.generated_text

    @property
    def generated_text(self) -> str:
        return self.generated.text if self.finished else ""

    @property
    def outdated(self) -> bool:
        """A chair should read the edit again before its authors do."""
        return bool(self.changes)

    @property
    def doubtful_names(self) -> int:
        """Words that were only guessed to be a member's name, or not to be. Saving the text settles them."""
        return len(self.generated.doubts) if self.finished and not self.edit else 0

    @property
    def labels_stamp(self) -> str:
        """Stands for the final labels as they are now, so that an edit can say which it was written for."""
        return hashlib.sha256(json.dumps(self.generated.labels, sort_keys=True).encode()).hexdigest()[:16]


def feedback_of_paper(member: Membership, paper: Paper, choices: Mapping[str, bool] | None = None) -> PaperFeedback:
    return next(feedback_of_papers(member, [paper], choices))


def feedback_of_papers(
    member: Membership, papers: Iterable[Paper], choices: Mapping[str, bool] | None = None
) -> Iterator[PaperFeedback]:
    """In the order given, for papers from `access`. It asks the database a few times for every 200 of them."""
    stored = access.feedback_edits(member).select_related("editor")
    writer = FeedbackWriter(member)
    criteria = list(access.criteria(member).only("code", "retired_at"))
    remaining = iter(papers)
    while batch := list(islice(remaining, _AT_ONCE)):
        edits = {edit.paper_id: edit for edit in stored.filter(paper__in=batch)}
        for paper, generated in zip(batch, writer.write(batch, choices), strict=True):
            edit = edits.get(paper.pk)
            if edit and edit.text:
                yield PaperFeedback(paper, generated, edit, edit.version, _changes(criteria, edit, generated))
            else:
                yield PaperFeedback(paper, generated, None, edit.version if edit else 0, [])


def edited_papers(member: Membership) -> dict[int, bool]:
    """The id of each finished paper whose feedback is edited -> whether that edit is outdated."""
    access.require_results(member)
    if not FeedbackEdit.objects.filter(paper__survey=member.survey_id).exists():
        return {}
    stored = access.feedback_edits(member).filter(paper__in_results=True).exclude(text="")
    edits = list(stored.select_related("paper").only("labels", "paper__follows"))
    now = FeedbackWriter(member).labels([edit.paper for edit in edits]) if edits else []
    return {edit.paper_id: edit.labels != labels for edit, labels in zip(edits, now, strict=True)}


def _changes(criteria: list[Criterion], edit: FeedbackEdit, generated: Feedback) -> list[LabelChange]:
    changes = []
    for criterion in criteria:
        before, now = (labels.get(str(criterion.pk), "") for labels in (edit.labels, generated.labels))
        if before != now:
            changes.append(LabelChange(criterion.code, before, now, retired=criterion.retired_at is not None))
    return changes
