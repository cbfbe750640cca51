from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.mail import send_mail

from surveyapp.actions.accounts.links import is_address
from surveyapp.errors import Refused
from surveyapp.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Send a message through EMAIL_URL, to try the settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", help="where to send it")

    def prepare(self) -> None:
        """It needs no database."""

    def handle(self, email: str, **options: Any) -> None:
        if not settings.MAIL_IS_SET_UP:
            raise Refused("EMAIL_URL is not set, so no mail is sent.")
        if not is_address(email):
            raise Refused(f"“{email}” is not an e-mail address.")
        try:
            send_mail("[Second Reader] A test", f"Mail from {settings.BASE_URL} works.", None, [email])
        except (OSError, ValueError) as error:
            raise Refused(f"Nothing was sent: {error}\nCheck EMAIL_URL and EMAIL_FROM.") from None
        self.stdout.write(f"The mail server accepted a message to {email}.")
