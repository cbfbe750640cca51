"""When two spellings may mean one venue."""

import re

from surveyapp.paper.matching import title_key

_EDITION = re.compile(r"['’]\d\d\b|(?<!\d)(?:19|20)\d\d(?!\d)|\b\d+(?:st|nd|rd|th)\b|^Proc(?:eedings|\.) of(?: the)?")
_FILLER = re.compile(r"\b(?:proceedings|proc|of|the|on|annual|international)\b")
# DBLP follows a conference's name with its short form, place and dates: "…, CCS 2015, Denver, CO, USA, October 12".
_PLACE_AND_DATES = re.compile(r", (?:[^,]{1,30}(?:\d{4}|['’]\d\d)\b|.*\b\d\d?-\d\d?\b).*")


def series_name(venue: str) -> str:
    """The name without its edition, place, dates and what stands in brackets."""
    name = re.sub(r"(?<=\w) \([^()]*\)", "", _PLACE_AND_DATES.sub("", venue))
    return " ".join(_EDITION.sub("", name).split()).strip(" ,-") or venue


def venue_key(venue: str) -> str:
    """Equal for spellings of one series that differ in case, punctuation and small words."""
    return title_key(_FILLER.sub("", series_name(venue).lower())) or title_key(venue)
