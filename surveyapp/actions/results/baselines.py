"""Adding and removing the counts files that a survey is compared with."""

from django.db import transaction

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.formats.counts import read_counts, write_counts
from surveyapp.formats.sheets import plain_text
from surveyapp.models import Baseline, Event, Membership
from surveyapp.queries.results import baseline_guard

LONGEST_NAME = 200


@transaction.atomic
def add(member: Membership, name: str, data: bytes) -> Baseline:
    survey = lock_survey(member, closed_ok=True)
    name = " ".join(plain_text(name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refused(f"Give the baseline a name of at most {LONGEST_NAME} characters.")
    if survey.baselines.filter(name=name).exists():
        raise Refused(f"There is already a baseline “{name}”. Choose another name, or remove that one first.")
    stored = write_counts(read_counts(data))
    counts = read_counts(stored)  # writing drops control characters, which could leave two rows alike
    baseline = survey.baselines.create(
        name=name, counts=stored.decode(), papers=baseline_guard.papers_behind(member, counts)
    )
    event(member, Event.Kind.BASELINE_ADDED, "added a baseline", note=name).save()
    return baseline


@transaction.atomic
def remove(member: Membership, baseline_id: int) -> None:
    lock_survey(member, closed_ok=True)
    baseline = access.one_or_404(baseline_guard.open_baselines(member), pk=baseline_id)
    baseline.delete()
    event(member, Event.Kind.BASELINE_REMOVED, "removed a baseline", note=baseline.name).save()
