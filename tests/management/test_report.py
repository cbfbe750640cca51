import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from surveyapp import paths
from surveyapp.formats.checklist_toml import built_in
from surveyapp.imports.ratings.importing import import_ratings
from tests.stats.surveys import REFERENCE, mismatches


@pytest.fixture
def checklist():
    return built_in()


def test_the_demo_ratings_give_the_reference_report_and_the_published_counts(chair, capsys):
    def report(*options):
        call_command("report", "study", *options)
        return capsys.readouterr().out

    import_ratings(chair.member, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())
    assert mismatches(REFERENCE, json.loads(report("--format", "json"))) == []
    assert report("--format", "csv") == (paths.FIXTURES / "baselines" / "published-counts.csv").read_text()
    assert "49 of 50 papers have at least one flaw." in report()
    assert "8 pairs in 8 papers, all of which were imported with a final label" in report("--format", "markdown")
    by_venue = json.loads(report("--format", "json", "--by", "venue", "--year", "2010"))
    assert (by_venue["papers"], by_venue["totals"][0]["group"]) == (16, "Venue A")
    assert "Based on 13 finished papers" in report("--venue", "venue a")
    with pytest.raises(CommandError, match=r"has the year “2051”\. Choose from: 2010, 2015"):
        report("--year", "2010", "--year", "2051")


def test_an_unknown_survey_is_refused(survey):
    with pytest.raises(CommandError, match="no survey “nope”"):
        call_command("report", "nope")


@pytest.mark.parametrize("start", ["surveyapp.urls", "surveyapp.worker.tasks"])
def test_starting_the_product_imports_no_large_library_that_few_need(start):
    code = f"import django, sys; django.setup(); import {start}; print(*{{n.split('.')[0] for n in sys.modules}})"
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "tests.settings"}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "surveyapp" in loaded
    assert not {"scipy", "matplotlib", "rapidfuzz", "snowballstemmer", "python_calamine", "bibtexparser", "ftfy"} & set(
        loaded
    )


@pytest.mark.slow
def test_output_is_utf_8_whatever_the_locale(tmp_path):
    environment = {**os.environ, "PYTHONIOENCODING": "ascii", "SURVEYAPP_DATA_DIR": str(tmp_path), "DATABASE_URL": ""}
    environment["DJANGO_SETTINGS_MODULE"] = "surveyapp.settings"
    command = [sys.executable, "-c", "from surveyapp.cli import main; main()", "create_survey", "new"]
    assert "“Benchmarking flaws”" in subprocess.check_output(command, env=environment).decode()
