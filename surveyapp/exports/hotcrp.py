"""Flaw counts as tags, in the CSV of HotCRP's bulk assignment."""

from functools import partial

from surveyapp.errors import Refused
from surveyapp.exports.scope import Export, FinishedPaper, Reading, Scope
from surveyapp.formats.sheets import Cell, write_csv
from surveyapp.paper.matching import title_key

HEADER = ("paper", "action", "tag", "tag_value")


def tags(scope: Scope, *, chair_only: bool = False) -> Export:
    """With `chair_only` the tags start with `~~`, which HotCRP shows to its chairs alone."""
    submissions = scope.counted().exclude(submission_id="")
    spellings = sorted(set(submissions.values_list("venue", "year")), key=str)
    editions = list({(title_key(venue), year): f"{venue} {year or ''}".strip() for venue, year in spellings}.values())
    if len(editions) > 1:
        raise Refused(
            f"Submission ids repeat across editions. Choose the year and venue of one: {', '.join(editions)}."
        )
    papers = [paper for paper in scope.finished() if paper.submission_id]
    if not papers:
        raise Refused("No finished paper has a submission id. Import the papers from HotCRP, and finish some.")
    rows: list[list[Cell]] = []
    for paper in sorted(papers, key=lambda paper: (len(paper.submission_id), paper.submission_id)):
        rows += tag_rows(paper.submission_id, tags_of(scope, paper, chair_only=chair_only))
    write = partial(write_csv, header=HEADER, rows=rows)
    notes = scope.left_out(pending=max(0, submissions.count() - len(papers)))
    return Export(write, len(papers), {"notes": notes, **Reading.of(paper.pairs for paper in papers).report()})


def tags_of(scope: Scope, paper: FinishedPaper, *, chair_only: bool) -> dict[str, int]:
    affected = [each for each, final in zip(scope.criteria, paper.finals, strict=True) if final and final.affected]
    prefix = "~~" if chair_only else ""
    return {f"{prefix}flaws": len(affected), f"{prefix}highflaws": sum(each.high_impact for each in affected)}


def tag_rows(submission_id: str, counts: dict[str, int]) -> list[list[Cell]]:
    """To HotCRP the value 0 is the bare tag, which would mark a clean paper as flawed."""
    return [[submission_id, "tag", tag, count or "clear"] for tag, count in counts.items()]
