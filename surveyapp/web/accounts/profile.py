"""One's own account: its name, its address, the ways to sign in, and deleting it."""

from typing import cast

from allauth.account.decorators import reauthentication_required
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from surveyapp import access
from surveyapp.actions.accounts import identities, links
from surveyapp.actions.profiles import deleting, editing
from surveyapp.errors import Busy
from surveyapp.models import Review, User
from surveyapp.queries.reviews.pending import unfinished
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.pages import page


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=editing.MAX_NAME,
        label="Your name",
        help_text="Your teams see it, on your earlier work too.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class AddressForm(forms.Form):
    email = forms.EmailField(max_length=links.MAX_ADDRESS, label="New e-mail address")


class DeletionForm(forms.Form):
    confirmation = forms.CharField(
        label="Type your address to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )


@require_http_methods(["GET", "POST"])
def show(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = NameForm(**submitted(request), initial={"name": user.name})
    if form.is_valid():
        with refusals_on(form):
            editing.rename(user, form.cleaned_data["name"])
            messages.success(request, "Your name is saved.")
            return redirect("profile")
    ways = {"connected": identities.of(user).exists(), "has_factor": not access.lacks_second_factor(user)}
    return page(request, None, "accounts/profile.html", form=form, provider=settings.OIDC, **ways)


@require_http_methods(["GET", "POST"])
@reauthentication_required  # type: ignore[untyped-decorator]
def change_address(request: HttpRequest) -> HttpResponse:
    user, form = cast(User, request.user), AddressForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            # Each address that somebody tries shows them its conflicts, or sends it mail.
            if not ratelimit.consume(request, action="change_address", user=user):
                raise Busy("You have tried several addresses today. Try again tomorrow.")
            address = form.cleaned_data["email"]
            if editing.ask_for_address(user, address):
                return _address_changed(request, user)
            messages.success(request, f"Open the link that went to {address}. Until then, your address stays as it is.")
            return redirect("profile")
    return page(request, None, "accounts/address.html", form=form, mail=settings.MAIL_IS_SET_UP)


@require_http_methods(["GET", "POST"])
def confirm_address(request: HttpRequest) -> HttpResponse:
    """It takes a button, since mail filters open links."""
    user, key = cast(User, request.user), request.GET.get("key", "")
    if request.method == "POST":
        editing.confirm_address(user, key)
        return _address_changed(request, user)
    return page(request, None, "accounts/address_confirm.html", address=editing.address_in(user, key))


def _address_changed(request: HttpRequest, user: User) -> HttpResponse:
    messages.success(request, f"You now sign in with {user.email}.")
    return redirect("profile")


@require_http_methods(["GET", "POST"])
@reauthentication_required  # type: ignore[untyped-decorator]
def delete(request: HttpRequest) -> HttpResponse:
    user, form = cast(User, request.user), DeletionForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            deleting.delete(user, form.cleaned_data["confirmation"])
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("account_login")
    memberships = access.memberships(user)
    return page(
        request,
        None,
        "accounts/delete.html",
        form=form,
        chaired_alone=deleting.chaired_alone(user),
        surveys=memberships.count(),
        unfinished=unfinished(Review.objects.seated().filter(reviewer__in=memberships)).count(),
    )


urlpatterns = [
    path("accounts/profile/", show, name="profile"),
    path("accounts/address/", change_address, name="address"),
    path("accounts/address/confirm/", confirm_address, name="address-confirm"),
    path("accounts/delete/", delete, name="account-delete"),
]
