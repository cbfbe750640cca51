"""The first step of an action that reaches into all of a person's surveys."""

from surveyapp import access
from surveyapp.db.locks import lock_survey
from surveyapp.models import Membership, User


def lock_memberships(user: User) -> list[Membership]:
    """Locks the surveys, then locks and rereads the account. Returns its memberships, those that have ended too."""
    memberships = Membership.objects.filter(user=user).select_related("survey").order_by("survey")
    for slug in memberships.values_list("survey__slug", flat=True):
        lock_survey(access.operator(slug), closed_ok=True)
    access.one_or_404(User.objects.select_for_update(no_key=True), pk=user.pk)  # another tab may have deleted it
    user.refresh_from_db()
    return list(memberships)
