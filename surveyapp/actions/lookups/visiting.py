"""Looking one paper up: first its details, and then its PDF. No request is made while a lock is held."""

from dataclasses import asdict, dataclass

from surveyapp.actions.lookups import doubts
from surveyapp.actions.lookups.filling import attach_fetched, fill_in
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Stale
from surveyapp.jobs import rows as jobs
from surveyapp.models import Document, Job, Lookup, Paper
from surveyapp.queries import lookups
from surveyapp.queries.papers.import_plan import record_from
from surveyapp.services import pdfs
from surveyapp.services.client import Client
from surveyapp.services.details import Finding, Services
from surveyapp.services.works import PdfLink
from surveyapp.text import listing

WAITS = "What was found is doubtful, and waits for a chair."
PDF_WAITS = f"The PDF found is doubtful. A chair has {jobs.FILES_KEPT.days} days to decide, and can then ask again."


@dataclass
class Visit:
    job: Job
    paper: Paper
    services: Services
    client: Client

    def look_up(self, *, pdf: bool) -> None:
        lookup = Lookup.objects.filter(paper=self.paper, version=self.paper.version, asked=True).first()
        lookup = lookup or self._find_details()
        wanting = lookups.askable(self.job.member).filter(pk=self.paper.pk, document=None)
        if pdf and lookup and wanting.exists():
            self._find_pdf(lookup)

    def _find_details(self) -> Lookup | None:
        """None if the paper was edited meanwhile, since the answers are then about what it was."""
        member, finding = self.job.member, self.services.find(record_from(vars(self.paper)))
        with jobs.saving(self.job):
            paper = lock_paper(member, self.paper.pk)
            if paper.version != self.paper.version:
                return None
            try:
                self.job.result["filled"] += fill_in(member, paper, finding.paper, finding.services)
            except Stale as refusal:
                finding = Finding(finding.paper, failures=[str(refusal)])
            waiting = [doubts.note_match(self.job, paper, work, reason) for work, reason in finding.doubts]
            state = {
                "version": paper.version,
                "asked": not finding.failures,
                "pdf_sought": False,
                "pdf_links": list(map(asdict, finding.pdf_links)),
                "note": _note(finding, any(waiting)),
            }
            self.paper = paper
            return Lookup.objects.update_or_create(paper=paper, defaults=state)[0]

    def _find_pdf(self, lookup: Lookup) -> None:
        member, paper = self.job.member, self.paper
        found = [PdfLink(**link) for link in lookup.pdf_links]
        dismissed = doubts.dismissed_keys(paper)
        search = pdfs.fetch(self.client, self.services.troubles, record_from(vars(paper)), found, dismissed)
        attached = False
        if search.pdf and not search.pdf.doubt:
            attached = attach_fetched(member, paper, search.pdf.data, search.pdf.link)
        with jobs.saving(self.job):
            lock_paper(member, paper.pk)
            self.job.result["pdfs"] += attached
            if Document.objects.filter(paper=paper).exists():
                note = ""
            elif search.pdf:
                doubts.note_pdf(self.job, paper, search.pdf)
                note = PDF_WAITS
            else:
                is_settled = lookup.asked and lookup.note != WAITS
                unknown = "No open-access PDF is known." if is_settled else lookup.note
                note = " ".join(dict.fromkeys(search.failures)) or unknown
            is_over = lookup.asked and not search.worth_repeating
            Lookup.objects.filter(pk=lookup.pk).update(pdf_sought=is_over, pdf_note=note)


def _note(finding: Finding, has_doubt: bool) -> str:
    if finding.failures:
        return " ".join(finding.failures)
    if finding.services:
        return f"{listing(finding.services)} had no more."
    if has_doubt:
        return WAITS
    if finding.doubts:
        return doubts.dismissal_note("record")
    return "No service knows this paper."
