"""What a HotCRP import changes, paper by paper. It is measured around the writes, so a preview cannot differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from surveyapp import access
from surveyapp.formats.hotcrp import Attachment
from surveyapp.imports.references.report import stored_details
from surveyapp.models import Job, Membership, Review
from surveyapp.queries.papers.import_plan import Step
from surveyapp.text import listing, plural


class Changes:
    """Make it under the survey's lock before the import writes, and ask for its `rows` afterwards."""

    def __init__(self, member: Membership) -> None:
        self.member = member
        self.hidden = access.conflicted_ids(member)
        self.conflicts = set(access.conflicts(member).values_list("member", "paper"))
        # Whether a paper has a second seat may be a secret from a chair who reads it.
        seated = Review.objects.seated().filter(paper__in=access.papers(member))
        self.seats = set(seated.exclude(paper__in=access.seats_hidden(member)).values_list("reviewer", "paper"))

    def rows(self, steps: Sequence[Step], pdfs: Iterable[Attachment]) -> list[dict[str, Any]]:
        """Of a paper on which the member has just got a conflict, they say only that."""
        added = {step.target.paper_id for step in steps if step.adds and step.target}
        paper_of = {step.record.submission_id: step.target.paper_id for step in steps if step.target}
        said: defaultdict[int | None, list[str]] = defaultdict(list)
        for step in steps:
            if step.target:
                said[step.target.paper_id] += _about(step)
        for pdf in pdfs:
            said[paper_of[pdf.submission_id]].append("New final PDF." if pdf.is_final else "New PDF.")
        for paper_id, sentence in self._new_conflicts(added):
            said[paper_id].append(sentence)
        rows: list[dict[str, Any]] = [
            {"paper": None, "id": "", "title": title, "message": "You get a conflict on it, and see only its title."}
            for pk, title in access.conflicted_titles(self.member)
            if pk not in self.hidden
        ]
        papers = access.papers(self.member).filter(follows=None).values_list("pk", "submission_id", "title")
        for pk, pid, title in sorted(papers, key=lambda paper: (paper[0] in added, len(paper[1]), paper[1], paper[0])):
            if said.get(pk):
                rows.append(
                    {"paper": None if pk in added else pk, "id": pid, "title": title, "message": " ".join(said[pk])}
                )
        return rows

    def _new_conflicts(self, added: set[int | None]) -> list[tuple[int, str]]:
        """A new paper's are not listed, since its row stays on show when the member gets a conflict on it."""
        names, ending = defaultdict(list), Counter[int]()
        conflicts = access.conflicts(self.member).order_by("member__name")
        for member_id, paper_id, name in conflicts.values_list("member", "paper", "member__name"):
            if paper_id not in added and (member_id, paper_id) not in self.conflicts:
                names[paper_id].append(name)
                ending[paper_id] += (member_id, paper_id) in self.seats
        return [
            (
                pk,
                f"New conflict: {listing(people)}."
                + (f" That ends {plural(ending[pk], 'assignment')}." if ending[pk] else ""),
            )
            for pk, people in names.items()
        ]


def listed(job: Job) -> list[dict[str, Any]]:
    """A job's rows, without the papers on which its member has got a conflict since."""
    hidden = access.conflicted_ids(job.member)
    return [row for row in stored_details(job).get("changes", []) if row["paper"] not in hidden]


def _about(step: Step) -> list[str]:
    if step.adds:
        return ["Added."]
    sentences = []
    if "decision" in step.changes:
        before, after = step.changes["decision"]
        sentences.append(f"Decision: {after}, in place of {before}." if before else f"Decision: {after}.")
    filled = [name.replace("_", " ") for name in step.changes if name != "decision"]
    if step.added_tags:
        filled.append("topics")
    return [*sentences, f"Gets its {listing(filled)}."] if filled else sentences
