"""A paper's final version, which is reviewed as a linked paper of its own."""

from django.db import transaction
from django.db.models import QuerySet

from surveyapp.actions import assignments, second_share
from surveyapp.actions.history import event, save_events
from surveyapp.db import bulk
from surveyapp.db.bulk import BATCH
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Refused
from surveyapp.models import Event, Membership, Paper, Review
from surveyapp.planning.sampling import ticket
from surveyapp.queries.papers.import_plan import DESCRIPTION


@transaction.atomic
def start(member: Membership, paper: Paper) -> Paper:
    """Adds the final version, for the same reviewers where they can take it. Asking again gives the same one."""
    paper = lock_paper(member, paper.pk)
    if paper.follows_id:
        raise Refused("This is already a final version. Only a submitted version can be followed up.")
    if paper.status != Paper.Status.INCLUDED:
        raise Refused("Only an included paper can be followed up. Include it first.")
    if add_final_versions(member, Paper.objects.filter(pk=paper.pk)):
        reviews = Review.objects.seated().filter(paper=paper, reviewer__user__isnull=False, reviewer__removed_at=None)
        offered = list(reviews.select_related("reviewer").order_by("seat"))
        if member.survey.hides_seats:  # or the second reviewer would get only final versions that are read twice
            offered.sort(key=lambda review: ticket(member.survey.share_seed, f"final:{paper.pk}:{review.seat}"))
        for review in offered:
            assignments.assign_many(member, [paper.follow_up.pk], review.reviewer)
    return Paper.objects.get(follows=paper)


def add_final_versions(member: Membership, papers: QuerySet[Paper]) -> int:
    """A step of other actions, which hold the survey's lock. Returns how many are new."""
    lacking = papers.filter(follows=None, follow_up=None, status=Paper.Status.INCLUDED)
    rows = lacking.values("survey_id", "title_key", *DESCRIPTION, "pk")
    finals = [Paper(follows_id=row.pop("pk"), **row) for row in map(dict, rows)]
    Paper.objects.bulk_create(finals, BATCH)
    bulk.analyze(len(finals), Paper)
    second_share.draw(member.survey)
    save_events(
        event(member, Event.Kind.FOLLOWED_UP, "added the final version as a follow-up", paper_id=paper_id)
        for final in finals
        for paper_id in (final.follows_id, final.pk)
    )
    return len(finals)
