"""What managers and commands did: all of it for a manager, and for everybody what was done to their account."""

from datetime import timedelta
from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.models import User
from surveyapp.queries import site
from surveyapp.web.pages import page, paged

NOTICE_LASTS = timedelta(days=365)


def has_unseen_reset_link(request: HttpRequest) -> bool:
    """Seen is kept in the browser. Kept in the account, whoever used the link could hide it from its owner."""
    user = cast(User, request.user)
    if not user.reset_link_at or user.reset_link_at < timezone.now() - NOTICE_LASTS:
        return False
    return request.COOKIES.get(_seen_cookie(user)) != _latest_link(user)


@require_GET
def whole(request: HttpRequest) -> HttpResponse:
    access.site_manager_or_404(request.user)
    return page(request, None, "site/record.html", rows=paged(request, site.events()))


@require_http_methods(["GET", "POST"])
def own(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if request.method == "GET":
        rows = paged(request, site.events(user))
        return page(request, None, "site/own_record.html", rows=rows, latest_link=_latest_link(user))
    response = redirect("home")
    if request.POST.get("seen") == _latest_link(user):  # and not one made since the page was opened
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(_seen_cookie(user), _latest_link(user), NOTICE_LASTS, secure=secure, httponly=True)
    return response


def _seen_cookie(user: User) -> str:
    return f"reset-link-seen-{user.pk}"


def _latest_link(user: User) -> str:
    return str(user.reset_link_at.timestamp()) if user.reset_link_at else ""


urlpatterns = [path("site/record/", whole, name="site-record"), path("accounts/record/", own, name="account-record")]
