"""Makes an entry of a file's columns, tags or keys, and notes which of them gave each field.

A reader lists, for each field of an entry, the names under which its format keeps it, best first. It may also list
`last_page`, `editors`, `kind` and `stray_doi`, a place for anything that sometimes holds just the DOI.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from surveyapp.formats.references import volumes
from surveyapp.formats.references.entries import Entry, without_markup, year_in
from surveyapp.formats.references.names import listed_names
from surveyapp.paper.matching import normal_doi

Places = Mapping[str, Sequence[str]]

_TEXTS = ("title", "date", "venue", "doi", "url", "abstract", "volume", "pages", "submission_id", "decision")
_SOUND: dict[str, Callable[[str], object]] = {"date": year_in, "doi": normal_doi}
_ONLY_A_DOI = re.compile(r"(?:doi:?\s*)?(?:https?://(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+(?:\s+\[doi\])?", re.IGNORECASE)


def entry_from(
    line: int,
    places: Places,
    values_at: Callable[[str], Sequence[str]],
    names_in: Callable[[Sequence[str]], list[str]] = listed_names,
) -> Entry:
    """Each field takes the first value that its places have; a year or DOI, the first that is one."""

    def candidates(field: str) -> Iterator[tuple[str, str]]:
        return (
            (place, text) for place in places.get(field, ()) for value in values_at(place) if (text := value.strip())
        )

    def best(field: str) -> tuple[str, str]:
        is_sound = _SOUND.get(field)
        sound = next((each for each in candidates(field) if is_sound(each[1])), None) if is_sound else None
        if field == "doi" and not sound:
            sound = next((each for each in candidates("stray_doi") if _ONLY_A_DOI.fullmatch(each[1])), None)
        return sound or next(candidates(field), ("", ""))

    entry = Entry(line)
    for field in _TEXTS:
        place, value = best(field)
        if value:
            setattr(entry, field, value)
            entry.sources[field] = place
    if entry.pages and "-" not in entry.pages and (last_page := best("last_page")[1]):
        entry.pages += f"-{last_page}"
    for place in places.get("authors", ()):
        if (written := values_at(place)) and (names := names_in(written)):
            entry.authors, entry.sources["authors"] = names, place
            break
    entry = without_markup(entry)
    if not entry.authors:
        kinds = [kind for _, kind in candidates("kind")]
        entry.is_volume = volumes.is_volume(entry.title, entry.venue, kinds, has_editors=bool(best("editors")[1]))
    return entry
