"""A connection's token is written and read here, and nowhere else."""

import re
from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

from surveyapp.errors import Refused
from surveyapp.models import Connection, SiteToken

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def keep(connection: Connection, token: str) -> None:
    token = token.strip()
    if not re.fullmatch(r"[!-~]{1,1000}", token):
        raise Refused("The token is empty, too long, or has a space or a special character. Copy it again.")
    forget(connection)
    sealed = _cipher(connection).encrypt(token.encode()).decode()
    SiteToken.objects.create(connection=connection, user=connection.member.user, sealed=sealed)


def forget(connection: Connection) -> None:
    SiteToken.objects.filter(connection=connection).delete()


def read(connection: Connection) -> str:
    """Empty after a restore, with another SECRET_KEY, and once its giver is no chair or cannot sign in."""
    from cryptography.fernet import InvalidToken

    stored = SiteToken.objects.usable().filter(connection=connection).first()
    try:
        return _cipher(connection).decrypt(stored.sealed).decode() if stored else ""
    except InvalidToken:
        return ""


def required(connection: Connection) -> str:
    if token := read(connection):
        return token
    raise Refused(f"{connection} has no token that may be used. A chair must connect it again.")


def _cipher(connection: Connection) -> "Fernet":
    """The key depends on the address, so a token cannot be opened for another site."""
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(salted_hmac("HotCRP token", connection.site, algorithm="sha256").digest()))
