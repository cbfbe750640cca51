from argparse import ArgumentParser
from typing import Any

from surveyapp.actions.site import accounts
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.models import User


class Command(OperatorCommand):
    help = "Remove the second factor of somebody who has lost their phone and their recovery codes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", help="the address that they sign in with")

    def handle(self, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            raise Refused(f"No account signs in with {email}.")
        accounts.remove_second_factor(user.pk)
        self.stdout.write(f"{user.name} is signed out everywhere, and can now sign in without a code.")
