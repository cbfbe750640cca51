"""Sending forms as a browser without JavaScript does."""

import html
import re

from django.test import Client


def browser_of(person):
    browser = Client(enforce_csrf_checks=True)
    if person:
        browser.force_login(person.user)
    return browser


def opened(browser, page, /, **values):
    """These values, with the token of a freshly opened page."""
    return {"csrfmiddlewaretoken": hidden_fields(browser.get(page))["csrfmiddlewaretoken"], **values}


def hidden_fields(response):
    found = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', response.text)
    return {name: html.unescape(value) for name, value in found}
