"""Making and revoking one's own API tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.accounts import tokens
from surveyapp.models import User
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page


class TokenForm(forms.Form):
    name = forms.CharField(max_length=tokens.MAX_NAME, help_text="What it is for, such as “Analysis notebook”.")
    read_only = forms.BooleanField(required=False, label="Read-only: it can change nothing, and start no export")


@require_http_methods(["GET", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), ""
    form = TokenForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            # Shown in this answer, with no redirect: a message would put the secret in a cookie or the session.
            secret = tokens.create(user, **form.cleaned_data)
            form = TokenForm()
    context = {"requiring": access.requiring_second_factor(user), "factor_since": access.second_factor_since(user)}
    listed = user.tokens.order_by("-pk")
    return page(request, None, "accounts/tokens.html", form=form, secret=secret, tokens=listed, **context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke(cast(User, request.user), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


urlpatterns = [
    path("accounts/tokens/", index, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", revoke, name="token-revoke"),
]
