"""Which papers Look up would ask about, and what it could not get."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.models import Document, Doubt, Lookup, Membership, Paper
from surveyapp.paper.identifiers import STAND_IN_STARTS
from surveyapp.queries.papers.import_plan import record_from
from surveyapp.services.works import missing_details

_UNTITLED = Q(*(Q(title__startswith=start) for start in STAND_IN_STARTS), _connector=Q.OR) & ~Q(title__contains=" ")
_LACKS_DETAILS = _UNTITLED | Q(authors=[]) | Q(year=None) | Q(venue="") | Q(doi="") | Q(abstract="")
_LACKS_PDF = Q(~Exists(Document.objects.filter(paper=OuterRef("pk"))))
_IS_SUBMISSION = ~Q(submission_id="") | Q(follows__isnull=False)


@dataclass(frozen=True)
class Needs:
    details: int
    pdfs: int
    submissions: int  # which are left out


@dataclass(frozen=True)
class Shortfall:
    paper: Paper
    missing: list[str]  # the names of its fields, and "PDF"
    why: str


def askable(member: Membership) -> QuerySet[Paper]:
    """The one place that says which papers a service may hear of: never a submission."""
    return _in_play(member).exclude(_IS_SUBMISSION)


def pending(member: Membership, *, pdfs: bool) -> QuerySet[Paper]:
    """Those that lack something which has not been looked for to the end."""
    looked_up = Lookup.objects.filter(paper=OuterRef("pk"), version=OuterRef("version"))
    wanted = _LACKS_DETAILS & Q(~Exists(looked_up.filter(asked=True)))
    if pdfs:
        wanted |= _LACKS_PDF & Q(~Exists(looked_up.filter(pdf_sought=True)))
    return askable(member).filter(wanted).order_by("pk")


def needs(member: Membership) -> Needs:
    papers = askable(member)
    return Needs(
        details=papers.filter(_LACKS_DETAILS).count(),
        pdfs=papers.filter(_LACKS_PDF).count(),
        submissions=_in_play(member).filter(_IS_SUBMISSION).count(),
    )


def untitled(member: Membership) -> QuerySet[Paper]:
    return askable(member).filter(_UNTITLED)


def doubts(member: Membership) -> QuerySet[Doubt]:
    """Those that wait for a chair, on papers that still lack what they offer."""
    papers = askable(member)
    of_pdfs = Q(kind=Doubt.Kind.PDF, paper__in=papers.filter(_LACKS_PDF)) & ~Q(job__upload="")
    of_matches = Q(kind=Doubt.Kind.MATCH, paper__in=papers.filter(_LACKS_DETAILS | _LACKS_PDF))
    waiting = Doubt.objects.filter(of_pdfs | of_matches, dismissed=False)
    return waiting.select_related("paper").order_by("paper", "pk")


def fallen_short(member: Membership) -> QuerySet[Paper]:
    """Papers that were looked up, and still lack something."""
    lacking = (_LACKS_DETAILS & Q(lookup__note__gt="")) | (_LACKS_PDF & Q(lookup__pdf_note__gt=""))
    return askable(member).filter(lacking).select_related("lookup", "document").order_by("pk")


def shortfall_of(paper: Paper) -> Shortfall:
    missing = ["DOI" if name == "doi" else name for name in missing_details(record_from(vars(paper)))]
    notes = [paper.lookup.note] if missing else []
    if paper.lookup.pdf_note and not hasattr(paper, "document"):
        missing.append("PDF")
        notes.append(paper.lookup.pdf_note)
    return Shortfall(paper, missing, " ".join(dict.fromkeys(filter(None, notes))))


def without_pdf(member: Membership) -> QuerySet[Paper]:
    """The worklist: included papers, and then candidates."""
    return _in_play(member).filter(_LACKS_PDF).select_related("lookup").order_by("-status", "title_key", "pk")


def not_retrieved(member: Membership) -> QuerySet[Paper]:
    access.require_chair(member)
    return access.papers(member).filter(not_retrieved=True).select_related("lookup").order_by("title_key", "pk")


def _in_play(member: Membership) -> QuerySet[Paper]:
    access.require_chair(member)
    return access.papers(member).exclude(status=Paper.Status.EXCLUDED)
