"""A deadline: every reviewer saves a verdict every three seconds, while one export follows another."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from statistics import median

from benchmarks.frame import POSTGRESQL, SQLITE
from benchmarks.pages import export
from benchmarks.rows import Row, duration, p95

TITLE = "Under load"
REVIEWERS = {POSTGRESQL: 200, SQLITE: 20}
SAVES = {POSTGRESQL: 20, SQLITE: 7}  # by each
EVERY = 3
MOST_P95 = 0.3


def measure(bench):
    count, saves = bench.scaled(REVIEWERS[bench.database], 2), bench.scaled(SAVES[bench.database])
    with bench.serving(broker=bench.database == POSTGRESQL) as site:
        reviewers = [site.reviewer(number) for number in range(count)]
        with ThreadPoolExecutor(count) as threads:
            opened = threads.map(lambda each: each.get(f"{site.root}/reviews/{each.review}/").status, reviewers)
            assert set(opened) == {200}
            start = time.perf_counter()
            saving = [
                threads.submit(_keep_saving, reviewer, start + EVERY * number / count, saves)
                for number, reviewer in enumerate(reviewers)
            ]
            exports = 0
            while not all(thread.done() for thread in saving):
                export(site, pause=0.7)
                exports += 1
        site.instance.close()
        seconds = [value for thread in saving for value in thread.result()]
        errors, lost = len(seconds) - sum(reviewer.saves for reviewer in reviewers), _lost(site.instance, reviewers)
        yield Row("Reviewers, saves and exports", f"{count}, {len(seconds):,} and {exports}")
        yield Row("Errors", str(errors), "0", not errors)
        yield Row("Lost writes", str(lost), "0", not lost)
        yield Row("A save, median", duration(median(seconds)))
        yield Row("A save, p95", duration(p95(seconds)), duration(MOST_P95), p95(seconds) <= MOST_P95)
        yield Row("The slowest save", duration(max(seconds)))
        site.instance.assert_sound()


def _keep_saving(reviewer, start, saves):
    """Timed from when a save was due, so that a slow answer cannot hide the saves that it delayed."""
    seconds = []
    for turn in range(saves):
        due = start + turn * EVERY
        time.sleep(max(0, due - time.perf_counter()))
        with suppress(OSError, HTTPException):  # a save that is not acknowledged counts as an error
            reviewer.save()
        seconds.append(time.perf_counter() - due)
    return seconds


def _lost(instance, reviewers):
    """Each save adds one to a verdict's version, so the versions count even the saves that were overwritten."""
    reviews = ", ".join(str(reviewer.review) for reviewer in reviewers)
    [(stored,)] = instance.sql(
        f"SELECT coalesce(sum(version), 0) FROM surveyapp_verdict WHERE review_id IN ({reviews})"
    )
    missing = sum(reviewer.saves for reviewer in reviewers) - stored
    return max(missing, sum(len(reviewer.lost(instance)) for reviewer in reviewers))
