from argparse import ArgumentParser
from dataclasses import fields
from typing import Any

from django.conf import settings
from django.db import transaction

from surveyapp.actions.surveys import creating
from surveyapp.formats import checklist_toml
from surveyapp.management.base import OperatorCommand
from surveyapp.models import Review
from surveyapp.queries.second_share import Design
from surveyapp.text import plural


class Command(OperatorCommand):
    help = "Create a survey from a checklist."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the survey's name in addresses and commands")
        parser.add_argument(
            "--checklist",
            default=checklist_toml.DEFAULT,
            metavar="NAME_OR_FILE",
            help=f"a TOML file, or one of: {', '.join(checklist_toml.starting_names())}",
        )
        parser.add_argument(
            "--chair", default="", metavar="EMAIL", help="the chair; with no account yet, they get a link"
        )
        parser.add_argument("--name", default="", help="the survey's name on pages (default: the slug)")
        parser.add_argument("--synthetic", action="store_true", help="mark its pages, reports and exports as made up")
        parser.add_argument("--reviewers", type=int, choices=Review.SEATS, default=2, help="of each paper (default: 2)")
        parser.add_argument(
            "--second-share",
            type=float,
            default=0,
            metavar="SHARE",
            help="with one reviewer, the share of papers that are read twice, from 0 to 1 (default: 0)",
        )
        parser.add_argument("--share-seed", default="", metavar="SEED", help="draws that share (default: a random one)")

    @transaction.atomic
    def handle(self, slug: str, checklist: str, chair: str, name: str, synthetic: bool, **options: Any) -> None:
        chosen = checklist_toml.named_or_file(checklist)
        design = {field.name: options[field.name] for field in fields(Design) if field.name in options}
        link = creating.create_for_chair(chair, slug, chosen, name=name, synthetic=synthetic, **design)
        criteria = plural(len(chosen.criteria), "criterion", "criteria")
        self.stdout.write(f"Created the survey {slug} with {criteria} from “{chosen.name}”.")
        if link:
            self.stdout.write(f"`surveyapp add_chair {slug} {chair}".strip() + "` replaces a lost link.")
            self.stdout.write(f"Its chair joins by this single-use link:\n{settings.BASE_URL}{link}")
        else:
            self.stdout.write(f"{chair} chairs it, at {settings.BASE_URL}/surveys/{slug}/")
