"""The pages, the export and the memory, on the plain survey."""

from benchmarks import pages

TITLE = "Pages of the plain survey"


def measure(bench):
    with bench.serving_copy(bench.plain()) as site:
        memory = list(pages.memory(site))
        yield from pages.times(site, bench.scaled(pages.ROUNDS), pages.TARGETS)
        yield from memory
