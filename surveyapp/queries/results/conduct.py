"""How the papers of a report were really reviewed, for its methods paragraph."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from django.db.models import Exists, F, OuterRef, Q

from surveyapp import access
from surveyapp.models import Membership, Outcome, Review
from surveyapp.queries.outcomes.alike import grouped_outcomes
from surveyapp.reports.methods import Conduct
from surveyapp.stats import selection
from surveyapp.stats.data import SurveyData
from surveyapp.stats.selection import View

_UNLIKE = ~Q(first_label=F("second_label"))


def conduct(member: Membership, data: SurveyData, view: View) -> Conduct:
    selected = selection.select(data, view)
    counted_ids = {paper.id for paper in selection.counted(data, view).papers}
    counts = np.array([paper.id in counted_ids for paper in selected.papers], dtype=bool)
    calibration = np.array([paper.calibration for paper in selected.papers], dtype=bool)

    from_file, pointers, learned = np.zeros((3, len(selected.papers)), dtype=bool)
    reviewers = set()
    rows = {paper.id: row for row, paper in enumerate(selected.papers)}
    for paper_id, reviewer, imported, saw_pointers, pointers_learned in _revealed_reviews(member):
        if (row := rows.get(paper_id)) is not None:
            from_file[row] |= imported
            pointers[row] |= saw_pointers
            learned[row] |= pointers_learned
            if counts[row]:
                reviewers.add(reviewer)

    twice, once = counts & (selected.readers == 2), counts & (selected.readers == 1)
    return Conduct(
        checklist=member.survey.checklist_name,
        reviewers=len(reviewers),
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


def _revealed_reviews(member: Membership) -> Iterable[tuple[int, int, bool, bool, bool]]:
    """Those that a current outcome rests on."""
    uses_it = Q(first_verdict__review=OuterRef("pk")) | Q(second_verdict__review=OuterRef("pk"))
    outcomes = Outcome.objects.current().filter(uses_it, paper=OuterRef("paper"))
    reviews = Review.objects.filter(Exists(outcomes), paper__in=access.result_papers(member))
    return reviews.values_list("paper", "reviewer", "imported", "saw_pointers", "pointers_learned")


def _endings(member: Membership, data: SurveyData) -> Counter[str]:
    """How the disagreements were settled."""
    differs = {each.criterion.code: each.differs for each in data.compared}
    rows = {paper.id: row for row, paper in enumerate(data.papers)}
    criteria = {each.pk: each for each in access.criteria(member).active() if each.code in differs}
    endings: Counter[str] = Counter()
    for (criterion_id, how), ids in grouped_outcomes(member, criteria.values(), "criterion", "how", only=_UNLIKE):
        found = [rows[pk] for pk in map(int, ids.split(",")) if pk in rows]
        endings[how] += int(differs[criteria[criterion_id].code][found].sum())
    return +endings
