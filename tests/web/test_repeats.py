"""A form that arrives twice is done once."""

import copy
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from surveyapp.actions.accounts import links, tokens
from surveyapp.actions.team import conflicts, members
from surveyapp.formats.checklist_toml import write_checklist
from surveyapp.models import Calibration, Invitation, Membership, Survey, Token, User
from tests.cast import PASSWORD, SMALL_CHECKLIST, run_jobs
from tests.forms import browser_of, opened

TOKENS = "/accounts/tokens/"


def test_a_reload_shows_the_same_token_and_a_new_form_makes_another(first):
    browser = browser_of(first)
    form = opened(browser, TOKENS, name="Notebook")
    answer = browser.post(TOKENS, form)
    browser.post("/accounts/digests/", opened(browser, TOKENS, digests="off"))
    assert browser.post(TOKENS, form).text == answer.text
    assert tokens.use(re.search(r"sr_[\w-]+", answer.text)[0]) == Token.objects.get()
    browser.post(TOKENS, opened(browser, TOKENS, name="Notebook"))
    browser.post(TOKENS, form | {"name": "Another"})
    assert Token.objects.count() == 3


def test_the_first_answer_is_not_stored_readably(first):
    browser = browser_of(first)
    secret = re.search(r"sr_[\w-]+", browser.post(TOKENS, opened(browser, TOKENS, name="Notebook")).text)[0]
    with connection.cursor() as cursor:
        cursor.execute("SELECT value FROM surveyapp_cache")
        stored = [b64decode(value) for (value,) in cursor.fetchall()]
    assert stored
    assert all(b"gAAAA" in value and secret.encode() not in value for value in stored)  # how Fernet tokens start


def test_a_second_click_waits_for_the_first(transactional_db, first):
    browser = browser_of(first)
    form = opened(browser, TOKENS, name="Notebook")

    def click(_):
        twin = Client(enforce_csrf_checks=True)
        twin.cookies = copy.deepcopy(browser.cookies)
        try:
            return twin.post(TOKENS, form).text
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(click, range(4)))) == 1
    assert Token.objects.count() == 1


@pytest.mark.parametrize("cookies_arrived", [False, True])
def test_creating_an_account_twice_signs_in(db, cookies_arrived):
    browser, link = browser_of(None), links.first_account_link()
    form = opened(browser, link, name="Ada", email="ada@example.org", password=PASSWORD)
    before = copy.deepcopy(browser.cookies)
    browser.post(link, form)
    if not cookies_arrived:
        browser.cookies = before
    assert browser.post(link, form)["Location"] == "/"
    assert browser.get("/").context["user"] == User.objects.get()
    assert browser.cookies["sessionid"]["httponly"]


def test_changing_the_password_twice_stays_signed_in(first):
    browser, address, new = browser_of(first), "/accounts/password/change/", "another long password"
    form = opened(browser, address, oldpassword=PASSWORD, password1=new, password2=new)
    before = copy.deepcopy(browser.cookies)
    browser.post(address, form)
    browser.cookies = before
    assert browser.post(address, form)["Location"] == "/"
    assert browser.get("/").status_code == 200


def test_creating_a_survey_twice_with_a_file_shows_no_error(first):
    browser = browser_of(first)
    form = opened(browser, "/new-survey/", name="Twice", checklist="benchmarking-flaws")

    def send(ending=""):
        file = SimpleUploadedFile("list.toml", (write_checklist(SMALL_CHECKLIST) + ending).encode())
        return browser.post("/new-survey/", form | {"file": file})

    assert send()["Location"] == send()["Location"] == "/surveys/twice/"
    assert Survey.objects.get(slug="twice").criteria.count() == 3
    assert send("# another file").status_code == 400


def test_a_double_click_starts_one_calibration_round(chair, first, second, paper):
    browser, address = browser_of(chair), chair.url("calibration-start")
    form = opened(browser, address, name="One", papers=paper.pk, members=[first.member.pk, second.member.pk])
    landings = {browser.post(address, form)["Location"] for _ in range(2)}
    assert landings == {chair.url("calibration", Calibration.objects.get())}


def test_a_reload_shows_the_invitation_links_and_mails_nothing_more(chair, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    browser, address = browser_of(chair), chair.url("invite")
    form = opened(browser, address, people="Ada Example <ada@example.org>", role="reviewer", send="on")
    one, other = (re.search(r"/join/([\w-]+)/", browser.post(address, form).text)[1] for _ in range(2))
    run_jobs()
    assert (one, len(mailoutbox)) == (other, 1)
    assert links.open_invitation(one).membership.email == "ada@example.org"


def test_a_refused_form_can_be_sent_again(chair):
    browser = browser_of(chair)
    form = opened(browser, "/new-survey/", name="Study", checklist="benchmarking-flaws")
    assert browser.post("/new-survey/", form).status_code == 400
    Survey.objects.update(slug="moved")
    assert browser.post("/new-survey/", form)["Location"] == "/surveys/study/"


def test_close_reopen_close_from_one_page_closes(chair):
    browser = browser_of(chair)
    form = opened(browser, chair.url("settings"))
    for route in ("survey-close", "survey-close", "survey-reopen", "survey-close"):
        assert browser.post(chair.url(route), form).status_code == 302
    assert Survey.objects.get().closed_at


@pytest.mark.parametrize("change", ["none", "demoted", "removed", "conflict", "signed out", "another browser"])
def test_links_are_shown_again_only_to_who_may_still_see_them(chair, paper, change):
    browser, address = browser_of(chair), chair.url("links-renew")
    form = opened(browser, chair.url("team"), member=members.invite(chair.member, "ada@example.org").member.pk)
    link = re.search(r"/join/[\w-]+/", browser.post(address, form).text)[0]
    issued, mine = Invitation.objects.get(), Membership.objects.filter(pk=chair.member.pk)
    match change:
        case "demoted":
            mine.update(role="reviewer")
        case "removed":
            mine.update(removed_at=issued.expires_at)
        case "conflict":
            conflicts.declare(chair.member, paper)
        case "signed out":
            browser.session.delete()
        case "another browser":
            browser = browser_of(chair)
    assert (link in browser.post(address, form).text) is (change == "none")
    assert Invitation.objects.get() == issued


def test_a_post_that_no_page_rendered_is_done_each_time(first):
    for _ in range(2):
        first.client.post(TOKENS, {"name": "Notebook"})
    assert Token.objects.count() == 2
