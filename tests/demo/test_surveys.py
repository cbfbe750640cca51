from collections import Counter

from surveyapp import access
from surveyapp.checklist.kinds import KINDS
from surveyapp.demo.surveys import ensure_demo
from surveyapp.models import Paper, Review, Survey
from surveyapp.queries.checklists.write_ins import write_ins


def test_the_demo_has_a_finished_survey_one_to_practise_on_and_one_with_questions(db):
    ensure_demo()
    ensure_demo()
    assert dict(Survey.objects.values_list("slug", "synthetic")) == {
        "finished": True,
        "practice": True,
        "questions": True,
    }
    assert Counter(Paper.objects.values_list("survey__slug", "state")) == {
        ("finished", "final"): 50,
        ("practice", "reviewing"): 4,
        ("practice", "reconciling"): 1,
        ("practice", "final"): 1,
        ("questions", "final"): 10,
        ("questions", "reconciling"): 2,
        ("questions", "reviewing"): 1,
    }
    unread = Review.objects.filter(paper__survey__slug="practice", submitted_at=None)
    assert Counter(unread.values_list("reviewer__name", flat=True)) == {"Reviewer 1": 4, "Reviewer 2": 3}
    assert Paper.objects.filter(document__isnull=False).count() == 7

    chair = access.operator("questions")
    criteria = {criterion.code: criterion for criterion in access.criteria(chair)}
    assert {criterion.kind for criterion in criteria.values()} == set(KINDS)
    disputes = access.outcomes(chair).disputes()
    assert sorted(disputes.values_list("criterion__code", flat=True)) == ["eval", "overhead", "suites"]
    assert write_ins(chair, criteria["suites"])[0] == ("nginx", 4)
    assert not chair.survey.members.filter(user=None, is_operator=False).exists()
