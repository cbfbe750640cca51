"""Tells a whole volume, or its front matter, from a paper. The rule is the same for every format."""

import re
from collections.abc import Iterable

from surveyapp.formats.tables import column_key

# Some programs call a paper "Conference Proceedings", so a kind counts only where there is no author.
_KINDS = {"conferencereview", "editorship", "editedbook", "paratext", "journalissue", "overall"}
_FRONT_MATTER = re.compile(
    r"\[?(?:table of contents|(?:author|subject) index|(?:front|back) ?(?:cover|matter)|(?:half )?title page(?: i+)?"
    r"|copyright (?:page|notice|information)|(?:program(?:me)?|organizing|steering) committees?)\]?\.?",
    re.IGNORECASE,
)
_PROCEEDINGS = re.compile(
    r"(?:^(?:\d{4} )?|[:,.-] )(?:\w+ )?proceedings(?: of the | of \d|, part |\.?$)|^proceedings(?: of| -|[:,.]) ",
    re.IGNORECASE,
)


def is_volume(title: str, venue: str, kinds: Iterable[str], has_editors: bool) -> bool:
    """Whether an entry without authors is a volume. `kinds` are the file's words for its type."""
    keys = set(map(column_key, kinds))
    if keys & _KINDS or _FRONT_MATTER.fullmatch(title) or _PROCEEDINGS.search(title):
        return True
    return has_editors and (bool(keys & {"book", "proceedings"}) or venue in ("", title))
