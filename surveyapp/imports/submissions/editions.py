"""Which edition a HotCRP file belongs to. Its files do not say, and every site numbers its papers from 1."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.jobs.shapes import EditionQuestion
from surveyapp.models import Membership, Paper, VenueSpelling
from surveyapp.paper.matching import title_key
from surveyapp.planning.duplicates import titles_alike

STRANGERS = 3  # so many known ids with other titles, if they are also the most, mean another site


class WhichEdition(Refused):
    """Another edition has the file's ids and titles. Only a person can say whether it is the one meant."""

    def __init__(self, question: EditionQuestion) -> None:
        super().__init__(
            f"{question['venue']} {question['year']} already has {question['matches']:,} of these papers, with the "
            "same ids and titles. To update them, import with that venue and year. If this is another edition, "
            "say so: --new-edition on the command line, or new_edition in the API."
        )
        self.question = question


@dataclass(frozen=True)
class Known:
    """A stored paper. The `pk` of a duplicate is that of the paper it was merged into."""

    pk: int
    title: str
    decision: str
    venue: str
    year: int | None
    submission_id: str


def offered(member: Membership) -> list[tuple[str, int, int]]:
    """Venue, year and number of submissions of each edition that the member can see, newest first."""
    papers = access.papers(member).filter(follows=None, merged_into=None, year__isnull=False)
    editions = papers.exclude(submission_id="").exclude(venue="").values_list("venue", "year")
    return [
        (venue, year, size) for venue, year, size in editions.annotate(Count("pk")).order_by("-year", "venue") if year
    ]


class Edition:
    """A venue and a year among the survey's papers, those hidden from the importer included."""

    def __init__(self, member: Membership, venue: str, year: int | None) -> None:
        self.hidden = access.conflicted_ids(member)
        self._by_id: defaultdict[str, list[Known]] = defaultdict(list)
        self._by_title: defaultdict[str, list[Known]] = defaultdict(list)
        self._own_ids: dict[int, str] = {}
        rows = Paper.objects.filter(survey_id=member.survey_id, follows=None).order_by("pk")
        described = ("title", "decision", "venue", "year", "submission_id")
        for pk, merged_into, key, *values in rows.values_list("pk", "merged_into", "title_key", *described):
            paper = Known(merged_into or pk, *values)
            self._by_title[key].append(paper)
            if not merged_into:
                self._own_ids[pk] = paper.submission_id
            if paper.submission_id:
                self._by_id[paper.submission_id].append(paper)
        merged = VenueSpelling.objects.filter(survey=member.survey, spelling=venue).first()
        self.year = year
        self.venue = self._spelling(merged.venue if merged else venue)

    @property
    def is_named(self) -> bool:
        return bool(self.venue and self.year)

    def submissions(self, pid: str) -> list[Known]:
        return [each for each in self._by_id.get(pid, []) if self._holds(each)]

    def successor(self, pid: str) -> str:
        """The id of the other submission that this one was merged into, if it was."""
        own_ids = [self._own_ids.get(each.pk, "") for each in self.submissions(pid)]
        return own_ids[0] if own_ids and pid not in own_ids else ""

    def papers_to_guard(self, pid: str, title: str) -> set[int]:
        """The papers that a conflict on this submission binds: itself, and its namesakes that belong to no edition.

        A namesake was added by hand or from a list. If it is hidden from the importer, it stands in for the submission.
        """
        own = [each for each in self.submissions(pid) if self.is_named or title_key(each.title) == title_key(title)]
        namesakes = [
            each
            for each in self._by_title.get(title_key(title), [])
            if not (each.submission_id and each.venue and each.year)
            and each.submission_id in ("", pid)
            and (not self.year or each.year in (None, self.year) or each.pk in self.hidden)
        ]
        return {each.pk for each in own + namesakes}

    def twins(self, titles: Mapping[str, str]) -> list[Known]:
        """Papers of other editions with the id and title of a submission that this edition lacks."""
        return [
            each
            for pid, title in titles.items()
            if not self.submissions(pid)
            for each in self._by_id.get(pid, [])
            if each.venue and each.year and titles_alike(each.title, title)
        ]

    def refuse_strangers(self, titles: Mapping[str, str]) -> None:
        pairs = [(each.title, title) for pid, title in titles.items() if title for each in self.submissions(pid)]
        strangers = sum(not titles_alike(old, new) for old, new in pairs)
        if strangers >= STRANGERS and 2 * strangers > len(pairs):
            raise Refused(
                f"{self.venue} {self.year} already has these ids, for papers with other titles. "
                "Check the year, or give another submission cycle a venue of its own, such as “CCS fall”."
            )

    def ask_about_twins(self, titles: Mapping[str, str]) -> None:
        """Among many other titles, one twin is a resubmission that drew the same id, and no reason to ask."""
        twins = defaultdict(list)
        for each in self.twins(titles):
            twins[title_key(each.venue), each.year].append(each)
        for edition, found in sorted(twins.items(), key=lambda item: -len(item[1])):
            papers = (each for pid in titles for each in self._by_id.get(pid, []))
            shared_ids = sum((title_key(each.venue), each.year) == edition for each in papers)
            if (year := found[0].year) and (2 * len(found) >= shared_ids or len(found) >= STRANGERS):
                raise WhichEdition({"venue": found[0].venue, "year": year, "matches": len(found)})

    def _holds(self, paper: Known) -> bool:
        same_venue = not self.venue or title_key(paper.venue) == title_key(self.venue)
        return same_venue and self.year in (None, paper.year)

    def _spelling(self, venue: str) -> str:
        """The survey's own, if it differs only in case, spacing or punctuation. This edition's comes first."""
        papers = [each for namesakes in self._by_title.values() for each in namesakes]
        papers.sort(key=lambda each: (not each.submission_id, each.year != self.year, each.pk))
        spellings = dict.fromkeys(each.venue for each in papers)
        return next((each for each in spellings if title_key(each) == title_key(venue)), venue)
