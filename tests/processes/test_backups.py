import shutil
import sqlite3
import stat
from zipfile import ZipFile

import pytest

from tests.processes.servers import ROOT, Reviewer
from tests.processes.test_faults import saving, wait_for_saves

pytestmark = pytest.mark.slow

LATER_MIGRATION = """
from django.db import migrations, models

def shout(apps, editor):
    apps.get_model("surveyapp", "Survey").objects.update(name=models.functions.Upper("name"))

class Migration(migrations.Migration):
    dependencies = [("surveyapp", "{last}")]
    operations = [
        migrations.RunPython(shout),
        migrations.RenameField("Routine", "began_at", "last_run"),
        migrations.AddField("Paper", "sheets", models.IntegerField(default=12)),
    ]
"""


def upgrade(instance):
    """Gives the instance a later release, whose migration renames a column, adds one and rewrites rows."""
    folder = shutil.copytree(ROOT / "surveyapp" / "migrations", instance.folder / "later_migrations")
    (folder / "9999_later.py").write_text(LATER_MIGRATION.format(last=max(folder.glob("0*.py")).stem))
    settings = "from surveyapp.settings import *\nMIGRATION_MODULES = {'surveyapp': 'later_migrations'}"
    (instance.folder / "later.py").write_text(settings)
    instance.env.update(DJANGO_SETTINGS_MODULE="later", PYTHONPATH=f"{ROOT}:{instance.folder}")


def is_upgraded(instance):
    return instance.sql("SELECT DISTINCT name, sheets FROM surveyapp_survey, surveyapp_paper") == [("STUDY", 12)]


def test_everything_survives_a_move_to_postgresql_and_back(new_instance, tmp_path):
    laptop, conference, laptop_again = new_instance(), new_instance("postgres"), new_instance()
    laptop.run("shell", "-c", "from surveyapp.actions.demo import ensure_demo; ensure_demo()")
    before = laptop.call("contents")
    assert len(before["PDFs"]) > 3
    for source, target in ((laptop, conference), (conference, laptop_again)):
        source.run("backup", tmp_path / "out.zip")
        assert "3 surveys" in target.run("restore", tmp_path / "out.zip")
        assert target.call("contents") == before
        target.assert_sound()
    assert stat.S_IMODE((tmp_path / "out.zip").stat().st_mode) == 0o600
    conference.call("seed")  # new rows get ids past the restored ones
    assert "never overwrites" in conference.refusal("restore", tmp_path / "out.zip")

    same_folder = new_instance("postgres", SURVEYAPP_DATA_DIR=str(laptop.data))
    same_folder.run("restore", tmp_path / "out.zip")
    assert same_folder.call("contents") == before


@pytest.mark.parametrize("services", [(), ("postgres",)], ids=["sqlite", "postgres"])
def test_a_backup_amid_saves_is_of_one_instant(new_instance, tmp_path, services):
    live, copy = new_instance(*services), new_instance()
    survey = live.call("seed", papers=200, reviewers=4)
    server = live.serve()
    reviewers = [Reviewer(server.port, survey, seat) for seat in range(4)]
    with saving(reviewers) as statuses:
        wait_for_saves(reviewers, 5)
        before = sum(reviewer.saves for reviewer in reviewers)
        live.run("backup", tmp_path / "out.zip")
    assert statuses == {200}
    copy.run("restore", tmp_path / "out.zip")
    # Each save adds a history row and a version in one transaction, to tables that are copied at different times.
    saves = copy.count("event WHERE kind = 'verdict-saved'")
    assert copy.sql("SELECT sum(version) FROM surveyapp_verdict WHERE note LIKE 'heron%'") == [(saves,)]
    assert before <= saves < sum(reviewer.saves for reviewer in reviewers)
    copy.assert_sound()


@pytest.mark.parametrize("services", [(), ("postgres",)], ids=["sqlite", "postgres"])
def test_a_later_release_restores_an_earlier_archive_and_not_the_reverse(new_instance, tmp_path, services):
    earlier, later = new_instance(), new_instance(*services)
    earlier.call("seed", pdf=True)
    earlier.run("backup", tmp_path / "earlier.zip")
    upgrade(later)

    # The last table fails, after the release's tables were swapped and the files and other tables stored.
    with ZipFile(tmp_path / "earlier.zip") as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        last = [name for name in good.namelist() if name.startswith("tables/")][-1]
        for name in good.namelist():
            bad.writestr(name, good.read(name) + b"[]\n" * (name == last))
    assert "is damaged" in later.refusal("restore", tmp_path / "bad.zip")
    assert later.sql("SELECT sheets FROM surveyapp_paper") == []
    assert list(later.data.rglob("*.pdf")) == []

    later.run("restore", tmp_path / "earlier.zip")
    assert is_upgraded(later)
    assert later.count("verdict") == earlier.count("verdict") == 440
    later.run("backup", tmp_path / "later.zip")
    assert "from a later release" in new_instance().refusal("restore", tmp_path / "later.zip")


def test_the_embedded_database_is_copied_aside_before_a_migration(new_instance):
    instance = new_instance()
    instance.call("seed")
    assert not (instance.data / "before-migration").exists()
    earlier = dict(instance.env)
    upgrade(instance)
    instance.run("prepare")
    instance.run("migrate")
    assert is_upgraded(instance)
    [copy] = (instance.data / "before-migration").iterdir()
    assert sqlite3.connect(copy).execute("SELECT name FROM surveyapp_survey").fetchall() == [("study",)]

    instance.env = earlier
    assert "from a later release" in instance.refusal("serve")
    for path in instance.data.glob("surveyapp.sqlite3*"):
        path.unlink()
    copy.rename(instance.data / "surveyapp.sqlite3")
    instance.assert_sound()


def test_postgresql_is_migrated_only_when_asked_and_can_be_backed_up_first(new_instance):
    instance = new_instance("postgres")
    instance.call("seed")
    upgrade(instance)
    assert "surveyapp migrate" in instance.refusal("serve")
    assert "440 verdicts" in instance.run("backup", "out.zip")
    instance.run("migrate")
    assert is_upgraded(instance)


def test_a_corrupt_database_file_is_reported(new_instance):
    instance = new_instance()
    instance.call("seed")
    [(page,)] = instance.sql("SELECT rootpage FROM sqlite_master WHERE name = 'surveyapp_verdict'")
    with open(instance.data / "surveyapp.sqlite3", "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "SQLite: " in instance.refusal("check_integrity")
    (instance.data / "surveyapp.sqlite3").write_text("not a database" * 100)
    assert "SURVEYAPP_DATA_DIR" in instance.refusal("check_integrity")
