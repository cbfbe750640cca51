"""One person at a time: how long each page takes, from the request to the last byte."""

import html
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tests.processes.servers import Reviewer, Visitor, wait_for

TRIVIAL = "A trivial signed-in page"
EXPORT = "Export every review"
FIGURES = "Figures of the results after a change"
# The most that each may take at 5,000 papers, in trivial pages.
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
    FIGURES: None,
    EXPORT: 500,
}
KEPT = ("Overview", "Quality board", "Results")  # pages that keep their figures until the survey changes
WARM_UP = 3
CHANGE_EVERY = 5  # rounds
EXPORT_EVERY = 10


@dataclass
class Measured:
    seconds: dict = field(default_factory=lambda: defaultdict(list))
    queries: dict = field(default_factory=dict)
    megabytes: dict = field(default_factory=dict)

    def time(self, name, request):
        start = time.perf_counter()
        response = request()
        self.seconds[name].append(time.perf_counter() - start)
        if response:
            assert response.status == 200, f"{name}: {response.status} {response.text[:500]}"
            self.queries[name] = int(response.headers["X-Queries"])
        return response


def measure(instance, survey, rounds):
    server, measured = instance.serve(), Measured()
    chair, reviewer = Visitor(server.port, survey["chair"]), Reviewer(server.port, survey, 0)
    root = f"/surveys/{survey['slug']}"

    for _ in range(WARM_UP):  # for the memory that exports take, before results have loaded their libraries
        export(chair, survey)
    measured.megabytes["Largest process, during the exports"] = max(_peaks(server))
    measured.megabytes["All processes, during the exports"] = sum(_peaks(server))

    [(disputed,)] = instance.sql(
        "SELECT min(paper_id) FROM surveyapp_review JOIN surveyapp_paper ON paper_id = surveyapp_paper.id"
        " WHERE state = 'reconciling' AND reviewer_id ="
        f" (SELECT reviewer_id FROM surveyapp_review WHERE id = {reviewer.review})"
    )
    requests = {
        TRIVIAL: lambda: reviewer.get("/accounts/logout/"),
        "Open a review": lambda: reviewer.get(f"{root}/reviews/{reviewer.review}/"),
        "Save a verdict": reviewer.save,
        "Open a reconciliation": lambda: reviewer.get(f"{root}/papers/{disputed}/reconcile/"),
        "Paper list": lambda: chair.get(f"{root}/papers/"),
        "Overview, unchanged": lambda: chair.get(f"{root}/"),
        "Quality board, unchanged": lambda: chair.get(f"{root}/quality/"),
        "Results, unchanged": lambda: chair.get(f"{root}/results/"),
    }
    settled = instance.sql(
        "SELECT o.id FROM surveyapp_outcome o JOIN surveyapp_paper p ON o.paper_id = p.id"
        f" WHERE p.state = 'final' ORDER BY o.id DESC LIMIT {rounds * len(KEPT)}"
    )

    def after_a_change(name):
        reopened = chair.post(
            f"{root}/outcomes/{settled.pop(0)[0]}/", move="reopen", text="A made-up reason", version=1
        )
        assert reopened.status == 302, reopened.text
        page = measured.time(f"{name} after a change", requests[f"{name}, unchanged"])
        if name == "Results" and (figures := re.findall(r'<img[^>]* src="(/surveys/[^"]+)"', page.text)):
            measured.time(FIGURES, lambda: _fetch(chair, figures))

    def each_page(into):
        for name, request in requests.items():
            into.time(name, request)

    for _ in range(WARM_UP):
        each_page(Measured())
    # All by turns, so that a slow moment of the machine falls on everything alike, the trivial page too.
    for done in range(rounds):
        if done % EXPORT_EVERY == 0:
            measured.time(EXPORT, lambda: export(chair, survey))
        if done % CHANGE_EVERY == 0:
            for name in KEPT:
                after_a_change(name)
            each_page(Measured())
        each_page(measured)
    measured.megabytes["Largest process, whole run"] = max(_peaks(server))
    measured.megabytes["All processes, whole run"] = sum(_peaks(server))
    server.stop()
    return measured


def export(chair, survey, pause=0.1):
    """From pressing the button to the download's last byte."""
    root, job = f"/surveys/{survey['slug']}", chair.start_export(survey["slug"])
    wait_for(lambda: chair.get(f"{root}/jobs/{job}/").headers["HX-Refresh"], "the export", pause)
    _fetch(chair, [f"{root}/exports/{job}/download/?confirm=1"])


def _fetch(visitor, links):
    for link in links:
        response = visitor.get(html.unescape(link))
        assert response.status == 200, f"{link}: {response.status} {response.text[:500]}"


def _peaks(server):
    """Each process's peak of resident memory, in MB. Only Linux tells."""
    statuses = [path.read_text() for pid in server.family() if (path := Path(f"/proc/{pid}/status")).exists()]
    return [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6 for status in statuses] or [float("nan")]
