"""What every form does on a double click, a reload and an expired sign-in."""

import time

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from surveyapp.actions.accounts import tokens
from surveyapp.models import Token
from tests.cast import PASSWORD


def test_a_double_click_and_a_reload_make_one_token(open_as, first, monkeypatch):
    create = tokens.create
    monkeypatch.setattr(tokens, "create", lambda *args, **options: (time.sleep(1), create(*args, **options))[1])
    page = open_as(first, "/accounts/tokens/")
    page.get_by_label("Name").fill("Notebook")
    page.context.add_cookies([{"name": "csrftoken", "value": "aZ09" * 8, "domain": "localhost", "path": "/"}])
    page.get_by_role("button", name="Make a token").evaluate("b => { b.click(); setTimeout(() => b.click(), 300) }")
    secret = page.locator("#secret").input_value()
    page.reload()
    expect(page.locator("#secret")).to_have_value(secret)
    assert tokens.use(secret) == Token.objects.get()


def test_a_form_comes_back_after_the_sign_in_expired(open_as, first, violations):
    page = open_as(first, "/accounts/tokens/")
    page.get_by_label("Name").fill("Notebook")
    Session.objects.all().delete()
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("status")).to_contain_text("“Make a token” was not done")
    page.get_by_label("E-mail address").fill(first.user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("What you wrote")).to_have_value("Notebook")
    assert violations(page) == []
    page.get_by_role("button", name="Send it again").click()
    expect(page.locator("#secret")).to_be_visible()
    assert Token.objects.get().name == "Notebook"
