import re
from datetime import timedelta

import pytest
from django.utils import timezone

from surveyapp.actions.accounts import links
from surveyapp.models import Invitation, User
from tests.cast import PASSWORD, add_user
from tests.mail_server import wait_for_mail

NEWCOMER = {"name": "New Reader", "email": "New@example.org", "password": PASSWORD}


@pytest.fixture
def invited(survey):
    return survey.members.create(name="new@example.org", email="new@example.org", role="reviewer")


def signs_in(client, email, password=PASSWORD):
    return client.post("/accounts/login/", {"login": email, "password": password}).status_code == 302


def test_the_first_link_makes_one_account(db, client):
    earlier, link = links.first_account_link(), links.first_account_link()
    assert client.get(earlier).status_code == 404
    assert "Welcome, New Reader" in client.post(link, NEWCOMER, follow=True).text
    assert client.get(link).status_code == 404
    assert links.first_account_link() is None
    client.logout()
    assert signs_in(client, "new@EXAMPLE.org")


def test_there_is_no_open_sign_up(db, client):
    assert client.get("/accounts/signup/").status_code == 404


def test_an_invitation_is_used_once(client, invited):
    link = links.issue_link(invited)
    assert client.post(link, NEWCOMER).url == "/surveys/study/"
    invited.refresh_from_db()
    assert invited.user.name == "New Reader"
    assert client.get(link).status_code == 404


def test_an_invitation_expires(client, invited):
    link = links.issue_link(invited)
    assert client.get(link).status_code == 200
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(link, NEWCOMER).status_code == 404


def test_a_refused_sign_up_keeps_the_link(client, invited):
    link = links.issue_link(invited)
    user = add_user("Old Hand")
    assert "too common" in client.post(link, {**NEWCOMER, "password": "password"}).text
    assert "already an account" in client.post(link, {**NEWCOMER, "email": user.email.upper()}).text
    client.force_login(user)
    client.post(link)
    invited.refresh_from_db()
    assert invited.user == user


def test_guessing_passwords_is_cut_off(client, first):
    for _ in range(5):
        assert not signs_in(client, first.user.email, "a wrong guess")
    assert not signs_in(client, first.user.email)


def test_a_password_can_be_changed(client, first):
    new = "another long password"
    assert "New password again" in first.client.get("/accounts/password/change/").text
    data = {"oldpassword": PASSWORD, "password1": new, "password2": new}
    assert first.client.post("/accounts/password/change/", data).url == "/"
    assert signs_in(client, first.user.email, new)


def test_a_password_can_be_reset_by_mail(client, first, settings, mailoutbox):
    assert "sends no mail" in client.get("/accounts/password/reset/").text
    settings.MAIL_IS_SET_UP = True
    assert "Send me a link" in client.get("/accounts/password/reset/").text
    for address in ("nobody@example.org", first.user.email):
        assert client.post("/accounts/password/reset/", {"email": address}, follow=True).status_code == 200
    wait_for_mail()
    assert [mail.to for mail in mailoutbox] == [[first.user.email]]
    assert mailoutbox[0].subject == "[Second Reader] Reset your password"
    link = re.search(r"http://\S+", mailoutbox[0].body)[0]
    form_url = client.get(link).url
    assert "Choose a new password</h1>" in client.get(form_url).text
    client.post(form_url, {"password1": "a fresh long password", "password2": "a fresh long password"})
    assert "This link no longer works" in client.get(link, follow=True).text
    assert signs_in(client, first.user.email, "a fresh long password")


@pytest.mark.parametrize("demo", [False, True])
def test_one_click_sign_in_exists_only_in_the_demo(db, client, settings, demo):
    settings.DEMO = demo
    User.objects.create_user("chair@example.org", "Chair")
    assert ("Reviewer 2" in client.get("/accounts/login/").text) is demo
    assert client.post("/accounts/demo/", {"person": "Chair"}).status_code == (302 if demo else 404)


def test_a_script_is_told_when_it_is_signed_out(db, client):
    assert client.get("/").status_code == 302
    assert client.get("/", headers={"HX-Request": "true"}).status_code == 401
