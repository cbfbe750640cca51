"""The PDFs of a HotCRP import: checked and stored before its transaction, and attached inside it."""

import hashlib
from collections.abc import Mapping
from types import TracebackType

from django.core.files.base import ContentFile

from surveyapp import access
from surveyapp.actions import evidence
from surveyapp.actions.history import event, save_events
from surveyapp.actions.papers import documents, follow_ups
from surveyapp.db.bulk import BATCH
from surveyapp.db.locks import lock_papers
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
                self._warn(each, "Only an included paper can be followed up. Include it, and import again.")
        papers = Paper.objects.filter(pk__in=[pk for pk in targets if pk])
        lock_papers(papers)
        old = {document.paper_id: document for document in Document.objects.filter(paper__in=papers)}
        judged = set(access.with_verdicts(papers).values_list("pk", flat=True))
        for pk, attachment in targets.items():
            if pk in old and pk in judged:
                self._warn(attachment, "It has changed, but reviewing has begun. To replace it, use the paper’s page.")
            elif pk in old and old[pk].by_hand:
                self._warn(attachment, "Somebody has attached another by hand. To replace it, use the paper’s page.")
            elif pk:
                if pk in old:
                    old[pk].delete()
                    documents.discard_file(old[pk])
                self.stored[attachment].paper_id = pk
                self.attached.append(self.stored[attachment])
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
        if self.export.attachments and not self.export.archive:
            return ["This file names PDFs but does not hold them. To get them, import “JSON with attachments”."]
        lines = [f"{plural(len(self.attached), 'PDF')} attached."] if self.export.attachments else []
        if self.follow_ups:
            lines.append(f"{plural(self.follow_ups, 'final version')} added to follow up, without reviewers.")
        if self.unwanted:
            lines.append(f"{plural(self.unwanted, 'final PDF')} left out, as you chose.")
        return lines

    def _store_files(self) -> None:
        if not (archive := self.export.archive):
            return
        survey_papers = Paper.objects.filter(survey_id=self.job.member.survey_id)
        hidden = access.conflicted_ids(self.job.member)
        digests = {
            (follows or pk, bool(follows)): sha256
            for pk, follows, sha256 in survey_papers.values_list("pk", "follows", "document__sha256")
        }
        attachments = list(dict.fromkeys(self.export.attachments))
        for done, attachment in enumerate(attachments):
            jobs.progress(self.job, 5 + 85 * done // len(attachments), f"Checking PDF {done + 1:,}")
            paper_id = self.known.get(attachment.submission_id, 0)
            version = (paper_id, attachment.is_final)
            if paper_id in hidden:
                continue
            if attachment.is_final and not self.finals and version not in digests:
                self.unwanted += 1
                continue
            try:
                content = read_entry(archive, attachment.entry)
                if hashlib.sha256(content).hexdigest() != digests.get(version):
                    self.stored[attachment] = documents.stored(ContentFile(content, name=attachment.entry))
            except BadFile as error:
                self._warn(attachment, str(error))

    def _warn(self, attachment: Attachment, why: str) -> None:
        which = f"The {'final' if attachment.is_final else 'submitted'} PDF of #{attachment.submission_id}"
        self.export.references.warnings.append(Problem(None, f"{which} is not attached. {why}"))

    @staticmethod
    def _discard(unused: list[Document]) -> None:
        for document in unused:
            document.file.delete(save=False)
