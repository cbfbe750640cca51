"""How django-allauth talks to the one OpenID Connect provider that the environment names."""

import logging
import re
import ssl
from typing import Any
from urllib.parse import urlsplit

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import app_settings
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess, ProviderException
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve, reverse

from surveyapp.actions.accounts import links
from surveyapp.models import Invitation
from surveyapp.text import storable

log = logging.getLogger(__name__)


class Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return request.build_absolute_uri(reverse("sso-callback"))


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = Exchange

    def extract_uid(self, data: dict[str, Any]) -> str:
        """OpenID Connect Core 5.3.2: the ID token and the claims must be about one person."""
        uid = str(data["id_token"]["sub"])
        if uid != str(data["userinfo"]["sub"]) or not 0 < len(uid) <= app_settings.UID_MAX_LENGTH:
            raise ProviderException
        return uid

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, Any]:
        """All that is stored of the provider's claims."""
        claims = data["userinfo"]
        name, email = (storable(str(claims.get(key) or "")) for key in ("name", "email"))
        return {"name": name, "email": email.lower(), "email_verified": claims.get("email_verified") in (True, "true")}


def provider(request: HttpRequest) -> Provider:
    """Identities are stored under the issuer, so that one id at two providers is never one person."""
    site = settings.OIDC
    assert site
    app = SocialApp(
        provider=Provider.id,
        provider_id=site.issuer,
        name=site.name,
        client_id=site.client_id,
        secret=site.client_secret,
        settings={"server_url": site.issuer, "oauth_pkce_enabled": True},
    )
    return Provider(request, app=app)


def invitation_of(login: SocialLogin) -> Invitation | None:
    """The open invitation from whose page the person set out."""
    try:
        origin = resolve(urlsplit(login.state.get("next", "")).path)
    except Resolver404:
        return None
    return links.open_invitation(origin.kwargs["token"]) if origin.url_name == "join" else None


def failure(request: HttpRequest, cause: str, status: int, next_url: str | None = None) -> HttpResponse:
    context = {"provider": settings.OIDC, "cause": cause, "next": next_url}
    return render(request, "accounts/sso_failed.html", context, status=status)


def outage(request: HttpRequest, error: Exception, next_url: str | None = None) -> HttpResponse:
    """Of the provider's reply, which may hold a token, only its error code is logged."""
    code = re.search(r'"error": ?"(\w+)"', str(error))
    log.error("Single sign-on failed: %s %s", type(error).__name__, code[1] if code else "")
    return failure(request, "outage", 502, next_url)


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultSocialAccountAdapter.error_messages | {
        "no_password": "You could no longer sign in. Set a password first."
    }

    def get_provider(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Provider:
        return provider(request)

    def get_requests_session(self) -> Any:
        """As for other outside services: no proxy, and the system's certificates."""
        session = super().get_requests_session()
        session.trust_env, session.verify = False, ssl.get_default_verify_paths().cafile or True
        return session

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return invitation_of(sociallogin) is not None

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        is_connecting = sociallogin.state.get("process") == AuthProcess.CONNECT
        if not (sociallogin.is_existing or is_connecting or self.is_open_for_signup(request, sociallogin)):
            raise ImmediateHttpResponse(failure(request, "unknown", 403))

    def validate_disconnect(self, account: SocialAccount, accounts: object) -> None:
        if not account.user.has_usable_password():
            raise self.validation_error("no_password")

    def on_authentication_error(
        self, request: HttpRequest, provider: Provider, error: str, exception: Exception | None, extra_context: Any
    ) -> None:
        next_url = extra_context.get("state", {}).get("next")
        if exception:
            raise ImmediateHttpResponse(outage(request, exception, next_url))
        cause = "declined" if error == AuthError.CANCELLED or "error" in request.GET else "expired"
        raise ImmediateHttpResponse(failure(request, cause, 400, next_url))
