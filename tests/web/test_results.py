import base64
import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from surveyapp.actions.checklists import editing
from surveyapp.actions.results import baselines
from surveyapp.actions.team import conflicts
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Job, Paper, Snapshot
from surveyapp.queries.results import snapshots
from surveyapp.queries.results.live import Results
from surveyapp.reports.figures import FIGURES
from surveyapp.reports.tables import all_tables
from surveyapp.stats.selection import View
from tests.cast import add_paper, add_person, run_jobs

PAGES = ["", "-rates", "-tests", "-per-paper", "-agreement", "-criterion", "-papers", "-heat-map", "-write-up"]
PAGES += ["-answers", "-reasons", "-baselines", "-publish"]
COUNTS = b"criterion,year,applicable,flawed,underspecified\nA1,2019,40,0,0\nZ9,2019,40,1,0\n"


def rate(chair, years, labels="flawed,correct,n/a", name="Heron"):
    rows = [
        f"{name} {year} {n},{year},Venue {n % 2},{who},{labels}\n"
        for year, papers in years.items()
        for n in range(papers)
        for who in ("Ada Quill", "Bo Inkwell")
    ]
    import_ratings(chair.member, "".join(["title,year,venue,reviewer,A1,B4,F1\n", *rows]).encode())


def links(response, route=""):
    found = map(html.unescape, re.findall(r'(?:href|src)="(/surveys/study/results/[^"#]*)', response.text))
    return [url for url in dict.fromkeys(found) if route in url]


@pytest.fixture
def rated(chair):
    rate(chair, {2010: 6})
    rate(chair, {2015: 5, 2016: 1}, "correct,underspecified,correct")


@pytest.fixture
def no_figures(monkeypatch):
    """For stories about who sees a report, which drawing would only slow down."""
    monkeypatch.setattr("surveyapp.reports.figures.FIGURES", {})


@pytest.mark.parametrize("query", [{}, {"by": "version"}, {"by": "tag", "count": "flawed"}, {"year": "1999"}])
def test_every_page_opens_empty_and_filled(chair, query):
    for papers in (0, 1):
        assert {chair.get(f"results{page}", **query).status_code for page in PAGES} == {200}
        if not papers:
            assert 'class="empty"' in chair.get("results", **query).text
            rate(chair, {2015: 1})


def test_only_chairs_get_live_results(rated, chair, first, observer):
    routes = [f"results{page}" for page in (*PAGES[1:], "-download", "-table", "-figure", "-preview")]
    assert "12 of 12 papers have at least one flaw" in chair.get("results").text
    for person in (first, observer):
        assert {person.get(route).status_code for route in routes} == {404}
        assert "once a chair publishes it" in person.get("results").text
        assert person.post("results-publish").status_code == person.post("results-withdraw").status_code == 404


def test_a_count_opens_its_papers_under_the_same_filter(rated, chair):
    page = chair.get("results", venue="Venue 1")
    (link,) = links(page, "criterion=A1&group=2010&kind=flawed")
    assert re.findall(r"Heron \d+ \d", chair.client.get(link).text) == [f"Heron 2010 {n}" for n in (1, 3, 5)]
    top_bar = [chair.url("results"), chair.url("results-publish")]
    assert [url for url in links(page) if "venue=Venue+1" not in url] == top_bar


def test_a_table_sorts_by_its_url(rated, chair):
    def codes(order):
        return re.findall(r'<th scope="row">([A-Z]\d)<', chair.get("results", sort=order).text)

    assert codes("counts.7.down")[0] == "B4"
    assert codes("counts.0.down") == ["F1", "B4", "A1"]
    assert codes("counts.99.up") == ["A1", "B4", "F1"]


def test_every_table_and_figure_downloads(rated, chair):
    baselines.add(chair.member, "Earlier", COUNTS)
    report = Results(chair.member).report(View())
    for name in (
        *(table.key for table in all_tables(report)),
        "criterion",
        "criterion-confusion",
        "baseline",
        "heat-map",
    ):
        for kind, start in (("csv", b""), ("xlsx", b"PK"), ("markdown", b"## "), ("latex", b"% Needs")):
            response = chair.get("results-table", name=name, format=kind)
            assert (name, response.status_code, response.content.startswith(start)) == (name, 200, True)
    for name in (*(key for key, figure in FIGURES.items() if figure.applies(report)), "criterion", "heat-map"):
        assert b"<svg" in chair.get("results-figure", name=name).content
    for kind, start in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
        response = chair.get("results-figure", name="histogram", format=kind, download=1)
        assert response.content.startswith(start)
        assert response["Content-Disposition"] == f'attachment; filename="study-histogram.{kind}"'
    assert chair.get("results-download", format="json").json()["papers"] == 12


def test_a_wrong_url_says_what_is_allowed(rated, chair):
    assert "must be one of: year, venue" in chair.get("results", by="colour").text
    assert "must be one of: svg, pdf, png" in chair.get("results-figure", format="exe").text
    assert chair.get("results-criterion", criterion="Z9").status_code == 404
    assert chair.get("results-table", name="nope").status_code == 404
    assert "No finished paper passes" in chair.get("results", venue="<b>").text


def test_users_text_stays_text(chair):
    editing.add_criterion(chair.member, {"code": "N1", "name": "<i>x</i>"})
    rows = "title,year,venue,A1,B4,F1,N1\n<i>t</i>,2015,<i>v</i>,n/a,n/a,n/a,flawed\nU,2015,w,n/a,n/a,n/a,correct\n"
    import_ratings(chair.member, rows.encode())
    for page in PAGES[:-1]:
        text = chair.get(f"results{page}", by="venue", criterion="N1", venue=["<i>v</i>", "w"]).text
        assert "<i>" not in text
        assert "&lt;i&gt;" in text


def test_the_what_if_starts_at_fix_first_and_can_be_emptied(rated, chair):
    def fixed(**query):
        return chair.get("results-download", format="json", **query).json()["what_if"]

    assert (fixed()["fixed"], fixed()["all"]["histogram"]) == (["A1"], [6, 6])
    assert fixed(fixed=["", "A1", "B4"])["all"]["histogram"] == [12]
    assert fixed(fixed="")["all"]["histogram"] == [0, 12]


def test_a_conflicted_chair_gets_their_own_pages_and_figures(rated, survey, chair):
    other = add_person(survey, "Second Chair", "chair")
    conflicts.add(chair.member, other.member, Paper.objects.get(year=2016))
    for route in ("results", "results-heat-map", "results-table"):
        assert "2016" in chair.get(route).text
        assert "2016" not in other.get(route).text
    assert "n = 12" in chair.get("results-figure", name="histogram").text
    figure = other.get("results-figure", name="histogram").text
    assert "n = 11" in figure
    assert "1 paper is left out" in figure


def test_the_published_baseline_is_not_offered_for_other_criteria_with_its_codes(rated, chair):
    page = chair.get("results-baselines").text
    assert "Kouwe" not in page
    assert "serves only the checklist" in page
    assert chair.get("results-table", name="baseline", format="csv").status_code == 404


def test_a_baseline_is_added_compared_and_removed(rated, survey, chair):
    def upload(data):
        return chair.post("results-baselines", file=SimpleUploadedFile("last year.csv", data))

    assert "Line 2: 50 flawed" in upload(COUNTS.replace(b"40,0,0", b"40,50,0")).text
    assert not survey.baselines.exists()
    page = chair.client.get(upload(COUNTS).url).text
    assert "A1: 50% here against 0%" in page
    assert "not compared: B4, F1" in page
    assert "Only in the baseline: Z9" in page
    assert "same criteria on different papers" in page
    assert "already a baseline “last year”" in upload(COUNTS).text
    chair.post("results-baseline-remove", survey.baselines.get())
    assert "last year</option>" not in chair.get("results-baselines").text


def publish(chair, **form):
    """The page on which the chair ends up."""
    waiting = chair.post("results-publish", **form)["Location"]
    run_jobs()
    return chair.client.get(waiting, follow=True).text


def test_the_published_report_is_anonymous_self_contained_and_stands_still(rated, chair, first, observer):
    assert "The whole team now sees this report" in publish(chair)
    file = first.get("results-published", download="").text
    pictures = [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', file)]
    assert len(pictures) == len(set(pictures)) == 7  # every figure of flaws, but not the one of labels
    assert "2015-2016 (6\N{NO-BREAK SPACE}papers)" in file
    assert not re.search(
        r"Heron|Quill|Inkwell|Venue|Chair Person|2016 \(1", re.sub(r"base64,[^\"]+", "", file) + "".join(pictures)
    )
    assert not re.search(r'(href|src)="(?!data:)|<script|url\(', file)

    rate(chair, {2020: 5})
    assert observer.get("results-published", download="").text == file
    assert "Based on 12 finished papers" in observer.get("results").text
    chair.post("results-withdraw")
    assert "Based on" not in observer.get("results").text
    assert observer.get("results-published", download="").status_code == 404


def test_too_few_papers_cannot_be_published(chair):
    rate(chair, {2015: 4})
    assert "Only 4 papers are finished" in publish(chair)
    assert not Snapshot.objects.exists()


@pytest.mark.parametrize(
    ("more", "warns"), [({}, False), ({2010: 4}, True), ({2010: 5}, False), ({2010: 1, 2020: 5}, True)]
)
def test_a_report_close_to_the_last_needs_confirming(rated, no_figures, chair, more, warns):
    publish(chair)
    if more:
        rate(chair, more, name="Egret")
    assert ("fewer than 5 papers, in all" in chair.get("results-publish").text) == warns
    assert ("Not published. This report differs" in publish(chair)) == warns
    assert Snapshot.objects.count() == (1 if warns else 2)
    assert "The whole team now sees this report" in publish(chair, confirmed="on")


def test_publishing_shows_progress_happens_once_and_needs_the_rights_of_then(rated, no_figures, survey, chair):
    assert chair.post("results-publish")["Location"] == chair.post("results-publish")["Location"]
    assert "Waiting to start" in chair.get("results-publish").text
    survey.members.filter(pk=chair.member.pk).update(role="reviewer")
    run_jobs()
    assert not Snapshot.objects.exists()


def test_a_preview_is_drawn_once_and_outside_the_request(rated, no_figures, chair, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(snapshots, "draft")
        waiting = chair.post("results-preview").url
        assert chair.post("results-preview", download="").url == f"{waiting}&then=download"
        assert "Waiting to start" in chair.client.get(waiting).text
    run_jobs()
    monkeypatch.delattr(snapshots, "draft")
    page = chair.client.get(waiting)
    assert "Based on 12" in page.text
    assert "Refresh" not in page
    file = chair.client.get(chair.client.get(f"{waiting}&then=download")["Refresh"].removeprefix("0; url="))
    assert "Based on 12" in file.text
    assert "study-report.html" in file["Content-Disposition"]
    assert not Snapshot.objects.exists()


def test_a_program_gets_the_preview_without_a_job(rated, no_figures, chair):
    assert "Based on 12" in chair.get("results-preview").text
    assert "study-report.html" in chair.get("results-preview", download="")["Content-Disposition"]


@pytest.mark.parametrize("ask", ["", "&download"])
def test_a_preview_is_its_chairs_alone_and_closes_with_a_conflict(rated, no_figures, survey, chair, first, ask):
    url = chair.post("results-preview").url + ask
    run_jobs()
    assert "Based on 12" in chair.client.get(url).text
    other = add_person(survey, "Second Chair", "chair")
    assert other.client.get(url).status_code == first.client.get(url).status_code == 404
    assert first.post("results-preview").status_code == chair.get("results-preview", job="x").status_code == 404
    conflicts.declare(chair.member, Paper.objects.get(year=2016))
    page = chair.client.get(url, follow=True).text
    assert "now hidden from you" in page
    assert "Based on 12" not in page
    url = chair.post("results-preview").url + ask
    run_jobs()
    assert "Based on 11" in chair.client.get(url).text


def test_a_preview_that_failed_or_expired_says_so(no_figures, chair):
    url = chair.post("results-preview").url
    run_jobs()
    assert re.search(r'notice error"[^>]*>[^<]*finished', chair.client.get(url, follow=True).text)
    rate(chair, {2015: 5})
    url = chair.post("results-preview").url
    run_jobs()
    Job.objects.update(expires_at=timezone.now())
    assert "That preview has expired" in chair.client.get(url, follow=True).text
    url = chair.post("results-preview").url
    run_jobs()
    Job.objects.latest("pk").output.delete(save=False)
    assert "That preview has expired" in chair.client.get(url, follow=True).text


def test_a_double_click_on_publish_shows_one_banner(rated, no_figures, chair):
    waiting = chair.post("results-publish").url
    run_jobs()
    chair.client.get(waiting)  # the second click cuts this one's redirect short
    assert chair.client.get(waiting, follow=True).text.count("The whole team now sees this report") == 1


def test_a_chair_cannot_subtract_their_results_from_a_report_with_their_paper(rated, no_figures, survey, chair, first):
    other = add_person(survey, "Second Chair", "chair")
    publish(chair)
    assert other.get("results-published").status_code == 200
    for person in (other, first):
        conflicts.add(chair.member, person.member, Paper.objects.get(year=2016))
    assert other.get("results-published").status_code == 404
    assert "Based on 12" in first.get("results").text


def test_the_report_holds_back_disputes_and_a_recheck_that_few_papers_are_through(survey, chair, first, second):
    papers = [add_paper(survey, f"Paper {n}", first, second) for n in range(6)]
    for paper in papers:
        first.submit(paper, A1="flawed" if paper == papers[-1] else "correct")
        second.submit(paper)
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    for done, paper in enumerate(papers[:5], 1):
        first.submit(paper, N1="flawed")
        second.submit(paper, N1="flawed")
        report = snapshots.draft(Results(chair.member)).write_up.report
        shown = 5 if done == 5 else 0
        assert (report.overall.flawed, report.per_paper.papers) == (shown, shown)
        assert (report.pending, report.reconciliation.disagreements) == (1, 0)
    assert "Every applicable paper is affected for N1 in 2015" in chair.get("results-publish").text
