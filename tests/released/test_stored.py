"""What a release wrote must open in every later one. The files in `files/` hold made-up data, and never change."""

import json
import re
from collections import Counter
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command

from surveyapp import access
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.formats.files import open_zip
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Connection, Document, FeedbackEdit, Job, Paper, User, Verdict, Vote
from surveyapp.operations import integrity
from surveyapp.queries.results.live import Results
from surveyapp.stats.selection import View
from tests.cast import run_jobs
from tests.processes.servers import Instance
from tests.questions import outcomes_of

RELEASED = Path(__file__).with_name("files")


def figures(member):
    report = Results(member).report(View())
    return report.papers, report.pending, report.overall.flawed, report.overall.underspecified


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_of_1_0_restores_whole():
    call_command("restore", str(RELEASED / "1.0.0-backup.zip"))
    assert integrity.faults() == []
    assert figures(access.operator("made-up")) == (1, 2, 1, 1)
    assert Verdict.objects.filter(note="A made-up draft note").count() == 3
    assert Verdict.objects.filter(evidence__0__text="A made-up quote").count() == 3
    assert Document.objects.get().file.read().startswith(b"%PDF")
    assert list(User.objects.filter(manages_site=True)) == [User.objects.earliest("pk")]


def test_a_full_export_of_1_0_imports(db):
    data = (RELEASED / "1.0.0-full.zip").read_bytes()
    chair = create_survey(None, "again", read_checklist(open_zip(data).read("checklist.toml")))
    import_ratings(chair, data)
    assert figures(chair) == (1, 1, 1, 1)


@pytest.fixture
def data_folder_of_1_0(tmp_path):
    """It holds the backup's survey, and one into which `1.0.0-ratings.csv` was imported before B4 changed meaning."""
    with closing(Instance(tmp_path)) as instance, ZipFile(RELEASED / "1.0.0-data.zip") as packed:
        packed.extractall(instance.data)
        yield instance


@pytest.mark.slow
def test_a_data_folder_of_1_0_migrates_whole(data_folder_of_1_0):
    instance = data_folder_of_1_0
    report = json.loads(instance.run("report", "made-up", "--format", "json"))
    assert (report["papers"], report["pending"]) == (1, 2)
    assert instance.sql("SELECT count(*) FROM surveyapp_verdict") == [(19,)]
    [(first,)] = instance.sql("SELECT email FROM surveyapp_user ORDER BY id LIMIT 1")
    assert re.findall("<(.+?)>", instance.run("site_manager")) == [first]
    instance.assert_sound()
    again = instance.attempt("import_ratings", "imported", RELEASED / "1.0.0-ratings.csv")
    assert "The meaning of B4 has changed since this file was imported" in again.stderr


def assert_has_the_answers_of_1_1(slug):
    twice, once, disputed = map(outcomes_of, Paper.objects.filter(survey__slug=slug).order_by("pk"))
    assert (twice["suites"], twice["overhead"], twice["subset"]) == ("SPEC; other: NAS", "5.5", "flawed")
    assert (once["eval"], once["suites"]) == ("None", "not_asked")
    assert (disputed["eval"], disputed["suites"]) == ("dispute", "waiting")


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_of_1_1_restores_whole_and_its_waiting_jobs_run():
    call_command("restore", str(RELEASED / "1.1.0-backup.zip"))
    assert integrity.faults() == []
    assert_has_the_answers_of_1_1("questions")
    assert Verdict.objects.filter(evidence__0__kind="region").count() == 3
    assert (Vote.objects.count(), FeedbackEdit.objects.get().text) == (2, "Made-up feedback\n")
    assert Connection.objects.get().site == "https://hotcrp.example.org/"
    assert Authenticator.objects.filter(type="totp").count() == 1
    waiting = list(Job.objects.filter(state=Job.State.QUEUED).values_list("pk", flat=True))
    run_jobs()
    ends = Counter(Job.objects.filter(pk__in=waiting).values_list("state", "cause"))
    assert ends == {("done", ""): 18, ("failed", Job.Cause.REFUSED): 4}  # four of the files were bad from the start


def test_a_full_export_of_1_1_imports(db):
    data = (RELEASED / "1.1.0-full.zip").read_bytes()
    import_ratings(
        create_survey(None, "again", read_checklist(open_zip(data).read("checklist.toml")), reviewers=1), data
    )
    assert_has_the_answers_of_1_1("again")


@pytest.mark.slow
def test_a_data_folder_of_1_1_migrates_whole(tmp_path):
    with closing(Instance(tmp_path)) as instance, ZipFile(RELEASED / "1.1.0-data.zip") as packed:
        packed.extractall(instance.data)
        report = json.loads(instance.run("report", "questions", "--format", "json"))
        assert (report["papers"], report["pending"], instance.count("verdict")) == (2, 1, 109)
        instance.assert_sound()
