"""Where a survey stands, and what its chair should do next. None of it follows a draft."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import UUID

from django.db.models import Count, Q, prefetch_related_objects

from surveyapp import access
from surveyapp.models import Membership, Paper
from surveyapp.queries import assignments, team
from surveyapp.queries.surveys.work import Work, work_of
from surveyapp.queries.team import Progress

REVIEWERS_SHOWN = 12


@dataclass(frozen=True)
class Overview:
    work: Work  # only its totals are shown: saving a verdict does not renew the stamp
    by_state: Counter[str]  # of the included papers
    candidates: int
    unstaffed: int
    open_rounds: int  # of calibration
    team: list[Progress]
    flagged: int
    left_out: int  # for this chair's conflicts
    unchaired: list[tuple[int, str]]
    finished: int = 0  # as the results count them, also during a recheck

    @cached_property
    def criteria(self) -> int:
        return self.work.member.survey.criteria.active().count()

    @property
    def papers(self) -> int:
        return self.by_state.total()

    @property
    def final(self) -> int:
        return self.by_state[Paper.State.FINAL]

    @property
    def states(self) -> list[tuple[str, str, int]]:
        """State, its name and its papers. Rechecks appear once there are any."""
        rows = [(state.value, state.label, self.by_state[state]) for state in Paper.State]
        return [row for row in rows if row[2] or row[0] != Paper.State.RECHECKING]

    @property
    def setting_up(self) -> bool:
        return self.papers == self.by_state[Paper.State.UNASSIGNED] and not (self.busy or self.flagged)

    @property
    def takers(self) -> int:
        return sum(row.person.takes_reviews for row in self.team)

    @property
    def has_enough_takers(self) -> bool:
        survey = self.work.member.survey
        return self.takers >= (2 if survey.second_share else survey.reviewers)

    @cached_property
    def read_twice(self) -> int:
        """Papers in the seeded share."""
        return access.result_papers(self.work.member).filter(in_share=True).count()

    @cached_property
    def busy(self) -> list[Progress]:
        return [row for row in self.team if row.papers or row.to_read or row.in_dispute]

    @cached_property
    def most_behind(self) -> list[Progress]:
        shown = sorted(self.busy, key=lambda row: (-row.to_read, -row.in_dispute))[:REVIEWERS_SHOWN]
        prefetch_related_objects([row.person for row in shown], "user")
        return shown

    @property
    def to_read(self) -> int:
        return sum(row.to_read for row in self.team)

    @property
    def in_dispute(self) -> int:
        return self.by_state[Paper.State.RECONCILING]

    @property
    def absent(self) -> list[Progress]:
        """Those whom papers wait for, and who cannot sign in yet."""
        return [row for row in self.team if row.to_read and not row.person.user_id]


def overview(member: Membership) -> Overview:
    """Kept until the next action renews the stamp. That was read with the member, so never after these figures."""
    access.require_chair(member)
    return _overview(member, member.survey.stamp)


@lru_cache(maxsize=32)
def _overview(member: Membership, stamp: UUID) -> Overview:
    papers = access.papers(member)
    finished = Count("pk", filter=Q(status=Paper.Status.INCLUDED, in_results=True, follows=None))
    counts = list(papers.values_list("status", "state").annotate(papers=Count("pk"), finished=finished))
    left_out = access.left_out_count(member)
    return Overview(
        work=work_of(member),
        by_state=Counter({state: n for status, state, n, _ in counts if status == Paper.Status.INCLUDED}),
        candidates=sum(n for status, _, n, _ in counts if status == Paper.Status.CANDIDATE),
        finished=sum(n for *_, n in counts),
        unstaffed=assignments.needing_reviewers(papers).count(),
        open_rounds=member.survey.calibrations.filter(closed_at=None).count(),
        team=team.progress(member, team.team(member).only("survey", "user", "name", "takes_reviews")),
        flagged=team.flagged(member).count(),
        left_out=left_out,
        unchaired=team.unchaired_titles(member) if left_out else [],
    )
