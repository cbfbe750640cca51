import pytest

from surveyapp import access
from surveyapp.actions import assignments
from tests.cast import outcome


@pytest.fixture
def dispute(first, second, paper):
    first.submit(paper, note="<b>heron-41</b>", B4="flawed")
    second.submit(paper)
    return outcome(paper, "B4")


def test_reconciling_works_as_plain_forms(first, second, paper, dispute):
    assert "&lt;b&gt;heron-41" in second.get("reconcile", paper).text
    first.post("outcome-move", dispute, move="propose:flawed", version=1)
    stale = second.post("outcome-move", dispute, move="propose:correct", version=1, text="My long argument")
    assert (stale.status_code, "My long argument" in stale.text) == (409, True)
    second.post("outcome-move", dispute, move="accept", version=2)
    assert outcome(paper, "B4").final_label == "flawed"


def test_polling_is_silent_until_something_changes(first, second, paper, dispute):
    seen = second.get("reconcile", paper).context["seen"]
    assert second.get("reconcile-changes", paper, seen=seen).status_code == 204
    first.propose(paper, "B4", "flawed")
    assert "First Reader proposed" in second.get("reconcile-changes", paper, seen=seen).text


@pytest.mark.parametrize("afresh", [False, True])
def test_a_paper_record_holds_what_the_survey_wide_rules_give(chair, first, second, third, paper, dispute, afresh):
    first.propose(paper, "B4", "flawed")
    if afresh:
        assignments.order_fresh_review(chair.member, paper, "A late conflict")
        assignments.assign(chair.member, paper, third.member)
    for person in (chair, third if afresh else first):
        record = access.paper_record_or_404(person.member, paper.pk)
        for name in ("outcomes", "outcomes_ever", "events"):
            assert set(getattr(record, name)) == set(getattr(access, name)(person.member).filter(paper=paper))
        assert record.outcomes_ever.count() == (0 if person is third else 3)
