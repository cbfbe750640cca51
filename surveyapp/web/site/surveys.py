"""The site's surveys and failed jobs, and who may create surveys."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.site import rights
from surveyapp.errors import Refused
from surveyapp.models import Job
from surveyapp.queries import site
from surveyapp.web.pages import page, paged


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    access.site_manager_or_404(request.user)
    rows = paged(request, site.surveys(request.GET.get("q", "").strip(), request.GET.get("sort", "")))
    sizes = site.pdf_bytes(list(rows))
    return page(
        request,
        None,
        "site/surveys.html",
        rows=rows,
        shown=[(each, sizes.get(each.pk, 0)) for each in rows],
        chairless=site.chairless_surveys(),
        only_chosen=access.only_chosen_create(),
        chosen=site.accounts(show="chosen").count(),
    )


@require_POST
def who_creates(request: HttpRequest) -> HttpResponse:
    manager = access.site_manager_or_404(request.user)
    if (who := request.POST.get("who")) not in ("everybody", "chosen"):
        raise Refused("Choose who may create surveys: everybody, or chosen people.")
    rights.set_who_creates(manager, only_chosen=who == "chosen")
    messages.success(request, f"{'Only chosen people' if who == 'chosen' else 'Everybody'} may create surveys.")
    return redirect("site-surveys")


@require_GET
def jobs(request: HttpRequest) -> HttpResponse:
    access.site_manager_or_404(request.user)
    rows, causes = paged(request, site.failed_jobs()), dict(Job.Cause.choices)
    return page(request, None, "site/jobs.html", rows=rows, shown=[(job, causes.get(job["cause"])) for job in rows])


urlpatterns = [
    path("surveys/", index, name="site-surveys"),
    path("surveys/who-creates/", who_creates, name="site-who-creates"),
    path("jobs/", jobs, name="site-jobs"),
]
