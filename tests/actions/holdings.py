"""What people have put into a survey, so that a test can tell what an action took away."""

from typing import Any, NamedTuple

from surveyapp import access
from surveyapp.models import Calibration, Document, Outcome, Paper, Tag, Verdict

PAPER_KINDS = ("decision", "draw", "description", "tag", "file")


class Holding(NamedTuple):
    kind: str
    paper: int
    value: Any


def holdings():
    held = set()
    for paper in Paper.objects.all():
        if paper.status == "excluded" or paper.screened_by_id:
            held.add(Holding("decision", paper.pk, (paper.status, paper.exclusion_reason)))
        if paper.drawn is not None:
            held.add(Holding("draw", paper.pk, (paper.drawn, paper.status)))
        values = {name: getattr(paper, name) for name in ("title", "year", "venue", "decision")}
        held |= {Holding("description", paper.pk, item) for item in values.items() if item[1]}
    held |= _rows("tag", Tag.objects, "paper", "name")
    held |= _rows("file", Document.objects, "paper", "file")
    held |= _rows("answer", Verdict.objects.exclude(label=""), "review__paper", "pk", "label")
    held |= _rows("final label", Outcome.objects.current().exclude(final_label=""), "paper", "pk", "final_label")
    for closed in Calibration.objects.all():
        verdicts = access.calibration_verdicts(access.operator("study"), closed)
        held |= _rows("calibration answer", verdicts, "review__paper", "pk")
    return held


def unnamed_losses(before, named):
    """`named` has (kind, paper id) for all that the action said it would change. A PDF may move to another paper."""
    after = holdings()
    files = {each.value for each in after if each.kind == "file"}
    lost = (each for each in before - after if not (each.kind == "file" and each.value in files))
    return [each for each in lost if (each.kind, each.paper) not in named]


def _rows(kind, rows, paper, *fields):
    return {Holding(kind, paper_id, tuple(values)) for paper_id, *values in rows.values_list(paper, *fields)}
