"""What every page and download of live results starts from: the chair, their results and the view in the URL."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from surveyapp import access
from surveyapp.checklist.types import CriterionSpec
from surveyapp.models import Membership
from surveyapp.queries.results import baseline_guard, result_papers
from surveyapp.queries.results.baselines import BaselineChoice, baseline_choices
from surveyapp.queries.results.gate_shares import gate_shares
from surveyapp.queries.results.live import Results, view_from
from surveyapp.reports import drawing, figures, heat_map_figure, tables
from surveyapp.reports.grid import Grid
from surveyapp.reports.grid_html import HtmlTable, Sort
from surveyapp.reports.sketch import Sketch
from surveyapp.reports.writers import KINDS, WriteUp
from surveyapp.stats import few_intervals, selection
from surveyapp.stats.baseline import Comparison, compare_with_baseline
from surveyapp.stats.data import SurveyData
from surveyapp.stats.lazy_list import lazily
from surveyapp.stats.report import CriterionResult, Report
from surveyapp.web import pages
from surveyapp.web.results import controls, one_criterion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUBJECT_KEYS = ("criterion", "baseline", "pair", "sort")
_RESAMPLED = ("tests", "trend", "question-tests", "question-trend", "option-tests")
_MARKED = ("counts", "prevalence")  # the tables with room to mark high-impact criteria
_PAIRS_AT_ONCE, _CELLS_AT_ONCE = 100, 6_000
_PAGE_OF_TABLE = {"histogram": "results-per-paper", **dict.fromkeys(("prevalence", "totals", "rates"), "results-rates")}


class ResultsPage:
    def __init__(self, request: HttpRequest, member: Membership, *, counts_only: bool = False) -> None:
        self.request, self.member, self._counts_only = request, member, counts_only
        self.results = Results(member)
        self.view = selection.spelled(self.results.data, view_from(request.GET))

    @classmethod
    def of_counts(cls, request: HttpRequest, slug: str) -> Self:
        """For a page or figure that shows no test and no agreement, and is spared them."""
        return cls(request, access.chair_or_404(request.user, slug), counts_only=True)

    @cached_property
    def view_choices(self) -> dict[str, list[str]]:
        """What the URL asks for, where that is not the default."""
        asked = {key: list(filter(None, self.request.GET.getlist(key))) for key in controls.VIEW_KEYS}
        return {key: values for key, values in asked.items() if values and values != [controls.DEFAULTS.get(key)]}

    @cached_property
    def report(self) -> Report:
        """The quick form, without resampling. A page that needs a fuller one puts that here, and is spared this."""
        if self._counts_only:
            return self.results.counts_report(self.view)
        return self.results.quick_report(self.view)

    @cached_property
    def tested_report(self) -> Report:
        """With every Monte Carlo p-value."""
        return self.results.report(self.view, bootstrap=False)

    @cached_property
    def subject_report(self) -> Report:
        """With the intervals of agreement on `subject`."""
        return few_intervals.of_criterion(self.report, self.results.data, self.view, self.subject.code)

    @cached_property
    def agreement_report(self) -> Report:
        """With agreement's intervals, which do not depend on the groups. Years are few."""
        return self.results.agreement_report(self.view if self.view.by == "version" else replace(self.view, by="year"))

    @cached_property
    def write_up(self) -> WriteUp:
        return WriteUp(self.member.survey.name, self.report, synthetic=self.member.survey.synthetic)

    @property
    def checklist(self) -> list[CriterionSpec]:
        return self.results.remember(
            "checklist", lambda: [each.spec() for each in access.criteria(self.member).active()]
        )

    @cached_property
    def subject(self) -> CriterionSpec:
        """The criterion that the URL names, of any kind. Without a name it is the first verdict, if there is one."""
        code = self.request.GET.get("criterion")
        for each in self.results.data.checklist:
            if code in (None, each.code):
                return each
        raise Http404

    @cached_property
    def criterion_column(self) -> int:
        """The place of `subject` among the verdicts."""
        for column, each in enumerate(self.report.criteria):
            if each.code == self.subject.code:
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
        query = {
            key: values for key in (*controls.VIEW_KEYS, *keep) if (values := self.request.GET.getlist(key))
        } | more
        path = reverse(route, args=[self.member.survey.slug])
        return f"{path}?{urlencode(query, doseq=True)}" if query else path

    def grid(self, name: str) -> Grid | None:
        """The table of this name, if it has something to say."""
        if name == "confusion" and (pair := self.request.GET.get("pair")):
            pairs = enumerate(self.agreement_report.agreement.reviewer_pairs)
            if chosen := next((each for at, each in pairs if str(at) == pair), None):
                return tables.agreement.pair_confusion(chosen)
        if name == "criterion-gates":
            return gate_shares(self.results.data, self.view, self.subject.code)
        whole = name.removeprefix(one_criterion.PREFIX)
        if whole in tables.BOOTSTRAPPED:
            report = self.agreement_report if name == whole else self.subject_report
        else:
            report = self.tested_report if whole in _RESAMPLED else self.report
        if name in tables.TABLES:
            return tables.TABLES[name](report)
        if name.startswith("criterion"):
            return one_criterion.grid(name, report, self.subject.code)
        if name == "baseline" and self.baseline and self.comparison and self.comparison.criteria:
            return tables.comparisons.baseline(self.comparison, self.baseline.name)
        return result_papers.heat_table(self.heat, self.view) if name == "heat-map" else None

    def shown_grid(self, name: str) -> Grid | None:
        """The table as its page shows it: with the same columns, and in the order that the URL asks for."""
        with_tests = name == "counts" and self.report.criteria
        table = tables.counts.counts_with_tests(self.report) if with_tests else self.grid(name)
        if table and (order := self._order(name, table)):
            return table.sorted_by(order[0], descending=order[1] == "down")
        return table

    def sketcher(self, name: str) -> Callable[[], Sketch] | None:
        """What makes the figure of this name, if it has something to show."""
        if name in figures.FIGURES and figures.FIGURES[name].applies(self.report):
            return partial(figures.FIGURES[name].sketch, self.report)
        if name.startswith("criterion"):
            return one_criterion.sketcher(name, self.report, self.subject.code)
        has_map = name == "heat-map" and self.report.papers and self.report.criteria
        return partial(heat_map_figure.heat_map, self.heat) if has_map else None

    def drawing(self, name: str) -> "Callable[[Figure], None] | None":
        """The same for `drawing.render`, as programs written against 1.0.0 ask for it."""
        from surveyapp.reports.painting import paint

        return partial(paint, sketch=make()) if (make := self.sketcher(name)) else None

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
        key = name, self.request.get_full_path(), baseline, self.report.awaits_draws
        return self.results.remember(key, lambda: self._table(name))

    def figure(self, name: str, title: str = "") -> dict[str, Any] | None:
        """What `results/figure.html` shows."""
        if self.sketcher(name) is None:
            return None
        known = figures.FIGURES.get(name)
        return {
            "title": known.title_for(self.report) if known else title,
            "url": self.url("results-figure", "criterion", name=name),
            "files": self.figure_files(name),
            "numbers": self._link_to(known.table) if known else "",
        }

    def page(self, template: str, tab: str, **context: Any) -> HttpResponse:
        has_verdicts = bool(self.report.criteria)
        return pages.page(
            self.request,
            self.member,
            f"results/{template}.html",
            view=self.view,
            report=self.report,
            scope=self.write_up.scope[1:] if self.write_up.synthetic else self.write_up.scope,
            tab=tab,
            tabs=controls.tabs(tab, self.url, has_verdicts),
            is_about_flaws=tab in controls.OF_FLAWS,
            answers_url=self.url("results-answers"),
            report_files=[(kind.name, self.url("results-download", format=key)) for key, kind in KINDS.items()],
            **controls.toolbar(self.results, self.view, self.request.GET, tab),
            **context,
        )

    def with_draws(self, show: "Callable[[ResultsPage], HttpResponse]") -> HttpResponse:
        """A page with Monte Carlo p-values. If they are slow, `results/draws.html` asks until it has them."""
        draws = self.results.draws(self.view)
        if "HX-Request" not in self.request.headers:
            report = draws.report or self.results.first_report(self.view)
        elif draws.under_way:
            return HttpResponse(status=204)
        else:  # if the survey has changed since, a new start might never catch up with it
            report = draws.report or self.tested_report
        self.report = self.tested_report = report
        response = show(self)
        if report.awaits_draws:
            draws.start()  # only now, or the page would share the processors with it
        return response

    def _order(self, name: str, table: Grid) -> tuple[int, str] | None:
        orders = {f"{name}.{at}.{way}": (at, way) for at in range(len(table.columns)) for way in ("up", "down")}
        return orders.get(self.request.GET.get("sort", ""))

    @lazily()
    def _table(self, name: str) -> SafeString:
        if (table := self.shown_grid(name)) is None:
            return SafeString("")
        at_now, way_now = self._order(name, table) or (None, "")
        sorts = []
        for at, column in enumerate(table.columns):
            down = way_now == "up" if at == at_now else column.numeric
            order = {"up": "ascending", "down": "descending"}[way_now] if at == at_now else ""
            sorts.append(Sort(f"{name}.{at}.{'down' if down else 'up'}", order))
        at_once = _rows_at_once(name, table)
        rows = pages.paged(self.request, table.rows, at_once) if len(table.rows) > at_once else None
        shown = HtmlTable(
            replace(table, rows=list(rows)) if rows else table,
            papers_url=self._open_ended("results-papers"),
            criterion_url=self._open_ended("results-criterion"),
            high_impact={each.code for each in self.report.criteria if each.high_impact and name in _MARKED},
            sorts=sorts if len(table.rows) > 2 and "confusion" not in name else (),
        )
        context = {"shown": shown, "rows": rows, "files": self.table_files(name)}
        return render_to_string("results/table.html", context, self.request)

    def _link_to(self, table: str) -> str:
        return f"{self.url(_PAGE_OF_TABLE.get(table, 'results-answers'))}#{table}"

    def _open_ended(self, route: str) -> str:
        url = self.url(route)
        return url + ("&" if "?" in url else "?")


def _rows_at_once(name: str, table: Grid) -> int:
    """A larger table has pages. Its downloads are whole."""
    return _PAIRS_AT_ONCE if name == "reviewer-pairs" else max(25, _CELLS_AT_ONCE // len(table.columns))
