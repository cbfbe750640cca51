"""How a ratings file was read, in words. The page and the command both show it; it holds no label."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from surveyapp.formats.ratings.mapping import FINAL
from surveyapp.formats.ratings.messages import lines_at, shown
from surveyapp.imports.ratings.changes import Plan
from surveyapp.imports.ratings.joining import RatedPaper
from surveyapp.models import Membership
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import likely_duplicates

_MOST_LOOK_ALIKES = 3


class ReviewerFound(NamedTuple):
    name: str
    taken_for: str
    papers: int


@dataclass(frozen=True)
class PaperFound:
    rated: RatedPaper
    look_alikes: Sequence[str] = ()

    @property
    def lines(self) -> str:
        return lines_at(rating.place for rating in self.rated.ratings)

    @property
    def description(self) -> str:
        return _described(self.rated.record)

    @property
    def other_titles(self) -> list[str]:
        """What its rows call it, where that differs."""
        titles = dict.fromkeys(rating.paper.title for rating in self.rated.ratings)
        return [shown(title) for title in titles if title and title != self.rated.record.title]


@dataclass(frozen=True)
class Reading:
    reviewers: list[ReviewerFound]
    joined: list[PaperFound]  # papers that the survey has
    added: list[PaperFound]  # those with look-alikes first
    warnings: list[str]


def describe(plan: Plan, existing: Sequence[tuple[int, Record]], hidden: Collection[int]) -> Reading:
    """Call it before the plan is stored. `hidden` are the papers on which the member has a conflict."""
    papers = [paper.rated for paper in plan.papers]
    new = [paper for paper in papers if paper.id is None]
    look_alikes = _look_alikes(new, [record for pk, record in existing if pk not in hidden]) if new else {}
    added = [PaperFound(paper, look_alikes.get(at, ())) for at, paper in enumerate(new)]
    added.sort(key=lambda found: not found.look_alikes)
    warnings = list(_two_venues(papers))[:1]
    if look_alikes:
        warnings.append(
            f"New papers that look like another: {len(look_alikes):,}, such as {added[0].description}. "
            "If two are one paper, describe them alike in the file."
        )
    joined = [PaperFound(paper) for paper in papers if paper.id is not None]
    return Reading(_reviewers(plan, papers), joined, added, warnings)


def _reviewers(plan: Plan, papers: Sequence[RatedPaper]) -> list[ReviewerFound]:
    counts = Counter(name for paper in papers for name in paper.answers)
    written = {name: answers.reviewer for paper in reversed(papers) for name, answers in paper.answers.items()}
    return [
        ReviewerFound(written[name], "final labels" if name == FINAL else _taken_for(plan.reviewers[name]), count)
        for name, count in counts.items()
    ]


def _taken_for(member: Membership) -> str:
    return f"the member {member.name}" if member.pk else "a new member, with no account"


def _look_alikes(new: Sequence[RatedPaper], known: Sequence[Record]) -> dict[int, list[str]]:
    """By position among the new papers. Those that are named by an id resemble each other for no reason."""
    positions = [at for at, paper in enumerate(new) if paper.record.title != paper.key]
    records = [*(new[at].record for at in positions), *known]
    reasons = {(pair.first, pair.second): pair.reason for pair in likely_duplicates(records)} if positions else {}
    holders: dict[tuple[str, str], int] = {}
    for at, record in reversed(list(enumerate(records))):  # the survey's papers first
        for reason, shared in (("The same DOI", record.doi), ("The same title", title_key(record.title))):
            if shared and (other := holders.setdefault((reason, shared), at)) != at:
                reasons.setdefault((at, other), reason)
    found: defaultdict[int, list[str]] = defaultdict(list)
    for pair, reason in reasons.items():
        for own, other in (pair, pair[::-1]):
            if own < len(positions) and len(found[positions[own]]) < _MOST_LOOK_ALIKES:
                where = "in the file" if other < len(positions) else "in the survey"
                found[positions[own]].append(f"{_described(records[other])} {where}. {reason}.")
    return dict(found)


def _two_venues(papers: Sequence[RatedPaper]) -> Iterator[str]:
    """Venues that are not plainly different do not keep two papers apart."""
    for paper in papers:
        by_venue = {rating.paper.venue.casefold(): rating for rating in reversed(paper.ratings) if rating.paper.venue}
        if len(by_venue) > 1:
            first, second, *_ = sorted(by_venue.values(), key=lambda rating: rating.place.line or 0)
            both = f"{shown(first.paper.venue)} and, on {second.place}, {shown(second.paper.venue)}"
            yield f"{shown(paper.record.title)} has two venues: {both}. Its rows are read as one paper."


def _described(record: Record) -> str:
    details = ", ".join(str(detail) for detail in (record.venue, record.year, record.doi) if detail)
    return f"{shown(record.title)} ({details})" if details else shown(record.title)
