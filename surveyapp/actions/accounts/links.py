"""Accounts come only from single-use links: the instance's first, and invitations."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveyapp.models import Invitation, Membership, User

LINK_LIFETIME = timedelta(days=14)
MAX_ADDRESS = 254


@transaction.atomic
def issue_link(membership: Membership | None) -> str:
    """A fresh link's path. Earlier links for the same membership stop working, and only the hash is stored."""
    Invitation.objects.filter(membership=membership, used_at=None).delete()
    return add_link(membership)


def add_link(membership: Membership | None) -> str:
    """A link beside the earlier ones. Using one spends them all."""
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        membership=membership, token_hash=hashed(token), expires_at=timezone.now() + LINK_LIFETIME
    )
    return f"/join/{token}/"


def invitations_at(*paths: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(token_hash__in=[hashed(path.split("/")[-2]) for path in paths])


def first_account_link() -> str | None:
    return None if User.objects.exists() else issue_link(None)


def open_invitation(token: str) -> Invitation | None:
    unused = Invitation.objects.filter(token_hash=hashed(token), used_at=None, expires_at__gt=timezone.now())
    invitation = unused.select_related("membership__survey").first()
    if invitation is None:
        return None
    member = invitation.membership
    spent = (member.removed_at or member.user_id) if member else User.objects.exists()
    return None if spent else invitation


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= MAX_ADDRESS
