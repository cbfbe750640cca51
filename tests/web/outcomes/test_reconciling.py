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


@pytest.mark.parametrize("leaves", ["hands back", "declares a conflict"])
def test_polling_brings_the_withdrawal_of_a_leavers_proposal(first, second, paper, dispute, leaves):
    first.propose(paper, "B4", "flawed")
    before = second.get("reconcile", paper)
    assert "Accept" in before.text
    if leaves == "hands back":
        first.post("hand-back", first.review_of(paper))
    else:
        first.post("conflict-declare", paper)
    after = second.get("reconcile-changes", paper, seen=before.context["seen"])
    assert ("Accept" in after.text, "withdrawn when its author left" in after.text) == (False, True)


def test_an_arbiter_declares_a_conflict_and_the_dispute_goes_back_to_the_chairs(chair, first, third, paper, dispute):
    first.post("outcome-move", dispute, move="call", version=1)
    chair.post("arbiter-appoint", paper, arbiter=third.member.pk)
    seen = first.get("reconcile", paper).context["seen"]
    for route in ("reconcile", "paper"):
        assert third.url("conflict-declare", paper) in third.get(route, paper).text
    third.post("conflict-declare", paper)
    assert third.get("reconcile", paper).status_code == 404
    assert "A chair will pick an arbiter" in first.get("reconcile-changes", paper, seen=seen).text
    assert paper.title in chair.get("disputes", show="chair").text


def queued(person, dispute, **data):
    return person.client.post(person.url("outcome-move", dispute), data, headers={"HX-Request": "true"})


@pytest.mark.parametrize(("move", "version"), [("propose:flawed", 2), ("call", 2), ("comment", 1)])
def test_a_move_that_is_sent_again_counts_once(first, second, paper, dispute, move, version):
    sent = {"move": move, "text": "One run", "version": 1, "key": "1-2-3"}
    assert queued(first, dispute, **sent).json()["version"] == version
    second.propose(paper, "B4", "correct")
    assert queued(first, dispute, **sent).json()["version"] == version
    assert dispute.events.filter(actor=first.member).count() == 1
    assert outcome(paper, "B4").proposed_label == "correct"


def test_a_key_belongs_to_one_move_of_one_member(first, second, dispute):
    for person, key in ((first, "1"), (first, "2"), (second, "1"), (first, ""), (first, "")):
        assert queued(person, dispute, move="comment", text="Yes", version=1, key=key).status_code == 200
    assert queued(first, dispute, move="comment", text="Yes", version=1, key="1" * 99).status_code == 400
    assert dispute.events.count() == 5
