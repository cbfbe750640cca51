"""What a chair chooses for a deposit."""

import re
from collections.abc import Sequence

from surveyapp.errors import Refused
from surveyapp.exports.scope import Scope
from surveyapp.formats.sheets import plain_text
from surveyapp.jobs.shapes import DepositOptions
from surveyapp.text import plural

RATINGS = ("none", "anonymized", "named")  # the first is the default
USUAL_LICENCES = ("CC-BY-4.0", "CC0-1.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "ODC-By-1.0", "ODbL-1.0")
MOST_AUTHORS, LONGEST_NAME = 100, 200

_IDENTIFIER = re.compile(r"[-A-Za-z0-9._]{1,64}")  # as a data package allows


def deposit_options(scope: Scope, ratings: str, authors: Sequence[str], licence: str) -> DepositOptions:
    if ratings not in RATINGS:
        raise Refused(f"A deposit’s ratings are one of: {', '.join(RATINGS)}.")
    if ratings == "named":
        refuse_submissions(scope)
    names = [name for author in authors if (name := " ".join(plain_text(author).split()))]
    if len(names) > MOST_AUTHORS or any(len(name) > LONGEST_NAME for name in names):
        raise Refused(f"A deposit can have {MOST_AUTHORS} authors, each of at most {LONGEST_NAME} characters.")
    return DepositOptions(ratings=ratings, authors=names, licence=_licence(licence))


def refuse_submissions(scope: Scope) -> None:
    if submissions := scope.counted().exclude(submission_id="").count():
        raise Refused(
            f"Named ratings are refused for submissions, and {plural(submissions, 'paper has', 'papers have')} a "
            "submission id. Choose anonymized ratings, or none."
        )


def _licence(text: str) -> str:
    written = "-".join(text.split())
    usual = next((each for each in USUAL_LICENCES if each.casefold() == written.casefold()), None)
    if written and not _IDENTIFIER.fullmatch(written):
        raise Refused(f"“{plain_text(text)[:80]}” is not a licence’s SPDX identifier, such as {USUAL_LICENCES[0]}.")
    return usual or written
