"""The pages, the export and the memory, on the realistic survey."""

from benchmarks import pages

TITLE = "Pages of the realistic survey"


def measure(bench):
    with bench.serving() as site:
        memory = list(pages.memory(site))
        yield from pages.times(site, bench.scaled(pages.ROUNDS), pages.TARGETS)
        yield from memory
