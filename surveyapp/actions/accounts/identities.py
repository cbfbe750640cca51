"""Who somebody is at the OpenID Connect provider. An identity finds its account by its id, and never by an address."""

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db.models import QuerySet

from surveyapp.models import User


def of(user: User) -> QuerySet[SocialAccount]:
    """Those of an earlier provider open nothing."""
    if settings.OIDC is None:
        return SocialAccount.objects.none()  # type: ignore[no-any-return]
    return SocialAccount.objects.filter(user=user, provider=settings.OIDC.issuer)  # type: ignore[no-any-return]


def disconnect_unproven(user: User) -> bool:
    """A step of a password reset. Whoever made an account with another's address must not stay in it once its owner has
    taken it back. Returns whether any identity went."""
    unproven = [
        identity.pk
        for identity in SocialAccount.objects.filter(user=user)
        if not (identity.extra_data.get("email_verified") and identity.extra_data.get("email") == user.email)
    ]
    SocialAccount.objects.filter(pk__in=unproven).delete()
    return bool(unproven)
