"""Papers whose PDF was sought in vain. They leave the survey as excluded ones do, and the flow counts them apart."""

from django.db import transaction

from surveyapp.actions.papers.statuses import change_status
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Stale
from surveyapp.models import Document, Membership, Paper
from surveyapp.models.papers import NOT_RETRIEVED


@transaction.atomic
def give_up(member: Membership, paper_id: int) -> None:
    paper = lock_paper(member, paper_id)
    if paper.not_retrieved:
        return
    if Document.objects.filter(paper=paper).exists():
        raise Stale("This paper has a PDF by now, so it stays.")
    if paper.status != Paper.Status.INCLUDED:
        raise Stale("Only an included paper can be marked as not retrieved, and this one is not included.")
    change_status(member, Paper.objects.filter(pk=paper_id), Paper.Status.EXCLUDED, NOT_RETRIEVED)


@transaction.atomic
def take_back(member: Membership, paper_id: int) -> None:
    if lock_paper(member, paper_id).not_retrieved:
        change_status(member, Paper.objects.filter(pk=paper_id), Paper.Status.INCLUDED)
