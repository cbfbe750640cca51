"""The first and the last step of every action on the site."""

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.models import Event, Membership, SiteEvent, SiteSettings, User


def lock_site(manager: User | None) -> SiteSettings:
    """Lets one such action run at a time, so that two managers cannot disable each other. It comes before surveys."""
    site, _ = SiteSettings.objects.select_for_update().get_or_create(pk=SiteSettings.ONLY_ROW)
    if manager:
        access.site_manager_or_404(access.one_or_404(User.objects.all(), pk=manager.pk))
    return site


def lock_account(manager: User | None, user_id: int) -> User:
    lock_site(manager)
    return access.one_or_404(User.objects.all(), pk=user_id)


def record(manager: User | None, text: str, account: User | None = None) -> SiteEvent:
    return SiteEvent.objects.create(actor=manager, by_command=manager is None, account=account, text=text)


def tell_surveys(account: User, kind: Event.Kind, text: str) -> None:
    """Locks each survey of this person, and adds a line to its history. That outlasts the account."""
    for member in Membership.objects.team().filter(user=account).select_related("survey").order_by("survey"):
        lock_survey(access.operator(member.survey.slug), closed_ok=True)
        event(member, kind, text).save()
