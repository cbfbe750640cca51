"""Papers that a reader found ineligible, and who may confirm it."""

from django.db.models import QuerySet

from surveyapp import access
from surveyapp.models import Ineligibility, Membership, Paper, Review


def readable_papers(member: Membership) -> QuerySet[Paper]:
    """Those whose eligibility the member may question or confirm: as a chair, or from a seat."""
    papers = access.judged_papers(member).filter(status=Paper.Status.INCLUDED, follows=None)
    if member.is_chair:
        return papers
    return papers.filter(pk__in=Review.objects.seated().filter(reviewer=member).values("paper"))


def waiting(member: Membership) -> QuerySet[Ineligibility]:
    if not Ineligibility.objects.filter(raised_by__survey=member.survey_id, confirmed=False).exists():
        return Ineligibility.objects.none()  # the usual case, which spares working out who may see what
    return access.ineligibilities(member).filter(paper__in=readable_papers(member)).order_by("pk")


def waiting_on(member: Membership, paper_id: int) -> Ineligibility | None:
    if not Ineligibility.objects.filter(paper=paper_id).exists():
        return None
    return waiting(member).filter(paper=paper_id).first()


def to_confirm(member: Membership) -> QuerySet[Ineligibility]:
    """A chair may confirm their own, as they could exclude the paper anyway."""
    return waiting(member) if member.is_chair else waiting(member).exclude(raised_by=member)
