"""One person at a time: how long each page takes, from the request to the last byte."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.frame import TRIVIAL_PAGE
from benchmarks.rows import Row, multiple, timed
from tests.processes.servers import wait_for

TRIVIAL = "A trivial signed-in page"
EXPORT = "Export every review"
# The most that each may take, in trivial pages.
TARGETS = {
    TRIVIAL: None,
    "Open a review": 5,
    "Save a verdict": 3,
    "Open a reconciliation": 5,
    "Paper list": 10,
    "Overview, unchanged": 10,
    "Overview after a change": 10,
    "Quality board, unchanged": 10,
    "Quality board after a change": 10,
    "Results, unchanged": 10,
    "Results after a change": 100,
    EXPORT: 500,
}
MOST_MEGABYTES = 300
KEPT = ("Overview", "Quality board", "Results")  # pages that keep their figures until the survey changes
ROUNDS, WARM_UP = 40, 2
CHANGE_EVERY, EXPORT_EVERY = 4, 14  # rounds


@dataclass
class Measured:
    seconds: dict = field(default_factory=lambda: defaultdict(list))
    queries: dict = field(default_factory=dict)

    def time(self, name, request):
        def ask():
            if response := request():
                assert response.status == 200, f"{name}: {response.status} {response.text[:500]}"
                self.queries[name] = response.headers["X-Queries"]

        self.seconds[name].append(timed(ask))


def memory(site):
    """Of a server that has only exported, before results have loaded their libraries."""
    for _ in range(WARM_UP):
        export(site)
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in site.server.family()]
    peaks = [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6 for status in statuses]
    for work, peak in (("the largest process", max(peaks)), ("all processes", sum(peaks))):
        yield Row(f"Memory of {work}", f"{peak:,.0f} MB", f"{MOST_MEGABYTES} MB", peak <= MOST_MEGABYTES)
    maps = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in site.server.family()]
    in_use = sum(int(re.search(r"Pss:\s*(\d+)", each)[1]) * 1024 / 1e6 for each in maps)
    yield Row("Memory in use afterwards, with what is shared counted once", f"{in_use:,.0f} MB")


def times(site, rounds, targets):
    """A row for each of `targets`."""
    measured, chair, requests = Measured(), site.chair(), _requests(site)
    settled = site.instance.sql(
        "SELECT max(o.id) FROM surveyapp_outcome o JOIN surveyapp_paper p ON o.paper_id = p.id"
        f" WHERE p.state = 'final' AND o.criterion_id = {site.survey['criteria'][0]}"
        " AND p.id NOT IN (SELECT paper_id FROM surveyapp_conflict JOIN surveyapp_membership m ON member_id = m.id"
        " WHERE role = 'chair') GROUP BY p.id ORDER BY p.id"
    )

    def change():
        path = f"{site.root}/outcomes/{settled.pop()[0]}/"
        reopened = chair.post(path, move="reopen", text="A made-up reason", version=1)
        assert reopened.status == 302, reopened.text

    def each_page(into):
        for name, request in requests.items():
            into.time(name, request)

    for _ in range(WARM_UP):
        each_page(Measured())
    # All by turns, so that a slow moment of the machine falls on everything alike, the trivial page too.
    for done in range(rounds):
        if done % EXPORT_EVERY == 0 and EXPORT in targets:
            measured.time(EXPORT, lambda: export(site))
        if done % CHANGE_EVERY == 0:
            for name in KEPT:
                change()
                measured.time(f"{name} after a change", requests[f"{name}, unchanged"])
            each_page(Measured())
        each_page(measured)
    for name, most in targets.items():
        row = multiple(name, measured.seconds[name], median(measured.seconds[TRIVIAL]), most)
        queries = measured.queries.get(name)
        yield row._replace(measured=f"{row.measured}, {queries} queries") if queries else row


def _requests(site):
    chair, reviewer, root = site.chair(), site.reviewer(), site.root
    [(disputed,)] = site.instance.sql(
        "SELECT min(paper_id) FROM surveyapp_review JOIN surveyapp_paper ON paper_id = surveyapp_paper.id"
        " WHERE state = 'reconciling' AND reviewer_id ="
        f" (SELECT reviewer_id FROM surveyapp_review WHERE id = {reviewer.review})"
    )
    return {
        TRIVIAL: lambda: reviewer.get(TRIVIAL_PAGE),
        "Open a review": lambda: reviewer.get(f"{root}/reviews/{reviewer.review}/"),
        "Save a verdict": reviewer.save,
        "Open a reconciliation": lambda: reviewer.get(f"{root}/papers/{disputed}/reconcile/"),
        "Paper list": lambda: chair.get(f"{root}/papers/"),
        "Overview, unchanged": lambda: chair.get(f"{root}/"),
        "Quality board, unchanged": lambda: chair.get(f"{root}/quality/"),
        "Results, unchanged": lambda: chair.get(f"{root}/results/"),
    }


def export(site, pause=0.1):
    """From pressing the button to the download's last byte."""
    chair = site.chair()
    job = chair.start_export(site.survey["slug"])
    wait_for(lambda: chair.get(f"{site.root}/jobs/{job}/").headers["HX-Refresh"], "the export", pause)
    download = chair.get(f"{site.root}/exports/{job}/download/?confirm=1")
    assert download.status == 200, download.text[:500]
