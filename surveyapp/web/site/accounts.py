"""The site's accounts, and what a manager does to one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.site import accounts, rights
from surveyapp.models import User
from surveyapp.queries import site
from surveyapp.web.pages import page, paged


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    access.site_manager_or_404(request.user)
    found = site.accounts(request.GET.get("q", "").strip(), request.GET.get("show", ""), request.GET.get("sort", ""))
    return page(
        request,
        None,
        "site/accounts.html",
        rows=paged(request, found),
        filters=[(key, name) for key, (name, _) in site.SHOWN_ACCOUNTS.items()],
        chairless=site.chairless_surveys(),
    )


@require_GET
def show(request: HttpRequest, user_id: int) -> HttpResponse:
    access.site_manager_or_404(request.user)
    return _account_page(request, user_id)


@require_POST
def reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    """Shown in this answer, with no redirect: a message would put the link in a cookie or the session."""
    return _account_page(request, user_id, accounts.make_reset_link(access.site_manager_or_404(request.user), user_id))


@require_POST
def disable(request: HttpRequest, user_id: int) -> HttpResponse:
    accounts.disable(access.site_manager_or_404(request.user), user_id)
    messages.success(request, "The account is disabled.")
    return redirect("site-account", user_id)


@require_POST
def enable(request: HttpRequest, user_id: int) -> HttpResponse:
    accounts.enable(access.site_manager_or_404(request.user), user_id)
    messages.success(request, "They can sign in again.")
    return redirect("site-account", user_id)


@require_POST
def choose(request: HttpRequest, user_id: int) -> HttpResponse:
    rights.choose_creator(access.site_manager_or_404(request.user), user_id, request.POST.get("chosen") == "yes")
    return redirect("site-account", user_id)


def _account_page(request: HttpRequest, user_id: int, link: accounts.ResetLink | None = None) -> HttpResponse:
    account = access.one_or_404(User.objects.all(), pk=user_id)
    return page(
        request,
        None,
        "site/account.html",
        account=account,
        link=link,
        tokens=account.tokens.count(),
        chaired_alone=site.surveys_chaired_alone(account),
        chairless=site.chairless_surveys(),
        only_chosen=access.only_chosen_create(),
        rows=site.events(account)[:20],
    )


urlpatterns = [
    path("", index, name="site"),
    path("accounts/<int:user_id>/", show, name="site-account"),
    path("accounts/<int:user_id>/reset-link/", reset_link, name="site-reset-link"),
    path("accounts/<int:user_id>/disable/", disable, name="site-disable"),
    path("accounts/<int:user_id>/enable/", enable, name="site-enable"),
    path("accounts/<int:user_id>/choose/", choose, name="site-choose"),
]
