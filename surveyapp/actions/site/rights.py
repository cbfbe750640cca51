"""Who manages the site, and who creates surveys."""

from django.db import transaction

from surveyapp.actions.site.recording import lock_account, lock_site, record
from surveyapp.errors import Refused
from surveyapp.models import User


@transaction.atomic
def set_manager(user_id: int, manages: bool) -> None:
    """By command only, so that no stolen session can make its thief a manager for good."""
    account = lock_account(None, user_id)
    if manages and not account.is_active:
        raise Refused(f"The account of {account} is disabled. Name another, who can then enable it.")
    if User.objects.filter(pk=account.pk, manages_site=not manages).update(manages_site=manages):
        record(None, "made {account} a site manager" if manages else "removed {account} as a site manager", account)


@transaction.atomic
def set_who_creates(manager: User, *, only_chosen: bool) -> None:
    settings = lock_site(manager)
    if settings.only_chosen_create != only_chosen:
        settings.only_chosen_create = only_chosen
        settings.save()
        record(manager, f"let {'only chosen people' if only_chosen else 'everybody'} create surveys")


@transaction.atomic
def choose_creator(manager: User, user_id: int, chosen: bool) -> None:
    account = lock_account(manager, user_id)
    if User.objects.filter(pk=account.pk, chosen_to_create=not chosen).update(chosen_to_create=chosen):
        step = "added {account} to" if chosen else "took {account} off"
        record(manager, f"{step} the people chosen to create surveys", account)
