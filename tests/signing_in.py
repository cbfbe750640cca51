"""Signing in as a browser does: with a password, an authenticator app, or a real OpenID Connect provider."""

import html
import re
import time
from base64 import b32decode
from contextlib import contextmanager

import requests
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor import totp
from django.test import Client

from surveyapp.environment import OpenIdProvider
from tests.cast import PASSWORD

APP_KEY = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"  # made up


def app_code(key=APP_KEY):
    """What an authenticator app shows, by another library than the one that checks it."""
    return totp.TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()


def give_second_factor(user):
    """Returns the recovery codes. Unlike the page, it leaves the person's sessions alone."""
    TOTP.activate(user, APP_KEY)
    return RecoveryCodes.activate(user).get_unused_codes()


def with_password(email, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": email, "password": password})
    return client


def who(client):
    """The address of the account that this browser is signed in to."""
    return client.get("/api/v1/me/").json().get("email")


class Provider:
    def __init__(self, address):
        self.address = address
        self.settings = OpenIdProvider(address, "second-reader", "a made-up secret", "Example University")
        self.http = requests.Session()
        self.http.trust_env = False

    def knows(self, subject, **claims):
        self.http.put(f"{self.address}/users/{subject}", json=claims).raise_for_status()

    def answer(self, client, subject, start="/accounts/sso/login/", **form):
        """The address that the provider sends the browser back to. With no subject, the person declines."""
        target = re.search(r'url=([^"]+)"', client.post(start, form).text)[1]
        choice = {"sub": subject} if subject else {"action": "deny"}
        answer = self.http.post(html.unescape(target), data=choice, allow_redirects=False)
        assert answer.is_redirect, answer.text
        return answer.headers["Location"]

    def visit(self, client, subject, start="/accounts/sso/login/", **form):
        return client.get(self.answer(client, subject, start, **form), follow=True)


@contextmanager
def running_provider():
    from oidc_provider_mock import run_server_in_thread  # slow to import

    with run_server_in_thread() as server:
        yield Provider(f"http://localhost:{server.server_port}")
