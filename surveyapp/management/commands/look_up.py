from typing import Any

from django.core.management import CommandParser

from surveyapp import access
from surveyapp.actions.lookups import running
from surveyapp.management.base import OperatorCommand
from surveyapp.queries import lookups
from surveyapp.text import listing, plural
from surveyapp.worker import tasks


class Command(OperatorCommand):
    help = (
        "Fill in what papers lack. Sends each one's DOI or arXiv id, or else its title, to Crossref, OpenAlex and "
        "arXiv, and nothing about a submission. Run it again to go on after a failure or Ctrl-C."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("--pdfs", action="store_true", help="also fetch open-access PDFs and papers' own links")
        parser.add_argument("--again", action="store_true", help="also repeat what was asked in vain before")

    def handle(self, *args: Any, **options: Any) -> None:
        member = access.operator(options["slug"])
        result = tasks.run_inline(running.start(member, pdfs=options["pdfs"], again=options["again"])).result
        for short in map(lookups.shortfall_of, lookups.fallen_short(member)):
            self.stdout.write(f"Missing. “{short.paper.title}”: {listing(short.missing)}. {short.why}")
        for doubt in lookups.doubts(member):
            self.stdout.write(f"Doubtful. “{doubt.paper.title}”: {doubt.reason} A chair decides on the page Look up.")
        for name, reason in result["given_up"].items():
            self.stdout.write(f"Gave up on {name}: {reason} Run this again to go on.")
        if submissions := lookups.needs(member).submissions:
            self.stdout.write(f"Left out {plural(submissions, 'submission')}, about which nothing is sent.")
        if not result["done"] and lookups.fallen_short(member).exists():
            self.stdout.write("There was nothing new to ask. --again repeats what was not found.")
        fetched = f", {plural(result['pdfs'], 'PDF')} fetched" if options["pdfs"] else ""
        self.stdout.write(f"Looked up {plural(result['done'], 'paper')}: {result['filled']:,} filled in{fetched}.")
