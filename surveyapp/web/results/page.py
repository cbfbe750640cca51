"""What every page and download of live results starts from: the chair, their results and the view in the URL."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from surveyapp.models import Membership
from surveyapp.queries.results import baseline_guard, result_papers
from surveyapp.queries.results.baselines import BaselineChoice, baseline_choices
from surveyapp.queries.results.live import Results, view_from
from surveyapp.reports import drawing, figures, heat_map_figure, tables
from surveyapp.reports.grid import Grid
from surveyapp.reports.grid_html import HtmlTable
from surveyapp.reports.writers import KINDS, WriteUp
from surveyapp.stats.baseline import Comparison, compare_with_baseline
from surveyapp.stats.data import SurveyData
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.stats.selection import FACETS, GROUPINGS
from surveyapp.web import pages

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VIEW_KEYS = ("by", "count", "version", *FACETS, "fixed")
_SUBJECT_KEYS = ("criterion", "baseline", "pair")
_RESAMPLED = ("tests", "trend", "question-tests", "question-trend", "option-tests", *tables.BOOTSTRAPPED)
_UNGROUPED = ("results-per-paper", "results-agreement", "results-baselines", "results-heat-map")
_MARKED = ("counts", "prevalence")  # the tables with room to mark high-impact criteria
_ROWS_AT_ONCE = 100
_TABS = {
    "results": "Summary",
    "results-rates": "Rates",
    "results-tests": "Tests",
    "results-per-paper": "Per paper",
    "results-agreement": "Agreement",
    "results-baselines": "Baselines",
    "results-heat-map": "Heat map",
    "results-write-up": "Write up",
    "results-publish": "Publish",
}


class ResultsPage:
    def __init__(self, request: HttpRequest, member: Membership) -> None:
        self.request, self.member = request, member
        self.results = Results(member)
        self.view = view_from(request.GET)

    @cached_property
    def report(self) -> Report:
        """The quick form, without resampling."""
        return self.results.report(self.view, resample=False)

    @cached_property
    def write_up(self) -> WriteUp:
        return WriteUp(self.member.survey.name, self.report, synthetic=self.member.survey.synthetic)

    @cached_property
    def criterion_column(self) -> int:
        """The place of the criterion that the URL names."""
        code = self.request.GET.get("criterion")
        for column, each in enumerate(self.report.criteria):
            if code in (None, each.code):
                return column
        raise Http404

    @cached_property
    def criterion(self) -> CriterionResult:
        return self.report.criteria[self.criterion_column]

    @cached_property
    def closed_baselines(self) -> set[int]:
        return baseline_guard.closed_ids(self.member)

    @cached_property
    def baselines(self) -> list[BaselineChoice]:
        choices = self.results.remember(
            "baselines", lambda: baseline_choices(self.member.survey, self.results.data.criteria)
        )
        return [each for each in choices if each.source.id not in self.closed_baselines]

    @cached_property
    def baseline(self) -> BaselineChoice | None:
        asked = [each for each in self.baselines if each.key == self.request.GET.get("baseline")]
        return next(iter(asked or self.baselines), None)

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.baseline is None:
            return None
        return compare_with_baseline(self.report, self.baseline.source.counts, self.baseline.group)

    @cached_property
    def heat(self) -> SurveyData:
        return self.results.remember(
            ("heat", self.view), lambda: result_papers.most_flaws_first(self.results.data, self.view)
        )

    def url(self, route: str, *keep: str, **more: str) -> str:
        """A results URL that keeps the view, and the parameters named in `keep`."""
        query = {key: values for key in (*_VIEW_KEYS, *keep) if (values := self.request.GET.getlist(key))} | more
        path = reverse(route, args=[self.member.survey.slug])
        return f"{path}?{urlencode(query, doseq=True)}" if query else path

    def grid(self, name: str) -> Grid | None:
        """The table of this name, if it has something to say."""
        if name == "confusion" and (pair := self.request.GET.get("pair")):
            pairs = enumerate(self.results.report(self.view).agreement.reviewer_pairs)
            if chosen := next((each for at, each in pairs if str(at) == pair), None):
                return tables.agreement.pair_confusion(chosen)
        if name in tables.TABLES:
            report = self.results.report(self.view, resample=name in _RESAMPLED, bootstrap=name in tables.BOOTSTRAPPED)
            return tables.TABLES[name](report)
        if name == "criterion":
            return tables.counts.one_criterion(self.report, self.criterion)
        if name == "criterion-confusion":
            found = self.criterion.agreement
            return replace(tables.agreement.confusion_of(found), key=name) if found else None
        if name == "baseline" and self.baseline and self.comparison and self.comparison.criteria:
            return tables.comparisons.baseline(self.comparison, self.baseline.name)
        return result_papers.heat_table(self.heat, self.view) if name == "heat-map" else None

    def drawing(self, name: str) -> "Callable[[Figure], None] | None":
        if name in figures.FIGURES and figures.FIGURES[name].applies(self.report):
            return lambda figure: figures.FIGURES[name].draw(figure, self.report)
        if name == "criterion" and self.report.totals:
            return partial(figures.criterion_rates, report=self.report, each=self.criterion)
        has_map = name == "heat-map" and self.report.papers and self.report.criteria
        return partial(heat_map_figure.draw, data=self.heat) if has_map else None

    def table_files(self, name: str) -> list[tuple[str, str]]:
        kinds = ((key, kind) for key, kind in KINDS.items() if kind.table)
        return [(kind.name, self.url("results-table", *_SUBJECT_KEYS, name=name, format=key)) for key, kind in kinds]

    def figure_files(self, name: str) -> list[tuple[str, str]]:
        link = partial(self.url, "results-figure", *_SUBJECT_KEYS, name=name, download="1")
        return [(kind.upper(), link(format=kind)) for kind in drawing.MEDIA_TYPES]

    def table(self, name: str) -> SafeString:
        """The table as part of this page."""
        # Chairs who share these results may still differ in the baselines that are open to them.
        baseline = self.baseline.key if name == "baseline" and self.baseline else None
        return self.results.remember((name, self.request.get_full_path(), baseline), lambda: self._table(name))

    def figure(self, name: str, title: str = "") -> dict[str, Any] | None:
        """What `results/figure.html` shows."""
        if self.drawing(name) is None:
            return None
        known = figures.FIGURES.get(name)
        return {
            "title": known.title if known else title,
            "url": self.url("results-figure", "criterion", name=name),
            "files": self.figure_files(name),
            "numbers": self._link_to(known.table) if known else "",
        }

    def page(self, template: str, tab: str, **context: Any) -> HttpResponse:
        query = self.request.GET
        facets = self.results.facets()
        filters = [
            {"name": facet, "values": _with_kept(values, kept := self.view.filters.get(facet, ())), "kept": kept}
            for facet, values in facets.items()
            if len(values) > 1 or facet in self.view.filters
        ]
        return pages.page(
            self.request,
            self.member,
            f"results/{template}.html",
            view=self.view,
            report=self.report,
            scope=self.write_up.scope[1:] if self.write_up.synthetic else self.write_up.scope,
            tabs=[(title, self.url(route), route == tab) for route, title in _TABS.items()],
            groupings=[by for by in GROUPINGS if by != "version" or self.results.has_versions or self.view.by == by],
            ungrouped=tab in _UNGROUPED,
            has_versions=self.results.has_versions,
            filters=filters,
            unfiltered="?"
            + urlencode({key: values for key, values in query.lists() if key not in (*FACETS, "page")}, True),
            carried=[(key, value) for key in ("criterion", "baseline", "fixed") for value in query.getlist(key)],
            view_fields=[(key, value) for key in _VIEW_KEYS for value in query.getlist(key)],
            report_files=[(kind.name, self.url("results-download", format=key)) for key, kind in KINDS.items()],
            **context,
        )

    def _table(self, name: str) -> SafeString:
        with_tests = name == "counts" and self.report.criteria
        table = tables.counts.counts_with_tests(self.report) if with_tests else self.grid(name)
        if table is None:
            return SafeString("")
        orders = {f"{name}.{at}.{way}": (at, way) for at in range(len(table.columns)) for way in ("up", "down")}
        at_now, way_now = orders.get(self.request.GET.get("sort", ""), (None, ""))
        if at_now is not None:
            table = table.sorted_by(at_now, descending=way_now == "down")
        heads = []
        for at, column in enumerate(table.columns):
            down = way_now == "up" if at == at_now else column.numeric
            order = {"up": "ascending", "down": "descending"}[way_now] if at == at_now else ""
            heads.append({"column": column, "sort": f"{name}.{at}.{'down' if down else 'up'}", "order": order})
        rows = pages.paged(self.request, table.rows, _ROWS_AT_ONCE) if name == "reviewer-pairs" else None
        shown = HtmlTable(
            replace(table, rows=list(rows)) if rows else table,
            papers_url=self._open_ended("results-papers"),
            criterion_url=self._open_ended("results-criterion"),
            high_impact={each.code for each in self.report.criteria if each.high_impact and name in _MARKED},
        )
        context = {
            "shown": shown,
            "rows": rows,
            "heads": heads if len(table.rows) > 2 and "confusion" not in name else None,
            "files": self.table_files(name),
        }
        return render_to_string("results/table.html", context, self.request)

    def _link_to(self, table: str) -> str:
        return f"{self.url('results-per-paper' if table == 'histogram' else 'results-rates')}#{table}"

    def _open_ended(self, route: str) -> str:
        url = self.url(route)
        return url + ("&" if "?" in url else "?")


def _with_kept(values: list[tuple[str, int]], kept: tuple[str, ...]) -> list[tuple[str, int]]:
    """A filter in the URL stays visible, so that it can be lifted, even if no paper has its value."""
    present = {value for value, _ in values}
    return values + [(value, 0) for value in kept if value not in present]
