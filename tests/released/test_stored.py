"""What a release wrote must open in every later one. The files in `files/` hold made-up data, and never change."""

import json
import re
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from surveyapp import access
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.formats.files import open_zip
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Document, User, Verdict
from surveyapp.operations import integrity
from surveyapp.queries.results.live import Results
from surveyapp.stats.selection import View
from tests.processes.servers import Instance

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
