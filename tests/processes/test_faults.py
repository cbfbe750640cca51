"""Things die while people work. Nothing acknowledged is lost, and nothing is left half done."""

import contextlib
import io
import os
import resource
import signal
import socket
import threading
import time
from http.client import HTTPException
from zipfile import ZipFile

import pytest

from tests.processes.servers import Missing, Reviewer, Visitor, wait_for

pytestmark = pytest.mark.slow

TRAP = {"DJANGO_SETTINGS_MODULE": "tests.processes.trap"}
BOTH_WAYS = pytest.mark.parametrize("services", [(), ("postgres", "redis")], ids=["embedded", "redis"])


def start_all(instance):
    server = instance.serve()
    if "CELERY_BROKER_URL" in instance.env:
        instance.start("worker")
    return server


@contextlib.contextmanager
def held(instance, kind=""):
    """Yields a function that waits for a job to fall into the trap, and returns its process id."""
    mark = instance.folder / "held"
    mark.unlink(missing_ok=True)
    (instance.folder / "hold").write_text(kind)
    yield lambda: int(wait_for(lambda: mark.exists() and mark.read_text(), "a job to be held"))
    (instance.folder / "hold").unlink()


@contextlib.contextmanager
def saving(reviewers):
    """Each reviewer saves as fast as they can, and repeats a save that failed, as the page does."""
    stop, statuses = threading.Event(), set()

    def keep_saving(reviewer):
        while not stop.is_set():
            with contextlib.suppress(OSError, HTTPException):
                statuses.add(status := reviewer.save().status)
                if status == 200:
                    continue
            time.sleep(0.05)

    threads = [threading.Thread(target=keep_saving, args=[reviewer]) for reviewer in reviewers]
    for thread in threads:
        thread.start()
    try:
        yield statuses
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def wait_for_saves(reviewers, more=25):
    before = [reviewer.saves for reviewer in reviewers]
    wait_for(lambda: all(one.saves >= n + more for one, n in zip(reviewers, before, strict=True)), "saves")


@pytest.mark.parametrize("services", [(), ("postgres",)], ids=["sqlite", "postgres"])
def test_killing_the_server_amid_saves_loses_none_and_frees_the_port(new_instance, services):
    instance = new_instance(*services)
    survey = instance.call("seed", reviewers=4)
    server = instance.serve()
    reviewers = [Reviewer(server.port, survey, seat) for seat in range(4)]
    with saving(reviewers) as statuses:
        wait_for_saves(reviewers)
        assert len(server.family()) >= 3
        server.end(signal.SIGKILL)
        wait_for(lambda: not server.family(), "the children to follow")
        socket.create_server(("127.0.0.1", server.port)).close()
        assert [reviewer.lost(instance) for reviewer in reviewers] == [[]] * 4
        instance.serve(port=server.port)
        wait_for_saves(reviewers, 5)
    assert statuses == {200}
    assert [reviewer.lost(instance) for reviewer in reviewers] == [[]] * 4
    instance.assert_sound()


@BOTH_WAYS
def test_killing_the_worker_amid_an_import_and_an_export_finishes_each_once(new_instance, services):
    instance = new_instance(*services, **TRAP)
    survey = instance.call("seed", papers=10)
    chair = Visitor(start_all(instance).port, survey["chair"])

    with held(instance) as runner:
        job = instance.call("start_import", papers=30)
        os.kill(runner(), signal.SIGKILL)
        assert (instance.count("paper"), instance.count("verdict")) == (11, 10 * 44)
    assert instance.finished(job) == ("done", 2, "")
    assert (instance.count("paper"), instance.count("verdict")) == (41, 40 * 44)

    with held(instance) as runner:
        job = chair.start_export("study")
        os.kill(runner(), signal.SIGKILL)
        assert chair.get(f"/surveys/study/exports/{job}/download/").status == 400
    assert instance.finished(job) == ("done", 2, "")
    assert instance.count("event WHERE kind = 'exported'") == 1
    with ZipFile(io.BytesIO(chair.get(f"/surveys/study/exports/{job}/download/?confirm=1").body)) as export:
        assert export.testzip() is None
        assert b"Imported paper 29" in export.read("papers.csv")
    instance.assert_sound()


@pytest.mark.parametrize("services", [("postgres",), ("postgres", "redis")], ids=["embedded", "redis"])
def test_an_export_does_not_wait_for_another_survey_s_import(new_instance, services):
    instance = new_instance(*services, SURVEYAPP_WEB_PROCESSES="1", **TRAP)
    survey = instance.call("seed")
    instance.call("seed", slug="other", papers=0)
    processes = [server := instance.serve()]
    if "redis" in services:
        processes.append(instance.start("worker", "--processes", 1))
    with held(instance, kind="import-ratings") as runner:
        long = instance.call("start_import", papers=30, slug="other")
        runner()
        assert instance.finished(Visitor(server.port, survey["chair"]).start_export("study")) == ("done", 1, "")
    assert instance.finished(long) == ("done", 1, "")
    for process in processes:
        process.end(signal.SIGKILL)
    wait_for(lambda: not any(process.family() for process in processes), "the children to follow")


def test_a_job_outlives_every_process_and_has_one_runner_among_many(new_instance):
    instance = new_instance("postgres", "redis", SURVEYAPP_WEB_PROCESSES="1", **TRAP)
    instance.call("seed", papers=0)
    start_all(instance)
    with held(instance) as runner:
        job = instance.call("start_import", papers=30)
        runner()
        instance.close()
    with held(instance) as runner:
        start_all(instance)
        start_all(instance)
        runner()
        time.sleep(3)  # both servers look for dead runners, and three idle processes could take it
    assert instance.finished(job) == ("done", 2, "")
    assert instance.count("paper") == 31
    instance.assert_sound()


@BOTH_WAYS
def test_a_job_that_keeps_killing_its_worker_stops_and_says_why(new_instance, services):
    instance = new_instance(*services, **TRAP)
    survey = instance.call("seed")
    chair = Visitor(start_all(instance).port, survey["chair"])
    (instance.folder / "poison").touch()
    job = chair.start_export("study")
    assert instance.finished(job)[:2] == ("failed", 3)
    assert "cut short 3 times" in chair.get(f"/surveys/study/exports/{job}/").text
    assert instance.count("event WHERE kind = 'exported'") == 0

    (instance.folder / "poison").unlink()
    assert instance.finished(chair.start_export("study")) == ("done", 1, "")
    instance.assert_sound()


def test_with_redis_down_reviewing_goes_on_and_jobs_wait_for_it(new_instance, redis):
    instance = new_instance("postgres", "redis")
    survey = instance.call("seed")
    server = start_all(instance)
    chair, reviewer = Visitor(server.port, survey["chair"]), Reviewer(server.port, survey, 0)
    assert instance.finished(chair.start_export("study"))[0] == "done"

    redis.close()
    job = instance.call("start_import", papers=3)
    wait_for(lambda: "CELERY_BROKER_URL is not answering" in server.log, "the log to say so")
    assert {reviewer.save().status for _ in range(10)} == {200}
    assert chair.get("/healthz").status == 200
    assert instance.sql(f"SELECT state FROM surveyapp_job WHERE id = {job}") == [("queued",)]

    redis.start()
    assert instance.finished(job) == ("done", 1, "")
    assert server.log.count("is not answering") == 1
    assert reviewer.lost(instance) == []
    instance.assert_sound()


@pytest.mark.parametrize("services", [("postgres",), ("postgres", "redis")], ids=["embedded", "redis"])
def test_the_product_recovers_by_itself_when_postgresql_restarts(new_instance, postgres, services):
    instance = new_instance(*services, **TRAP)
    survey = instance.call("seed", papers=0)
    server = start_all(instance)
    chair, reviewers = Visitor(server.port, survey["chair"]), [Reviewer(server.port, survey, seat) for seat in (0, 1)]
    with saving(reviewers) as statuses:
        wait_for_saves(reviewers)
        with held(instance) as runner:
            job = instance.call("start_import", papers=30)
            runner()
            postgres.crash()
        try:
            assert chair.get("/healthz").status == 503
            page = chair.get("/surveys/study/results/")
            assert (page.status, "The database is busy or not answering" in page.text) == (503, True)
            wait_for(lambda: 503 in statuses, "a save to be turned away")
        finally:
            postgres.start()
        wait_for_saves(reviewers)
    assert statuses == {200, 503}
    assert chair.get("/healthz").status == 200
    assert instance.finished(job) == ("done", 2, "")
    assert instance.count("paper") == 31
    assert [reviewer.lost(instance) for reviewer in reviewers] == [[], []]
    assert not any("heron" in process.log for process in instance.processes)
    instance.assert_sound()


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(new_instance):
    """A limit on the size of files stands in for the disk: the kernel refuses writes past it."""
    if not hasattr(resource, "prlimit"):
        raise Missing("Limiting another process’s files needs Linux")
    instance = new_instance(PYTHONDONTWRITEBYTECODE="1")  # or Python would leave cut-off .pyc files behind
    survey = instance.call("seed")
    server = instance.serve()
    reviewer = Reviewer(server.port, survey, 0)

    def limit_files(size):
        for pid in server.family():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit_files(2**20)
    for _ in range(200):
        if (refused := reviewer.save("." * 19_000)).status != 200:
            break
    assert reviewer.saves > 0
    assert (refused.status, "disk is full" in refused.text) == (507, True)
    upload = reviewer.upload(f"/surveys/study/papers/{survey['unread']}/pdf/attach/", "large.pdf", b"%PDF" * 500_000)
    assert (upload.status, "disk is full" in upload.text) == (507, True)
    assert reviewer.get(f"/surveys/study/reviews/{reviewer.review}/").status == 200

    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    assert "No backup was made" in instance.refusal("backup", "out.zip", **small)
    assert list(instance.folder.glob("*out.zip*")) == []

    limit_files(resource.RLIM_INFINITY)
    assert reviewer.save().status == 200
    assert reviewer.lost(instance) == []
    instance.assert_sound()
