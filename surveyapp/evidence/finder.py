"""The evidence finder: for each criterion, the passages of a paper that may bear on it. It judges nothing."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypedDict

from surveyapp.checklist.limits import MAX_CUES
from surveyapp.evidence import learning, passages, suites
from surveyapp.evidence.cues import Index, describe
from surveyapp.evidence.learning import Lesson
from surveyapp.evidence.passages import Passage, Section

VERSION = 2  # raise it when the finder changes, so that stored pointers are made again
BEST = 5
MIN_TEXT = 20  # characters a page; a scan may still carry a stamp or page numbers as text

NO_TEXT = "This PDF has no text to search. It is probably a scan."
BITMAP_CAVEAT = "Names inside bitmap figures cannot be seen."

_CUE_WEIGHT = 16  # of the best match of cues, on the scale of `learning.Ranker`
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


def find(pages: Sequence[str], cues: Mapping[str, Sequence[str]], lessons: Mapping[str, Lesson] | None = None) -> Found:
    """`cues` holds each criterion's cues under its code, and `lessons` what else is known of it."""
    paper = passages.split(pages)
    index = Index(passage.readings for passage in paper)
    ranker = learning.Ranker(paper, lessons) if lessons else None

    def scores(code: str) -> dict[int, float]:
        cued = _by_cues(paper, index, cues[code])
        blend = ranker.scores(code, by_wording=not cues[code]) if ranker else {}
        top = max(cued.values(), default=1)
        for position, score in cued.items():
            blend[position] = blend.get(position, 0) + _CUE_WEIGHT * score / top
        return blend

    return {
        "has_text": sum(len(passage.text) for passage in paper) >= MIN_TEXT * max(len(pages), 1),
        "criteria": {code: _best(paper, scores(code)) for code in cues},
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
    return _name_a_suite(tuple(cues[:MAX_CUES]))


@lru_cache(maxsize=1_000)
def _name_a_suite(cues: tuple[str, ...]) -> bool:
    names = Index([suite.name] for suite in suites.SUITES)
    return any(names.matches(cue) for cue in cues)


def looked_for(cues: Sequence[str]) -> list[str]:
    """What to tell somebody who got no pointer. Never what was learned, which is other papers' words."""
    return [describe(cue) for cue in cues] or ["the words of this criterion"]


def _by_cues(paper: list[Passage], index: Index, cues: Sequence[str]) -> dict[int, float]:
    """A passage scores for each cue it matches: more for an early cue, and more for one that is rare in this paper."""
    scores: dict[int, float] = defaultdict(float)
    for rank, cue in enumerate(cues[:MAX_CUES]):
        matches = index.matches(cue)
        for position in matches:
            scores[position] += _SECTION_WEIGHT[paper[position].section] / (3 + rank) / (3 + math.log(len(matches)))
    return scores


def _best(paper: list[Passage], scores: Mapping[int, float]) -> list[Pointer]:
    best: dict[str, Pointer] = {}
    for position in sorted(scores, key=lambda position: (-scores[position], position)):
        passage = paper[position]
        best.setdefault(passage.text, {"page": passage.page, "text": passage.text})
        if len(best) == BEST:
            break
    return list(best.values())
