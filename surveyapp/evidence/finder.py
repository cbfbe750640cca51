"""The evidence finder: for each criterion, the passages of a paper that its cues point to. It judges nothing."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from surveyapp.checklist.limits import MAX_CUES
from surveyapp.evidence import passages, suites
from surveyapp.evidence.cues import Index
from surveyapp.evidence.passages import Passage, Section

VERSION = 1  # raise it when the finder changes, so that stored pointers are made again
BEST = 5
MIN_TEXT = 20  # characters a page; a scan may still carry a stamp or page numbers as text

NO_TEXT = "This PDF has no text to search. It is probably a scan."
BITMAP_CAVEAT = "Names inside bitmap figures cannot be seen."

_SECTION_WEIGHT = {Section.EVALUATION: 1.5, Section.REST: 1.0, Section.OTHERS_WORK: 0.6}


class Pointer(TypedDict):
    page: int
    text: str


class SuiteUse(TypedDict):
    name: str
    mentioned: list[str]
    not_mentioned: list[str]
    languages: dict[str, str]


class Found(TypedDict):
    """Stored, and printed by `find_evidence --json`, as it is."""

    has_text: bool
    criteria: dict[str, list[Pointer]]
    suites: list[SuiteUse]


class LanguageRow(NamedTuple):
    language: str
    mentioned: list[str]
    not_mentioned: list[str]


class SuiteTable(NamedTuple):
    name: str
    mentioned: int
    programs: int
    rows: list[LanguageRow]


def find(pages: Sequence[str], cues: Mapping[str, Sequence[str]]) -> Found:
    """`cues` holds each criterion's cues under its code."""
    paper = passages.split(pages)
    index = Index(passage.readings for passage in paper)
    return {
        "has_text": sum(len(passage.text) for passage in paper) >= MIN_TEXT * max(len(pages), 1),
        "criteria": {code: _best(paper, index, its_cues) for code, its_cues in cues.items()},
        "suites": [
            {
                "name": coverage.suite.name,
                "mentioned": coverage.mentioned,
                "not_mentioned": coverage.not_mentioned,
                "languages": coverage.suite.languages,
            }
            for coverage in suites.find(paper)
        ],
    }


def by_language(suite: SuiteUse) -> SuiteTable:
    """Leaving out a whole language is often justified, so that is how programs are shown."""

    def written_in(language: str, programs: list[str]) -> list[str]:
        return [program for program in programs if suite["languages"][program] == language]

    rows = [
        LanguageRow(language, written_in(language, suite["mentioned"]), written_in(language, suite["not_mentioned"]))
        for language in sorted(set(suite["languages"].values()), key=lambda name: ("Fortran" in name, len(name)))
    ]
    return SuiteTable(suite["name"], len(suite["mentioned"]), len(suite["languages"]), rows)


def is_about_suites(cues: Sequence[str]) -> bool:
    """Whether a criterion looks for a suite by name, and so gains from the list of its programs."""
    names = Index([suite.name] for suite in suites.SUITES)
    return any(names.matches(cue) for cue in cues[:MAX_CUES])


def _best(paper: list[Passage], index: Index, cues: Sequence[str]) -> list[Pointer]:
    """A passage scores for each cue it matches: more for an early cue, and more for one that is rare in this paper."""
    scores: dict[int, float] = defaultdict(float)
    for rank, cue in enumerate(cues[:MAX_CUES]):
        matches = index.matches(cue)
        for position in matches:
            scores[position] += _SECTION_WEIGHT[paper[position].section] / (3 + rank) / (3 + math.log(len(matches)))
    best: dict[str, Pointer] = {}
    for position in sorted(scores, key=lambda position: (-scores[position], position)):
        passage = paper[position]
        best.setdefault(passage.text, {"page": passage.page, "text": passage.text})
        if len(best) == BEST:
            break
    return list(best.values())
