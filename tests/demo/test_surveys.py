from collections import Counter

from surveyapp.demo.surveys import ensure_demo
from surveyapp.models import Paper, Review, Survey


def test_the_demo_has_a_finished_survey_and_one_to_practise_on(db):
    ensure_demo()
    ensure_demo()
    assert dict(Survey.objects.values_list("slug", "synthetic")) == {"finished": True, "practice": True}
    assert Counter(Paper.objects.values_list("survey__slug", "state")) == {
        ("finished", "final"): 50,
        ("practice", "reviewing"): 4,
        ("practice", "reconciling"): 1,
        ("practice", "final"): 1,
    }
    unread = Review.objects.filter(paper__survey__slug="practice", submitted_at=None)
    assert Counter(unread.values_list("reviewer__name", flat=True)) == {"Reviewer 1": 4, "Reviewer 2": 3}
    assert Paper.objects.filter(document__isnull=False).count() == 6
