"""Ranks a paper's passages by a criterion's own wording, and by sentences that bore on it in other papers.

The weights were chosen with `benchmarks/finder.py`; docs/evidence.md has its figures.
"""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from surveyapp.checklist.types import CriterionSpec
from surveyapp.evidence import passages, words
from surveyapp.evidence.passages import Passage

WORDING, WORDING_WHEN_TAUGHT = 5.0, 1.3
WORDS, PAIRS = 6.0, 2.0  # shared with the examples
SAME_PART, SAME_POSITION = 3.0, 5.0
# An introduction has all the right words, but about other people's work.
PARTS = {"introduction": -4.0, "related work": -4.0, "methods": 0.5}
GUIDANCE = 0.4  # of a word that only the guidance has
NEIGHBOURS = {step: 0.15 * 0.7 ** (abs(step) - 1) for step in range(-5, 6) if step}
STRETCHES = 50  # into which a paper is divided, to compare positions
SHARED_RUN = 40  # letters in a row that make two texts the same passage

Scores = dict[int, float]  # by a passage's number in its paper


class Place(NamedTuple):
    part: str
    position: float  # from 0 at the paper's start to 1 at its end


class Example(NamedTuple):
    text: str
    place: Place | None = None


class Wording(NamedTuple):
    question: str  # with the name
    guidance: str = ""


class Lesson(NamedTuple):
    wording: Wording
    examples: Sequence[Example] = ()


def wording_of(criterion: CriterionSpec) -> Wording:
    return Wording(f"{criterion.name} {criterion.question}", criterion.guidance)


def lesson_of(criterion: CriterionSpec) -> Lesson:
    """What the checklist alone teaches."""
    return Lesson(wording_of(criterion), [Example(text) for text in criterion.examples])


def text_digest(text: str) -> str:
    """The same for two copies of a quote, however their lines were broken."""
    return hashlib.sha256(_letters(text).encode()).hexdigest()[:24]


def overlap(one: str, other: str) -> bool:
    """Whether two texts from one paper are, at least in part, the same passage."""
    short, long = sorted((_letters(one), _letters(other)), key=len)
    return bool(short) and (short[:SHARED_RUN] in long or short[-SHARED_RUN:] in long)


def locate(pages: Sequence[str], quotes: Iterable[tuple[int, str]]) -> list[Place | None]:
    """Where in a paper these quotes stand, given each one's page and text."""
    paper = passages.split(pages)

    def place(page: int, text: str) -> Place | None:
        found = (number for number, each in enumerate(paper) if each.page == page and overlap(each.text, text))
        return next((Place(paper[number].part, number / len(paper)) for number in found), None)

    return [place(page, text) for page, text in quotes]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


class _TermIndex:
    """TF-IDF over one paper: a term counts for more if few of its passages have it."""

    def __init__(self, terms: Sequence[frozenset[str]]) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, its_terms in enumerate(terms):
            for term in its_terms:
                self._holders[term].append(number)
        self._rarity = {term: math.log(1 + len(terms) / len(held)) for term, held in self._holders.items()}
        squares = [math.fsum(self._rarity[term] ** 2 for term in its_terms) for its_terms in terms]
        usual = sum(squares) / max(len(squares), 1)  # added to each, or the shortest passages would win
        self._lengths = [math.sqrt(square + usual) for square in squares]

    def similarity(self, weights: Mapping[str, float]) -> Scores:
        """Of the passages that have any of these terms. The best has 1."""
        scores: Scores = defaultdict(float)
        for term in sorted(weights.keys() & self._rarity.keys()):  # sorted, so that every process rounds alike
            weight = weights[term] * self._rarity[term]
            for number in self._holders[term]:
                scores[number] += weight / self._lengths[number]
        top = max(scores.values(), default=1)
        return {number: score / top for number, score in scores.items()}


class _Profiles:
    """Each criterion's terms. One that other criteria have too tells less."""

    def __init__(self, counts: Mapping[str, Mapping[str, float]]) -> None:
        self._counts = counts
        self._totals: dict[str, float] = defaultdict(float)
        for its_counts in counts.values():
            for term, count in its_counts.items():
                self._totals[term] += count

    def weights(self, code: str) -> dict[str, float]:
        return {term: n * math.sqrt(n / (self._totals[term] + 1)) for term, n in self._counts[code].items()}


class Ranker:
    """One paper, and the lessons of a checklist's criteria under their codes."""

    def __init__(self, paper: Sequence[Passage], lessons: Mapping[str, Lesson]) -> None:
        self._paper, self._lessons = paper, lessons
        terms = [words.terms(passage.text) for passage in paper]
        self._words, self._pairs = _TermIndex([t.words for t in terms]), _TermIndex([t.pairs for t in terms])
        taught = {code: [words.terms(each.text) for each in lesson.examples] for code, lesson in lessons.items()}
        self._taught_words = _Profiles({c: Counter(w for t in its for w in t.words) for c, its in taught.items()})
        self._taught_pairs = _Profiles({c: Counter(p for t in its for p in t.pairs) for c, its in taught.items()})
        self._asked = _Profiles({code: _asked(lesson.wording) for code, lesson in lessons.items()})

    def scores(self, code: str, *, by_wording: bool) -> Scores:
        """Of the passages that share a word with the lesson. Examples take over from the wording as they grow."""
        examples = self._lessons[code].examples
        trust = len(examples) / (len(examples) + 1)
        by_words = _sum((WORDS * trust, self._words.similarity(self._taught_words.weights(code))))
        if by_wording:
            weight = WORDING + trust * (WORDING_WHEN_TAUGHT - WORDING)
            by_words = _sum((1, by_words), (weight, self._words.similarity(self._asked.weights(code))))
        by_pairs = self._pairs.similarity(self._taught_pairs.weights(code))
        by_place = self._by_place([example.place for example in examples if example.place])
        return {
            number: score
            + sum(share * by_words.get(number + step, 0) for step, share in NEIGHBOURS.items())
            + PAIRS * trust * by_pairs.get(number, 0)
            + by_place[number]
            for number, score in by_words.items()
        }

    def _by_place(self, places: Sequence[Place]) -> list[float]:
        parts, total = Counter(place.part for place in places), len(places) + 1
        nearness = [
            sum(math.exp(-10 * abs((stretch + 0.5) / STRETCHES - place.position)) for place in places)
            for stretch in range(STRETCHES)
        ]
        return [
            (SAME_PART * parts[passage.part] + SAME_POSITION * nearness[number * STRETCHES // len(self._paper)]) / total
            + PARTS.get(passage.part, 0)
            for number, passage in enumerate(self._paper)
        ]


def _asked(wording: Wording) -> dict[str, float]:
    guidance = dict.fromkeys(words.asked_about(wording.guidance), GUIDANCE)
    return guidance | dict.fromkeys(words.asked_about(wording.question), 1.0)


def _sum(*weighted: tuple[float, Scores]) -> Scores:
    total: Scores = defaultdict(float)
    for weight, scores in weighted:
        for number, score in scores.items():
            total[number] += weight * score
    return total
