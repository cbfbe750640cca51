"""The PDFs of a HotCRP import: checked and stored before its transaction, and attached inside it."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from types import TracebackType

from django.core.files.base import ContentFile
from django.db.models import Q

from surveyapp import access
from surveyapp.actions import evidence
from surveyapp.actions.history import event, save_events
from surveyapp.actions.papers import documents, follow_ups
from surveyapp.db.bulk import BATCH
from surveyapp.db.locks import lock_papers
from surveyapp.db.rehearsal import rehearsal
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import read_entry
from surveyapp.formats.hotcrp import Attachment, Export
from surveyapp.jobs import rows as jobs
from surveyapp.models import Document, Event, Job, Paper
from surveyapp.text import plural


class Pdfs:
    """As a context manager, it deletes the stored files that no committed paper came to hold."""

    def __init__(self, job: Job, export: Export, known: Mapping[str, int], *, finals: bool) -> None:
        """`known` has the paper of each submission id that the survey already holds."""
        self.job, self.export, self.known, self.finals = job, export, known, finals
        self.stored: dict[Attachment, Document] = {}
        self.attached: list[Document] = []
        self.taken: list[Attachment] = []  # what those came from
        self.damaged: set[str] = set()  # by `version_name`
        self.follow_ups = self.unwanted = 0

    def __enter__(self) -> "Pdfs":
        try:
            self._store_files()
        except BaseException:
            self._discard(list(self.stored.values()))
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._discard([document for document in self.stored.values() if error or document.pk is None])

    def attach(self, paper_ids: Mapping[str, int | None]) -> None:
        """A PDF that somebody has begun to judge stays, since their quotes point into it. So does a chosen one."""
        member = self.job.member
        owners = {each: pk for each in self.stored if (pk := paper_ids.get(each.submission_id))}
        followed = Paper.objects.filter(pk__in=[pk for each, pk in owners.items() if each.is_final])
        self.follow_ups = follow_ups.add_final_versions(member, followed)
        finals = dict(Paper.objects.filter(follows__in=followed).values_list("follows", "pk"))
        targets = {finals.get(pk) if each.is_final else pk: each for each, pk in owners.items()}
        for each, pk in owners.items():
            if each.is_final and pk not in finals:
                self.warn(each, "Only an included paper can be followed up. Include it, and import again.")
        papers = Paper.objects.filter(pk__in=[pk for pk in targets if pk])
        lock_papers(papers)
        old = {document.paper_id: document for document in Document.objects.filter(paper__in=papers)}
        judged = set(access.with_verdicts(papers).values_list("pk", flat=True))
        for pk, attachment in targets.items():
            if pk in old and pk in judged:
                self.warn(attachment, "It has changed, but reviewing has begun. To replace it, use the paper’s page.")
            elif pk in old and old[pk].by_hand:
                self.warn(attachment, "Somebody has attached another by hand. To replace it, use the paper’s page.")
            elif pk:
                if pk in old:
                    old[pk].delete()
                    documents.discard_file(old[pk])
                self.stored[attachment].paper_id = pk
                self.attached.append(self.stored[attachment])
                self.taken.append(attachment)
        Document.objects.bulk_create(self.attached, BATCH)
        save_events(
            event(
                member,
                Event.Kind.PDF_ATTACHED,
                "imported the PDF",
                paper_id=each.paper_id,
                audience=Event.Audience.PAPER,
            )
            for each in self.attached
        )
        evidence.queue(member.survey_id)

    def lines(self) -> list[str]:
        if not self.export.attachments:
            return []
        if not self.export.archive:
            return ["This file names PDFs but does not hold them. To get them, import “JSON with attachments”."]
        return lines_about(len(self.attached), self.follow_ups, self.unwanted)

    def offer(self, attachment: Attachment, content: bytes) -> None:
        """Keeps it for `attach`, unless its paper has this very file."""
        try:
            if hashlib.sha256(content).hexdigest() != self._digests.get(self._version(attachment)):
                self.stored[attachment] = self._document(attachment, content)
        except BadFile as error:
            self.damaged.add(version_name(attachment))
            self.warn(attachment, str(error))

    def _document(self, attachment: Attachment, content: bytes) -> Document:
        return documents.stored(ContentFile(content, name=attachment.entry))

    def _store_files(self) -> None:
        if not (archive := self.export.archive):
            return
        wanted = self._wanted()
        for done, attachment in enumerate(wanted):
            jobs.progress(self.job, 5 + 85 * done // len(wanted), f"Checking PDF {done + 1:,}")
            try:
                self.offer(attachment, read_entry(archive, attachment.entry))
            except BadFile as error:
                self.warn(attachment, str(error))

    def _wanted(self) -> list[Attachment]:
        hidden, wanted = access.conflicted_ids(self.job.member), []
        for attachment in dict.fromkeys(self.export.attachments):
            if self.known.get(attachment.submission_id) in hidden:
                continue
            if attachment.is_final and not self.finals and self._version(attachment) not in self._digests:
                self.unwanted += 1
            else:
                wanted.append(attachment)
        return wanted

    def _version(self, attachment: Attachment) -> tuple[int, bool]:
        return self.known.get(attachment.submission_id, 0), attachment.is_final

    @cached_property
    def _digests(self) -> dict[tuple[int, bool], str | None]:
        """Of the PDF of each version that the survey has."""
        papers = Paper.objects.filter(Q(pk__in=self.known.values()) | Q(follows__in=self.known.values()))
        rows = papers.values_list("pk", "follows", "document__sha256")
        return {(follows or pk, bool(follows)): sha256 for pk, follows, sha256 in rows}

    def warn(self, attachment: Attachment, why: str) -> None:
        which = f"The {'final' if attachment.is_final else 'submitted'} PDF of #{attachment.submission_id}"
        self.export.references.warnings.append(Problem(None, f"{which} is not attached. {why}"))

    @staticmethod
    def _discard(unused: list[Document]) -> None:
        for document in unused:
            document.file.delete(save=False)


class PdfForecast(Pdfs):
    """Finds out which PDFs would be attached, and which would not and why. It checks and stores no file."""

    def attach(self, paper_ids: Mapping[str, int | None]) -> None:
        with rehearsal():
            super().attach(paper_ids)

    def _document(self, attachment: Attachment, content: bytes) -> Document:
        return Document(name=attachment.entry, size=0, page_sizes=[])


class PdfsToFetch(PdfForecast):
    """A sync's. HotCRP's list has their hashes, so only those that changed and would be attached are fetched."""

    def lines(self) -> list[str]:
        """A sync that is no preview counts them as they arrive."""
        return lines_about(len(self.taken), self.follow_ups, self.unwanted) if self.job.params["dry_run"] else []

    def _store_files(self) -> None:
        for attachment in self._wanted():
            if attachment.sha256 != self._digests.get(self._version(attachment)):
                self.stored[attachment] = self._document(attachment, b"")


def version_name(attachment: Attachment) -> str:
    return f"{attachment.submission_id} {'final' if attachment.is_final else 'submitted'}"


def lines_about(attached: int, follow_ups: int, unwanted: int) -> list[str]:
    lines = [f"{plural(attached, 'PDF')} attached."]
    if follow_ups:
        lines.append(f"{plural(follow_ups, 'final version')} added to follow up, without reviewers.")
    if unwanted:
        lines.append(f"{plural(unwanted, 'final PDF')} left out, as you chose.")
    return lines
