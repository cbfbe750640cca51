"""Where a paper appeared. A talk, its abstract and the later article often share a title, a year and their authors."""

import re

from surveyapp.paper.record import Record
from surveyapp.paper.venues import venues_differ

_NUMBER = re.compile(r"\d+")


def volume_number(record: Record) -> str:
    """The 35 of "35 Suppl 1". Empty if there is none."""
    return next(iter(_NUMBER.findall(record.volume)), "").lstrip("0")


def same_place(a: Record, b: Record) -> bool:
    """The same pages of a volume with the same number, whatever its venue is called."""
    return bool(_same_volume(a, b) and all(page_range(a) + page_range(b))) and not _pages_differ(a, b)


def difference(a: Record, b: Record) -> str:
    """What shows that the two appeared in different places, in words. Empty if nothing does."""
    if a.doi and b.doi and a.doi != b.doi:
        return "another DOI"
    if not _same_volume(a, b):
        if venues_differ(a.venue, b.venue):
            return "another venue"
        if volume_number(a) and volume_number(b):
            return "another volume"
    return "other pages" if _pages_differ(a, b) else ""


def _same_volume(a: Record, b: Record) -> bool:
    return volume_number(a) == volume_number(b) != ""


def _pages_differ(a: Record, b: Record) -> bool:
    """One end is enough to agree on: catalogues miscount the other."""
    return all(one and other and one != other for one, other in zip(page_range(a), page_range(b), strict=True))


def page_range(record: Record) -> tuple[str, str]:
    """The range "943-5" is 943 to 945. Pages from 1 say nothing: every article that is only online has them."""
    numbers = _NUMBER.findall(record.pages)
    if not numbers or numbers[0] == "1":
        return "", ""
    first, last = numbers[0], numbers[-1]
    return first, first[: -len(last)] + last
