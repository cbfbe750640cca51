"""Giving a paper what was found, where it has nothing yet."""

from collections.abc import Sequence

from django.core.files.base import ContentFile

from surveyapp import access
from surveyapp.actions import second_share
from surveyapp.actions.history import event
from surveyapp.actions.papers import documents
from surveyapp.actions.papers.editing import listed
from surveyapp.errors import Stale
from surveyapp.models import Event, Membership, Paper, VenueSpelling
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record
from surveyapp.queries.papers.import_plan import description_of, record_from
from surveyapp.services.works import DETAILS, PdfLink, completed
from surveyapp.text import listing


def fill_in(member: Membership, paper: Paper, found: Record, services: Sequence[str]) -> bool:
    """A step of actions that hold the paper's lock. Returns whether the paper gained anything."""
    described = description_of(completed(record_from(vars(paper)), found))
    gained = {name: described[name] for name in DETAILS if described[name] != getattr(paper, name)}
    if not gained:
        return False
    hidden = Paper.objects.filter(pk__in=access.conflicted_ids(member))
    if "title" in gained and hidden.filter(title_key=described["title_key"]).exists():
        raise Stale("You have a conflict on a paper with the title that was found. Ask another chair to look it up.")
    vars(paper).update(gained)
    merged = VenueSpelling.objects.filter(survey=member.survey, spelling=paper.venue).first()
    if merged and "venue" in gained:
        paper.written_venue, paper.venue = paper.venue, merged.venue
    paper.title_key, paper.version = title_key(paper.title), paper.version + 1
    paper.save()
    if "year" in gained:
        second_share.draw(member.survey)
    text = f"looked up the paper’s {listed(gained)} at {listing(services)}"
    event(member, Event.Kind.PAPER_EDITED, text, paper_id=paper.pk).save()
    return True


def attach_fetched(member: Membership, paper: Paper, pdf: bytes, link: PdfLink) -> bool:
    """False if the paper got another PDF meanwhile, which stays."""
    file = ContentFile(pdf, name="fetched.pdf")
    try:
        documents.attach(member, paper, file, replaces="", source=link.url, preprint=link.preprint)
    except Stale:
        return False
    return True
