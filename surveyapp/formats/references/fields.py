"""Makes an entry of a file's columns, tags or keys, and notes which of them gave each field.

A reader lists, for each field of an entry, the names under which its format keeps it, best first. It may also list
`last_page`, `editors`, `kind` and `stray_doi`, a place for anything that sometimes holds just the DOI.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from surveyapp.formats.references import volumes
from surveyapp.formats.references.entries import Entry, without_markup, year_in
from surveyapp.formats.references.names import listed_names
from surveyapp.paper.matching import normal_doi

Places = Mapping[str, Sequence[str]]

_TEXTS = ("title", "venue", "url", "abstract", "volume", "pages", "submission_id", "decision")
_ONLY_A_DOI = re.compile(r"(?:doi:?\s*)?(?:https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+(?:\s+\[doi\])?", re.IGNORECASE)


def entry_from(
    line: int,
    places: Places,
    values_at: Callable[[str], Sequence[str]],
    names_in: Callable[[Sequence[str]], list[str]] = listed_names,
) -> Entry:
    """Each field takes the first value that its places have; a year or DOI, the first that is one."""

    def best(field: str, is_sound: Callable[[str], object] = bool) -> tuple[str, str] | None:
        for place in places.get(field, ()):
            for value in values_at(place):
                if is_sound(text := value.strip()):
                    return place, text
        return None

    found = {field: best(field) for field in _TEXTS if places.get(field)}
    found["date"] = best("date", year_in) or best("date")
    found["doi"] = best("doi", normal_doi) or best("stray_doi", _ONLY_A_DOI.fullmatch) or best("doi")
    entry = Entry(line)
    for field, source in found.items():
        if source:
            entry.sources[field], value = source
            setattr(entry, field, value)
    if entry.pages and "-" not in entry.pages and (last_page := best("last_page")):
        entry.pages += f"-{last_page[1]}"
    for place in places.get("authors", ()):
        if (written := values_at(place)) and (names := names_in(written)):
            entry.authors, entry.sources["authors"] = names, place
            break
    entry = without_markup(entry)
    if not entry.authors:
        kinds = [kind for place in places.get("kind", ()) for kind in values_at(place)]
        entry.is_volume = volumes.is_volume(entry.title, entry.venue, kinds, has_editors=bool(best("editors")))
    return entry
