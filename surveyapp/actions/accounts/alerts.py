"""Telling people by mail that the way into their account has changed."""

from functools import partial

from django.conf import settings
from django.db import transaction

from surveyapp.actions import mail


def send(address: str, what_happened: str) -> None:
    """One attempt, after the change is committed."""
    if settings.MAIL_IS_SET_UP:
        letter = mail.letter(address, "Your account has changed", "mail/alert.txt", what_happened=what_happened)
        transaction.on_commit(partial(mail.send_in_background, letter))
