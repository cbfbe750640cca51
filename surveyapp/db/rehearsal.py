"""Finding out what some writes would do by making them and taking them back."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from surveyapp import access


@contextmanager
def rehearsal() -> Iterator[None]:
    """What was left for after the commit is dropped too. Files that were written are not."""
    try:
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
    finally:
        access.forget_conflicts()
