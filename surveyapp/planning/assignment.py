"""Filling vacant seats: as many as the rules allow, with loads as even as possible and pairs that rotate.

A greedy pass does nearly all the work. Chains of swaps (augmenting paths) then make the result optimal in the
number of seats filled and in the spread of loads. Last, trades that keep every load break up repeated pairs.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import product

TRADES_TRIED = 60  # papers, for each pair that has met more often than its share


@dataclass(frozen=True)
class Vacancy:
    """A paper with `seats` to fill, by anyone who is neither `seated` on it nor `barred` from it."""

    paper: int
    seats: int
    seated: tuple[int, ...] = ()
    barred: Collection[int] = ()


def fill(
    vacancies: Iterable[Vacancy],
    loads: Mapping[int, int],
    caps: Mapping[int, int],
    pairs: Iterable[tuple[int, int]] = (),
) -> dict[int, list[int]]:
    """Paper -> its new reviewers, chosen from the keys of `loads`. `pairs` already share a paper, once for each."""
    board = _Board(vacancies, loads, caps, pairs)
    board.deal()
    board.complete()
    board.level()
    board.rotate()
    return {paper: sorted(chosen) for paper, chosen in board.chosen.items()}


# Reviewer -> the paper they would take, and from whom; None for where a search began.
_Trail = dict[int, tuple[int, int | None] | None]


class _Board:
    def __init__(
        self,
        vacancies: Iterable[Vacancy],
        loads: Mapping[int, int],
        caps: Mapping[int, int],
        pairs: Iterable[tuple[int, int]],
    ) -> None:
        self.loads, self.caps = dict(loads), caps
        hardest_first = sorted(vacancies, key=lambda v: (-len(v.barred) - len(v.seated), v.paper))
        self.vacancies = {vacancy.paper: vacancy for vacancy in hardest_first}
        self.chosen: dict[int, list[int]] = {paper: [] for paper in self.vacancies}
        self.given: dict[int, list[int]] = {reviewer: [] for reviewer in loads}
        self.met: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for one, other in pairs:
            self._meet(one, other, 1)

    def deal(self) -> None:
        """Each seat goes to the least loaded reviewer; among equals, to whom the partner has met least."""
        by_load: defaultdict[int, list[int]] = defaultdict(list)
        for reviewer in filter(self._has_room, self.loads):
            by_load[self.loads[reviewer]].append(reviewer)
        for paper, vacancy in self.vacancies.items():
            for _ in range(vacancy.seats):
                partners = self._on(paper)
                groups = ([r for r in by_load[load] if self._may_take(r, paper)] for load in sorted(by_load))
                if (equals := next(filter(None, groups), None)) is None:
                    break
                reviewer = min(equals, key=self.met[partners[0]].__getitem__) if partners else equals[0]
                load = self.loads[reviewer]
                by_load[load].remove(reviewer)
                if not by_load[load]:
                    del by_load[load]
                self._give(paper, reviewer, None)
                if self._has_room(reviewer):
                    by_load[load + 1].append(reviewer)

    def complete(self) -> None:
        """Fill a seat whose candidates are all at their cap, by passing their other papers on."""
        hopeful = list(self.loads)
        for paper, vacancy in self.vacancies.items():
            for _ in range(vacancy.seats - len(self.chosen[paper])):
                trail: _Trail = {r: (paper, None) for r in hopeful if self._may_take(r, paper)}
                if not self._pass_on(trail, hopeful, below=None):
                    hopeful = [reviewer for reviewer in hopeful if reviewer not in trail]

    def level(self) -> None:
        """Pass papers on from the most loaded reviewers, while that makes the loads more even."""
        hopeful = list(self.loads)
        while hopeful:
            busiest = max(hopeful, key=self.loads.__getitem__)
            trail: _Trail = {busiest: None}
            if not self._pass_on(trail, hopeful, below=self.loads[busiest] - 1):
                hopeful = [reviewer for reviewer in hopeful if reviewer not in trail]

    def rotate(self) -> None:
        """Trade seats between papers, where that gives both a pair that has met less."""
        paired = [paper for paper in self.vacancies if len(self._on(paper)) == 2]
        for place, paper in enumerate(paired):
            one, other = self._on(paper)
            if self.met[one][other] > max(1, -(-self.loads.get(other, 0) // max(1, len(self.loads) - 1))):
                nearby = paired[max(0, place - TRADES_TRIED // 2) : place + TRADES_TRIED // 2]
                any(self._trade(paper, there) for there in nearby)

    def _trade(self, here: int, there: int) -> bool:
        for leaving, coming in product(self.chosen[here], self.chosen[there]):
            if self._may_take(coming, here) and self._may_take(leaving, there):
                [ours], [theirs] = set(self._on(here)) - {leaving}, set(self._on(there)) - {coming}
                before = self.met[ours][leaving] + self.met[theirs][coming]
                if self.met[ours][coming] + self.met[theirs][leaving] + 2 < before:
                    self._give(here, coming, leaving)
                    self._give(there, leaving, coming)
                    return True
        return False

    def _pass_on(self, trail: _Trail, hopeful: list[int], below: int | None) -> bool:
        """Search from `trail` for a reviewer with room, and shift papers along the way to them.

        After a failure `trail` holds all who were reached. No later search can succeed through them either.
        """
        queue, unreached = deque(trail), [reviewer for reviewer in hopeful if reviewer not in trail]
        while queue:
            holder = queue.popleft()
            if self._has_room(holder) and (below is None or self.loads[holder] < below):
                taker: int | None = holder
                while taker is not None and (step := trail[taker]):
                    self._give(step[0], taker, step[1])
                    taker = step[1]
                return True
            for paper in self.given[holder]:
                if takers := [reviewer for reviewer in unreached if self._may_take(reviewer, paper)]:
                    trail.update(dict.fromkeys(takers, (paper, holder)))
                    queue.extend(takers)
                    unreached = [reviewer for reviewer in unreached if reviewer not in trail]
        return False

    def _give(self, paper: int, taker: int, giver: int | None) -> None:
        if giver is not None:
            self.chosen[paper].remove(giver)
            self.given[giver].remove(paper)
            self.loads[giver] -= 1
        for partner in self._on(paper):
            self._meet(partner, taker, 1)
            if giver is not None:
                self._meet(partner, giver, -1)
        self.chosen[paper].append(taker)
        self.given[taker].append(paper)
        self.loads[taker] += 1

    def _meet(self, one: int, other: int, times: int) -> None:
        self.met[one][other] += times
        self.met[other][one] += times

    def _on(self, paper: int) -> list[int]:
        return [*self.vacancies[paper].seated, *self.chosen[paper]]

    def _has_room(self, reviewer: int) -> bool:
        return reviewer not in self.caps or self.loads[reviewer] < self.caps[reviewer]

    def _may_take(self, reviewer: int, paper: int) -> bool:
        vacancy = self.vacancies[paper]
        return not (reviewer in vacancy.barred or reviewer in vacancy.seated or reviewer in self.chosen[paper])
