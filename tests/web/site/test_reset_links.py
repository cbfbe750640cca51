import io
import re

from django.core.management import call_command
from django.test import Client

from surveyapp.actions.site import accounts, rights
from surveyapp.models import SiteEvent
from tests.cast import words_of
from tests.forms import browser_of, opened

NOTICE = "made a link that resets your password"
NEW = "another made-up password"


def link_in(response):
    return re.search(r'value="http://[^/]+(/accounts/password/reset/key/[^"]+)"', response.text)[1]


def make(manager, person):
    return manager.client.post(f"/site/accounts/{person.user.pk}/reset-link/")


def acknowledge(browser, seen=None):
    seen = seen or browser.get("/accounts/record/").context["latest_link"]
    browser.post("/accounts/record/", {"seen": seen})


def test_a_link_is_recorded_and_told_to_its_owner_and_their_chairs(manager, chair, first, settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    assert NOTICE not in first.client.get("/").text
    link = link_in(make(manager, first))

    told = "Site Manager made a link that resets the password of First Reader"
    [letter] = mailoutbox
    assert letter.to == [first.user.email]
    assert told in letter.body
    assert link not in letter.body
    assert NOTICE in first.client.get("/").text
    assert told in first.client.get("/accounts/record/").text
    assert told in manager.client.get("/site/record/").text
    assert told not in chair.client.get("/accounts/record/").text
    assert "has a new reset link, which whoever runs the site made" in words_of(chair.get("history"))


def test_whoever_uses_the_link_cannot_hide_it_from_its_owner(manager, first):
    link, holder = link_in(make(manager, first)), Client()
    holder.post(holder.get(link).url, {"password1": NEW, "password2": NEW})
    assert "password1" not in Client().get(link, follow=True).text
    owner = Client()
    for browser in (holder, owner):
        browser.post("/accounts/login/", {"login": first.user.email, "password": NEW})
    acknowledge(holder)
    assert (NOTICE in holder.get("/").text, NOTICE in owner.get("/").text) == (False, True)


def test_a_page_left_open_does_not_acknowledge_a_later_link(manager, first):
    make(manager, first)
    seen = first.client.get("/accounts/record/").context["latest_link"]
    make(manager, first)
    acknowledge(first.client, seen)
    assert NOTICE in first.client.get("/").text


def test_a_reload_makes_no_second_link_and_shows_none_to_a_former_manager(manager, first):
    browser, page = browser_of(manager), f"/site/accounts/{first.user.pk}/"
    form = opened(browser, page)
    assert link_in(browser.post(f"{page}reset-link/", form)) == link_in(browser.post(f"{page}reset-link/", form))
    assert SiteEvent.objects.count() == 1
    rights.set_manager(manager.user.pk, False)
    assert browser.post(f"{page}reset-link/", form).status_code == 409


def test_no_link_for_oneself_or_for_a_disabled_account(manager, first):
    assert "use “Change password”" in make(manager, manager).text
    accounts.disable(manager.user, first.user.pk)
    assert "Enable it first" in make(manager, first).text


def test_the_command_is_recorded_too(first):
    call_command("reset_link", first.user.email, stdout=io.StringIO())
    assert "A command on the server made a link" in first.client.get("/accounts/record/").text
