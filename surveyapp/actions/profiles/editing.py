"""Changing one's own name and address. An address brings its conflicts with it, and never a membership.

django-allauth's own change of address is not used: it would send a reset link to an address that still awaits its
confirmation, and it cannot do without mail.
"""

from datetime import timedelta
from urllib.parse import urlencode

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import signing
from django.db import IntegrityError, transaction
from django.urls import reverse

from surveyapp.actions import mail
from surveyapp.actions.accounts import alerts, links
from surveyapp.actions.history import event
from surveyapp.actions.profiles.locking import lock_memberships
from surveyapp.actions.team import addresses
from surveyapp.errors import Refused
from surveyapp.models import Event, Review, User
from surveyapp.models.team import as_rater
from surveyapp.queries.committees.names import words_of
from surveyapp.text import storable, tidy

MAX_NAME = 200
LINK_LIFETIME = timedelta(days=3)


@transaction.atomic
def rename(user: User, name: str) -> None:
    name = tidy(name)
    if not 1 <= len(name) <= MAX_NAME:
        raise Refused(f"Give a name of 1 to {MAX_NAME} characters.")
    memberships = lock_memberships(user)
    if name == user.name:
        return
    if "@" in name:  # an import of ratings would take it for that address
        raise Refused("A name cannot hold an “@”. To change your address, use the link below.")
    for member in memberships:
        member.keep_traces(words_of([user.name, member.name]))
        if Review.objects.filter(reviewer=member, imported=True).exists():
            member.keep_traces([as_rater(member.name)])
        if member.name != name:
            event(member, Event.Kind.ACCOUNT_CHANGED, "changed their name", note=f"It was {member.name}.").save()
            member.name = name
        member.save(update_fields=["name", "traces"])
    user.name = name
    user.save(update_fields=["name"])


def ask_for_address(user: User, address: str) -> bool:
    """Mails a link that confirms the address. A site without mail changes it at once, and then this returns True."""
    address = _checked_address(user, address)
    if not settings.MAIL_IS_SET_UP:
        _change_address(user, address, confirmed=False)
        return True
    link = f"{reverse('address-confirm')}?{urlencode({'key': signing.dumps(address, salt=_salt(user))})}"
    letter = mail.letter(address, "Confirm your address", "mail/new_address.txt", link=link, days=LINK_LIFETIME.days)
    if not list(mail.send([letter])):
        raise Refused(f"The mail server did not take a message for {address}. Check the address, or try again later.")
    return False


def address_in(user: User, key: str) -> str:
    """The address that a link confirms. It works for one account, until its address or password changes."""
    try:
        return str(signing.loads(key, salt=_salt(user), max_age=LINK_LIFETIME))
    except signing.BadSignature:
        raise Refused(
            f"This link was used, has expired, or is for another account. You are signed in as {user.email}."
        ) from None


def confirm_address(user: User, key: str) -> None:
    _change_address(user, _checked_address(user, address_in(user, key)), confirmed=True)


@transaction.atomic
def _change_address(user: User, address: str, *, confirmed: bool) -> None:
    memberships = lock_memberships(user)
    earlier = user.email
    user.former_addresses = [each for each in user.addresses if each != address]
    user.email, user.address_is_claimed = address, not confirmed
    try:
        user.save(update_fields=["email", "former_addresses", "address_is_claimed"])
    except IntegrityError:
        raise _taken(address) from None
    EmailAddress.objects.filter(user=user).delete()  # django-allauth's copy would still sign in and get reset links
    for member in memberships:
        how = "confirmed by mail" if confirmed else "which nobody has verified"
        note = f"From {earlier} to {address}, {how}."
        event(member, Event.Kind.ACCOUNT_CHANGED, "changed their address", note=note).save()
        member.keep_traces(words_of([earlier]))
        member.save(update_fields=["traces"])
        addresses.take_on_conflicts(member, member, [address])
    alerts.send(earlier, f"Your account now signs in with {address}, in place of this address.")


def _checked_address(user: User, text: str) -> str:
    address = storable(text).strip().lower()
    if settings.DEMO:
        raise Refused("The demo’s people keep their addresses, by which its buttons sign them in.")
    if not links.is_address(address):
        raise Refused(f"“{address[: links.MAX_ADDRESS]}” is not an e-mail address.")
    if address == user.email:
        raise Refused("That is your address already.")
    if User.objects.filter(email=address).exists():
        raise _taken(address)
    return address


def _taken(address: str) -> Refused:
    return Refused(f"Another account signs in with {address}. If it is yours, change its address or delete it first.")


def _salt(user: User) -> str:
    return f"new address {user.pk} {user.email} {user.password}"
