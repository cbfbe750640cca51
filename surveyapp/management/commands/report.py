from argparse import ArgumentParser
from typing import Any

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.queries.results.live import Results
from surveyapp.reports.writers import KINDS
from surveyapp.stats.by_answer import filters_from
from surveyapp.stats.selection import (
    DENOMINATORS,
    FACETS,
    GROUPINGS,
    VERSIONS,
    View,
    checked_grouping,
    in_order,
    values_of,
)


class Command(OperatorCommand):
    help = "Print a survey's results. They are not anonymous: to share them, use `export`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--by", default=GROUPINGS[0], help=f"group by {', '.join(GROUPINGS)} or answer:CODE")
        formats = [name for name in KINDS if name != "xlsx"]
        parser.add_argument("--format", choices=formats, default="text", help="csv is the counts format")
        for facet in FACETS:
            parser.add_argument(f"--{facet}", action="append", help=f"only this {facet}, or `unknown`; repeatable")
        parser.add_argument(
            "--answer", action="append", metavar="CODE=VALUE", help="only this final answer; repeatable"
        )
        counted = parser.add_mutually_exclusive_group()
        counted.add_argument("--flawed-only", action="store_true", help="do not count underspecified as affected")
        counted.add_argument("--met", action="store_true", help="rate the papers that meet a criterion")
        parser.add_argument("--denominator", choices=DENOMINATORS, default=DENOMINATORS[0], help="what shares are of")
        parser.add_argument("--paper-version", choices=VERSIONS, default=VERSIONS[0], help="which version counts")

    def handle(self, *args: Any, **options: Any) -> None:
        results = Results(access.operator(options["slug"]))
        facets = {facet: _spelled(results, facet, options[facet]) for facet in FACETS if options[facet]}
        view = View(
            by=checked_grouping(options["by"]),
            filters=facets | filters_from(options["answer"] or ()),
            flawed_only=options["flawed_only"],
            version=options["paper_version"],
            of_all=options["denominator"] == "all",
            met=options["met"],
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
