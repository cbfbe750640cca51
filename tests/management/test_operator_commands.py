"""`backup`, `restore`, `check_integrity` and the like. `tests/processes/` tries them on running instances."""

import io
import json
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from surveyapp.actions.surveys.creating import create_survey
from surveyapp.jobs import rows as jobs
from surveyapp.models import Conflict, Document, Job, Outcome, Paper, Review, Survey, Tag, Verdict
from surveyapp.operations import backup as backup_operation
from surveyapp.operations import integrity
from tests.cast import SMALL_CHECKLIST, add_paper
from tests.processes.inside import contents


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()), stderr=out)
    return out.getvalue()


@pytest.fixture
def work(chair, first, second, paper):
    """A revealed paper with a dispute, a draft, and a stored file, whose name this is."""
    first.submit(paper)
    second.submit(paper, B4="flawed")
    first.answer(add_paper(chair.survey, "A Draft 😀", first, second), note='heron-41\n"\u2028\\')
    return jobs.start(chair.member, "trial", {"a": [None, 1.5]}, ContentFile(b"made up", name="a.csv")).upload.name


def rewritten(source, change):
    """The archive's bytes, after `change` has edited a dictionary of its manifest and members."""
    with ZipFile(source) as original, ZipFile(out := io.BytesIO(), "w") as copy:
        members = {name: original.read(name) for name in original.namelist()}
        manifest = json.loads(members.pop("manifest.json"))
        change(manifest, members)
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            copy.writestr(name, content)
    return out.getvalue()


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_restore_refuses_damage_stores_nothing_and_then_brings_everything_back(work, tmp_path):
    good, bad, before = tmp_path / "good.zip", tmp_path / "bad.zip", contents()
    assert "2 papers, 9 verdicts, 3 accounts, 1 file." in run("backup", good)
    with pytest.raises(CommandError, match="never overwrites"):
        run("restore", good)
    run("flush", "--no-input")
    default_storage.delete(work)
    with pytest.raises(CommandError, match="will not replace"):
        run("backup", good)

    def drop_the_papers(manifest, members):
        manifest["tables"]["surveyapp.paper"]["rows"], members["tables/surveyapp.paper.jsonl"] = 0, b""

    def escape_the_folder(manifest, members):
        manifest["files"]["../escaped"], members["files/../escaped"] = manifest["files"][work], b"made up"

    for content, words in [
        (b"", "damaged"),
        (good.read_bytes()[:-100], "damaged"),
        (rewritten(good, lambda manifest, members: members.update({f"files/{work}": b"made UP"})), "damaged"),
        (rewritten(good, lambda manifest, members: members.pop(f"files/{work}")), "damaged"),
        (rewritten(good, lambda manifest, members: manifest["tables"].pop("surveyapp.event")), "damaged"),
        (rewritten(good, lambda manifest, members: manifest.update(format_version=2, release="9.1")), "release 9.1"),
        (rewritten(good, escape_the_folder), "damaged"),
        (rewritten(good, drop_the_papers), "contradict"),
    ]:
        bad.write_bytes(content)
        with pytest.raises(CommandError, match=words):
            run("restore", bad)
        assert (Survey.objects.exists(), default_storage.exists(work)) == (False, False)

    run("restore", good)
    assert contents() == before
    assert default_storage.open(work).read() == b"made up"


def test_backup_starts_again_if_a_file_goes_meanwhile_and_warns_of_one_long_lost(work, tmp_path, monkeypatch):
    default_storage.delete(work)
    assert f"{work} is missing" in run("backup", tmp_path / "out.zip")
    copy = backup_operation._write_file
    monkeypatch.setattr(backup_operation, "_write_file", lambda *args: (Job.objects.update(upload=""), copy(*args))[1])
    assert "missing" not in run("backup", tmp_path / "out.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["out.zip"]


def test_a_backup_that_finds_no_file_does_not_replace_one_that_has_them(work, tmp_path):
    run("backup", out := tmp_path / "out.zip")
    before = out.read_bytes()
    default_storage.delete(work)
    with pytest.raises(CommandError, match=r"will not replace.*SURVEYAPP_S3_BUCKET"):
        run("backup", out)
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (before, [out])
    for _ in range(2):
        assert "no files at all" in run("backup", tmp_path / "other.zip")


def elsewhere():
    return create_survey(None, "other", SMALL_CHECKLIST)


def swap_a_pdf():
    Document.objects.create(paper=Paper.objects.first(), file=Job.objects.get().upload.name, size=1, page_sizes=[])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: Verdict.objects.filter(label="flawed").update(label="n/a"), "differs from its second verdict"),
        (lambda: Verdict.objects.filter(note__startswith="heron").update(label="heron"), "not on the scale"),
        (lambda: Outcome.objects.filter(how="agreed").update(final_label="flawed"), "called agreed"),
        (lambda: Survey.objects.get().criteria.update(revision=2), "earlier revision"),
        (lambda: Paper.objects.update(in_results=True), "“in_results” does not follow"),
        (lambda: Review.objects.update(submitted_at=timezone.now()), "not revealed"),
        (lambda: Review.objects.filter(seat=1).update(reviewer=elsewhere()), "reviewer is in another survey"),
        (lambda: Conflict.objects.create(member=(r := Review.objects.first()).reviewer, paper=r.paper), "a conflict"),
        (lambda: Tag.objects.create(paper_id=10**6, name="stray"), "paper does not exist"),
        (lambda: default_storage.delete(Job.objects.get().upload.name), "it is missing"),
        (swap_a_pdf, "changed since it was uploaded"),
    ],
)
def test_the_integrity_check_finds_each_kind_of_damage_and_quotes_no_verdict(work, damage, words):
    assert integrity.faults() == []
    damage()
    with pytest.raises(CommandError, match=words) as error:
        run("check_integrity")
    assert "heron" not in str(error.value)
    Tag.objects.all().delete()  # the test’s own transaction checks foreign keys when it ends


def test_a_reset_link_sets_a_new_password_once(first, client, settings):
    link = run("reset_link", first.user.email.upper()).split()[-1].removeprefix(settings.BASE_URL)
    client.post(client.get(link)["Location"], {"password1": "another made-up one", "password2": "another made-up one"})
    first.user.refresh_from_db()
    assert first.user.check_password("another made-up one")
    assert "password1" not in client.get(link, follow=True).text
    with pytest.raises(CommandError, match="No account"):
        run("reset_link", "nobody@example.org")


def test_an_empty_instance_is_not_merely_called_sound(db):
    assert "no account and no survey" in run("check_integrity")
    create_survey(None, "one", SMALL_CHECKLIST)
    assert run("check_integrity") == "The database and the files are sound.\n"


def test_a_test_mail_says_whether_it_went(settings, mailoutbox):
    settings.MAIL_IS_SET_UP = False
    with pytest.raises(CommandError, match="EMAIL_URL is not set"):
        run("sendtestemail", "me@example.org")
    settings.MAIL_IS_SET_UP = True
    with pytest.raises(CommandError, match="not an e-mail address"):
        run("sendtestemail", "")
    assert "accepted" in run("sendtestemail", "me@example.org")
    assert [message.to for message in mailoutbox] == [["me@example.org"]]
