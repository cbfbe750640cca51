"""Against a real provider on loopback."""

import re
from dataclasses import replace

import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.test import Client

from surveyapp.actions.accounts import links
from surveyapp.models import Invitation, User
from tests.mail_server import wait_for_mail
from tests.signing_in import app_code, give_second_factor, running_provider, who, with_password

NEWCOMER = {"name": "New Reader", "email": "new@example.org"}
NEW_PASSWORD = {"password1": "a fresh long password", "password2": "a fresh long password"}


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running, db, settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # the provider's own rule against plain HTTP
    settings.OIDC = running.settings
    return running


@pytest.fixture
def link(survey):
    return links.issue_link(survey.members.create(name="new@example.org", email="new@example.org", role="reviewer"))


@pytest.fixture
def newcomer(provider, link):
    provider.knows("new", **NEWCOMER, email_verified=True)
    browser = Client()
    provider.visit(browser, "new", next=link)
    browser.post("/accounts/sso/join/", NEWCOMER)
    return browser


def connect(provider, person, subject):
    return provider.visit(with_password(person.user.email), subject, "/accounts/sso/connect/")


def test_without_a_provider_the_pages_offer_none(client, link):
    assert "/sso/" not in client.get("/accounts/login/").text + client.get(link).text
    assert "no single sign-on" in client.post("/accounts/sso/login/").text


def test_an_invited_person_joins_and_signs_in_again(provider, client, link, survey):
    provider.knows("s1", name="Nova Reader", email="Nova@example.org", email_verified=True, phone="555")
    assert "Continue with Example University" in client.get(link).text
    form = provider.visit(client, "s1", next=link).text
    assert 'value="Nova Reader"' in form
    assert 'value="nova@example.org"' in form
    assert 'name="password"' not in form
    joined = client.post("/accounts/sso/join/", {"name": "Nova Reader", "email": "nova@example.org"})
    assert joined.url == "/surveys/study/"
    assert survey.members.get(email="new@example.org").user.email == who(client) == "nova@example.org"
    assert client.get(link).status_code == 404
    assert "555" not in str(SocialAccount.objects.get().extra_data)
    assert not SocialToken.objects.exists()

    provider.knows("s1", email="moved@example.org")
    later = Client()
    assert provider.visit(later, "s1", next="/surveys/study/work/").request["PATH_INFO"] == "/surveys/study/work/"
    assert who(later) == "nova@example.org"


@pytest.mark.parametrize("origin", ["", "/join/made-up/", "/surveys/study/"])
def test_joining_needs_an_invitation(provider, client, link, origin):
    provider.knows("s2", **NEWCOMER, email_verified=True)
    assert provider.visit(client, "s2", next=origin).status_code == 403
    client.post("/accounts/sso/join/", NEWCOMER)
    assert not User.objects.filter(email=NEWCOMER["email"]).exists()


def test_an_invitation_withdrawn_meanwhile_makes_no_account(provider, client, link):
    provider.visit(client, "s3", next=link)
    Invitation.objects.all().delete()
    assert "no longer works" in client.post("/accounts/sso/join/", NEWCOMER).text
    assert not User.objects.filter(email=NEWCOMER["email"]).exists()


@pytest.mark.parametrize("verified", [False, True])
def test_an_address_at_the_provider_opens_no_account(provider, client, first, link, verified):
    provider.knows("s4", email=first.user.email, email_verified=verified)
    assert "No account here is connected" in provider.visit(client, "s4").text
    provider.visit(client, "s4", next=link)
    refused = client.post("/accounts/sso/join/", {"name": "Somebody", "email": first.user.email})
    assert "already an account" in refused.text
    assert who(client) is None
    assert not SocialAccount.objects.exists()
    assert client.get(link).status_code == 200


def test_an_account_is_connected_by_its_owner_and_disconnected(provider, client, first, second):
    assert first.client.post("/accounts/sso/connect/").url.startswith("/accounts/reauthenticate/")
    assert "Your account is connected." in connect(provider, first, "s5").text
    assert "opens another account" in connect(provider, second, "s5").text
    provider.visit(client, "s5")
    assert who(client) == first.user.email
    client.post("/accounts/sso/", {"account": SocialAccount.objects.get().pk})
    assert provider.visit(Client(), "s5").status_code == 403


def test_the_same_id_at_another_provider_is_somebody_else(provider, client, first):
    SocialAccount.objects.create(user=first.user, provider="https://earlier.example.org", uid="s6")
    assert provider.visit(client, "s6").status_code == 403


def test_the_second_factor_is_still_asked(provider, client, first):
    connect(provider, first, "s7")
    give_second_factor(first.user)
    assert "Enter your code" in provider.visit(client, "s7").text
    assert who(client) is None
    client.post("/accounts/login/code/", {"code": app_code()})
    assert who(client) == first.user.email


def test_a_disabled_account_stays_shut(provider, client, newcomer):
    User.objects.filter(email=NEWCOMER["email"]).update(is_active=False)
    provider.visit(client, "new")
    assert "_auth_user_id" not in client.session


def test_an_answer_works_once_and_in_the_browser_that_asked(provider, client, newcomer):
    answer, other = provider.answer(client, "new"), Client()
    assert "began in another browser" in other.get(answer).text
    assert who(other) is None
    client.get(answer)
    assert who(client) == NEWCOMER["email"]
    assert client.get(answer).status_code == 400


def test_declining_and_an_outage_are_explained(provider, client, settings):
    assert provider.visit(client, None).status_code == 400
    settings.OIDC = replace(provider.settings, issuer=f"{provider.address}/nothing-here")
    failed = client.post("/accounts/sso/login/")
    assert failed.status_code == 502
    assert "does not answer" in failed.text


def test_an_account_without_a_password_confirms_at_the_provider(provider, newcomer, settings):
    identity = {"account": SocialAccount.objects.get().pk}
    assert "Set a password first" in newcomer.post("/accounts/sso/", identity).text
    session = newcomer.session
    session["signed_in_at"] -= 3600
    session.save()
    assert "Confirm with Example University" in newcomer.get("/accounts/password/set/", follow=True).text
    assert "Set a password</h1>" in provider.visit(newcomer, "new", next="/accounts/password/set/").text
    newcomer.post("/accounts/password/set/", NEW_PASSWORD)
    assert who(with_password(NEWCOMER["email"], NEW_PASSWORD["password1"])) == NEWCOMER["email"]


def test_an_account_without_a_password_gets_no_reset_link_by_mail(client, newcomer, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    client.post("/accounts/password/reset/", {"email": NEWCOMER["email"]})
    wait_for_mail()
    assert "It has none" in mailoutbox[0].body
    assert "/key/" not in mailoutbox[0].body


@pytest.mark.parametrize("verified", [False, True])
def test_a_reset_keeps_only_an_identity_that_owns_the_address(provider, client, first, settings, mailoutbox, verified):
    provider.knows("s8", email=first.user.email, email_verified=verified)
    connect(provider, first, "s8")
    settings.MAIL_IS_SET_UP = True
    client.post("/accounts/password/reset/", {"email": first.user.email})
    wait_for_mail()
    client.post(client.get(re.search(r"http://\S+", mailoutbox[0].body)[0]).url, NEW_PASSWORD)
    assert SocialAccount.objects.exists() is verified
