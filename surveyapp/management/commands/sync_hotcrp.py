import os
from contextlib import suppress
from typing import Any

from django.core.management import CommandParser
from django.http import Http404

from surveyapp import access
from surveyapp.actions.connections import connecting
from surveyapp.errors import Refused
from surveyapp.exports import hotcrp_sending
from surveyapp.imports.submissions import changes, report, syncing
from surveyapp.management.base import OperatorCommand
from surveyapp.models import Job, Membership
from surveyapp.worker import tasks


class Command(OperatorCommand):
    help = (
        "Bring an edition's papers, decisions, committee, conflicts and changed PDFs from HotCRP. The token is read "
        "from HOTCRP_TOKEN, and is not kept. Run it again to go on after a failure or Ctrl-C."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("url", help="the home page of the HotCRP site")
        parser.add_argument("--venue", required=True, help="of the edition")
        parser.add_argument("--year", type=int, required=True, help="of the edition")
        parser.add_argument("--push", action="store_true", help="then send chair-only tags and the feedback")
        parser.add_argument("--dry-run", action="store_true", help="list what would change, here and in HotCRP")
        parser.add_argument("--new-edition", action="store_true", help="even if another has the same ids and titles")

    def handle(self, *args: Any, **options: Any) -> None:
        member = access.operator(options["slug"])
        if not (token := os.environ.get("HOTCRP_TOKEN", "")):
            raise Refused("Set HOTCRP_TOKEN to a chair’s API token. HotCRP makes one in Account settings > Developer.")
        chosen = {name: options[name] for name in ("venue", "year", "dry_run", "new_edition")}
        job = syncing.connect(member, options["url"], token, **chosen)
        try:
            self._print_sync(tasks.run_inline(job))
            if options["push"]:
                self._push(member, job.params["connection"], options["dry_run"])
        finally:
            with suppress(Http404):  # another run has disconnected
                connecting.disconnect(member, job.params["connection"])

    def _print_sync(self, job: Job) -> None:
        for problem in report.problems(job):
            self.stdout.write(f"{'Skipped' if problem['skipped'] else 'Warning'}. {problem['message']}")
        if job.params["dry_run"]:
            for row in changes.listed(job):
                self.stdout.write(f"#{row['id']} “{row['title']}”: {row['message']}")
        heading = "Nothing was stored. A sync would give:" if job.params["dry_run"] else "Synced:"
        self.stdout.write("\n".join([heading, *job.result["lines"]]))

    def _push(self, member: Membership, connection_id: int, dry_run: bool) -> None:
        job = tasks.run_inline(hotcrp_sending.start_dry_run(member, connection_id))
        is_sent = not dry_run and hotcrp_sending.has_news(job.result["papers"])
        if is_sent:
            job = tasks.run_inline(hotcrp_sending.confirm(member, job.pk))
        papers, refusals = job.result["papers"], []
        for paper in papers:
            if paper.get("refused"):
                refusals.append(f"#{paper['submission_id']}: {' '.join(paper['notes'])}")
            elif paper["notes"]:
                self.stdout.write(f"#{paper['submission_id']}: {' '.join(paper['notes'])}")
        heading = "Sent to HotCRP:" if is_sent else "Nothing was sent. The dry run gave:"
        self.stdout.write("\n".join([heading, *hotcrp_sending.lines_about(job, papers)]))
        if refusals:
            raise Refused("\n".join(["Not everything could be sent.", *refusals]))
