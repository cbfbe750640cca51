import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from surveyapp import paths
from surveyapp.actions.team import conflicts
from surveyapp.formats.checklist_toml import built_in
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Job, Paper
from tests.cast import run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def checklist():
    return built_in()


@pytest.fixture(autouse=True)
def demo_ratings(chair):
    import_ratings(chair.member, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())


def test_a_chair_explores_downloads_and_publishes(open_as, chair, observer):
    page = open_as(chair, chair.url("results"))
    expect(page.get_by_text("49 of 50 papers have at least one flaw.")).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('.plate img')].map(img => img.naturalWidth > 0)") == [True] * 3

    page.get_by_label("Group by").select_option("venue")
    expect(page.get_by_role("heading", name="Flaws by venue")).to_be_visible()
    page.get_by_text("Year: all").click()
    page.get_by_label("2010").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Based on 16 finished papers")).to_be_visible()

    page.locator("#counts summary").click()
    with page.expect_download() as download:
        page.locator("#counts").get_by_role("link", name="LaTeX").click()
    assert "Only year 2010" in download.value.path().read_text()

    page.locator(".stage summary", has_text="Flaws").click()
    page.get_by_role("link", name="Rates", exact=True).click()
    page.locator("#prevalence tr", has_text="B4").get_by_role("link", name="13").click()
    expect(page.locator("tbody tr")).to_have_count(13)

    page.locator(".stage summary", has_text="Share").click()
    page.get_by_role("link", name="Publish").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("The whole team now sees this report")).to_be_visible()
    expect(open_as(observer, observer.url("results")).get_by_text("Based on 50 finished papers")).to_be_visible()


def test_the_pages_are_accessible_and_fit_a_phone(open_as, violations, chair):
    page = open_as(chair, viewport={"width": 375, "height": 800})
    page.goto(chair.url("results"))
    assert page.locator(".findings strong").first.bounding_box()["width"] > 250
    for route in ("", "-tests", "-per-paper", "-agreement", "-baselines", "-heat-map", "-criterion", "-publish"):
        page.goto(chair.url(f"results{route}") + "?venue=Venue+A")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert violations(page) == []


@pytest.mark.slow
def test_a_laptop_shows_a_chart_first_and_cuts_off_no_table(open_as, chair):
    for at, paper in enumerate(Paper.objects.order_by("pk").values_list("pk", flat=True)):
        Paper.objects.filter(pk=paper).update(venue=f"Proceedings of the Made-up Conference on Topic {at % 7}")
    page = open_as(chair, chair.url("results"), viewport={"width": 1280, "height": 720})
    expect(page.locator(".plate img").first).to_be_in_viewport(ratio=0.8)
    page.route("**/figure/**", lambda route: route.abort())
    for route in ("", "-rates", "-tests", "-answers", "-criterion"):
        page.goto(chair.url(f"results{route}") + "?by=venue")
        excess = page.locator(".table").evaluate_all(
            "tables => tables.map(each => each.scrollWidth - each.clientWidth)"
        )
        assert (route, set(excess)) == (route, {0})


def test_a_download_of_the_report_shows_progress_and_comes_once(open_as, chair):
    page, files = open_as(chair, chair.url("results-publish")), []
    page.on("download", lambda file: files.append(file))
    page.get_by_role("button", name="Download as HTML").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_download() as download:
        run_jobs()
    assert "Based on 50 finished papers" in download.value.path().read_text()
    expect(page.get_by_text("Preview, not published")).to_be_visible()
    page.wait_for_timeout(1500)  # two more polls
    assert len(files) == 1


def test_slow_monte_carlo_p_values_fill_in_by_themselves(open_as, violations, chair, monkeypatch):
    monkeypatch.setattr("surveyapp.stats.families.MOST_QUICK_DF", 0)
    monkeypatch.setattr("surveyapp.queries.results.draws._drawer", drawer := ThreadPoolExecutor(1))
    with ExitStack() as busy:
        busy.callback((free := threading.Event()).set)
        drawer.submit(free.wait)
        page = open_as(chair, chair.url("results-tests") + "?by=venue")
        expect(page.get_by_text("Drawing the Monte Carlo p-values")).to_be_visible()
        expect(page.locator("#tests").get_by_role("cell", name="…").first).to_be_visible()
        assert violations(page) == []
        page.get_by_text("What each test shows").click()
        conflicts.declare(chair.member, Paper.objects.first())
    expect(page.get_by_text("Drawing the Monte Carlo p-values")).to_have_count(0)
    expect(page.locator(".explained")).to_be_visible()
    expect(page.get_by_text("Based on 49 finished papers")).to_be_visible()
    expect(page.get_by_role("heading", name="Results", exact=True)).to_have_count(1)
    expect(page.locator("#tests")).not_to_contain_text("…")


def test_a_page_stops_asking_for_the_progress_of_what_is_gone(open_as, chair):
    page = open_as(chair, chair.url("results-publish"))
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    Job.objects.all().delete()
    expect(page.get_by_role("alert")).to_contain_text("no longer there")
    expect(page.get_by_role("progressbar")).to_have_count(0)
