"""Draws what opening a review will ask for, before anybody does.

It runs in `serve`'s job process and not as a job, since it fills folders that only this machine may have. It keeps no
record but those files, so it does not matter how or when a PDF was stored.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from uuid import UUID

from django import db

from surveyapp.errors import Refused
from surveyapp.models import Document, Survey
from surveyapp.queries.papers import documents, upcoming

IDLE_SECONDS = 2
LONGEST_TURN = 5  # seconds, after which it looks again at what is most urgent

Step = tuple[Callable[[Document], object], int]  # what to draw, and of which document

log = logging.getLogger(__name__)


def run() -> None:
    drawing = Drawing()
    while True:
        try:
            if drawing.take_turn():
                continue
        except db.Error:  # the feeder of jobs reports an outage
            db.connection.close()
        except Exception:
            log.exception("Drawing ahead failed")
        time.sleep(IDLE_SECONDS)


class Drawing:
    def __init__(self) -> None:
        self._tried: set[Step] = set()  # each once, or a damaged PDF or a full folder would never let it rest
        self._done_for: set[UUID] = set()  # the surveys' stamps when nothing was left

    def take_turn(self) -> bool:
        """Says whether more is left."""
        stamps = set(Survey.objects.values_list("stamp", flat=True))
        if stamps == self._done_for:
            return False
        deadline = time.monotonic() + LONGEST_TURN
        for step in _steps():
            if step not in self._tried:
                self._tried.add(step)
                _draw(*step)
                if time.monotonic() > deadline:
                    return True
        self._done_for = stamps
        return False


def _steps() -> Iterator[Step]:
    """The most urgent first."""
    due = upcoming.documents_to_read()
    yield from ((documents.first_page, document_id) for document_id in due.next_up)
    yield from ((documents.draw_opening, document_id) for document_id in due.next_up)
    yield from ((documents.first_page, document_id) for document_id in due.later)


def _draw(draw: Callable[[Document], object], document_id: int) -> None:
    stored = Document.objects.filter(pk=document_id)
    if document := stored.first():
        with suppress(Refused):  # its reader will be told why
            draw(document)
        if not stored.exists():  # it was replaced or purged meanwhile
            documents.forget(document)
