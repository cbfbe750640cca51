"""Gathers ratings by paper and reviewer, and finds each paper among those that a survey already has."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.ratings.mapping import FINAL
from surveyapp.formats.ratings.rows import Place, Rating, shown
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record


@dataclass(slots=True)
class Answers:
    """All that a file gives for one reviewer on one paper."""

    reviewer: str
    place: Place
    labels: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)  # of labels that stand elsewhere than `place`

    def place_of(self, code: str) -> Place:
        return self.places.get(code, self.place)


@dataclass(eq=False, slots=True)
class RatedPaper:
    record: Record
    id: int | None = None  # None for a paper to add
    key: str = ""
    place: Place | None = None  # its first row
    answers: dict[str, Answers] = field(default_factory=dict)  # by casefolded name, in the order of the file

    @property
    def reviews(self) -> list[Answers]:
        return [answers for name, answers in self.answers.items() if name != FINAL]

    @property
    def final(self) -> Answers | None:
        return self.answers.get(FINAL)


def join(ratings: Iterable[Rating], existing: Iterable[tuple[int, Record]]) -> list[RatedPaper]:
    """The papers that the ratings are about, in the order of the file. Refuses ambiguity and contradictions.

    `existing` has the id and description of each paper; one paper may have several descriptions.
    """
    ratings = list(ratings)
    index = _Index(existing, _shared_dois(ratings))
    problems: list[Problem] = []
    found: dict[tuple[Record, str], RatedPaper | None] = {}
    # Rows that say most about their paper go first, so that the order of the file does not decide what is ambiguous.
    for rating in sorted(ratings, key=lambda r: (not r.paper.title, not r.paper.doi, r.paper.year is None)):
        if (rating.paper, rating.key) not in found:
            found[rating.paper, rating.key] = index.find_or_add(rating, problems)
    papers = []
    for rating in ratings:
        if paper := found[rating.paper, rating.key]:
            if paper.place is None:
                paper.place = rating.place
                papers.append(paper)
            if rating.reviewer != FINAL or rating.labels:
                _gather(paper, rating, problems)
    if problems:
        raise BadFile(sorted(problems, key=lambda problem: problem.line or 0))
    return papers


def _shared_dois(ratings: Iterable[Rating]) -> set[str]:
    """DOIs under which one reviewer rated several titles: those of a whole proceedings."""
    titles = defaultdict(set)
    for rating in ratings:
        if rating.paper.doi and rating.paper.title:
            titles[rating.paper.doi, rating.reviewer].add(rating.paper.title)
    return {doi for (doi, _), each in titles.items() if len(set(map(title_key, each))) > 1}


def _gather(paper: RatedPaper, rating: Rating, problems: list[Problem]) -> None:
    answers = paper.answers.get(name := rating.reviewer.casefold())
    if answers is None:
        paper.answers[name] = Answers(rating.reviewer, rating.place, dict(rating.labels), dict(rating.notes))
        return
    for code, label in rating.labels.items():
        if code not in answers.labels:
            answers.labels[code], answers.places[code] = label, rating.place
        elif answers.labels[code] != label:
            hint = " If two people rated it, add a “reviewer” column." if name == FINAL else ""
            problems.append(
                rating.place.problem(
                    f"{shown(rating.reviewer)} has “{label}” for {code} of {shown(paper.record.title)} here, but "
                    f"“{answers.labels[code]}” on {answers.place_of(code)}. Keep one.{hint}"
                )
            )
    for code, note in rating.notes.items():
        if note not in (earlier := answers.notes.get(code, "")):
            answers.notes[code] = f"{earlier}\n{note}".strip()


class _Index:
    def __init__(self, existing: Iterable[tuple[int, Record]], shared_dois: set[str]) -> None:
        self.shared_dois = shared_dois
        self.by_doi: defaultdict[str, list[RatedPaper]] = defaultdict(list)
        self.by_title: defaultdict[str, list[RatedPaper]] = defaultdict(list)
        self.by_id: dict[int, RatedPaper] = {}
        for id, record in existing:
            self._add(RatedPaper(record, id))

    def _add(self, paper: RatedPaper) -> None:
        self.by_title[title_key(paper.record.title)].append(paper)
        if paper.record.doi:
            self.by_doi[paper.record.doi].append(paper)

    def find_or_add(self, rating: Rating, problems: list[Problem]) -> RatedPaper | None:
        record = rating.paper
        found = self._matches(record, rating.key)
        matches = list(dict.fromkeys(self.by_id.setdefault(each.id, each) if each.id else each for each in found))
        if len(matches) > 1:
            message = (
                f"{shown(record.title or record.doi)} is ambiguous: it matches {len(matches)} papers. "
                "Give the row a year or DOI that tells them apart, or merge them first."
            )
        elif matches:
            return self._joined(matches[0], rating)
        elif record.title:
            self._add(paper := RatedPaper(record, key=rating.key))
            return paper
        else:
            message = f"No paper has the DOI {shown(record.doi)}. Give its title too, or add the paper first."
        problems.append(rating.place.problem(message))
        return None

    def _joined(self, paper: RatedPaper, rating: Rating) -> RatedPaper:
        paper.key = paper.key or rating.key
        if paper.id is None:
            known, record = paper.record, rating.paper
            paper.record = replace(
                known,
                year=known.year or record.year,
                venue=known.venue or record.venue,
                authors=known.authors or record.authors,
            )
        return paper

    def _matches(self, record: Record, key: str) -> list[RatedPaper]:
        def possible(papers: Iterable[RatedPaper]) -> list[RatedPaper]:
            return [paper for paper in papers if paper.id is not None or not key or paper.key in ("", key)]

        titled = possible(self.by_title.get(title_key(record.title), ())) if record.title else []
        # A whole proceedings may share one DOI, so the title decides among the papers that have it.
        if record.doi and (both := [paper for paper in titled if paper.record.doi == record.doi]):
            titled = both
            if len(both) == 1:
                return both
        elif record.doi not in self.shared_dois and (by_doi := possible(self.by_doi.get(record.doi, ()))):
            return by_doi
        if record.year is None:
            return titled
        same_year = [paper for paper in titled if paper.record.year == record.year]
        return same_year or [paper for paper in titled if paper.record.year is None]
