"""Signing in, through django-allauth, and joining by link."""

from typing import Any

from allauth.account import urls as allauth_urls
from allauth.account.adapter import get_adapter
from allauth.account.views import LoginView, PasswordResetView
from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.password_validation import validate_password
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import include, path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp.actions.accounts import links
from surveyapp.actions.team import joining
from surveyapp.demo import surveys
from surveyapp.models import Invitation, User
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page

# No open sign-up. An address is changed in `profile.py`.
ALLAUTH_ROUTES = (
    "account_logout",
    "account_inactive",
    "account_reauthenticate",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
)


class SignIn(LoginView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        others = {"demo_people": surveys.PEOPLE if settings.DEMO else None, "provider": settings.OIDC}
        return {**super().get_context_data(**kwargs), **others}


class Reset(PasswordResetView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return {**super().get_context_data(**kwargs), "mail_is_set_up": settings.MAIL_IS_SET_UP}


class NewcomerForm(forms.Form):
    name = forms.CharField(max_length=200, label="Your name", widget=forms.TextInput({"autocomplete": "name"}))
    email = forms.EmailField(max_length=254, label="E-mail address", help_text="You sign in with it.")


class SignUpForm(NewcomerForm):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters.",
    )


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = links.open_invitation(token)
    if invitation is None:
        return render(request, "accounts/link_spent.html", status=404)
    if request.user.is_authenticated:
        form = forms.Form(**submitted(request))
    else:
        form = SignUpForm(**submitted(request), initial=as_invited(invitation))
    if form.is_valid():
        with refusals_on(form):
            if request.user.is_authenticated:
                joining.join(invitation, request.user)
            else:
                get_adapter(request).login(request, joining.sign_up(invitation, **form.cleaned_data))
            return redirect(welcome_url(invitation))
    return page(request, None, "accounts/join.html", form=form, invited=invitation.membership, provider=settings.OIDC)


def as_invited(invitation: Invitation) -> dict[str, str]:
    invited = invitation.membership
    named = invited and invited.name != invited.email and invited.email
    return {"email": invited.email, "name": invited.name if named else ""} if invited else {}


def welcome_url(invitation: Invitation) -> str:
    return reverse("overview", args=[invitation.membership.survey.slug]) if invitation.membership else reverse("home")


@login_not_required
@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    user = get_object_or_404(User, email=surveys.PEOPLE.get(request.POST.get("person", ""), ""))
    if not user.is_active:
        return redirect("account_inactive")
    login(request, user)
    return redirect("home")


urlpatterns = [
    path("accounts/login/", SignIn.as_view(), name="account_login"),
    path("accounts/password/reset/", Reset.as_view(), name="account_reset_password"),
    path("accounts/demo/", demo_sign_in, name="demo-sign-in"),
    path("accounts/", include([url for url in allauth_urls.urlpatterns if getattr(url, "name", "") in ALLAUTH_ROUTES])),
    path("join/<slug:token>/", join, name="join"),
]
