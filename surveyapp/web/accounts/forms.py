"""The forms of django-allauth, in the words of our other pages."""

from typing import Any

from allauth.account import forms as allauth

_LABELS = {
    "login": "E-mail address",
    "email": "E-mail address",
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "New password again",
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
    pass
