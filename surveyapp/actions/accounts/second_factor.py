"""What django-allauth's second factor leaves to us: the sign-ins that came before it."""

from django.db.models import F

from surveyapp.models import User


def sign_out_everywhere(user: User) -> None:
    """Then every session of an account that has a second factor has given a code, and no page need ask."""
    User.objects.filter(pk=user.pk).update(session_round=F("session_round") + 1)
    user.refresh_from_db(fields=["session_round"])
