"""A survey's connections to HotCRP, and their jobs."""

from django.db.models import QuerySet

from surveyapp import access
from surveyapp.models import Connection, Job, Membership, SiteToken


def own(member: Membership) -> QuerySet[Connection]:
    """A token is its giver's alone: another chair would act with their rights, and around their own conflicts."""
    access.require_chair(member)
    return Connection.objects.filter(member=member).select_related("member").order_by("-year", "venue")


def of_other_chairs(member: Membership) -> QuerySet[Connection]:
    live = Connection.objects.filter(pk__in=SiteToken.objects.usable().values("connection"))
    return live.filter(member__in=access.other_chairs(member)).select_related("member").order_by("-year", "venue", "pk")


def jobs_of(connection: Connection) -> QuerySet[Job]:
    """Newest first."""
    return access.jobs(connection.member).filter(params__connection=connection.pk).order_by("-pk")


def unfinished_jobs(connection: Connection) -> QuerySet[Job]:
    return jobs_of(connection).filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


def answer_to(asked: Job) -> Job | None:
    """The job that confirmed a preview or a dry run, or answered a question."""
    return access.jobs(asked.member).filter(params__answers=asked.pk).first()
