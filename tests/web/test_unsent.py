"""A form whose sign-in or CSRF token has expired comes back."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveyapp.models import Conflict, Token
from tests.cast import PASSWORD, words_of
from tests.forms import browser_of, hidden_fields, opened

TOKENS = "/accounts/tokens/"
FROM_HERE = {"Origin": "http://testserver", "Referer": f"http://testserver{TOKENS}"}


def sign_in(browser, person, address):
    form = opened(browser, address, login=person.user.email, password=PASSWORD)
    return browser.post(address, form, follow=True)


def test_after_signing_in_the_form_comes_back_and_can_be_sent(first):
    browser = browser_of(first)
    form = opened(browser, TOKENS, name="<b>heron</b>", pressed_button="Make a token")
    browser.session.delete()
    sign_in_page = browser.post(TOKENS, form, headers=FROM_HERE).url
    assert "“Make a token” was not done, because you were signed out" in browser.get(sign_in_page).text
    page = sign_in(browser, first, sign_in_page)
    assert "“Make a token” was not done, and nothing was saved" in words_of(page)
    assert "readonly>&lt;b&gt;heron&lt;/b&gt;</textarea>" in page.text
    assert f'href="{FROM_HERE["Referer"]}">Back to the page' in page.text
    assert not Token.objects.exists()

    address = page.redirect_chain[-1][0]
    assert "heron" not in first.client.get(address).text  # in another browser
    assert "heron" in browser.get(address).text
    browser.post(TOKENS, hidden_fields(page))
    assert Token.objects.get().name == "<b>heron</b>"
    assert "No form waits here" in browser.get(address).text


def test_taking_back_and_declaring_a_conflict_survive_an_expired_sign_in(first, paper):
    browser, review = browser_of(first), first.review_of(paper)
    first.submit(paper)

    def send_across_sign_in(address):
        form = opened(browser, first.url("review", review))
        browser.session.delete()
        page = sign_in(browser, first, browser.post(address, form).url)
        assert "What you sent was not done" in words_of(page)
        assert browser.post(address, hidden_fields(page)).status_code == 302

    send_across_sign_in(first.url("take-back", review))
    assert first.review_of(paper).submitted_at is None
    send_across_sign_in(first.url("conflict-declare", paper))
    assert Conflict.objects.get().member == first.member


@pytest.mark.parametrize("field", ["oldpassword", "file"])
def test_passwords_and_files_are_not_kept(first, field):
    browser = browser_of(first)
    value = SimpleUploadedFile("a.txt", b"heron") if field == "file" else "heron 41"
    form = opened(browser, TOKENS, name="Egret", **{field: value})
    browser.session.delete()
    page = sign_in(browser, first, browser.post(TOKENS, form).url).text
    assert "Egret" in page
    assert "Files and passwords are not kept" in page
    assert "heron" not in page
    assert "Send it again" not in page


def test_a_stale_token_hands_the_form_back(first):
    browser = browser_of(first)
    form = opened(browser, TOKENS, name="heron")
    browser.cookies["csrftoken"] = "x" * 32
    page = browser.post(TOKENS, form, headers=FROM_HERE)
    assert (page.status_code, Token.objects.count()) == (403, 0)
    assert "readonly>heron</textarea>" in page.text
    browser.post(TOKENS, hidden_fields(page))
    assert Token.objects.get().name == "heron"


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", None])
def test_the_form_of_another_site_gets_no_button(first, origin):
    headers = {"Referer": "https://elsewhere.example/"} | ({"Origin": origin} if origin else {})
    page = browser_of(first).post(TOKENS, {"name": "heron"}, headers=headers)
    assert page.status_code == 403
    assert "Send it again" not in page.text
    assert "elsewhere" not in page.text


def test_a_script_is_told_of_a_stale_token(first):
    answer = browser_of(first).post(TOKENS, headers={"HX-Request": "true"})
    assert answer.status_code == 403
    assert "not done" in answer.json()["message"]


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_a_late_answer_to_an_ended_session_does_not_sign_out_the_next(first, headers):
    browser = browser_of(first)
    browser.session.delete()
    answer = browser.get(TOKENS, headers=headers)
    assert answer.status_code in (302, 401)
    assert "sessionid" not in answer.cookies


def test_signing_out_deletes_the_cookie(first):
    assert first.client.post("/accounts/logout/").cookies["sessionid"]["max-age"] == 0


def test_opening_the_address_of_a_button_gives_a_page(chair):
    page = chair.get("survey-close")
    assert page.status_code == 405
    assert "Nothing was done" in page.text
