from argparse import ArgumentParser
from typing import Any

from surveyapp.actions.site import accounts
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.models import User


class Command(OperatorCommand):
    help = "Print a link with which somebody chooses a new password, for an instance that sends no mail."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", help="the address that they sign in with")

    def handle(self, email: str, **options: Any) -> None:
        user = User.objects.filter(email=email.strip().lower()).first()
        if user is None:
            raise Refused(f"No account signs in with {email}. Somebody without one needs an invitation from a chair.")
        link = accounts.make_reset_link(None, user.pk)
        self.stdout.write(f"Give this link to {user.name} alone. It works once, within {link.days} days:")
        self.stdout.write(link.url)
