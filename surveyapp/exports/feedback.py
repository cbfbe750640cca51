"""The feedback on many papers as a ZIP file: a folder for each edition, and a text file for each paper."""

import io
import zipfile
from collections.abc import Iterator

from django.utils.text import slugify

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Paper
from surveyapp.queries.committees.board import Board
from surveyapp.queries.committees.stored_feedback import PaperFeedback, feedback_of_papers
from surveyapp.text import listing, plural

MAX_PAPERS = 5_000  # it is made while the chair waits
CHECK_FIRST = "check-first"


def archive(board: Board) -> tuple[bytes, str]:
    """The feedback on the board's finished papers, and the file's name."""
    totals, survey = board.totals(), board.member.survey
    if not totals.finished:
        raise Refused("No finished paper matches. Feedback is written once a paper’s reviews are in and settled.")
    if totals.finished > MAX_PAPERS:
        raise Refused(
            f"One download holds the feedback on up to {MAX_PAPERS:,} papers, and these are {totals.finished:,}. "
            "Choose one venue, year or decision."
        )
    notes = [f"Feedback on {plural(totals.finished, 'paper')} of “{survey.name}”. It is confidential."]
    if survey.synthetic:
        notes.append("Synthetic data: these papers and their verdicts are made up.")
    if totals.pending:
        notes.append(f"Not finished, and so left out: {plural(totals.pending, 'paper')}.")
    if left_out := access.left_out_count(board.member):
        notes.append(f"Left out because you have a conflict: {plural(left_out, 'paper')}.")
    file, taken = io.BytesIO(), set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for each in feedback_of_papers(board.member, board.by_edition().iterator()):
            name, warnings = _name(each.paper), list(warnings_about(each))
            if name in taken:
                name += f"_{each.paper.pk}"
            taken.add(name)
            if warnings:
                name = f"{CHECK_FIRST}/{name}"
                notes.append(f"{name}.txt: {' '.join(warnings)}")
            packed.writestr(f"{name}.txt", each.text)
        packed.writestr("README.txt", "\n".join(notes) + "\n")
    return file.getvalue(), f"{'synthetic-' if survey.synthetic else ''}{survey.slug}-feedback.zip"


def _name(paper: Paper) -> str:
    edition = _short(f"{paper.venue[:60]} {paper.year or ''}", 70) or "papers"
    number = _short(paper.submission_id, 20) or f"paper{paper.pk}"
    return f"{edition}/" + "-".join(
        filter(None, [number, _short(paper.title, 50), "final" if paper.follows_id else ""])
    )


def _short(text: str, length: int) -> str:
    return slugify(text)[:length].strip("-")


def warnings_about(feedback: PaperFeedback) -> Iterator[str]:
    if feedback.outdated:
        codes = listing([change.code for change in feedback.changes])
        yield f"Since it was edited, these final labels changed: {codes}."
    if feedback.doubtful_names:
        yield f"{plural(feedback.doubtful_names, 'word')} may or may not be a member’s name."
    if feedback.generated.unsettled:
        yield f"In recheck, and so left out: {listing(feedback.generated.unsettled)}."
