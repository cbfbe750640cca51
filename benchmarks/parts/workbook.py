"""The full export of the realistic survey as XLSX and as ZIP, by turns, from the button to the download's last byte."""

from functools import partial
from statistics import median

from benchmarks.rows import Row, duration, multiple, timed
from tests.processes.servers import wait_for

TITLE = "The full export as XLSX"
ROUNDS, MOST = 3, 2.5


def measure(bench):
    seconds = {"zip": [], "xlsx": []}
    with bench.serving() as site:
        for _ in range(ROUNDS):
            for kind, taken in seconds.items():
                taken.append(timed(partial(_export, site, kind)))
    yield Row("As ZIP", duration(median(seconds["zip"])))
    yield multiple("As XLSX", seconds["xlsx"], median(seconds["zip"]), MOST, "the ZIP")


def _export(site, kind):
    chair = site.chair()
    page = chair.post(f"{site.root}/exports/", export=f"full {kind}").headers["Location"]
    wait_for(lambda: chair.get(page.replace("/exports/", "/jobs/")).headers["HX-Refresh"], "the export", pause=0.1)
    download = chair.get(f"{page}download/?confirm=1")
    assert f".{kind}" in download.headers["Content-Disposition"], download.text[:500]
