"""Gathers ratings by paper and reviewer, and finds each paper among those that a survey already has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.ratings.mapping import FINAL
from surveyapp.formats.ratings.messages import Place, shown
from surveyapp.formats.ratings.rows import Rating
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import Index, is_same

_MOST_COMPARED = 30  # with papers of one title, such as "Editorial"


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
    ratings: list[Rating] = field(default_factory=list)  # all that join it

    @property
    def reviews(self) -> list[Answers]:
        return [answers for name, answers in self.answers.items() if name != FINAL]

    @property
    def final(self) -> Answers | None:
        return self.answers.get(FINAL)


def join(
    ratings: Iterable[Rating], existing: Iterable[tuple[int, Record]], venues: Mapping[str, str] | None = None
) -> list[RatedPaper]:
    """The papers that the ratings are about, in the order of the file. Refuses ambiguity and contradictions.

    `existing` has the id and description of each paper; one paper may have several descriptions.
    `venues` has the spellings that a chair has merged.
    """
    ratings = list(ratings)
    index = _Papers(existing, venues or {})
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
            paper.ratings.append(rating)
            if rating.reviewer != FINAL or rating.labels:
                _gather(paper, rating, problems)
    if problems:
        raise BadFile(sorted(problems, key=lambda problem: problem.line or 0))
    return papers


def _gather(paper: RatedPaper, rating: Rating, problems: list[Problem]) -> None:
    answers = paper.answers.get(name := rating.reviewer.casefold())
    if answers is None:
        paper.answers[name] = Answers(rating.reviewer, rating.place, dict(rating.labels), dict(rating.notes))
        return
    for code, label in rating.labels.items():
        if code not in answers.labels:
            answers.labels[code], answers.places[code] = label, rating.place
        elif answers.labels[code] != label:
            message = (
                f"{shown(rating.reviewer)} has “{label}” for {code} of {shown(paper.record.title)} here, but "
                f"“{answers.labels[code]}” on {answers.place_of(code)}. Keep one."
            )
            if name == FINAL:
                message += (
                    " If two people rated it, add a “reviewer” column. If it is two papers, take each row as one."
                )
            problems.append(rating.place.problem(message, "--rows-are-papers for that" if name == FINAL else ""))
    for code, note in rating.notes.items():
        if note not in (earlier := answers.notes.get(code, "")):
            answers.notes[code] = f"{earlier}\n{note}".strip()


class _Papers:
    """The survey's papers and those to add. Whether two are the same is for `planning.duplicates` to say.

    A ratings file describes its papers more briefly than an export does, so a row may leave out the year or the title.
    """

    def __init__(self, existing: Iterable[tuple[int, Record]], venues: Mapping[str, str]) -> None:
        self.venues = venues
        self.index = Index[RatedPaper]()
        self.by_doi: defaultdict[str, list[RatedPaper]] = defaultdict(list)
        self.by_title: defaultdict[str, list[RatedPaper]] = defaultdict(list)
        self.by_id: dict[int, RatedPaper] = {}
        for id, record in existing:
            self._add(paper := RatedPaper(record, id))
            self.by_id.setdefault(id, paper)

    def _add(self, paper: RatedPaper) -> None:
        self.index.add(paper.record, paper)
        self.by_title[title_key(paper.record.title)].append(paper)
        if paper.record.doi:
            self.by_doi[paper.record.doi].append(paper)

    def find_or_add(self, rating: Rating, problems: list[Problem]) -> RatedPaper | None:
        record, key = rating.paper, rating.key
        if record.venue in self.venues:
            record = replace(record, venue=self.venues[record.venue])
        found = [] if record.title else _open_to(key, self.by_doi.get(record.doi, ()))
        if not found and (title := record.title or key):
            record = replace(record, title=title)
            found = self._same_as(record, key)
        matches = list(dict.fromkeys(self.by_id[each.id] if each.id else each for each in found))
        if len(matches) > 1:
            message = (
                f"{shown(record.title or record.doi)} is ambiguous: it matches {len(matches)} papers. "
                "Give the row a year, venue or DOI that tells them apart, or merge them first."
            )
        elif matches:
            return self._joined(matches[0], record, key)
        elif record.title:
            self._add(paper := RatedPaper(record, key=key))
            return paper
        else:
            message = f"No paper has the DOI {shown(record.doi)}. Give its title too, or add the paper first."
        problems.append(rating.place.problem(message))
        return None

    def _joined(self, paper: RatedPaper, record: Record, key: str) -> RatedPaper:
        paper.key = paper.key or key
        known = paper.record
        lacking = [name for name in ("year", "venue", "authors") if getattr(record, name) and not getattr(known, name)]
        if paper.id is None and lacking:
            paper.record = replace(known, **{name: getattr(record, name) for name in lacking})
            self.index.replace(known, paper.record, paper)
        return paper

    def _same_as(self, record: Record, key: str) -> list[RatedPaper]:
        """Of several, those that have most in common with the row."""
        titled = _open_to(key, self.by_title.get(title_key(record.title), ()))
        if is_id := record.title == key:  # 1.11 is not 11.1 with a typing error
            titled = [paper for paper in titled if paper.record.title.casefold() == key.casefold()]
        titled.sort(key=lambda paper: _closeness(record, paper.record), reverse=True)
        same = [paper for paper in titled[:_MOST_COMPARED] if _is_same_given_a_year(record, paper.record)]
        if same:
            best = _closeness(record, same[0].record)
            return [paper for paper in same if _closeness(record, paper.record) == best]
        return [] if is_id else _open_to(key, self.index.find_all(record))


def _open_to(key: str, papers: Iterable[RatedPaper]) -> list[RatedPaper]:
    """The file's own ids keep its new papers apart."""
    return [paper for paper in papers if paper.id is not None or not key or paper.key in ("", key)]


def _is_same_given_a_year(row: Record, paper: Record) -> bool:
    if row.year and paper.year:
        return is_same(row, paper)
    year = row.year or paper.year
    return is_same(replace(row, year=year), replace(paper, year=year))


def _closeness(row: Record, paper: Record) -> tuple[bool, ...]:
    return (
        bool(row.doi) and row.doi == paper.doi,
        bool(row.year) and row.year == paper.year,
        bool(row.venue) and row.venue.casefold() == paper.venue.casefold(),
    )
