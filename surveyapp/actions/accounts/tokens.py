"""Personal tokens for the API."""

import secrets

from django.utils import timezone

from surveyapp import access
from surveyapp.actions.accounts.links import hashed
from surveyapp.db import long_writes
from surveyapp.errors import Refused
from surveyapp.models import Token, User
from surveyapp.text import storable

PREFIX = "sr_"  # lets people and secret scanners recognize one
MAX_NAME = 100


def create(user: User, name: str, *, read_only: bool = False) -> str:
    """Returns the secret, which is known only now."""
    if survey := access.requiring_second_factor(user).first():
        access.require_second_factor(user, survey)
    if not 1 <= len(name := storable(name).strip()) <= MAX_NAME:
        raise Refused(f"Give the token a name of 1 to {MAX_NAME} characters.")
    secret = PREFIX + secrets.token_urlsafe(32)
    user.tokens.create(name=name, secret_hash=hashed(secret), read_only=read_only)
    return secret


def revoke(user: User, token_id: int) -> None:
    access.one_or_404(user.tokens.all(), pk=token_id).delete()


def use(secret: str) -> Token | None:
    """The token with this secret. Only the day of use is kept, so that reading need not wait to write."""
    token = Token.objects.select_related("user").filter(secret_hash=hashed(secret), user__is_active=True).first()
    if token is None:
        return None
    token.user.token_in_use = token
    if token.last_used_on != (today := timezone.localdate()):
        with long_writes.unless_held_up():
            Token.objects.filter(pk=token.pk).update(last_used_on=today)
    return token
