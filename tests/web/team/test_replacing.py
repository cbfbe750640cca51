from surveyapp.actions.checklists import editing
from surveyapp.actions.team import conflicts, members
from surveyapp.models import Review
from surveyapp.queries.reviews.pending import queue
from tests.cast import add_paper, add_person, outcome, words_of


def holders(*papers):
    seats = Review.objects.seated().filter(seat=1)
    return [seats.filter(paper=paper).values_list("reviewer__name", flat=True).first() for paper in papers]


def confirm(chair, preview):
    context = preview.context
    return chair.post(
        "member-replace",
        context["leaving"],
        successor=context["successor"].pk if context["successor"] else "",
        spread_rest="on" if context["spread_rest"] else "",
        fingerprint=context["plan"].fingerprint,
    )


def test_a_later_recheck_of_a_final_paper_goes_to_the_successor(chair, survey, first, second, third, paper):
    excluded = add_paper(survey, "Excluded", first, second, status="excluded")
    first.submit(paper)
    second.submit(paper)
    confirm(chair, chair.get("member-replace", first.member, successor=third.member.pk))
    paper.refresh_from_db()
    assert (paper.state, holders(paper, excluded)) == ("final", ["Third Reader", None])
    assert outcome(paper, "A1").first_verdict.review.reviewer == first.member
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    assert [queue(person.member).count() for person in (first, third)] == [0, 1]


def test_the_preview_names_seats_that_the_successor_cannot_take(chair, survey, first, second, third, paper):
    add_person(survey, "Fourth Reader")
    barred = add_paper(survey, "Barred", first, second)
    conflicts.add(chair.member, third.member, barred)
    first.submit(paper)
    page = words_of(chair.get("member-replace", first.member, successor=third.member.pk))
    for text in ("1 seat would be left vacant", "Third Reader has a conflict", "1 submitted review stops counting"):
        assert text in page
    assert holders(paper, barred) == ["First Reader"] * 2
    confirm(chair, chair.get("member-replace", first.member, successor=third.member.pk, spread_rest="on"))
    assert holders(paper, barred) == ["Third Reader", "Fourth Reader"]


def test_under_a_cap_the_work_that_is_left_comes_first(chair, survey, first, second, third, paper):
    first.submit(paper)
    second.submit(paper)
    unread = add_paper(survey, "Unread", first, second)
    members.change(chair.member, third.member, role="reviewer", takes_reviews=True, cap=1, version=1)
    confirm(chair, chair.get("member-replace", first.member, successor=third.member.pk))
    assert holders(paper, unread) == [None, "Third Reader"]


def test_spreading_fills_only_the_leavers_seat(chair, survey, first, second, third):
    paper = add_paper(survey, "One seat vacant", first)
    confirm(chair, chair.get("member-replace", first.member))
    assert list(paper.reviews.seated().values_list("seat", flat=True)) == [1]
    assert holders(paper) != ["First Reader"]


def test_a_submission_after_the_page_was_shown_is_not_dropped(chair, first, third, paper):
    preview = chair.get("member-replace", first.member, successor=third.member.pk)
    assert 'name="draft"' in chair.get("paper-seats", paper).text
    first.submit(paper)
    assert confirm(chair, preview).status_code == 409
    assert chair.post("paper-seats", paper, review=first.review_of(paper).pk, vacate="", draft="").status_code == 409
    assert holders(paper) == ["First Reader"]
    question = "Take First Reader off this paper? Their submitted review, with 3 answers, stops counting."
    assert f'name="vacate" formnovalidate data-confirm="{question}' in words_of(chair.get("paper-seats", paper))


def test_a_stale_preview_of_replacing_gives_the_new_one(chair, survey, first, second, third, paper):
    preview = chair.get("member-replace", first.member, successor=third.member.pk)
    later = add_paper(survey, "Came Later", first, second)
    fresh = confirm(chair, preview)
    assert (fresh.status_code, holders(paper, later)) == (409, ["First Reader"] * 2)
    assert "changed after the preview" in fresh.text
    assert "This passes 2 seats to <strong>Third Reader" in words_of(fresh)
    confirm(chair, fresh)
    assert holders(paper, later) == ["Third Reader"] * 2


def test_a_stale_preview_of_assigning_gives_the_new_one(chair, survey, first, second):
    add_paper(survey, "Came First")
    preview = chair.get("assign")
    add_paper(survey, "Came Later")
    fresh = chair.post("assign", fingerprint=preview.context["plan"].fingerprint)
    assert (fresh.status_code, Review.objects.count()) == (409, 0)
    assert "changed after the preview" in fresh.text
    assert "this fills 4 seats on 2 papers" in fresh.text
    chair.post("assign", fingerprint=fresh.context["plan"].fingerprint)
    assert Review.objects.count() == 4
