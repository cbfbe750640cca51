import re
from datetime import date
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts, members
from surveyapp.exports import exporting
from surveyapp.models import Conflict, Membership, Paper, Review, Survey
from tests.cast import PASSWORD, add_paper, add_person, outcome, run_jobs, words_of


def words(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def primary(response):
    return re.findall(r'class="(?:button )?primary"[^>]*>([^<]+)', response.text)


def chair_pages(chair, person):
    return [chair.url(route) for route in ("overview", "team", "assign", "conflicts", "settings")] + [
        chair.url("member", person.member)
    ]


def test_the_overview_names_one_next_step_from_start_to_end(chair, survey):
    assert primary(chair.get("overview")) == ["Import papers"]
    paper = add_paper(survey, "The Only Paper")
    assert primary(chair.get("overview")) == ["Invite reviewers"]
    first, second = add_person(survey, "First Reader"), add_person(survey, "Other Reader")
    assert "You have no papers yet" in first.get("overview").text
    assert primary(chair.get("overview")) == ["Assign reviewers"]
    assert chair.post("assign").url == chair.url("overview")
    assert "2 reviews to submit" in words(chair.get("overview"))
    assert primary(first.get("overview")) == ["Review next paper"]
    first.submit(paper)
    second.submit(paper)
    assert primary(chair.get("overview")) == ["See the results"]
    assert "You have read 1 of your 1 paper" in first.get("overview").text


def test_only_those_with_work_left_are_overdue(chair, first, second, paper):
    first.submit(paper)
    assert "Overdue" not in chair.get("overview").text
    lifecycle.change_settings(chair.member, version=1, review_deadline=date(2020, 1, 1))
    assert "Overdue since" in chair.get("overview").text
    late = chair.get("team", show="overdue").text
    assert "Other Reader" in late
    assert "First Reader" not in late


def test_only_chairs_see_the_team_and_its_progress(chair, first, second, observer, paper):
    for person in (first, observer):
        overview, *others = (person.client.get(url) for url in chair_pages(chair, second))
        assert "Chaired by Chair Person" in overview.text
        assert "Other Reader" not in overview.text
        assert {response.status_code for response in others} == {404}


def test_a_pasted_list_gives_links_that_let_people_join(chair, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    page = chair.post("invite", people="Ada O'Neil <ada@example.org>\nBo Without Mail", role="reviewer", send="on")
    ada, bo = re.findall(r'value="http://testserver(/join/[^"]+)"', page.text)
    run_jobs()
    [letter] = mailoutbox
    assert letter.to == ["ada@example.org"]
    assert "ada@example.org" in Client().get(re.search(r"/join/[\w-]+/", letter.body)[0]).text
    assert "Bo Without Mail Not sent" in words(page)
    joined = Client().post(bo, {"name": "Bo", "email": "bo@example.org", "password": PASSWORD}, follow=True)
    assert "You have no papers yet" in joined.text
    assert ada not in chair.get("team").text


def test_a_refused_list_is_kept(chair):
    page = chair.post("invite", people="fine@example.org\nbroken@", role="reviewer")
    assert page.status_code == 400
    assert "“broken@” is not an e-mail address" in page.text
    assert "fine@example.org\nbroken@</textarea>" in page.text


def test_a_stale_form_keeps_its_text_and_can_then_be_saved(chair):
    lifecycle.change_settings(chair.member, version=1, name="Renamed")
    page = chair.post("settings", name="Mine", description="heron-41", version=1)
    assert (page.status_code, "heron-41" in page.text) == (409, True)
    assert Survey.objects.get().name == "Renamed"
    version = re.search(r'name="version" value="(\d+)"', page.text)[1]
    assert chair.post("settings", name="Mine", version=version).status_code == 302


def test_a_chair_who_also_reviews_is_as_blind_as_anyone(chair, survey, first):
    paper = add_paper(survey, "Read by the Chair")
    chair.post("review-too")
    chair.post("assign")
    first.submit(paper, note="heron-41", B4="flawed")
    urls = [*chair_pages(chair, first), chair.url("review", chair.review_of(paper)), chair.url("history")]
    urls += [chair.url(route, paper) for route in ("paper", "paper-seats", "reconcile")]
    assert not any("heron-41" in chair.client.get(url, follow=True).text for url in urls)
    chair.submit(paper)
    assert "heron-41" in chair.get("reconcile", paper).text
    dispute = outcome(paper, "B4")
    first.propose(paper, "B4", "flawed")
    assert (dispute.final_label, chair.accept(paper, "B4").how) == ("", "reconciled")


def test_a_conflicted_chair_sees_the_title_and_nothing_of_what_happens(chair, survey, first, second, third, paper):
    other = add_person(survey, "Other Chair", "chair")
    add_paper(survey, "In Plain Sight", first, second)
    conflicts.declare(chair.member, paper)

    def seen_by(person):
        return [words(person.client.get(url)) for url in [*chair_pages(chair, first), chair.url("history")]]

    before, others_before = seen_by(chair), seen_by(other)
    first.submit(paper, B4="flawed")
    second.submit(paper)
    conflicts.declare(first.member, paper)
    other.post("paper-seats", paper, seat=1, person=third.member.pk)
    assert seen_by(chair) == before
    assert seen_by(other) != others_before
    assert paper.title in chair.get("conflicts").text
    assert "leave out 1 paper" in words(chair.get("overview"))
    assert chair.get("paper-seats", paper).status_code == 404


def test_a_conflicted_chairs_exports_leave_the_paper_out(chair, survey, first, second, paper):
    for read, note in ((paper, "heron-41"), (add_paper(survey, "In Plain Sight", first, second), "egret-17")):
        first.submit(read, note=note)
        second.submit(read)

    def exported():
        job = exporting.start(chair.member, "full")
        run_jobs()
        job.refresh_from_db()
        with job.output.open("rb") as file, ZipFile(file) as archive:
            return "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".csv"))

    assert "heron-41" in exported()
    conflicts.declare(chair.member, paper)
    after = exported()
    assert "egret-17" in after
    assert "heron-41" not in after
    assert paper.title not in after


def test_a_reviewer_declares_a_conflict_or_hands_back(chair, first, second, paper):
    review = first.review_of(paper)
    assert first.post("conflict-declare", paper).status_code == 302
    assert first.get("review", review).status_code == 404
    assert second.post("hand-back", second.review_of(paper)).status_code == 302
    assert Paper.objects.get().state == "unassigned"
    assert "First Reader (has a conflict)" in words_of(chair.get("paper-seats", paper))


def test_a_late_conflict_leads_the_chair_to_a_decision(chair, first, second, paper):
    first.submit(paper)
    second.submit(paper)
    chair.post("conflict-add", paper, person=first.member.pk)
    assert primary(chair.get("overview"))[0] == "Decide"
    assert paper.title in chair.get("conflicts", show="flagged").text
    chair.post("conflict-let-stand", paper, first.member)
    assert "Decide" not in primary(chair.get("overview"))
    chair.post("fresh-review", paper, reason="On second thought")
    chair.post("conflict-lift", paper, first.member)
    assert (Paper.objects.get().state, Conflict.objects.count()) == ("unassigned", 0)


def test_ticked_papers_are_edited_together(chair, survey, first, second):
    ticked = [add_paper(survey, f"Paper {number}").pk for number in range(3)][:2]
    assert "of 2 papers" in chair.post("assign-selected", paper=ticked).text
    for step, person, seats in (("assign", first, 2), ("fill", None, 4), ("conflict", first, 2), ("unassign", None, 0)):
        chair.post("assign-selected", paper=ticked, step=step, person=person.member.pk if person else "")
        assert Review.objects.seated().count() == seats


def test_a_member_is_replaced_removed_and_brought_back(chair, first, third, paper):
    chair.post("member-replace", first.member)
    assert third.review_of(paper).seat == 1
    assert not Membership.objects.get(pk=first.member.pk).takes_reviews
    chair.post("member-remove", first.member)
    assert first.get("overview").status_code == 404
    chair.post("member-restore", first.member)
    assert first.get("overview").status_code == 200


@pytest.mark.parametrize("value", ["", "-1", "9" * 30, "\0", "1.5", "999999"])
def test_nonsense_in_a_form_is_refused(chair, first, paper, value):
    data = dict.fromkeys(["person", "seat", "review", "account", "member", "paper", "role", "cap", "version"], value)
    for route, *args in (
        ("paper-seats", paper),
        ("conflict-add", paper),
        ("member", first.member),
        ("member-link", first.member),
        ("links-renew",),
        ("assign-selected",),
        ("settings",),
        ("survey-delete",),
    ):
        assert chair.post(route, *args, **data).status_code in (400, 404)
    for response in (chair.get("conflicts", member=value), chair.get("team", q=value, sort=value)):
        assert response.status_code == (400 if value == "\0" else 200)


def test_query_counts_do_not_grow(chair, survey, first, second, paper):
    def grow(numbers):
        for number in numbers:
            person = add_person(survey, f"Reader {number}")
            members.invite(chair.member, f"invited{number}@example.org")
            add_paper(survey, f"Staffed {number}", first, person)
            conflicts.add_many(chair.member, person.member, [paper.pk, add_paper(survey, f"Vacant {number}").pk])
            conflicts.declare(chair.member, add_paper(survey, f"Hidden {number}"))

    def counts():
        found = []
        for url in [*chair_pages(chair, first), chair.url("paper-seats", paper)]:
            with CaptureQueriesContext(connection) as queries:
                assert chair.client.get(url).status_code == 200
            found.append(len(queries))
        return found

    grow(range(1))
    assert chair.client
    few = counts()
    grow(range(1, 6))
    assert counts() == few


def test_a_paper_that_cannot_be_staffed_is_reported_once(survey, chair, first):
    add_paper(survey, "One Reviewer Short")
    html = chair.client.post(chair.url("assign"), follow=True).text
    assert "Filled 1 seat" in html
    assert html.count('class="notice warning"') == 1
