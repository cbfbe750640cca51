"""Which paper a PDF is, from its file name and its first page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from surveyapp.paper.matching import normal_doi, title_key
from surveyapp.paper.record import Record

_TITLE_STARTS_WITHIN = 12  # lines; a journal's header may come first
_TITLE_LINES = 5
_CUT_TITLE = 25  # reference managers cut the title in a file name; this much of it tells papers apart
_SUBMISSION = re.compile(r"(?:(?:.*[-_ ])?(?:paper|submission)[-_ ]?)?0*(\d+)", re.IGNORECASE)
_CONTINUATION = re.compile(r"(?:and|for|from|in|of|on|through|to|using|via|with|without) ")
_MOST_SUGGESTED = 4


@dataclass(frozen=True)
class Match:
    """`paper_id` is set when all signs point to one paper. `reason` names those signs, or the doubt."""

    paper_id: int | None
    reason: str
    suggestions: tuple[int, ...] = ()


class Matcher:
    def __init__(self, papers: Mapping[int, Record]) -> None:
        self._titles = {pk: title_key(paper.title) for pk, paper in papers.items()}
        self._by: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        for pk, paper in papers.items():
            title = self._titles[pk]
            keys = {"title": title, "start": title[:_CUT_TITLE], "doi": title_key(paper.doi), "id": paper.submission_id}
            for kind, key in keys.items():
                if key:
                    self._by[kind, key].add(pk)

    def match(self, file_name: str, first_page: str, headline: str = "") -> Match:
        """`headline` has the lines of the first page that are set in its largest type."""
        stem = unquote(PurePosixPath(file_name).name).removesuffix(".pdf").removesuffix(".PDF")
        written = [line.strip() for line in first_page.splitlines() if line.strip()]
        lines = [title_key(line) for line in written]
        titled, span = self._by_title(lines)
        dois = {doi for word in first_page.split() if (doi := normal_doi(word))}
        signs = {
            "file name": self._by_name(stem),
            "DOI": self._find("doi", map(title_key, dois)),
            "title": titled,
        }
        signs = {name: found for name, found in signs.items() if found}
        agreed = set.intersection(*signs.values()) if signs else set()
        may_be_cited = list(signs) == ["DOI"] and len(dois) > 1
        runs_on = bool(titled) and "DOI" not in signs and _title_runs_on(written, span, headline.splitlines())
        if len(agreed) == 1 and not may_be_cited and not runs_on:
            return Match(agreed.pop(), " and ".join(signs))
        if may_be_cited:
            doubt = "Its first page has several DOIs."
        elif runs_on:
            doubt = "The title on its first page is longer than the paper’s."
        elif signs:
            doubt = "Several papers fit." if agreed else f"Its {' and '.join(signs)} point to different papers."
        else:
            doubt = "No paper fits exactly." if lines else "Its first page has no text, and its name fits no paper."
        suggestions = [*sorted(agreed or set().union(*signs.values())), *self._similar(title_key(stem), lines)]
        return Match(None, doubt, tuple(dict.fromkeys(suggestions))[:_MOST_SUGGESTED])

    def _find(self, kind: str, keys: Iterable[str]) -> set[int]:
        return set().union(*(self._by.get((kind, key), ()) for key in keys))

    def _by_name(self, stem: str) -> set[int]:
        parts = stem.split(" - ")  # "Ruiz et al. - 2015 - Title"
        keys = [title_key(" ".join(parts[at:])) for at in range(min(len(parts), 3))]
        number = _SUBMISSION.fullmatch(stem)
        cut = {
            pk
            for key in keys
            for pk in self._find("start", [key[:_CUT_TITLE]] if len(key) >= _CUT_TITLE else [])
            if self._titles[pk].startswith(key)
        }
        ids = [stem, number[1]] if number else [stem]
        return self._find("title", keys) or self._find("doi", keys[:1]) or self._find("id", ids) or cut

    def _by_title(self, lines: list[str]) -> tuple[set[int], range]:
        """The papers, and the lines. A title fills whole lines. The first found counts, at its longest."""
        for start in range(min(len(lines), _TITLE_STARTS_WITHIN)):
            for length in range(_TITLE_LINES, 0, -1):
                if found := self._find("title", ["".join(lines[start : start + length])]):
                    return found, range(start, min(start + length, len(lines)))
        return set(), range(0)

    def _similar(self, name: str, lines: list[str]) -> list[int]:
        from rapidfuzz import fuzz, process

        found = [
            hit
            for text, cutoff in ((name, 90), ("".join(lines)[:400], 75))
            if len(text) >= 6
            for hit in process.extract(text, self._titles, scorer=fuzz.partial_ratio, score_cutoff=cutoff, limit=3)
        ]
        return [pk for _, _, pk in sorted(found, key=lambda hit: (-hit[1], -len(hit[0])))]


def _title_runs_on(lines: list[str], span: range, headline: list[str]) -> bool:
    """Whether these lines are only a part of the page's title, by their type or by how they end."""
    before = lines[span.start - 1] if span.start else ""
    after = lines[span.stop] if span.stop < len(lines) else ""
    worded = [line for line in (before, after) if sum(map(str.isalpha, line)) > 1]  # not an article's number
    if lines[span.start] in headline and any(line in headline for line in worded):
        return True
    return lines[span.stop - 1].endswith(":") or bool(_CONTINUATION.match(after))
