"""The first step of every action: take the locks, then check rights on what is true now.

The order is always survey, then job or papers. Saving a verdict takes the paper alone, so reviewers never wait for each
other. SQLite ignores row locks, and needs none: its IMMEDIATE transactions run one at a time.
"""

import uuid

from django.db import connection
from django.db.models import QuerySet
from django.http import Http404

from surveyapp import access
from surveyapp.errors import Refused, Stale
from surveyapp.models import Job, Membership, Paper, Survey


def lock_survey(member: Membership, *, chair: bool = True, closed_ok: bool = False) -> Survey:
    """Lets one action at a time change the survey. It renews the stamp of cached results, and rereads `member`."""
    Survey.objects.filter(pk=member.survey_id).update(stamp=uuid.uuid4())
    member.refresh_from_db(from_queryset=Membership.objects.select_related("survey"))
    access.forget_conflicts()
    if member.removed_at:
        raise Http404
    if chair:
        access.require_chair(member)
    if not closed_ok:
        require_open(member.survey)
    return member.survey


def lock_job(job: Job) -> Job | None:
    """The job as it is now, if it still exists. The survey comes first, as in a purge, and keeps its stamp."""
    list(Survey.objects.filter(pk=job.member.survey_id).select_for_update(no_key=True).values_list("pk"))
    return Job.objects.select_for_update().filter(pk=job.pk).first()


def lock_paper(member: Membership, paper_id: int, *, chair: bool = True) -> Paper:
    """Lock the survey and one paper that the member may see, and return the paper as it is now."""
    lock_survey(member, chair=chair)
    lock_papers(Paper.objects.filter(pk=paper_id))
    return access.paper_or_404(member, paper_id)


def lock_paper_of(review_id: int) -> None:
    """The paper alone, for saving a verdict."""
    if connection.features.has_select_for_update:
        with connection.cursor() as cursor:  # building this query would take a tenth of a save's time
            cursor.execute(
                "SELECT 1 FROM surveyapp_paper WHERE id = (SELECT paper_id FROM surveyapp_review WHERE id = %s)"
                " FOR NO KEY UPDATE",
                [review_id],
            )


def lock_papers(papers: QuerySet[Paper]) -> None:
    if connection.features.has_select_for_update:
        list(papers.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk"))


def require_open(survey: Survey) -> None:
    if survey.closed_at:
        raise Refused("This survey is closed. A chair can reopen it in its settings.")


def require_version(stored: int, edited: int, what: str) -> None:
    if stored != edited:
        raise Stale(
            f"{what} changed while you were working. Look at it again, then repeat your change.", {"version": stored}
        )
