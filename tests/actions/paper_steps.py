"""The steps of the any-order walk that change papers. Each names what it may take away."""

from django.core.files.base import ContentFile
from django.db.models import Q

from surveyapp import access
from surveyapp.actions import screening
from surveyapp.actions.papers import bulk_undo, documents, duplicates, editing, follow_ups, venues
from surveyapp.imports.references.importing import store
from surveyapp.imports.references.undo import undo
from surveyapp.models import BulkEdit, Document, Paper, PaperImport, Repeat, VenueSpelling
from surveyapp.paper.record import Record, References
from surveyapp.queries.screening import DUPLICATE, NOT_DRAWN, Design, flow
from tests.actions.holdings import PAPER_KINDS, holdings

VENUES = ("CCS", "ccs '15", "NDSS")
STANDING = ("decision", "draw")


def with_finals(papers):
    return Paper.objects.filter(Q(pk__in=papers) | Q(follows__in=papers))


class PaperSteps:
    def some_papers(self):
        return Paper.objects.filter(pk__in=[self.paper().pk for _ in range(self.chance.randint(1, 3))])

    def step_add_paper(self):
        editing.add_paper(self.chair(), {"title": f"Paper {next(self.names)}", "year": 2015})

    def step_import_papers(self):
        titles = self.chance.sample(["Alpha", "Herons", "Egrets", "Storks", "Terns"], 2)
        records = [Record(title, year=2015, venue=self.chance.choice(VENUES), tags=(title,)) for title in titles]
        chair = self.chair()
        store(chair, References("table", records), "papers.csv")
        counted = flow(chair)["imported"]
        store(chair, References("table", records), "again.csv")
        assert flow(chair)["imported"] == counted

    def step_undo_import(self):
        source = self.any(PaperImport.objects.all())
        self.name(Paper.objects.filter(Q(paper_import=source) | Q(repeats__paper_import=source)), "description", "tag")
        others = Repeat.objects.exclude(paper_import=source).values("paper")
        self.deleting(source.papers.exclude(pk__in=others), lambda: undo(self.chair(), source.pk))

    def step_delete(self):
        chair = self.chair()
        papers = self.some_papers() & access.papers(chair)
        self.deleting(papers, lambda: editing.delete_papers(chair, papers))

    def deleting(self, papers, delete):
        """A duplicate that was merged into one of them comes back, with the decision and a PDF if there was one."""
        doomed = list(papers.values_list("pk", flat=True))
        spared = Paper.objects.filter(merged_into__in=doomed, follows=None).exclude(pk__in=doomed).order_by("-pk")
        heirs = {each.merged_into: each.pk for each in spared}
        with_pdf = set(Document.objects.values_list("paper", flat=True))
        self.name(with_finals(doomed), *PAPER_KINDS)
        self.name(with_finals(list(heirs.values())), *STANDING)
        delete()
        for paper, heir_id in heirs.items():
            heir = Paper.objects.get(pk=heir_id)
            assert (heir.status, heir.exclusion_reason) == (paper.status, paper.exclusion_reason)
            assert hasattr(heir, "document") or paper.pk not in with_pdf

    def step_attach(self):
        upload = ContentFile(f"File {next(self.names)}".encode(), "a.pdf")
        documents.attach(self.chair(), self.paper(), upload, replaces="")

    def step_merge(self):
        keep, other = self.paper(), self.paper()
        pair = [keep.pk, other.pk]
        self.name(with_finals(pair), *STANDING, "description")
        merged = duplicates.merge(self.chair(), *pair, reviews_of=self.chance.choice(pair))
        assert merged.title == keep.title
        if keep.exclusion_reason not in ("", DUPLICATE, NOT_DRAWN):
            assert merged.exclusion_reason == keep.exclusion_reason
        if keep.exclusion_reason == NOT_DRAWN and not other.drawn:
            assert merged.status == "excluded"
        if keep.status == "candidate" and other.status == "excluded" and other.exclusion_reason != DUPLICATE:
            assert merged.exclusion_reason == other.exclusion_reason

    def step_status(self):
        papers, status = self.some_papers(), self.chance.choice(["included", "included", "excluded", "candidate"])
        unmerge = self.chance.random() < 0.3
        self.name(with_finals(papers if unmerge else papers.filter(merged_into=None)), *STANDING)
        screening.set_status(self.chair(), papers, status, f"Reason {next(self.names)}", unmerge=unmerge)

    def step_screen(self):
        candidate = self.any(Paper.objects.filter(status="candidate"))
        self.name(with_finals([candidate.pk]), *STANDING)
        screening.screen(self.person(), candidate.pk, include=self.chance.random() < 0.5, reason="Off topic")

    def step_bulk_edit(self):
        papers, chair = self.some_papers(), self.chair()
        name, value = self.chance.choice([("year", 2015), ("venue", "NDSS"), ("venue", ""), ("decision", "accept")])
        before = holdings()
        if self.chance.random() < 0.3:
            self.name(papers, "tag")
            changed = self.chance.choice([editing.add_tag, editing.remove_tag])(chair, papers, "Herons")
        else:
            self.name(papers, "description")
            changed = editing.set_field(chair, papers, name, value)
        if changed and self.chance.random() < 0.3:
            bulk_undo.undo(chair, BulkEdit.objects.latest("pk").pk)
            assert holdings() == before

    def step_undo_bulk_edit(self):
        edit = self.any(BulkEdit.objects.all())
        kinds = {"status": STANDING, "tag-added": ["tag"], "tag-removed": []}.get(edit.field, ["description"])
        self.name(with_finals(edit.edited.values("paper")), *kinds)
        bulk_undo.undo(self.chair(), edit.pk)

    def step_merge_venues(self):
        spelling, venue = self.chance.sample(VENUES, 2)
        self.name(Paper.objects.filter(venue=spelling), "description")
        venues.merge_venues(self.chair(), [spelling], venue)

    def step_remove_venue_merge(self):
        merge = self.any(VenueSpelling.objects.all())
        self.name(Paper.objects.filter(venue=merge.venue), "description")
        venues.remove_merge(self.chair(), merge.pk)

    def step_draw(self):
        included = Paper.objects.filter(status="included")
        self.name(included, "decision")
        screening.draw_sample(self.chair(), Design(max(included.filter(follows=None).count() - 1, 1), "seed"))

    def step_put_back(self):
        self.name(Paper.objects.all(), "draw")
        self.name(Paper.objects.filter(exclusion_reason=NOT_DRAWN), "decision")
        screening.put_sample_back(self.chair())

    def step_follow_up(self):
        follow_ups.start(self.chair(), self.paper())
