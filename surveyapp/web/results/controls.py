"""The tabs of the results, and the controls that choose their view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.http import urlencode

from surveyapp.queries.results.live import Results
from surveyapp.stats import by_answer, selection
from surveyapp.stats.data import Answers
from surveyapp.stats.selection import FACETS, GROUPINGS, View

FILTER_KEYS = (*FACETS, "answer")
VIEW_KEYS = ("by", "count", "denominator", "version", *FILTER_KEYS, "fixed")
DEFAULTS = {"by": "year", "count": "affected", "denominator": "asked", "version": "submitted"}
OF_FLAWS = {
    "results-rates": "Rates",
    "results-per-paper": "Per paper",
    "results-heat-map": "Heat map",
    "results-baselines": "Baselines",
}
_LEADING = {"results": "Summary", "results-answers": "Answers"}
_TRAILING = {
    "results-tests": "Tests",
    "results-reasons": "Reasons",
    "results-agreement": "Agreement",
    "results-write-up": "Write up",
}
_UNGROUPED = ("results-per-paper", "results-agreement", "results-baselines", "results-heat-map", "results-reasons")
_WITHOUT_RATES = ("results-agreement", "results-reasons")
_CARRIED = ("criterion", "baseline", "fixed", "label", "q")


@dataclass(frozen=True)
class Tab:
    title: str
    url: str
    current: bool


def tabs(current: str, url: Callable[[str], str], has_verdicts: bool) -> dict[str, list[Tab]]:
    groups = {"leading": _LEADING, "of_flaws": OF_FLAWS if has_verdicts else {}, "trailing": _TRAILING}
    return {
        key: [Tab(title, url(route), route == current) for route, title in group.items()]
        for key, group in groups.items()
    }


def toolbar(results: Results, view: View, query: QueryDict, tab: str) -> dict[str, Any]:
    """What `results/toolbar.html` shows. `view` is spelled as the checklist is."""
    by_answers = {facet: kept for facet, kept in view.filters.items() if facet not in FACETS}
    return {
        "groupings": [by for by in GROUPINGS if by != "version" or results.has_versions or view.by == by],
        "answer_groupings": [
            (by_answer.PREFIX + each.criterion.code, each.criterion) for each in by_answer.groupable(results.data)
        ],
        "ungrouped": tab in _UNGROUPED,
        "has_rates": tab not in _WITHOUT_RATES,
        "has_versions": results.has_versions,
        "filters": [
            {"name": facet, "values": _with_kept(values, kept := view.filters.get(facet, ())), "kept": kept}
            for facet, values in results.facets().items()
            if len(values) > 1 or facet in view.filters
        ],
        "answer_filter": results.remember(
            ("answer filter", *by_answers.items()), lambda: _answer_filter(results, view)
        ),
        "unfiltered": "?"
        + urlencode({key: values for key, values in query.lists() if key not in (*FILTER_KEYS, "page")}, True),
        "carried": [(key, value) for key in _CARRIED for value in query.getlist(key)],
        "view_fields": [(key, value) for key in VIEW_KEYS for value in query.getlist(key)],
    }


def _answer_filter(results: Results, view: View) -> str:
    def choices(answers: Answers) -> dict[str, Any]:
        papers = answers.chosen.sum(axis=0).tolist()
        values = [(each.label, each.name, count) for each, count in zip(answers.categories, papers, strict=True)]
        if answers.criterion.asked_if:
            values.append((by_answer.NOT_ASKED_VALUE, "Not asked", int((answers.decided & ~answers.asked).sum())))
        kept = view.filters.get(by_answer.PREFIX + answers.criterion.code, ())
        return {"criterion": answers.criterion, "values": values, "kept": kept}

    criteria = [choices(each) for each in by_answer.groupable(selection.counted(results.data, View()))]
    in_use = [each["criterion"].code for each in criteria if each["kept"]]
    return render_to_string("results/answer_filter.html", {"criteria": criteria, "in_use": in_use})


def _with_kept(values: list[tuple[str, int]], kept: tuple[str, ...]) -> list[tuple[str, int]]:
    """A filter in the URL stays visible, so that it can be lifted, even if no paper has its value."""
    present = {value for value, _ in values}
    return values + [(value, 0) for value in kept if value not in present]
