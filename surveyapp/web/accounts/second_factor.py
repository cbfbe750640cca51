"""Codes from an authenticator app, and recovery codes, through django-allauth."""

from typing import Any, cast

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.base import views as base_views
from allauth.mfa.recovery_codes import views as recovery_views
from allauth.mfa.totp import views as totp_views
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from surveyapp import access
from surveyapp.actions.accounts import second_factor
from surveyapp.models import User


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong or was used. Try the app’s next one, and check your phone’s clock."
    }

    def build_totp_svg(self, url: str) -> str:
        """On white, since no app reads black on a dark page."""
        return str(super().build_totp_svg(url)).replace("<path", '<rect width="100%" height="100%" fill="white"/><path')


class _NamesSurveys:
    request: HttpRequest

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)  # type: ignore[misc]
        return {**context, "requiring": access.requiring_second_factor(cast(User, self.request.user))}


class _OnlyWithFactor:
    """A page left open or bookmarked leads to the overview once the factor is gone."""

    def dispatch(self, request: HttpRequest) -> Any:
        if access.lacks_second_factor(cast(User, request.user)):
            return redirect("mfa_index")
        return super().dispatch(request)  # type: ignore[misc]


class GiveCode(base_views.AuthenticateView):  # type: ignore[misc]
    def post(self, request: HttpRequest) -> Any:
        """django-allauth would take a form with no code for the answer of a security key."""
        return super().post(request) if "code" in request.POST else redirect("mfa_authenticate")


class Overview(_NamesSurveys, base_views.IndexView):  # type: ignore[misc]
    pass


class TurnOn(totp_views.ActivateTOTPView):  # type: ignore[misc]
    def dispatch(self, request: HttpRequest) -> Any:
        if access.lacks_second_factor(cast(User, request.user)):
            return super().dispatch(request)
        return redirect("mfa_index")

    @transaction.atomic
    def form_valid(self, form: Form) -> HttpResponse:
        response: HttpResponse = super().form_valid(form)
        second_factor.sign_out_everywhere(self.request.user)
        update_session_auth_hash(self.request, self.request.user)  # but here, where a code has just been given
        return response


class TurnOff(_OnlyWithFactor, _NamesSurveys, totp_views.DeactivateTOTPView):  # type: ignore[misc]
    pass


class Codes(_OnlyWithFactor, recovery_views.ViewRecoveryCodesView):  # type: ignore[misc]
    pass


class NewCodes(_OnlyWithFactor, recovery_views.GenerateRecoveryCodesView):  # type: ignore[misc]
    pass


class CodesAsFile(_OnlyWithFactor, recovery_views.DownloadRecoveryCodesView):  # type: ignore[misc]
    pass


urlpatterns = [
    path("accounts/login/code/", GiveCode.as_view(), name="mfa_authenticate"),
    path("accounts/reauthenticate/code/", base_views.reauthenticate, name="mfa_reauthenticate"),
    path("accounts/second-factor/", Overview.as_view(), name="mfa_index"),
    path("accounts/second-factor/on/", TurnOn.as_view(), name="mfa_activate_totp"),
    path("accounts/second-factor/off/", TurnOff.as_view(), name="mfa_deactivate_totp"),
    path("accounts/second-factor/codes/", Codes.as_view(), name="mfa_view_recovery_codes"),
    path("accounts/second-factor/codes/new/", NewCodes.as_view(), name="mfa_generate_recovery_codes"),
    path("accounts/second-factor/codes/file/", CodesAsFile.as_view(), name="mfa_download_recovery_codes"),
]
