"""What the results cost at 22 and at 150 criteria, and whether a figure is drawn more often than it must be.

Each request comes just after a final label was reopened and with no figure kept, so it reads that paper, computes its
report and draws. docs/performance.md has the method.
"""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.frame import CRITERIA, MANY_CRITERIA, SQLITE
from benchmarks.rows import Row, duration, multiple, timed

TITLE = "Results and figures"
DATABASES = [SQLITE]
MOST, MOST_GROWTH, MOST_AT_ONCE = 300, MANY_CRITERIA / CRITERIA, 1.5
POLL_SECONDS = 0.5
ROUNDS = 3  # of the figure that is asked for three times
PAGES = {
    "Summary": "",
    "Answers": "answers/",
    "Rates": "rates/",
    "Flaws per paper": "per-paper/",
    "Heat map": "heat-map/",
    "Baselines": "baselines/",
    "Tests": "tests/",
    "Reasons": "reasons/",
    "Agreement": "agreement/",
    "One criterion": "criterion/",
    "Papers behind a count": "papers/",
    "Write up": "write-up/",
}
FIGURES = (
    *("rates", "heat-map", "prevalence", "distribution", "answers", "numbers"),
    *("scores", "totals", "histogram", "what-if", "criterion", "criterion-answers"),
)
FORMATS = ("svg", "png", "pdf")
LARGEST = "figure/?name=rates&format=png"
TESTS_BY_VENUE = "tests/?by=venue"
REQUESTS = {
    **{name: [path] for name, path in PAGES.items()},
    "Tests by venue": [TESTS_BY_VENUE],
    "The slowest other page by venue": [f"{path}?by=venue" for name, path in PAGES.items() if name != "Tests"],
    **{
        f"The slowest figure as {kind.upper()}{words}": [f"figure/?name={name}&format={kind}{by}" for name in FIGURES]
        for words, by in (("", ""), (" by venue", "&by=venue"))
        for kind in FORMATS
    },
}


class Chair:
    """Connects anew for each request: the server closes a connection that waits for the other survey's turn."""

    def __init__(self, site):
        self.site, self.kept = site, site.instance.data / "results-cache"
        self.until_whole = {}  # seconds, by path
        self.settled = site.instance.sql(
            "SELECT o.id FROM surveyapp_outcome o JOIN surveyapp_paper p ON o.paper_id = p.id"
            f" WHERE p.state = 'final' AND o.criterion_id = {site.survey['criteria'][0]} AND p.id NOT IN (SELECT"
            " paper_id FROM surveyapp_conflict JOIN surveyapp_membership m ON member_id = m.id WHERE role = 'chair')"
        )

    def seconds(self, path):
        """Of the slowest request, if the page goes on to ask for its Monte Carlo p-values."""
        answers, taken, start = [], [], time.perf_counter()

        def ask(**headers):
            answers.append(self.site.chair().get(f"{self.site.root}/results/{path}", **headers))
            assert answers[-1].status in (200, 204), f"{path}: {answers[-1].status} {answers[-1].text[:500]}"

        taken.append(timed(ask))
        while answers[-1].status == 204 or b'hx-select="#tested"' in answers[-1].body:
            time.sleep(POLL_SECONDS)
            taken.append(timed(lambda: ask(**{"HX-Request": "true"})))
        self.until_whole[path] = time.perf_counter() - start
        return max(taken)

    def move(self, move):
        path = f"{self.site.root}/outcomes/{self.settled.pop()[0]}/"
        moved = self.site.chair().post(path, move=move, text="A made-up remark", version=1)
        assert moved.status == 302, moved.text[:500]

    def change(self):
        self.move("reopen")
        shutil.rmtree(self.kept, ignore_errors=True)

    def change_all(self):
        self.site.instance.call("refresh_every_paper", __name__)
        self.change()

    def drawings(self):
        return {(path.name, path.stat().st_ino) for path in self.kept.iterdir()}


def refresh_every_paper():
    """Runs inside the instance."""
    from surveyapp.actions import states
    from surveyapp.models import Paper

    states.refresh(Paper.objects.all())


def measure(bench):
    with bench.serving() as few, bench.serving(MANY_CRITERIA) as many:
        chairs = Chair(few), Chair(many)
        yield Row("The first figure after the server starts", duration(chairs[0].seconds(LARGEST)))
        for chair in chairs:
            for path in ("agreement/", *(f"figure/?name=histogram&format={kind}" for kind in FORMATS)):
                chair.seconds(path)
        yield from _drawn_once(chairs[1])
        yield from _growth(chairs, bench.scaled(max(map(len, REQUESTS.values())), 2))


def _drawn_once(chair):
    alone, together = [], []
    with ThreadPoolExecutor(3) as threads:
        for _ in range(ROUNDS):
            chair.change()
            alone.append(chair.seconds(LARGEST))
            chair.change()
            together.append(max(threads.map(chair.seconds, [LARGEST] * 3)))
    yield multiple("The largest figure, three times at once", together, median(alone), MOST_AT_ONCE, "one alone")
    yield multiple("The same again", [chair.seconds(LARGEST) for _ in range(9)], chair.site.trivial())
    before = chair.drawings()
    chair.move("comment")
    chair.seconds(LARGEST)
    is_kept = len(before) == 1 and chair.drawings() == before
    yield Row("The same after a comment", "kept" if is_kept else "drawn again", "kept", is_kept)


def _growth(chairs, most_paths):
    def cold(chair, path):
        chair.change()
        return chair.seconds(path)

    growth, slowest, trivial = {}, {}, []
    for work, paths in REQUESTS.items():
        seconds = {path: [cold(chair, path) for chair in chairs] for path in paths[:most_paths]}
        growth |= {path: many / few for path, (few, many) in seconds.items()}
        slowest[work] = max(many for _, many in seconds.values())
        trivial.append(chairs[1].site.trivial())
    chairs[1].change_all()
    slowest["Summary with every paper to read"] = chairs[1].seconds(PAGES["Summary"])
    for work, most in slowest.items():
        yield multiple(f"{work}, {MANY_CRITERIA} criteria", [most], median(trivial), MOST)
    whole = chairs[1].until_whole[TESTS_BY_VENUE]
    yield Row(f"Tests by venue until its last Monte Carlo p-value, {MANY_CRITERIA} criteria", duration(whole))
    steepest = max(growth.values())
    work = f"From {CRITERIA} to {MANY_CRITERIA} criteria, the request that grows most"
    yield Row(work, f"{steepest:.1f} times", f"{MOST_GROWTH:.1f} times", steepest <= MOST_GROWTH)
