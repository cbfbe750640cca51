"""The pages of single sign-on: leaving for the provider, coming back, joining, and connecting an account."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from allauth.account.decorators import reauthentication_required
from allauth.account.utils import get_next_redirect_url
from allauth.core import ratelimit
from allauth.socialaccount.helpers import complete_social_login
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.views import ConnectionsView, SignupView
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_GET, require_POST

from surveyapp.actions.accounts import identities
from surveyapp.actions.team import joining
from surveyapp.errors import Refused
from surveyapp.models import Invitation, User
from surveyapp.web.accounts import openid
from surveyapp.web.accounts.signing_in import NewcomerForm, as_invited, welcome_url
from surveyapp.web.forms import refusals_on
from surveyapp.web.pages import page

View = Callable[[HttpRequest], HttpResponse]


def _with_provider(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if settings.OIDC is None:
            raise Refused("This site has no single sign-on. Sign in with your address and password.")
        return view(request)

    return guarded


def _leave(request: HttpRequest, process: str) -> HttpResponse:
    """Answers with a page that moves on by itself. After a redirect, `form-action` would have to name every host that
    the provider passes people through."""
    if too_many := ratelimit.consume_or_429(request, action="login"):
        return cast(HttpResponse, too_many)
    next_url = get_next_redirect_url(request)
    asks_again = {"prompt": "login"} if request.user.is_authenticated else {}
    try:
        target = openid.provider(request).redirect(request, process, next_url, auth_params=asks_again)
    except (OSError, KeyError) as error:  # it does not answer, or not with a provider's description
        return openid.outage(request, error, next_url)
    return render(request, "accounts/sso_leaving.html", {"provider": settings.OIDC, "target": target["Location"]})


@login_not_required
@require_POST
@_with_provider
def sign_in(request: HttpRequest) -> HttpResponse:
    return _leave(request, AuthProcess.LOGIN)


@require_POST
@_with_provider
@reauthentication_required  # type: ignore[untyped-decorator]
def connect(request: HttpRequest) -> HttpResponse:
    return _leave(request, AuthProcess.CONNECT)


@login_not_required
@require_GET
@_with_provider
def come_back(request: HttpRequest) -> HttpResponse:
    exchange = openid.provider(request).get_oauth2_adapter(request)
    try:
        return cast(HttpResponse, OAuth2CallbackView.adapter_view(exchange)(request))
    except (OSError, KeyError) as error:
        return openid.outage(request, error)


@require_GET
def confirm(request: HttpRequest) -> HttpResponse:
    """Where an account without a password proves that its owner is there."""
    context = {"connected": identities.of(cast(User, request.user)).exists(), "next": get_next_redirect_url(request)}
    return page(request, None, "accounts/sso_confirm.html", provider=settings.OIDC, **context)


class Join(SignupView):  # type: ignore[misc]
    """The provider has said who this is, and they hold an invitation."""

    template_name_signup_closed = "accounts/link_spent.html"
    invitation: Invitation

    def is_open(self) -> bool:
        if invitation := openid.invitation_of(self.sociallogin):
            self.invitation = invitation
        return invitation is not None

    def get(self, request: HttpRequest) -> HttpResponse:
        told = {key: value for key, value in self.sociallogin.account.extra_data.items() if value}
        return self._page(NewcomerForm(initial=as_invited(self.invitation) | told))

    def post(self, request: HttpRequest) -> HttpResponse:
        form, identity = NewcomerForm(request.POST), self.sociallogin.account
        if form.is_valid():
            with refusals_on(form):
                try:
                    with transaction.atomic():
                        identity.user = joining.sign_up(self.invitation, **form.cleaned_data, password=None)
                        identity.save()
                except IntegrityError:
                    raise Refused("You have just made an account in another browser. Open your link again.") from None
                self.sociallogin.state["next"] = welcome_url(self.invitation)
                return cast(HttpResponse, complete_social_login(request, self.sociallogin))
        return self._page(form)

    def _page(self, form: NewcomerForm) -> HttpResponse:
        context = {"invited": self.invitation.membership, "link": self.sociallogin.state["next"]}
        return page(self.request, None, "accounts/join.html", form=form, known_to=settings.OIDC, **context)


@method_decorator(reauthentication_required, name="dispatch")
class Connections(ConnectionsView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        mine = identities.of(self.request.user)
        return {**super().get_context_data(**kwargs), "provider": settings.OIDC, "identities": mine}


urlpatterns = [
    path("accounts/sso/", _with_provider(Connections.as_view()), name="socialaccount_connections"),
    path("accounts/sso/login/", sign_in, name="sso-sign-in"),
    path("accounts/sso/connect/", connect, name="sso-connect"),
    path("accounts/sso/callback/", come_back, name="sso-callback"),
    path("accounts/sso/confirm/", confirm, name="sso-confirm"),
    path("accounts/sso/join/", _with_provider(Join.as_view()), name="socialaccount_signup"),
]
