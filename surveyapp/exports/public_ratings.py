"""Each paper's labels and options, without texts, write-ins or numbers, and how far they single a paper out."""

import secrets
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

from surveyapp.checklist.types import Checklist
from surveyapp.errors import Refused
from surveyapp.exports.dictionary import CITATION, criterion_field
from surveyapp.exports.public_checklist import public_checklist
from surveyapp.exports.scope import FinishedPaper, Pair, Scope, rating_rows
from surveyapp.formats.package import Field, Resource
from surveyapp.formats.sheets import Cell
from surveyapp.models import Criterion, Survey
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.stats.anonymity import Generalization, exposure

SEATS = ("first seat", "second seat")
ABOUT_ROWS = (
    "A paper read twice has a row for each seat's independent answers, and one for the final answers. A paper read "
    "once has one row, and a final row only if an answer was changed afterwards. A paper whose reviews were not "
    "recorded has only the final row. Seats are places, not people."
)
_NAME_LETTERS = "bcdfghjkmnpqrstvwxz"


@dataclass(frozen=True)
class PublicRatings:
    criteria: Sequence[Criterion]  # those that are not withheld
    papers: Sequence[FinishedPaper]
    withheld: Sequence[str]  # codes

    @classmethod
    def of(cls, scope: Scope, papers: Sequence[FinishedPaper], *, with_numbers: bool = False) -> Self:
        """`with_numbers` is for ratings that name their papers anyway."""
        kinds = [each.answers for each in scope.criteria]
        places = [at for at, kind in enumerate(kinds) if kind.categories or (with_numbers and kind.is_number)]

        @cache
        def public(at: int, pair: Pair) -> Pair:
            if (kind := kinds[at]).is_number:
                return pair
            first, second, final = (
                (kind.anonymous(answer) or "") if answer else "" for answer in (pair.first, pair.second, pair.final)
            )
            return pair._replace(first=first, second=second, final=final)

        shown = [
            paper._replace(
                pairs=[public(at, paper.pairs[at]) for at in places], finals=[paper.finals[at] for at in places]
            )
            for paper in papers
        ]
        withheld = [each.code for at, each in enumerate(scope.criteria) if at not in places]
        return cls([scope.criteria[at] for at in places], shown, withheld)

    def notes(self) -> list[str]:
        notes = []
        if self.withheld:
            notes.append(f"The ratings leave out the answers to: {', '.join(self.withheld)}.")
        if any(each.answers.criterion.other for each in self.criteria):
            notes.append("The words of write-ins are withheld.")
        return notes

    def checklist(self, survey: Survey) -> Checklist:
        """The one that these ratings import with."""
        criteria = tuple(each.spec() for each in self.criteria)
        return public_checklist(replace(checklist_of(survey), criteria=criteria))

    def _resource(self, about_papers: Sequence[Field], rows: Iterator[list[Cell]]) -> Resource:
        if not self.criteria:
            raise Refused(
                f"Ratings to publish leave out the answers to {', '.join(self.withheld)}, so nothing is left."
            )
        fields = [
            *about_papers,
            Field("reviewer", "Whose labels the row has", allowed=(*SEATS, "final")),
            *(criterion_field(each.spec(), write_in="withheld") for each in self.criteria),
        ]
        return Resource("ratings", ABOUT_ROWS, fields, rows)

    def under_random_names(self, shown: Generalization) -> Resource:
        fields = [
            Field("title", "A random name, which means nothing outside this export"),
            Field("year", "The year of publication, or a pool of years", "string" if shown.pooled_years else "integer"),
            Field("venue", "Empty if it is unknown, or would make too small a group"),
        ]
        return self._resource(fields, self._shuffled_rows(shown))

    def under_titles(self, scope: Scope) -> Resource:
        papers = {paper.id: paper for paper in self.papers}
        named = scope.counted().order_by("year", "title_key", "pk").values_list("pk", "title", "year", "venue", "doi")
        rows: list[list[Cell]] = [
            [*about, *row] for pk, *about in named if pk in papers for row in rating_rows(SEATS, papers[pk].pairs)
        ]
        return self._resource(CITATION, iter(rows))

    def _shuffled_rows(self, shown: Generalization) -> Iterator[list[Cell]]:
        chance = secrets.SystemRandom()
        names: set[str] = set()
        while len(names) < len(self.papers):
            names.add("Paper " + "".join(chance.choices(_NAME_LETTERS, k=8)))
        for name, paper in zip(sorted(names), chance.sample(self.papers, len(self.papers)), strict=True):
            year, venue = shown.shown[paper.year, paper.venue]
            for row in rating_rows(SEATS, paper.pairs):
                yield [name, int(year) if year.isdigit() else year, venue, *row]

    def risk(self, shown: Generalization) -> tuple[dict[str, Any], list[str]]:
        """The risk report's figures and warnings, for ratings under random names."""
        known = [(shown.shown[paper.year, paper.venue], _plain_to_see(paper), paper.finals) for paper in self.papers]
        risk = exposure(((group, plain), finals) for group, plain, finals in known)
        by_year = exposure(((year, plain), finals) for (year, _), plain, finals in known)
        has_more = any(each.asked_if or not each.answers.is_verdict for each in self.criteria)
        pattern = "pattern of answers to questions, N/A and not asked" if has_more else "pattern of N/A"
        found = "flaws" if any(each.answers.is_verdict for each in self.criteria) else "rows"
        warnings = []
        if risk.unique:
            without_venue = f" ({by_year.unique:,} by year and pattern alone)" if by_year.unique < risk.unique else ""
            warnings.append(
                f"{risk.unique:,} of {len(self.papers):,} papers {'is' if risk.unique == 1 else 'are'} unique by year, "
                f"venue and {pattern}{without_venue}. "
                f"Anyone who reads such a paper can work out its pattern, and so find its {found} here."
            )
        if risk.alike:
            warnings.append(
                f"{risk.alike:,} papers share their year, venue and {pattern} only with papers that are affected on "
                "the same criterion, so that flaw can be told of each."
            )
        figures = {"unique": risk.unique, "unique_by_year": by_year.unique, "alike": risk.alike, "pattern": pattern}
        return figures, warnings


def _plain_to_see(paper: FinishedPaper) -> Hashable:
    """What a reader of the paper can work out beside its N/A: the answers to questions, and what was not asked."""
    return tuple(None if counts_as else pair.final for pair, counts_as in zip(paper.pairs, paper.finals, strict=True))
