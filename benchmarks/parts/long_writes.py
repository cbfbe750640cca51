"""Twenty reviewers each save a verdict every second, and one more person asks by turns for `/healthz`, a review and
the paper list. "Usual" is the median of five such seconds. The survey then imports ratings of as many new papers as it
has, the import is undone, and another survey of that size is deleted. The figures are of the requests sent while each
is being stored. SQLite's write lock is timed by a connection that tries to take it every 5 ms.

Then another survey uploads 300 PDFs. An export is asked for as soon as they are being read, and another after it.
On PostgreSQL, Redis and a worker with two processes run the jobs, and two such uploads keep both busy.
"""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks.frame import POSTGRESQL
from benchmarks.rows import Row, duration, multiple
from tests.processes.servers import wait_for

TITLE = "Beside long work"
REVIEWERS, PDFS = 20, 300
USUAL_SECONDS = 5
DOOMED = "doomed"
SAVE, LOCK = "A save", "the write lock"


class Sample(NamedTuple):
    sent: float
    seconds: float
    status: int


def measure(bench):
    on_postgresql = bench.database == POSTGRESQL
    with bench.serving(broker=on_postgresql) as site:
        site.instance.call("add_survey", "benchmarks.long_work", slug=DOOMED, papers=bench.papers)
        reviewers = [site.reviewer(number) for number in range(REVIEWERS)]
        with _people_at_work(site, reviewers, on_postgresql) as samples:
            _let_them_work(samples, 3)  # for every web process to be up and warm
            usual = _span(lambda: _let_them_work(samples, USUAL_SECONDS))
            spans = {"an import": _import(site, bench.papers), "its undoing": _undo(site), "a deletion": _delete(site)}
        for work, span in spans.items():
            yield from _rows(work, _within(samples, span), _within(samples, usual), on_postgresql)
        lost = sum(len(reviewer.lost(site.instance)) for reviewer in reviewers)
        yield Row("Lost writes", str(lost), "0", not lost)
        yield from _exports_behind_pdfs(site, bench.scaled(PDFS, 100), jobs=2 if on_postgresql else 1)


@contextmanager
def _people_at_work(site, reviewers, on_postgresql):
    stop, visitor, chair = threading.Event(), site.reviewer(), site.chair()
    pages = {
        "`/healthz`": lambda: visitor.get("/healthz").status,
        "Open a review": lambda: visitor.get(f"{site.root}/reviews/{visitor.review}/").status,
        "Paper list": lambda: chair.get(f"{site.root}/papers/").status,
    }
    samples = {name: [] for name in [*pages, SAVE, *([] if on_postgresql else [LOCK])]}

    def repeat(requests, pause, delay=0):
        stop.wait(delay)
        while not stop.is_set():
            for name, request in requests.items():
                sent, status = time.perf_counter(), request()
                samples[name].append(Sample(sent, time.perf_counter() - sent, status))
                stop.wait(pause)

    with ThreadPoolExecutor(len(reviewers) + 2) as threads:
        running = [threads.submit(repeat, pages, 0.05)]
        for number, reviewer in enumerate(reviewers):
            saving = {SAVE: lambda reviewer=reviewer: reviewer.save().status}
            running.append(threads.submit(repeat, saving, 1, number / len(reviewers)))
        if not on_postgresql:
            running.append(threads.submit(repeat, {LOCK: partial(_try_to_lock, site)}, 0.005))
        try:
            yield samples
        finally:
            stop.set()
    for thread in running:
        thread.result()


def _let_them_work(samples, seconds):
    """On a slow machine it takes longer, until each request has been timed twice."""
    start = time.perf_counter()
    time.sleep(seconds)
    wait_for(lambda: all(len(taken) > 1 and taken[-2].sent > start for taken in samples.values()), "requests")


def _try_to_lock(site):
    """Answers like a request."""
    with closing(sqlite3.connect(site.instance.data / "surveyapp.sqlite3", timeout=0)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return 503
    return 200


def _span(work):
    start = time.perf_counter()
    work()
    return start, time.perf_counter()


def _import(site, papers):
    job = site.instance.call("start_import", "benchmarks.long_work", papers=papers)
    _wait_for(site, job, "step = 'Storing the ratings' OR finished_at IS NOT NULL")
    span = _span(lambda: site.instance.finished(job))
    assert site.instance.finished(job) == ("done", 1, "")
    return span


def _undo(site):
    [(source,)] = site.instance.sql("SELECT max(id) FROM surveyapp_ratingsimport")
    return _span(lambda: _post(site, f"{site.root}/papers/ratings/imports/{source}/undo/"))


def _delete(site):
    return _span(lambda: _post(site, f"/surveys/{DOOMED}/settings/delete/", confirmation=DOOMED))


def _post(site, path, **fields):
    response = site.chair().post(path, **fields)
    assert response.status == 302, response.text


def _wait_for(site, job, condition):
    query = f"SELECT 1 FROM surveyapp_job WHERE id = {job} AND ({condition})"
    wait_for(lambda: site.instance.sql(query), condition, pause=0.1)


def _within(samples, span):
    return {name: [each for each in taken if span[0] <= each.sent <= span[1]] for name, taken in samples.items()}


def _rows(work, during, usual, on_postgresql):
    tries = during.pop(LOCK, None)
    for name, taken in sorted(during.items()):
        if taken:  # a trial's work can be over before the next request
            unit = median(each.seconds for each in usual[name])
            yield multiple(f"{name} during {work}", [each.seconds for each in taken], unit, 2, "its usual time")
    everything = [each for taken in during.values() for each in taken]
    yield Row(f"The slowest request during {work}", duration(max((each.seconds for each in everything), default=0)))
    turned_away = sum(each.status == 503 for each in during[SAVE])
    target = ("0 on PostgreSQL", not turned_away) if on_postgresql else ()
    yield Row(f"Saves told to try again during {work}", f"{turned_away} of {len(during[SAVE])}", *target)
    errors = [
        f"{name}: {each.status}"
        for name, taken in during.items()
        for each in taken
        if each.status != 200 and (name, each.status) != (SAVE, 503)
    ]
    named = f" ({', '.join(sorted(set(errors)))})" if errors else ""
    yield Row(f"Errors during {work}", f"{len(errors)}{named}", "0", not errors)
    if tries:
        yield Row(f"The write lock is held by {work}, at a stretch", duration(_longest_refusal(tries)))


def _longest_refusal(tries):
    longest, last_free = 0, tries[0].sent
    for each in tries:
        if each.status == 200:
            last_free = each.sent
        longest = max(longest, each.sent - last_free)
    return longest


def _exports_behind_pdfs(site, count, jobs):
    long_jobs = site.instance.call("start_pdfs", "benchmarks.long_work", count=count, jobs=jobs)
    for job in long_jobs:
        _wait_for(site, job, "state != 'queued'")
    for which in ("An export", "The next export"):
        asked = time.perf_counter()
        export = site.chair().start_export(site.survey["slug"])
        _wait_for(site, export, "state != 'queued'")
        waited = time.perf_counter() - asked
        beside = site.instance.count("job WHERE kind = 'pdfs-match' AND finished_at IS NULL") == jobs
        yield Row(f"{which} behind {count} PDFs starts after", duration(waited), "before they are done", beside)
        assert site.instance.finished(export)[0] == "done"
