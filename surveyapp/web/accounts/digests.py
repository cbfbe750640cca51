"""Turning one's digests off and on."""

from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from surveyapp.actions.accounts import digests
from surveyapp.models import User
from surveyapp.web.pages import page


@require_http_methods(["GET", "POST"])
def choose(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        digests.set_wanted(cast(User, request.user), request.POST.get("digests") == "on")
        return redirect("digests")
    return page(request, None, "accounts/digests.html", mail=settings.MAIL_IS_SET_UP)


urlpatterns = [path("accounts/digests/", choose, name="digests")]
