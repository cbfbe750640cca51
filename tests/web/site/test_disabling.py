import pytest
from django.http import Http404
from django.test import Client

from surveyapp.actions import assignments
from surveyapp.actions.accounts import tokens
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.site import accounts, rights
from surveyapp.errors import Refused
from surveyapp.exports import exporting
from surveyapp.models import Connection, SiteEvent, SiteToken
from surveyapp.queries.assignments import plan
from surveyapp.queries.outcomes.disputes import disputed_papers, needs_chair
from tests.cast import PASSWORD, add_paper, outcome, run_jobs, words_of


def act(manager, what, person):
    return manager.client.post(f"/site/accounts/{person.user.pk}/{what}/")


def sign_in(person):
    return Client().post("/accounts/login/", {"login": person.user.email, "password": PASSWORD}).url


def test_sessions_and_tokens_stop_at_once_and_do_not_come_back(manager, first, paper):
    script = Client(headers={"Authorization": f"Bearer {tokens.create(first.user, 'Script')}"})
    left_open = Client()
    left_open.force_login(first.user)
    review = first.answer(paper, note="heron-41")
    assert (script.get("/api/v1/me/").status_code, first.client.get("/").status_code) == (200, 200)

    for _ in range(2):
        act(manager, "disable", first)
    assert (script.get("/api/v1/me/").status_code, first.client.get("/").status_code) == (401, 302)
    assert "This account is disabled" in Client().get(sign_in(first)).text

    act(manager, "enable", first)
    assert (script.get("/api/v1/me/").status_code, left_open.get("/").status_code) == (401, 302)
    assert sign_in(first) == "/"
    first.user.refresh_from_db()
    first.client.force_login(first.user)
    assert "heron-41" in first.get("review", review).text
    assert [event.sentence for event in SiteEvent.objects.order_by("pk")] == [
        "Site Manager disabled the account of First Reader",
        "Site Manager enabled the account of First Reader again",
    ]


def test_a_waiting_job_and_a_hotcrp_token_stop_too(manager, chair):
    job = exporting.start(chair.member, "full")
    connection = Connection.objects.create(member=chair.member, venue="A", year=2015, site="https://example.org/")
    SiteToken.objects.create(connection=connection, user=chair.user, sealed="made up")
    act(manager, "disable", chair)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, SiteToken.objects.count()) == ("failed", 0)


def test_chairs_are_shown_whom_to_replace_and_give_them_no_more(manager, chair, first, second, third, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    assert not disputed_papers(chair.member).filter(needs_chair())
    assert "Account disabled" not in chair.get("team").text

    act(manager, "disable", first)
    assert list(disputed_papers(chair.member).filter(needs_chair())) == [paper]
    assert "Account disabled" in chair.get("team").text
    dispute = outcome(paper, "B4")
    reconciling.decide(chair.member, dispute, "flawed", "They cannot meet.", version=dispute.version)
    assert outcome(paper, "B4").how == "chair"
    vacant = add_paper(chair.survey, "Vacant")
    assert {seat.reviewer_id for seat in plan(chair.member).seats} == {second.member.pk, third.member.pk}
    assert assignments.assign_many(chair.member, [vacant.pk], first.member).skipped.total() == 1


def test_a_disabled_arbiter_leaves_the_dispute_to_a_chair(manager, chair, first, second, third, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    dispute = outcome(paper, "B4")
    reconciling.call_arbiter(first.member, dispute, "", version=dispute.version)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    act(manager, "disable", third)
    assert list(disputed_papers(chair.member).filter(needs_chair())) == [paper]
    with pytest.raises(Refused):
        reconciling.appoint_arbiter(chair.member, paper, third.member)


def test_the_manager_is_warned_of_a_last_chair_before_and_after(manager, chair):
    page = f"/site/accounts/{chair.user.pk}/"
    assert "They are the last chair of “A made-up study”" in words_of(manager.client.get(page))
    assert "add_chair" not in manager.client.get("/site/").text
    act(manager, "disable", chair)
    assert "surveyapp add_chair study" in manager.client.get("/site/").text


def test_a_manager_is_always_left(manager, chair):
    assert "cannot disable your own account" in act(manager, "disable", manager).text
    rights.set_manager(chair.user.pk, True)
    chair.user.refresh_from_db()
    accounts.disable(manager.user, chair.user.pk)
    with pytest.raises(Http404):  # a request that began before
        accounts.disable(chair.user, manager.user.pk)


def test_the_demo_says_why_a_button_does_not_sign_in(manager, chair, client, settings):
    settings.DEMO = True
    type(chair.user).objects.filter(pk=chair.user.pk).update(email="chair@example.org")
    act(manager, "disable", chair)
    assert "This account is disabled" in client.post("/accounts/demo/", {"person": "Chair"}, follow=True).text
