"""A chair's live results. Each part is computed once, and kept until the survey or their conflicts change."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar, cast

from cachetools import LRUCache
from django.utils.datastructures import MultiValueDict

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.models import Membership, Survey
from surveyapp.queries.results import facets
from surveyapp.queries.results.conduct import conduct
from surveyapp.queries.results.draws import Draws
from surveyapp.queries.results.survey_data import SeatedReviews, seated_reviews, survey_data, with_seats
from surveyapp.queries.screening import Flow, flow
from surveyapp.reports.methods import methods_paragraph
from surveyapp.reports.writers import WriteUp
from surveyapp.stats import by_answer, few_intervals, selection
from surveyapp.stats.data import SurveyData
from surveyapp.stats.families import Effort
from surveyapp.stats.lazy_list import lazily
from surveyapp.stats.report import Report, build_report
from surveyapp.stats.selection import COUNTS, DENOMINATORS, FACETS, VERSIONS, View

Part = TypeVar("Part")

_MOST_AUDIENCES = 8
_MOST_PARTS = 64
_NOT_COMPUTED = object()


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.part = _NOT_COMPUTED


# In this process's memory: the survey's stamp tells every process when its copy is out of date.
_kept: LRUCache[Hashable, tuple[Hashable, LRUCache[Hashable, _Slot]]] = LRUCache(_MOST_AUDIENCES)
# What was last loaded of each survey, for any chair. The next load takes from it the papers that have not changed.
_last_data: LRUCache[int, SurveyData] = LRUCache(_MOST_AUDIENCES)
_last_reviews: LRUCache[int, SeatedReviews] = LRUCache(_MOST_AUDIENCES)
_lock = threading.Lock()


class Results:
    """What one chair may see of a survey's results. For anybody else it raises Http404."""

    def __init__(self, member: Membership) -> None:
        access.require_results(member)
        self.member = member
        self._conflicted = access.conflicted_ids(member)
        # Read before the data, so that what is kept under a stamp is never older than the stamp.
        stamp = Survey.objects.values_list("stamp", flat=True).get(pk=member.survey_id)
        audience = member.survey_id, self._conflicted
        with _lock:
            entry = _kept.get(audience)
            if entry is None or entry[0] != stamp:
                entry = _kept[audience] = stamp, LRUCache(_MOST_PARTS)
        self._parts = entry[1]

    def remember(self, key: Hashable, compute: Callable[[], Part]) -> Part:
        """For anything that depends only on `key` and these results. Chairs with the same conflicts share it.

        Whoever asks while it is being computed waits for it.
        """
        with _lock:
            slot = self._parts.setdefault(key, _Slot())
        with slot.lock:
            if slot.part is _NOT_COMPUTED:
                part = compute()
                if not self._has_same_conflicts():
                    return part  # it was made for other conflicts than those of the chairs who would share it
                slot.part = part
        return cast("Part", slot.part)

    @property
    def data(self) -> SurveyData:
        return self.remember("data", lambda: self._reloaded(_last_data, partial(survey_data, self.member)))

    @property
    def data_with_reviewers(self) -> SurveyData:
        def compute() -> SurveyData:
            read = self._reloaded(_last_reviews, partial(seated_reviews, self.member, self.data))
            return with_seats(self.member, read)

        return self.remember("reviewers", compute)

    def _reloaded(self, last: LRUCache[int, Part], load: Callable[[Part | None], Part]) -> Part:
        with _lock:
            earlier = last.get(self.member.survey_id)
        loaded = load(earlier)
        if self._has_same_conflicts():  # or a paper's outcomes may have been hidden after the paper was read
            with _lock:
                last[self.member.survey_id] = loaded
        return loaded

    def _has_same_conflicts(self) -> bool:
        return access.conflicted_ids(self.member) == self._conflicted

    @property
    def left_out(self) -> int:
        return self.remember("left out", lambda: access.left_out_count(self.member)) if self._conflicted else 0

    def report(self, view: View, *, resample: bool = True, bootstrap: bool = True) -> Report:
        """The report of this view. Turning a flag off makes it quicker; `build_report` says what is then missing."""
        bootstrap = bootstrap and resample
        key = "report", view, resample, bootstrap
        return self.remember(key, lambda: self._builder(view, bootstrap=bootstrap)(resample=resample))

    def quick_report(self, view: View) -> Report:
        """For a page that says what is significant, and shows no Monte Carlo p-value and no interval of agreement."""
        return self._for_page("quick report", view, resample=False, effort=Effort.QUICK)

    def counts_report(self, view: View) -> Report:
        """With no test and no agreement."""
        return self._for_page("counts", view, effort=Effort.NO_TESTS, agree=False)

    def agreement_report(self, view: View) -> Report:
        """With all of agreement, and no test."""
        return self._for_page("agreement", view, bootstrap=True, effort=Effort.NO_TESTS)

    def first_report(self, view: View) -> Report:
        """For a page that shows Monte Carlo p-values. It has those that are quick, and `draws` makes the rest."""
        return self._for_page("first report", view, effort=Effort.QUICK)

    def _for_page(self, name: str, view: View, *, bootstrap: bool = False, **spared: object) -> Report:
        with lazily():
            return self.remember((name, view), lambda: self._builder(view, bootstrap=bootstrap)(**spared))

    def draws(self, view: View) -> Draws:
        return self.remember(("draws", view), lambda: Draws(self._builder(view)))

    def _builder(self, view: View, *, bootstrap: bool = False) -> Callable[..., Report]:
        """It has read all that it needs from the database."""
        data = self.data_with_reviewers if bootstrap else self.data
        return partial(build_report, data, view, bootstrap=bootstrap, left_out_for_conflict=self.left_out)

    def write_up(self, view: View) -> WriteUp:
        def compute() -> WriteUp:
            report, survey = self.report(view), self.member.survey
            return WriteUp(survey.name, report, self._methods(report, view), survey.synthetic, self.flow)

        return self.remember(("write-up", view), compute)

    def methods(self, view: View) -> str:
        """The write-up's paragraph alone, which is quicker: it needs only the intervals of overall agreement."""

        def compute() -> str:
            return self._methods(few_intervals.overall(self.quick_report(view), self.data, view), view)

        return self.remember(("methods", view), compute)

    def _methods(self, report: Report, view: View) -> str:
        return methods_paragraph(report, conduct(self.member, self.data, view), self.flow)

    def facets(self) -> dict[str, list[tuple[str, int]]]:
        return self.remember("facets", lambda: facets.values(access.result_papers(self.member)))

    @property
    def flow(self) -> Flow:
        """How the papers were chosen."""
        return self.remember("flow", lambda: flow(self.member))

    @property
    def has_versions(self) -> bool:
        return self.remember("versions", lambda: facets.final_versions(access.result_papers(self.member)).exists())

    @property
    def has_submissions(self) -> bool:
        return self.remember(
            "submissions", lambda: access.result_papers(self.member).exclude(submission_id="").exists()
        )


def view_from(query: "MultiValueDict[str, str]") -> View:
    """The view that a query string asks for: `by`, `count`, `denominator` and `version`, and any number of `fixed`, of
    `answer` and of each facet."""

    def choice(name: str, allowed: tuple[str, ...]) -> str:
        if (value := query.get(name) or allowed[0]) not in allowed:
            raise Refused(f"“{name}” must be one of: {', '.join(allowed)}.")
        return value

    def values(name: str) -> tuple[str, ...]:
        return tuple(selection.in_order(set(query.getlist(name)) - {""}))

    count = choice("count", COUNTS)
    facets = {facet: kept for facet in FACETS if (kept := values(facet))}
    return View(
        by=selection.checked_grouping(query.get("by") or "year"),
        filters=facets | by_answer.filters_from(values("answer")),
        flawed_only=count == "flawed",
        version=choice("version", VERSIONS),
        fixed=values("fixed") if "fixed" in query else None,
        of_all=choice("denominator", DENOMINATORS) == "all",
        met=count == "met",
    )
