"""Copying revealed quotes into a criterion's examples, so that the checklist teaches the finder in later surveys."""

from collections.abc import Collection

from django.db import transaction

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Membership
from surveyapp.queries import quotes


@transaction.atomic
def copy_quotes(member: Membership, criterion: Criterion, keys: Collection[str]) -> int:
    """`keys` are those of `quotes.offered`. Returns how many were not yet examples."""
    lock_survey(member)
    criterion = access.one_or_404(access.criteria(member), pk=criterion.pk)
    if not keys:
        raise Refused("Tick the quotes that you want to copy.")
    chosen = [quote for quote in quotes.offered(member, criterion) if quote.key in keys]
    if len(chosen) < len(set(keys)):
        raise Refused("One of these quotes can no longer be copied, so none was. Choose again.")
    new = [quote.text for quote in chosen if not quote.is_example]
    editing.edit_criterion(member, criterion, {"examples": [*criterion.examples, *new]}, version=criterion.version)
    return len(new)
