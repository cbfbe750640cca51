from argparse import ArgumentParser
from typing import Any

from surveyapp.actions.site import rights
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand
from surveyapp.models import User
from surveyapp.queries import site


class Command(OperatorCommand):
    help = "Name somebody who manages the site from its pages, and list those who do."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", nargs="?", default="", help="the address that they sign in with")
        parser.add_argument("--remove", action="store_true", help="they no longer manage the site")

    def handle(self, email: str, remove: bool, **options: Any) -> None:
        if remove and not email:
            raise Refused("Give the address of the manager to remove.")
        if email:
            user = User.objects.filter(email=email.strip().lower()).first()
            if user is None:
                raise Refused(f"No account signs in with “{email}”. Give the address of somebody who has joined.")
            rights.set_manager(user.pk, not remove)
        self.stdout.write(site.who_manages())
