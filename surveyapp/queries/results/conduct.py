"""How the papers of a report were really reviewed, for its methods paragraph."""

from collections import Counter

import numpy as np
from django.db.models import F, Q

from surveyapp.models import Membership
from surveyapp.queries.results.survey_data import papers_by
from surveyapp.reports.methods import Conduct
from surveyapp.stats import selection
from surveyapp.stats.data import NO_LABEL, SurveyData
from surveyapp.stats.selection import View


def conduct(member: Membership, data: SurveyData, view: View) -> Conduct:
    """`data` comes from `with_reviewers`."""
    selected = selection.select(data, view)
    counted_ids = {paper.id for paper in selection.counted(data, view).papers}
    counts = np.array([paper.id in counted_ids for paper in selected.papers], dtype=bool)
    calibration = np.array([paper.calibration for paper in selected.papers], dtype=bool)
    paired = selected.first != NO_LABEL

    from_file, pointers = np.zeros((2, len(selected.papers)), dtype=bool)
    endings: Counter[str] = Counter()
    traits = (_either("imported"), _either("saw_pointers"), ~Q(first_label=F("second_label")), "how")
    for (imported, saw_pointers, differs, how), rows in papers_by(member, selected.papers, *traits):
        from_file[rows] |= imported is not False  # None where there is only a final label
        pointers[rows] |= bool(saw_pointers)
        if differs:
            endings[how] += int((~calibration[rows]).sum())

    overruled = paired & (selected.first == selected.second) & (selected.final != selected.first)
    two_reviewers = paired.any(axis=1)
    assert selected.seats is not None
    return Conduct(
        checklist=member.survey.checklist_name,
        reviewers=len(np.unique(selected.seats[paired & counts[:, None]])),
        blind=int((counts & two_reviewers & ~from_file).sum()),
        imported=int((counts & two_reviewers & from_file).sum()),
        final_only=int((counts & ~two_reviewers).sum()),
        saw_pointers=int((counts & pointers).sum()),
        calibration=int((calibration & two_reviewers).sum()),
        endings=endings,
        overruled=int((overruled & (selected.final != NO_LABEL))[counts].sum()),
    )


def _either(flag: str) -> Q:
    return Q(**{f"first_verdict__review__{flag}": True}) | Q(**{f"second_verdict__review__{flag}": True})
