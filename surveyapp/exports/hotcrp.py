"""Flaw counts as tags, in the CSV of HotCRP's bulk assignment."""

from functools import partial

from surveyapp.errors import Refused
from surveyapp.exports.scope import Export, Scope
from surveyapp.formats.sheets import Cell, write_csv


def tags(scope: Scope) -> Export:
    submissions = scope.counted().exclude(submission_id="")
    editions = sorted(f"{venue} {year or ''}".strip() for venue, year in set(submissions.values_list("venue", "year")))
    if len(editions) > 1:
        raise Refused(
            f"Submission ids repeat across editions. Choose the year and venue of one: {', '.join(editions)}."
        )
    papers = [paper for paper in scope.finished() if paper.submission_id]
    if not papers:
        raise Refused("No finished paper has a submission id. Import the papers from HotCRP, and finish some.")
    rows: list[list[Cell]] = []
    for paper in sorted(papers, key=lambda paper: (len(paper.submission_id), paper.submission_id)):
        affected = [each for each, final in zip(scope.criteria, paper.finals, strict=True) if final.affected]
        rows.append([paper.submission_id, "tag", "flaws", len(affected)])
        rows.append([paper.submission_id, "tag", "highflaws", sum(each.high_impact for each in affected)])
    write = partial(write_csv, header=("paper", "action", "tag", "tag_value"), rows=rows)
    notes = scope.left_out(pending=max(0, submissions.count() - len(papers)))
    return Export(write, len(papers), {"notes": notes})
