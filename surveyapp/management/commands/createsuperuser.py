from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Not needed here: `serve` prints a link that makes the first account."

    def handle(self, **options: Any) -> None:
        raise CommandError(
            "There is no superuser: every right in a survey comes from a membership. "
            "`surveyapp serve` prints a link that makes the first account, and `create_survey` one for a chair. "
            "`surveyapp site_manager ADDRESS` names who manages the accounts."
        )
