from datetime import date

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys import lifecycle, remains
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.actions.team import conflicts, members
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.imports.references import importing
from surveyapp.jobs import rows as jobs
from surveyapp.models import Document, Invitation, Membership, Outcome, Snapshot, Survey, User, Verdict
from surveyapp.operations import integrity
from surveyapp.pdf.typeset import typeset
from surveyapp.queries import site
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.worker import tasks
from tests.cast import SMALL_CHECKLIST, Person, add_paper, run_jobs


def everything_stored():
    return str([list(model._base_manager.values()) for model in apps.get_app_config("surveyapp").get_models()])


def test_settings_change_in_part_and_never_over_a_newer_version(chair):
    survey = lifecycle.change_settings(chair.member, version=1, hide_authors=True, review_deadline=date(2031, 5, 1))
    assert (survey.name, survey.hide_authors, survey.version) == ("A made-up study", True, 2)
    told = access.events(chair.member).get(kind="settings-changed").text
    assert told == "turned on hiding authors; set the deadline for reviews to 2031-05-01"
    with pytest.raises(Stale):
        lifecycle.change_settings(chair.member, version=1, name="Late")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"name": " \0"}, "needs a name"),
        ({"name": "n" * 201}, "at most 200"),
        ({"synthetic": False}, "not a setting"),
        ({"hide_authors": "no"}, "cannot have that value"),
        ({"review_deadline": date(2031, 5, 2), "reconcile_deadline": date(2031, 5, 1)}, "cannot come before"),
    ],
)
def test_bad_settings_are_refused(chair, values, cause):
    with pytest.raises(Refused, match=cause):
        lifecycle.change_settings(chair.member, version=1, **values)


def test_a_closed_survey_takes_conflicts_but_no_verdicts(chair, first, second, paper):
    lifecycle.close(chair.member)
    with pytest.raises(Refused, match="closed"):
        Person(access.member_or_404(first.user, "study")).answer(paper)
    conflicts.declare(second.member, paper)
    lifecycle.reopen(chair.member)
    assert first.submit(paper) is False


@pytest.mark.parametrize("with_team", [False, True])
def test_a_copy_has_the_set_up_and_none_of_the_work(chair, survey, first, second, paper, with_team):
    lifecycle.change_settings(chair.member, version=1, require_reason=True, review_deadline=date(2031, 5, 1))
    survey.members.create(name="Never Joined", role="reviewer")
    copy = lifecycle.copy_set_up(chair.member, "next", "Next year", with_team=with_team).survey
    assert checklist_of(copy) == checklist_of(survey)
    assert (copy.name, copy.require_reason, copy.review_deadline, copy.papers.count()) == ("Next year", True, None, 0)
    assert Membership.objects.team().filter(survey=copy).count() == (3 if with_team else 1)


def test_purging_leaves_no_abstract_or_pdf_anywhere(chair, first, paper, django_capture_on_commit_callbacks):
    first.answer(paper, note="egret-17")
    rows = f"title,year,abstract\n{paper.title},2015,heron-41\nAnother Paper,2016,heron-42\n".encode()
    preview = importing.start(chair.member, ContentFile(rows, "papers.csv"), preview=True)
    run_jobs()
    importing.confirm(chair.member, preview.pk)
    run_jobs()
    files = [
        documents.attach(chair.member, paper, ContentFile(typeset("Confidential"), "paper.pdf")).file.name,
        jobs.start(chair.member, "upload", upload=ContentFile(rows, "papers.csv")).upload.name,
    ]
    conflicts.declare(chair.member, paper)
    with pytest.raises(Refused, match="type the survey’s address"):
        lifecycle.purge(chair.member, "yes")
    assert everything_stored().count("heron-4") >= 3
    assert all(map(default_storage.exists, files))

    with django_capture_on_commit_callbacks(execute=True):
        lifecycle.purge(chair.member, "study")
    assert "heron-4" not in everything_stored()
    assert "egret-17" in everything_stored()
    assert not any(map(default_storage.exists, files))
    assert not Document.objects.exists()


def test_deleting_removes_one_survey_whole(chair, survey, first, second, paper, django_capture_on_commit_callbacks):
    other = lifecycle.copy_set_up(chair.member, "other", "Other", with_team=True).survey
    pair = [Person(access.member_or_404(person.user, "other")) for person in (first, second)]
    for (one, two), read in (((first, second), paper), (pair, add_paper(other, "Kept", *pair))):
        one.submit(read, B4="flawed")
        two.submit(read)
        one.propose(read, "B4", "flawed")
    file = documents.attach(chair.member, paper, ContentFile(typeset("Confidential"), "paper.pdf")).file.name
    with pytest.raises(Forbidden):
        lifecycle.delete(first.member, "study")
    with pytest.raises(Refused, match="Nothing was deleted"):
        lifecycle.delete(chair.member, "other")
    with django_capture_on_commit_callbacks(execute=True):
        lifecycle.delete(chair.member, "study")
    assert list(Survey.objects.all()) == [other]
    assert (Verdict.objects.count(), Outcome.objects.count(), User.objects.count()) == (6, 3, 3)
    assert paper.title not in everything_stored()
    assert not default_storage.exists(file)


def test_a_copy_keeps_every_setting_but_the_dates(chair, survey):
    chosen = {"description": "About", "hide_authors": True, "require_reason": True, "evidence_finder": False}
    chosen |= {"screening": True, "inclusion_criteria": "Systems", "exclusion_reasons": ["A poster"]}
    Survey.objects.update(**chosen, review_deadline=date(2031, 5, 1))
    copy = lifecycle.copy_set_up(chair.member, "next", "Next year").survey
    assert ({key: getattr(copy, key) for key in chosen}, copy.review_deadline) == (chosen, None)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("end", [lifecycle.purge, lifecycle.delete])
def test_an_abstract_that_is_gone_is_in_none_of_sqlites_files(chair, settings, end):
    def is_on_disk():
        return any(b"bittern-58" in path.read_bytes() for path in settings.DATA_DIR.glob("*.sqlite3*"))

    add_paper(chair.survey, "Moats", abstract="The secret bittern-58")
    assert is_on_disk() == (connection.vendor == "sqlite")
    end(chair.member, "study")
    assert not is_on_disk()


def test_a_deletion_that_is_cut_short_shows_nothing_and_is_finished_later(
    chair, survey, first, second, paper, monkeypatch
):
    papers = [paper, add_paper(survey, "Heaps", first, second)]
    for read in papers:
        first.submit(read)
        second.submit(read)
    unread = add_paper(survey, "Moats", first, second)
    saving = access.member_or_404(first.user, "study")
    members.invite(chair.member, "dana@example.org")
    Snapshot.objects.create(survey=survey, papers=[], public_token="made-up")

    def fail(seconds):
        raise OperationalError("The database has gone away.")

    with monkeypatch.context() as patch:
        patch.setattr(remains, "PAIRS_AT_ONCE", 1)
        patch.setattr(remains.time, "sleep", fail)
        lifecycle.delete(chair.member, "study")
    assert set(Outcome.objects.values_list("paper", flat=True)) == {papers[1].pk}

    assert not any(access.memberships(person.user) for person in (chair, first, second))
    assert not any([*site.surveys(), *(model.objects.exists() for model in (Survey, Invitation, Snapshot))])
    for slug in ("study", Survey.with_deleted.get().slug):
        with pytest.raises(Refused, match="Surveys here: none yet"):
            access.operator(slug)
    with pytest.raises(Refused, match="closed"):
        Person(saving).answer(unread, B4="flawed")
    assert integrity.faults() == []
    successor = create_survey(chair.user, "study", SMALL_CHECKLIST).survey

    tasks.run_routine("deleted surveys")
    assert list(Survey.with_deleted.all()) == [successor]
    assert not any(each.title in everything_stored() for each in (*papers, unread))
