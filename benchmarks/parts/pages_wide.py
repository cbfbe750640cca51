"""The pages of the realistic survey with 150 criteria."""

from benchmarks import pages
from benchmarks.frame import MANY_CRITERIA, SQLITE

TITLE = f"Pages at {MANY_CRITERIA} criteria"
DATABASES = [SQLITE]
ROUNDS, MOST = 10, 300


def measure(bench):
    targets = {name: most and MOST for name, most in pages.TARGETS.items() if name != pages.EXPORT}
    with bench.serving(MANY_CRITERIA) as site:
        yield from pages.times(site, bench.scaled(ROUNDS), targets)
