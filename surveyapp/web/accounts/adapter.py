"""Our rules for django-allauth's accounts: who may sign up, what is mailed, and when a password is asked again."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from surveyapp.actions import mail
from surveyapp.actions.accounts import alerts
from surveyapp.models import User

_SIGNED_IN_AT = "signed_in_at"
_ALERTS = {
    "account/email/password_set": "Your account now has a password.",
    "mfa/email/totp_activated": "Your account now has a second factor.",
    "mfa/email/totp_deactivated": "The second factor of your account is turned off.",
    "mfa/email/recovery_codes_generated": "Your account has new recovery codes, and the earlier ones no longer work.",
    "socialaccount/email/account_connected": "Your account can now be opened through single sign-on.",
    "socialaccount/email/account_disconnected": "Your account is disconnected from single sign-on.",
}


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": "Too many wrong tries. Wait five minutes, then try again."
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[_SIGNED_IN_AT] = time.time()

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Whoever has just signed in is not asked again. That is also how an account without a password confirms."""
        signed_in_for = time.time() - self.request.session.get(_SIGNED_IN_AT, 0)
        return not settings.DEMO and bool(signed_in_for > settings.ACCOUNT_REAUTHENTICATION_TIMEOUT)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        methods: list[dict[str, str]] = super().get_reauthentication_methods(user)
        return methods or [{"id": "sso", "description": "Sign in again", "url": reverse("sso-confirm")}]

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def format_email_subject(self, subject: str) -> str:
        return f"[Second Reader] {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Neither an error nor the wait for a mail server may tell that the address has an account."""
        mail.send_in_background(self.render_mail(template_prefix, email, context))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        """An address must not open an account that only the provider has opened so far."""
        if user.has_usable_password():
            super().send_password_reset_mail(user, email, context)
        else:
            self.send_mail("account/email/no_password", email, {})

    def send_notification_mail(self, template_prefix: str, user: User, *args: Any, **kwargs: Any) -> None:
        if template_prefix in _ALERTS:
            alerts.send(user.email, _ALERTS[template_prefix])

    def add_message(self, request: HttpRequest, level: int, template: str | None = None, *args: Any, **kw: Any) -> None:
        if template not in ("account/messages/logged_in.txt", "account/messages/logged_out.txt"):
            super().add_message(request, level, template, *args, **kw)
