"""Disabling an account, and helping its owner back into it."""

from dataclasses import dataclass

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.urls import reverse

from surveyapp.actions import mail
from surveyapp.actions.accounts import alerts, second_factor
from surveyapp.actions.site.recording import lock_account, record, tell_surveys
from surveyapp.errors import Refused
from surveyapp.models import Event, Paper, SiteToken, User


@dataclass(frozen=True)
class ResetLink:
    url: str  # known only now
    days: int  # for which it works
    mailed: bool  # whether the mail server took the message that tells the account's owner


@transaction.atomic
def disable(manager: User, user_id: int) -> None:
    """Ends their sessions and tokens for good. Their seats and drafts wait, for them or for a chair to replace them."""
    account = lock_account(manager, user_id)
    if account.pk == manager.pk:
        raise Refused("You cannot disable your own account. Another site manager can.")
    if account.is_active:
        tell_surveys(account, Event.Kind.ACCOUNT_DISABLED, "had their account disabled by a site manager")
        User.objects.filter(pk=account.pk).update(is_active=False, session_round=F("session_round") + 1)
        account.tokens.all().delete()
        SiteToken.objects.delete_lapsed()
        Paper.objects.filter(arbiter__user=account).update(arbiter=None)  # so their disputes ask for a chair
        record(manager, "disabled the account of {account}", account)


@transaction.atomic
def enable(manager: User, user_id: int) -> None:
    account = lock_account(manager, user_id)
    if not account.is_active:
        tell_surveys(account, Event.Kind.ACCOUNT_ENABLED, "had their account enabled again by a site manager")
        User.objects.filter(pk=account.pk).update(is_active=True)
        record(manager, "enabled the account of {account} again", account)


@transaction.atomic
def remove_second_factor(user_id: int) -> None:
    """For a lost phone. By command only: with a reset link besides, a site manager could open any account."""
    account = lock_account(None, user_id)
    tell_surveys(account, Event.Kind.SECOND_FACTOR_REMOVED, "had their second factor removed by whoever runs the site")
    if not Authenticator.objects.filter(user=account).delete()[0]:
        raise Refused(f"{account} has no second factor.")
    second_factor.sign_out_everywhere(account)  # the phone may still be signed in
    record(None, "removed the second factor of {account}", account)
    alerts.send(account.email, "Whoever runs the site has removed the second factor of your account.")


def make_reset_link(manager: User | None, user_id: int) -> ResetLink:
    """Whoever holds it can read the person's drafts. So it is recorded, and they and their chairs are told."""
    with transaction.atomic():
        account = lock_account(manager, user_id)
        if not account.is_active:
            raise Refused(f"The account of {account} is disabled. Enable it first.")
        if account == manager:  # or a stolen session would need no password to keep the account
            raise Refused("For your own account, use “Change password”.")
        text = "has a new reset link, which whoever runs the site made"
        tell_surveys(account, Event.Kind.RESET_LINK_MADE, text)
        made = record(manager, "made a link that resets the password of {account}", account)
        User.objects.filter(pk=account.pk).update(reset_link_at=made.created_at)
    key = {"uidb36": user_pk_to_url_str(account), "key": default_token_generator.make_token(account)}
    letter = mail.letter(account.email, "A reset link was made for your account", "mail/reset_link.txt", made=made)
    return ResetLink(
        url=settings.BASE_URL + reverse("account_reset_password_from_key", kwargs=key),
        days=settings.PASSWORD_RESET_TIMEOUT // (24 * 3600),
        mailed=settings.MAIL_IS_SET_UP and bool(list(mail.send([letter]))),
    )
