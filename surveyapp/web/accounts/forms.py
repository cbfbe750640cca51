"""The forms of django-allauth, in the words of our other pages."""

from typing import Any

from allauth.account import forms as allauth
from allauth.core import context
from allauth.mfa.base.forms import AuthenticateForm, ReauthenticateForm
from allauth.mfa.totp.forms import ActivateTOTPForm
from django.contrib import messages

from surveyapp.actions.accounts import identities

_LABELS = {
    "login": "E-mail address",
    "email": "E-mail address",
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "New password again",
    "code": "Code",
}


class _InOurWords:
    fields: dict[str, Any]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = _LABELS.get(name, field.label)
            field.widget.attrs.pop("placeholder", None)
            if name == "password1":
                field.help_text = "At least 8 characters."


class SignIn(_InOurWords, allauth.LoginForm):  # type: ignore[misc]
    pass


class ChangePassword(_InOurWords, allauth.ChangePasswordForm):  # type: ignore[misc]
    pass


class AskForReset(_InOurWords, allauth.ResetPasswordForm):  # type: ignore[misc]
    pass


class ChoosePassword(_InOurWords, allauth.ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        super().save()
        if identities.disconnect_unproven(self.user):
            messages.info(context.request, "Single sign-on is disconnected. Connect it again under “My account”.")


class SetPassword(_InOurWords, allauth.SetPasswordForm):  # type: ignore[misc]
    pass


class Confirm(_InOurWords, allauth.ReauthenticateForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].widget.attrs["autofocus"] = True


class FirstCode(_InOurWords, ActivateTOTPForm):  # type: ignore[misc]
    pass


class _AsksForCode(_InOurWords):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["code"].help_text = "From your authenticator app, or one of your recovery codes."
        self.fields["code"].widget.attrs |= {"autofocus": True, "inputmode": "numeric"}


class Code(_AsksForCode, AuthenticateForm):  # type: ignore[misc]
    pass


class ConfirmByCode(_AsksForCode, ReauthenticateForm):  # type: ignore[misc]
    pass
