from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from surveyapp import access
from surveyapp.actions import team
from surveyapp.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Make a member a chair of a survey, or print a fresh invitation link for one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the survey")
        parser.add_argument("email", nargs="?", default="", help="without it, whoever opens the link is the chair")

    def handle(self, slug: str, email: str, **options: Any) -> None:
        invited = team.add_chair(access.operator(slug), email)
        if invited.link:
            self.stdout.write(f"The chair joins by this single-use link:\n{settings.BASE_URL}{invited.link}")
        else:
            self.stdout.write(f"{invited.member} chairs it, at {settings.BASE_URL}/surveys/{slug}/")
