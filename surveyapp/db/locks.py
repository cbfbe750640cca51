"""The first step of every action: take the locks, then check rights on what is true now.

The order is always survey, then job or papers. Saving a verdict takes the paper alone, so reviewers never wait for each
other. SQLite ignores row locks, and needs none: its IMMEDIATE transactions run one at a time.
"""

import time
import uuid

from django.db import connection
from django.db.models import QuerySet
from django.http import Http404

from surveyapp import access
from surveyapp.db import long_writes
from surveyapp.errors import Refused, Stale
from surveyapp.models import Job, Membership, Paper, Survey

_PAUSES_FOR_A_SAVE = (0.01, 0.02, 0.04, 0.08, 0)  # seconds


def lock_survey(member: Membership, *, chair: bool = True, closed_ok: bool = False) -> Survey:
    """Lets one action at a time change the survey. It renews the stamp of cached results, and rereads `member`."""
    long_writes.before_row_lock(member.survey_id)
    Survey.objects.filter(pk=member.survey_id).update(stamp=uuid.uuid4())
    _reread(member)
    if chair:
        access.require_chair(member)
    if not closed_ok:
        require_open(member.survey)
    return member.survey


def read_stamp(member: Membership) -> uuid.UUID:
    """For work that is planned before the lock is taken: rereads `member`, and returns what `is_unchanged` needs."""
    _reread(member)
    return member.survey.stamp


def is_unchanged(member: Membership, stamp: uuid.UUID) -> bool:
    """Whether nobody has locked the survey since `read_stamp`. Ask just before `lock_survey`, in its transaction."""
    return Survey.objects.select_for_update(no_key=True).filter(pk=member.survey_id, stamp=stamp).exists()


def _reread(member: Membership) -> None:
    member.refresh_from_db(from_queryset=Membership.objects.select_related("survey"))
    access.forget_conflicts()
    if member.removed_at:
        raise Http404


def lock_job(job: Job) -> Job | None:
    """The job as it is now, if it still exists. The survey comes first, as in a purge, and keeps its stamp."""
    list(Survey.objects.filter(pk=job.member.survey_id).select_for_update(no_key=True).values_list("pk"))
    return Job.objects.select_for_update().filter(pk=job.pk).first()


def lock_paper(member: Membership, paper_id: int, *, chair: bool = True) -> Paper:
    """Lock the survey and one paper that the member may see, and return the paper as it is now."""
    lock_survey(member, chair=chair)
    _lock_rows(Paper.objects.filter(pk=paper_id))
    return access.paper_or_404(member, paper_id)


def lock_paper_of(review_id: int) -> None:
    """The paper alone, for saving a verdict."""
    if not connection.features.has_select_for_update:
        return
    paper = "SELECT survey_id FROM surveyapp_paper WHERE id = (SELECT paper_id FROM surveyapp_review WHERE id = %s)"
    with connection.cursor() as cursor:  # building this query would take a tenth of a save's time
        for pause in _PAUSES_FOR_A_SAVE:  # even beside a long write, the holder may be just the other reviewer
            if cursor.execute(f"{paper} FOR NO KEY UPDATE SKIP LOCKED", [review_id]).fetchone():
                return
            time.sleep(pause)
        if held := cursor.execute(paper, [review_id]).fetchone():
            long_writes.before_row_lock(held[0])
            cursor.execute(f"{paper} FOR NO KEY UPDATE", [review_id])


def lock_papers(papers: QuerySet[Paper]) -> None:
    """Locking many makes the transaction a long write."""
    many = long_writes.MANY_PAPERS
    for survey_id in papers.order_by().values_list("survey", flat=True)[many - 1 : many]:
        long_writes.announce(survey_id, many)
    _lock_rows(papers)


def _lock_rows(papers: QuerySet[Paper]) -> None:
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
