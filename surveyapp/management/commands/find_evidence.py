import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from surveyapp.checklist.types import Checklist
from surveyapp.evidence import finder, learning
from surveyapp.formats.checklist_toml import DEFAULT, named_or_file
from surveyapp.management.base import OperatorCommand
from surveyapp.pdf import reader


class Command(OperatorCommand):
    help = "Show the passages of a PDF that bear on each criterion of a checklist. Needs no survey and no database."

    def prepare(self) -> None:
        """It needs no database."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pdf", metavar="PDF", type=Path)
        parser.add_argument("--checklist", metavar="NAME_OR_FILE", default=DEFAULT)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        checklist = named_or_file(options["checklist"])
        pages = reader.page_texts(options["pdf"])
        cues = {criterion.code: criterion.cues for criterion in checklist.criteria}
        found = finder.find(pages, cues, {each.code: learning.lesson_of(each) for each in checklist.criteria})
        if options["json"]:
            self.stdout.write(json.dumps(found, indent=2))
            if not found["has_text"]:
                self.stderr.write(finder.NO_TEXT)
        else:
            self.stdout.write("\n".join(_as_text(checklist, found)) if found["has_text"] else finder.NO_TEXT)


def _as_text(checklist: Checklist, found: finder.Found) -> Iterator[str]:
    def item(head: str, text: str) -> str:
        return textwrap.fill(text, 110, initial_indent=f"  {head}", subsequent_indent=" " * (2 + len(head)))

    yield "These passages may help you answer each question. They are not verdicts."
    for criterion in checklist.criteria:
        yield f"\n{criterion.code}  {criterion.name}"
        if criterion.question:
            yield item("", criterion.question)
        for pointer in found["criteria"][criterion.code]:
            yield item(f"p. {pointer['page']:<4}", pointer["text"])
        if not found["criteria"][criterion.code]:
            yield item("", f"No passage found. Looked for: {'; '.join(finder.looked_for(criterion.cues))}.")
    for suite in map(finder.by_language, found["suites"]):
        yield f"\n{suite.name}: {suite.mentioned} of {suite.programs} programs mentioned"
        for row in suite.rows:
            for heading, programs in (("mentioned", row.mentioned), ("not mentioned", row.not_mentioned)):
                if programs:
                    yield item(f"{row.language}, {heading}: ", ", ".join(programs))
        yield item("", finder.BITMAP_CAVEAT)
