"""What every request passes first: who it is from, whether it may write, and how often."""

from typing import Any

from django.conf import settings
from django.core.cache import cache as shared_cache
from django.core.cache.backends.locmem import LocMemCache
from django.db import connection
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request
from rest_framework.views import APIView

from surveyapp.actions.accounts import tokens
from surveyapp.models import Token, User


class BearerToken(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":  # such as the Basic of a proxy in front
            return None
        if token := tokens.use(secret.strip()):
            return token.user, token
        raise exceptions.AuthenticationFailed("This token is unknown or revoked. Make one under “API tokens”.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class MayCall(permissions.BasePermission):
    message = "This token is read-only. Make another under “API tokens”."

    def has_permission(self, request: Request, view: APIView) -> bool:
        if not request.user.is_authenticated:
            raise exceptions.NotAuthenticated("Send your token in the header “Authorization: Bearer TOKEN”.")
        read_only = isinstance(request.auth, Token) and request.auth.read_only
        return request.method in permissions.SAFE_METHODS or not read_only


class PerPerson(throttling.UserRateThrottle):
    """All of a person's tokens share one allowance."""

    # The shared cache is a table. On SQLite, counting there would make every read wait behind a long import.
    cache: Any = LocMemCache("api-rate", {}) if connection.vendor == "sqlite" else shared_cache

    def get_rate(self) -> str:
        return f"{settings.API_RATE}/min"
