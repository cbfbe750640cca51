from argparse import ArgumentParser
from typing import Any

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.queries.results.live import Results
from surveyapp.reports.writers import KINDS
from surveyapp.stats.selection import FACETS, GROUPINGS, VERSIONS, View, in_order, values_of


class Command(OperatorCommand):
    help = "Print a survey's results. They are not anonymous: to share them, use `export`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--by", choices=GROUPINGS, default=GROUPINGS[0], help="what to group the papers by")
        formats = [name for name in KINDS if name != "xlsx"]
        parser.add_argument("--format", choices=formats, default="text", help="csv is the counts format")
        for facet in FACETS:
            parser.add_argument(f"--{facet}", action="append", help=f"only this {facet}, or `unknown`; repeatable")
        parser.add_argument("--flawed-only", action="store_true", help="do not count underspecified as affected")
        parser.add_argument("--paper-version", choices=VERSIONS, default=VERSIONS[0], help="which version counts")

    def handle(self, *args: Any, **options: Any) -> None:
        results = Results(access.operator(options["slug"]))
        view = View(
            by=options["by"],
            filters={facet: _spelled(results, facet, options[facet]) for facet in FACETS if options[facet]},
            flawed_only=options["flawed_only"],
            version=options["paper_version"],
        )
        write_up = results.write_up(view)
        self.stdout.write(KINDS[options["format"]].report(write_up).decode(), ending="")


def _spelled(results: Results, facet: str, asked: list[str]) -> tuple[str, ...]:
    """The survey's own spellings of the values, so that a typing error cannot silently drop papers."""
    known = in_order({value for paper in results.data.papers for value in values_of(paper, facet)})
    found = []
    for text in asked:
        if not (same := [value for value in known if value.casefold() == text.strip().casefold()]):
            others = f" Choose from: {', '.join(known[:20])}{', …' if known[20:] else '.'}" if known else ""
            raise Refused(f"No included paper has the {facet} “{text}”.{others}")
        found += same
    return tuple(dict.fromkeys(found))
