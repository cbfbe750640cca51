import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.actions.site import accounts
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.imports.references import importing
from surveyapp.jobs.rows import MAX_ATTEMPTS
from surveyapp.models import Document, Job
from surveyapp.worker import tasks
from tests.cast import SMALL_CHECKLIST, add_user, run_jobs


def test_surveys_are_listed_by_name_and_size_and_stay_closed(manager, chair, paper):
    Document.objects.create(paper=paper, size=3 * 2**20, sha256="0" * 64, page_sizes=[])
    page = manager.client.get("/site/surveys/?sort=-paper_count")
    sizes = [(each.name, each.paper_count, each.team_size, size) for each, size in page.context["shown"]]
    assert sizes == [("A made-up study", 1, 3, 3 * 2**20), ("elsewhere", 0, 1, 0)]
    assert paper.title not in page.text
    assert manager.client.get(chair.url("overview")).status_code == 404


def test_accounts_are_searched_and_filtered(manager, first, second):
    def names(**query):
        return [account.name for account in manager.client.get("/site/", query).context["rows"]]

    accounts.disable(manager.user, second.user.pk)
    assert names(q="READER", sort="password") == ["First Reader", "Other Reader"]
    assert (names(show="disabled"), names(show="managers")) == (["Other Reader"], ["Site Manager"])


def test_a_failed_job_shows_its_cause_and_never_its_message(manager, chair, monkeypatch):
    job = importing.start(chair.member, ContentFile(b"Ibis-93;x\n1;2\n", name="Ibis-93.csv"))
    run_jobs()
    job.refresh_from_db()
    assert "Ibis-93" in job.error
    monkeypatch.setitem(tasks.WORK, "broken", lambda job: {}["Ibis-93"])
    Job.objects.create(member=chair.member, kind="broken", attempts=MAX_ATTEMPTS - 1)
    with pytest.raises(KeyError):
        run_jobs()
    page = manager.client.get("/site/jobs/").text
    assert Job.Cause.REFUSED.label in page
    assert Job.Cause.FAULT.label in page
    assert "Ibis-93" not in page


def test_query_counts_do_not_grow(manager, chair):
    def counts(numbers):
        for number in numbers:
            member = create_survey(add_user(f"Chair {number}"), f"survey-{number}", SMALL_CHECKLIST)
            Job.objects.create(member=member, kind="export", state="failed")
            accounts.disable(manager.user, member.user_id)
        found = []
        for url in ("/site/", "/site/surveys/", "/site/jobs/", "/site/record/"):
            with CaptureQueriesContext(connection) as queries:
                assert manager.client.get(url).status_code == 200
            found.append(len(queries))
        return found

    assert manager.client
    assert counts(range(1)) == counts(range(1, 4))
