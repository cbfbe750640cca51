from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from surveyapp import access
from surveyapp.actions.team import members
from surveyapp.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Print a fresh invitation link for a survey's chair, or make a member one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("email", nargs="?", default="", help="without it, whoever opens the link is the chair")
        parser.add_argument("--promote", action="store_true", help="the address may be a reviewer's or an observer's")

    def handle(self, slug: str, email: str, promote: bool, **options: Any) -> None:
        invited = members.add_chair(access.operator(slug), email, promote=promote)
        if invited.link:
            self.stdout.write(f"The chair joins by this single-use link:\n{settings.BASE_URL}{invited.link}")
        else:
            self.stdout.write(f"{invited.member} chairs it, at {settings.BASE_URL}/surveys/{slug}/")
