"""The Duplicates page of a survey with 55,000 made-up candidates, of which one in fifty has a likely duplicate.

After the first view, which searches, the page is viewed again and after each kind of decision, by turns. The decision
itself is not timed.
"""

import re
from collections import defaultdict
from statistics import median

from benchmarks.rows import Row, duration, multiple, timed

TITLE = "The Duplicates page"
PAPERS, ROUNDS, MOST = 55_000, 10, 10
DECISIONS = {"After “not duplicates”": {}, "After a merge": {"keep": "first"}}


def measure(bench):
    papers = bench.scaled(PAPERS)
    with bench.serving_copy(bench.built(f"candidates-{papers}", "benchmarks.candidates", papers=papers)) as site:
        chair, path, first_pair = site.chair(), f"{site.root}/papers/duplicates/", {}

        def view():
            page = chair.get(path).text
            for side in ("first", "second"):
                first_pair[side] = re.search(rf'name="{side}" value="(\d+)"', page)[1]

        site.trivial()  # for the server to be warm
        yield Row(f"The first view, of {papers:,} papers", duration(timed(view)))
        seconds, trivial = defaultdict(list), []
        for _ in range(ROUNDS):
            trivial.append(site.trivial())
            seconds["Viewed again"].append(timed(view))
            for work, choice in DECISIONS.items():
                decided = chair.post(f"{path}decide/", **first_pair, **choice)
                assert decided.status == 302, decided.text[:500]
                seconds[work].append(timed(view))
        for work, taken in seconds.items():
            yield multiple(work, taken, median(trivial), MOST)
