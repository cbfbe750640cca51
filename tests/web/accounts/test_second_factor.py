import io
import re

import pytest
from allauth.socialaccount.models import SocialAccount
from django.core.management import CommandError, call_command
from django.test import Client

from surveyapp.actions.accounts import links, tokens
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.errors import Refused
from surveyapp.models import Survey, User
from tests.blinding.walk import routes
from tests.cast import SMALL_CHECKLIST, add_user
from tests.signing_in import app_code, give_second_factor, who, with_password


@pytest.fixture
def required(survey):
    Survey.objects.filter(pk=survey.pk).update(require_second_factor=True)


def turn_on(browser):
    key = re.search(r'id="key" value="(\w+)"', browser.get("/accounts/second-factor/on/").text)[1]
    return browser.post("/accounts/second-factor/on/", {"code": app_code(key)}, follow=True)


def gives_code(user, code):
    browser = with_password(user.email)
    assert who(browser) is None
    browser.post("/accounts/login/code/", {"code": code})
    return who(browser) == user.email


def script(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def test_turning_it_on_takes_a_code_and_signs_other_browsers_out(first):
    assert first.client.get("/accounts/second-factor/on/").url.startswith("/accounts/reauthenticate/")
    browser = with_password(first.user.email)
    assert "That code is wrong" in browser.post("/accounts/second-factor/on/", {"code": "1"}).text
    assert who(first.client) == first.user.email
    codes = re.findall(r"(\d{8})&#10;", turn_on(browser).text)
    assert len(codes) == 10
    assert browser.get("/accounts/second-factor/codes/file/").text.split() == codes
    assert (who(browser), who(first.client)) == (first.user.email, None)
    browser.post("/accounts/second-factor/off/")
    assert who(with_password(first.user.email)) == first.user.email


def test_each_code_works_once(first):
    recovery = give_second_factor(first.user)
    for code in (app_code(), recovery[0]):
        assert gives_code(first.user, code)
        assert not gives_code(first.user, code)


def test_guessing_codes_is_cut_off(first):
    give_second_factor(first.user)
    browser = with_password(first.user.email)
    for _ in range(5):
        browser.post("/accounts/login/code/", {"code": "1"})
    assert "Wait five minutes" in browser.post("/accounts/login/code/", {"code": "1"}).text
    assert not gives_code(first.user, app_code())


def test_a_form_without_a_code_asks_again(first):
    give_second_factor(first.user)
    assert 'name="code"' in with_password(first.user.email).post("/accounts/login/code/", follow=True).text


def test_a_reset_link_does_not_get_past_it(client, first):
    give_second_factor(first.user)
    call_command("reset_link", first.user.email, stdout=(out := io.StringIO()))
    form, new = client.get(re.search(r"/accounts/\S+", out.getvalue())[0]).url, "a fresh long password"
    client.post(form, {"password1": new, "password2": new}, follow=True)
    browser = with_password(first.user.email, new)
    assert (who(client), who(browser)) == (None, None)
    browser.post("/accounts/login/code/", {"code": app_code()})
    assert who(browser) == first.user.email


def test_a_chair_needs_one_to_require_it(chair):
    with pytest.raises(Refused, match="your own second factor"):
        lifecycle.change_settings(chair.member, version=1, require_second_factor=True)
    give_second_factor(chair.user)
    chair.post("settings", name="Study", require_second_factor="on", version=1)
    assert lifecycle.copy_set_up(chair.member, "next", "Next").survey.require_second_factor


def test_a_member_is_shut_out_until_they_have_one(first, paper, required):
    browser = with_password(first.user.email)
    create_survey(first.user, "other", SMALL_CHECKLIST)
    home = browser.get("/").text
    assert paper.title not in home
    assert "need a second factor to open" in home
    assert "Set it up" in browser.get("/surveys/study/").text
    assert browser.get("/surveys/other/").status_code == 200
    turn_on(browser)
    assert paper.title in browser.get("/surveys/study/work/").text
    browser.post("/accounts/second-factor/off/")
    assert browser.get("/surveys/study/work/").status_code == 403


def test_the_team_page_marks_who_is_shut_out(chair, first, second):
    give_second_factor(chair.user)
    give_second_factor(first.user)
    assert "Needs a second factor" not in chair.get("team").text
    Survey.objects.update(require_second_factor=True)
    assert re.findall(r">([^<]+)</a>\s*<span[^>]+>Needs a second factor", chair.get("team").text) == ["Other Reader"]


def test_an_outsider_does_not_learn_that_the_survey_exists(client, required):
    client.force_login(add_user("Out Sider"))
    assert client.get("/surveys/study/").status_code == 404


def test_a_form_left_open_is_handed_back(chair, required):
    refused = chair.post("settings", name="Study", description="Words worth keeping", version=1)
    assert refused.status_code == 403
    assert "Words worth keeping" in refused.text


@pytest.mark.slow
def test_every_route_of_the_survey_is_shut(chair, required):
    answered = {}
    for template, names in routes():
        if "slug" in names:
            url = "/" + template % (dict.fromkeys(names, "1") | {"slug": "study"})
            for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
                response = chair.client.generic(method, url)
                if response.status_code != 405:
                    answered[method, template] = response.status_code == 403 and "second factor" in response.text
    assert len(answered) > 200
    assert [key for key, is_shut in answered.items() if not is_shut] == []


def test_only_a_token_made_with_it_opens_the_survey(first, survey):
    earlier = script(tokens.create(first.user, "Earlier"))
    assert earlier.get("/api/v1/surveys/study/").status_code == 200
    Survey.objects.update(require_second_factor=True)
    assert first.client.post("/accounts/tokens/", {"name": "Refused"}).status_code == 403
    assert first.user.tokens.count() == 1
    give_second_factor(first.user)
    later = script(tokens.create(first.user, "Later"))
    assert "make a new token" in earlier.get("/api/v1/surveys/study/").json()["message"]
    assert later.get("/api/v1/surveys/study/").json()["require_second_factor"]
    assert ["study" in each.get("/api/v1/surveys/").text for each in (earlier, later)] == [False, True]
    assert first.client.get("/accounts/tokens/").text.count("Not for surveys that require") == 1


def test_a_token_without_it_does_not_spend_an_invitation(client, survey, required):
    link = links.issue_link(survey.members.create(name="Invited", role="reviewer"))
    outsider = script(tokens.create(add_user("Out Sider"), "Script"))
    assert outsider.post("/api/v1/join/", {"link": link}, "application/json").status_code == 403
    assert client.get(link).status_code == 200


def test_a_command_removes_a_lost_one_and_says_so(first, survey):
    give_second_factor(first.user)
    assert who(first.client)
    call_command("remove_second_factor", first.user.email, stdout=io.StringIO())
    assert who(first.client) is None
    assert who(with_password(first.user.email)) == first.user.email
    assert survey.events.filter(kind="second-factor-removed", actor=first.member).exists()
    assert "removed the second factor" in first.user.site_events.get().sentence
    with pytest.raises(CommandError, match="has no second factor"):
        call_command("remove_second_factor", first.user.email)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_restore_under_another_secret_key_keeps_the_ways_in(tmp_path, settings):
    user = add_user("Kept Reader")
    recovery = give_second_factor(user)
    SocialAccount.objects.create(user=user, provider="https://login.example.org", uid="kept")
    call_command("backup", str(tmp_path / "out.zip"), stdout=io.StringIO())
    User.objects.all().delete()
    settings.SECRET_KEY = "another made-up key " * 3
    call_command("restore", str(tmp_path / "out.zip"), stdout=io.StringIO())
    assert gives_code(user, app_code())
    assert gives_code(user, recovery[0])
    assert SocialAccount.objects.get(uid="kept").user == user
