"""How the papers of a report were really reviewed, for its methods paragraph."""

from collections import Counter

import numpy as np
from django.db.models import Q

from surveyapp.models import Criterion, Membership
from surveyapp.queries.outcomes.alike import LABELS
from surveyapp.queries.results.survey_data import papers_by
from surveyapp.reports.methods import Conduct
from surveyapp.stats import selection
from surveyapp.stats.data import SurveyData
from surveyapp.stats.selection import View

_REVIEWERS = ("first_verdict__review__reviewer", "second_verdict__review__reviewer")


def conduct(member: Membership, data: SurveyData, view: View) -> Conduct:
    selected = selection.select(data, view)
    counted_ids = {paper.id for paper in selection.counted(data, view).papers}
    counts = np.array([paper.id in counted_ids for paper in selected.papers], dtype=bool)
    calibration = np.array([paper.calibration for paper in selected.papers], dtype=bool)

    from_file, pointers, learned = np.zeros((3, len(selected.papers)), dtype=bool)
    reviewers = set()
    traits = (_either("imported"), _either("saw_pointers"), _either("pointers_learned"), *_REVIEWERS)
    for (imported, saw_pointers, pointers_learned, *people), rows in papers_by(member, selected.papers, *traits):
        from_file[rows] |= bool(imported)
        pointers[rows] |= bool(saw_pointers)
        learned[rows] |= bool(pointers_learned)
        if counts[rows].any():
            reviewers.update(people)

    twice, once = counts & (selected.readers == 2), counts & (selected.readers == 1)
    return Conduct(
        checklist=member.survey.checklist_name,
        reviewers=len(reviewers - {None}),
        blind=int((twice & ~from_file).sum()),
        imported=int((twice & from_file).sum()),
        final_only=int((counts & (selected.readers == 0)).sum()),
        saw_pointers=int((counts & pointers).sum()),
        pointers_learned=int((counts & learned).sum()),
        calibration=int((calibration & (selected.readers == 2)).sum()),
        endings=_endings(member, selected.take(np.flatnonzero(~calibration).tolist())),
        overruled=sum(int(each.overruled[counts].sum()) for each in selected.compared),
        single=int(once.sum()),
    )


def _endings(member: Membership, data: SurveyData) -> Counter[str]:
    """How the disagreements were settled."""
    differs = {each.criterion.code: each.differs for each in data.compared}
    codes = dict(Criterion.objects.filter(survey_id=member.survey_id).values_list("pk", "code"))
    endings: Counter[str] = Counter()
    for (criterion_id, *_, how), rows in papers_by(member, data.papers, *LABELS, "how"):
        if (code := codes[criterion_id]) in differs:
            endings[how] += int(differs[code][rows].sum())
    return +endings


def _either(flag: str) -> Q:
    return Q(**{f"first_verdict__review__{flag}": True}) | Q(**{f"second_verdict__review__{flag}": True})
