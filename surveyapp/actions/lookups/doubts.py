"""Records and PDFs that may be another paper's. Nothing of them is stored on the paper until a chair says so."""

from dataclasses import asdict
from hashlib import sha256

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.actions.lookups.filling import attach_fetched, fill_in
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Stale
from surveyapp.jobs import rows as jobs
from surveyapp.models import Doubt, Event, Job, Lookup, Membership, Paper
from surveyapp.paper.matching import title_key
from surveyapp.queries import lookups
from surveyapp.services.pdfs import Fetched
from surveyapp.services.works import PdfLink, Work

HELD_PDF = "look-up-pdf"  # a job that only holds a file, which then expires like any upload


def note_match(job: Job, paper: Paper, work: Work, reason: str) -> bool:
    """False if a chair has dismissed this work before."""
    record = work.record
    key = sha256((record.doi or f"{title_key(record.title)} {record.year}").encode()).hexdigest()
    new = {"job": job, "kind": Doubt.Kind.MATCH, "found": work.as_data(), "reason": reason}
    return not Doubt.objects.get_or_create(paper=paper, key=key, defaults=new)[0].dismissed


def note_pdf(job: Job, paper: Paper, pdf: Fetched) -> None:
    now = timezone.now()
    holder = jobs.start(job.member, HELD_PDF, upload=ContentFile(pdf.data, name="fetched.pdf"))
    Job.objects.filter(pk=holder.pk).update(state=Job.State.DONE, finished_at=now, expires_at=now + jobs.FILES_KEPT)
    found = {"link": asdict(pdf.link), "opening": pdf.opening}
    new = {"job": holder, "kind": Doubt.Kind.PDF, "found": found, "reason": pdf.doubt}
    Doubt.objects.update_or_create(paper=paper, key=pdf.key, defaults=new)


def dismissed_keys(paper: Paper) -> set[str]:
    return set(Doubt.objects.filter(paper=paper, dismissed=True).values_list("key", flat=True))


def dismissal_note(what: str) -> str:
    return f"A chair has said that the {what} found is another paper’s."


def accept(member: Membership, doubt_id: int) -> None:
    doubt = _waiting(member, doubt_id)
    if doubt.kind == Doubt.Kind.MATCH:
        _accept_match(member, doubt)
        return
    with doubt.job.upload.open("rb") as file:
        if not attach_fetched(member, doubt.paper, file.read(), PdfLink(**doubt.found["link"])):
            raise Stale("The paper got another PDF in the meantime, which stays.")


@transaction.atomic
def dismiss(member: Membership, doubt_id: int) -> None:
    paper = lock_paper(member, _waiting(member, doubt_id).paper_id)
    doubt = _waiting(member, doubt_id)
    Doubt.objects.filter(pk=doubt_id).update(dismissed=True)
    what, note = ("PDF", "pdf_note") if doubt.kind == Doubt.Kind.PDF else ("record", "note")
    Lookup.objects.filter(paper=paper).update(**{note: dismissal_note(what)})
    text = f"decided that a {what} which Look up found is another paper’s"
    event(member, Event.Kind.FIND_DISMISSED, text, paper_id=paper.pk).save()


@transaction.atomic
def _accept_match(member: Membership, doubt: Doubt) -> None:
    """The paper's other matches are thereby dismissed. The next run fetches the PDF that this one names."""
    paper = lock_paper(member, doubt.paper_id)
    work = Work.from_data(_waiting(member, doubt.pk).found)
    fill_in(member, paper, work.record, [work.service])
    Doubt.objects.filter(paper=paper, kind=Doubt.Kind.MATCH).update(dismissed=True)
    links = doubt.found["pdf_links"]
    state = {"version": paper.version, "asked": bool(links), "pdf_sought": False, "pdf_links": links}
    Lookup.objects.update_or_create(paper=paper, defaults=state | {"note": "", "pdf_note": ""})


def _waiting(member: Membership, doubt_id: int) -> Doubt:
    access.one_or_404(Doubt.objects.filter(paper__in=access.papers(member)), pk=doubt_id)
    if doubt := lookups.doubts(member).filter(pk=doubt_id).first():
        return doubt
    raise Stale("This no longer waits for a decision. Reload the page.")
