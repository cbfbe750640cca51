"""What others meet while a long write is under way. Here two papers are many."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test import Client

from surveyapp.actions.accounts import tokens
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.db import locks, long_writes
from surveyapp.imports.ratings import importing, undoing
from surveyapp.models import Paper, RatingsImport, Verdict
from tests.cast import SMALL_CHECKLIST, add_paper

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

ON_SQLITE = connection.vendor == "sqlite"
NEW_PAPERS = "title,year,reviewer,A1,B4,F1\nCaches,2015,Ann,correct,correct,correct\nHeaps,2015,Ann,n/a,n/a,n/a\n"


@pytest.fixture(autouse=True)
def _two_are_many(monkeypatch):
    monkeypatch.setattr(long_writes, "MANY_PAPERS", 2)


def on_its_own_connection(work):
    try:
        return work()
    finally:
        connection.close()


@contextmanager
def uncommitted(work, *, rolled_back=False):
    """All of `work` is written, and its transaction ends when the block does."""
    written, end = threading.Event(), threading.Event()

    @transaction.atomic
    def hold():
        try:
            work()
        finally:
            written.set()
        end.wait()
        transaction.set_rollback(rolled_back)

    with ThreadPoolExecutor(1) as threads:
        held = threads.submit(on_its_own_connection, hold)
        written.wait()
        try:
            yield
        finally:
            end.set()
        held.result()


def importing_ratings(chair, text=NEW_PAPERS, **options):
    return uncommitted(lambda: importing.import_ratings(chair.member, text.encode()), **options)


@pytest.fixture
def save(first, paper):
    """As the save queue does."""
    client, address = first.client, first.url("verdict-save", first.review_of(paper))
    values = {"criterion": first.survey.criteria.get(code="F1").pk, "label": "flawed", "version": 0, "revision": 1}
    return lambda: client.post(address, values, headers={"Accept": "application/json"})


def assert_held_up(response):
    assert (response.status_code, response["Retry-After"]) == (503, "2")
    assert "Try again in a few seconds" in response.text


def test_a_save_on_another_paper_goes_through_on_postgresql_and_outlasts_the_undo(chair, first, paper, save):
    with importing_ratings(chair):
        assert first.get("review", first.review_of(paper)).status_code == Client().get("/healthz").status_code == 200
        meanwhile = save()
    if ON_SQLITE:
        assert_held_up(meanwhile)
        assert meanwhile.json()["held_up"]
        assert save().status_code == 200
    else:
        assert meanwhile.status_code == 200
    undoing.undo(chair.member, RatingsImport.objects.get().pk)
    assert [(verdict.review.paper, verdict.label) for verdict in Verdict.objects.all()] == [(paper, "flawed")]
    assert list(Paper.objects.all()) == [paper]


@pytest.mark.parametrize("rolled_back", [False, True])
def test_a_save_on_a_paper_of_the_import_is_turned_away_until_it_ends(chair, paper, save, rolled_back):
    with importing_ratings(chair, f"{NEW_PAPERS}{paper.title},2015,Other Reader,n/a,,", rolled_back=rolled_back):
        assert_held_up(save())
        assert not Verdict.objects.exists()
    assert save().status_code == 200
    assert Verdict.objects.count() == (1 if rolled_back else 8)


def test_a_save_waits_out_the_other_reviewers_even_beside_a_long_write(chair, second, paper, save, monkeypatch):
    with importing_ratings(chair), ExitStack() as their_save:
        if not ON_SQLITE:
            their_save.enter_context(uncommitted(lambda: locks.lock_paper_of(second.review_of(paper).pk)))
            monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=lambda _: their_save.close()))
        assert save().status_code == (503 if ON_SQLITE else 200)


def test_a_save_stops_waiting_once_the_writer_turns_out_to_be_long(chair, survey, save, monkeypatch):
    looked, looks = threading.Event(), long_writes._holds_sqlite
    monkeypatch.setattr(long_writes, "_holds_sqlite", lambda: (looks(), looked.set())[0])
    with ThreadPoolExecutor(1) as threads, transaction.atomic():
        saving = threads.submit(on_its_own_connection, save)
        if ON_SQLITE:
            looked.wait()
        long_writes.announce(survey.pk, 2)
        assert saving.result().status_code == (503 if ON_SQLITE else 200)


def test_deleting_another_survey_holds_up_saves_on_sqlite_alone(chair, save):
    other = create_survey(chair.user, "other", SMALL_CHECKLIST)
    for title in ("Caches", "Heaps"):
        add_paper(other.survey, title)
    with uncommitted(lambda: lifecycle.delete(other, "other")):
        assert save().status_code == (503 if ON_SQLITE else 200)


def test_a_form_waits_in_a_free_place_and_else_comes_back(chair, monkeypatch):
    class OnePlace(threading.BoundedSemaphore):
        taken = threading.Event()

        def acquire(self, blocking):
            try:
                return super().acquire(blocking)
            finally:
                self.taken.set()

    monkeypatch.setattr(long_writes, "_places", place := OnePlace())
    api = Client(headers={"Authorization": f"Bearer {tokens.create(chair.user, 'script')}"})
    waiter, other = chair.client, Client()
    other.force_login(chair.user)

    def invite(client, name):
        return client.post(chair.url("invite"), {"people": name, "role": "reviewer"})

    with ThreadPoolExecutor(1) as threads, importing_ratings(chair):
        waiting = threads.submit(on_its_own_connection, lambda: invite(waiter, "Ada Early"))
        place.taken.wait()
        assert_held_up(late := invite(other, "Bo Late"))
        assert "Send it again" in late.text
        assert 'value="Bo Late"' in late.text
        assert_held_up(api.post("/api/v1/surveys/study/members/", {"name": "Cy Late"}, "application/json"))
        assert api.get("/api/v1/surveys/study/members/").status_code == 200
    assert waiting.result().status_code == 200
    assert not chair.survey.members.filter(name__endswith="Late").exists()
    assert chair.survey.members.filter(name="Ada Early").exists()
    assert place.acquire(blocking=False)
