"""A job's progress, for `parts/job.html`."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from surveyapp import access
from surveyapp.actions.team import invitation_mail
from surveyapp.web.pages import page


@require_GET
def progress(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id)
    if not job.finished:
        return page(request, member, "parts/job.html", job=job)
    if job.kind == invitation_mail.KIND:  # its page shows links that a reload would lose
        return page(request, member, "team/mailed.html", job=job, mailed=invitation_mail.mailed_by(job))
    return HttpResponseClientRefresh()


urlpatterns = [path("jobs/<int:job_id>/", progress, name="job-progress")]
