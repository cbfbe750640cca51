"""The whole job, as new users meet it: a real server with its own Celery worker, and nothing but the browser."""

import contextlib
import csv
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.cast import PASSWORD
from tests.processes.servers import Instance

PAPERS = "title,year\n" + "".join(f"Made-up paper {name},{2010 + 5 * (n % 2)}\n" for n, name in enumerate("ABCDE"))


@pytest.fixture
def first_link(tmp_path):
    with contextlib.closing(Instance(tmp_path)) as instance:
        server = instance.serve()
        yield server.wait_until(lambda: re.search(r"http://\S+/join/\S+", server.log), "it printed a link")[0]


def join(browser, link, name):
    page = browser.new_context().new_page()
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("E-mail address").fill(f"{name.lower()}@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    return page


def press(page, *names):
    for name in names:
        page.get_by_role("main").locator("a, button").filter(has_text=name).first.click()


def flawed_in_2010(title):
    return "2" if title[-1] in "ACE" else "1"


def review_all(page, keys_for):
    press(page, "Review next paper")
    read = []
    for _ in range(6):
        title = page.get_by_role("heading", level=1)
        expect(page.locator("[data-left]")).to_have_text("22 left")
        page.wait_for_load_state()
        read.append(title.inner_text())
        page.keyboard.type(keys_for(read[-1]).ljust(22, "1"))
        page.keyboard.press("Control+Enter")
        expect(title).not_to_have_text(read[-1])
    assert len(set(read)) == 6


def test_from_papers_to_an_anonymized_export(browser, first_link):
    chair = join(browser, first_link, "Chair")
    press(chair, "New survey")
    chair.get_by_label("Name").fill("Made-up study")
    press(chair, "Create survey")
    chair.wait_for_url("**/surveys/made-up-study/")
    overview = chair.url

    press(chair, "Add a paper")
    chair.get_by_label("Title").fill("One more, entered by form")
    chair.get_by_label("Year").fill("2015")
    press(chair, "Add the paper")
    chair.get_by_role("link", name="Overview").click()
    press(chair, "Import papers")
    chair.locator("[type=file]").set_input_files({"name": "p.csv", "mimeType": "text/csv", "buffer": PAPERS.encode()})
    press(chair, "Preview", "Import 5 papers", "See the papers")
    chair.goto(overview)
    press(chair, "Invite reviewers")
    chair.get_by_label("People").fill("Ada\nBo")
    press(chair, "Check the list", "Invite those ticked")
    links = {name: chair.get_by_label(f"Link for {name}").input_value() for name in ("Ada", "Bo")}
    press(chair, "Continue", "Assign reviewers")

    ada, bo = (join(browser, link, name) for name, link in links.items())
    review_all(ada, lambda title: flawed_in_2010(title) + ("2" if title.endswith("form") else "1"))
    review_all(bo, flawed_in_2010)

    for page in (ada, bo):
        page.goto(overview)
        press(page, "Reconcile")
    ada.get_by_role("textbox", name="Reason").fill("Half the suite is missing")
    ada.get_by_role("button", name="Flawed").click()
    expect(bo.get_by_text("Half the suite is missing")).to_be_visible()
    press(bo, "Accept Flawed")
    expect(ada.get_by_text("No dispute is left")).to_be_visible()

    chair.get_by_role("link", name="Results", exact=True).click()
    cells = chair.locator("#counts tbody tr", has_text="A1").get_by_role("cell")
    # SciPy's chi2_contingency([[3, 0], [0, 3]]) gives p = 0.1025.
    expect(cells).to_contain_text(["3", "3 (100%)", "0 (0%)", "3", "0 (0%)", "0 (0%)", "Yates", "0.102"])
    histograms = chair.get_by_role("img", name=re.compile("per paper", re.I))
    expect(histograms).to_have_count(2)

    chair.locator(".stage summary", has_text="Share").click()
    chair.get_by_role("link", name="Exports").click()
    press(chair, "Export anonymized")
    expect(chair.get_by_role("heading", name="Risk report")).to_be_visible()
    for box in chair.get_by_role("checkbox").all():
        box.check()
    with chair.expect_download() as download:
        press(chair, "Download")
    ratings = zipfile.ZipFile(download.value.path()).read("ratings.csv").decode()
    finals = [row for row in csv.DictReader(io.StringIO(ratings)) if row["reviewer"] == "final"]
    assert [sum(row[code] == "flawed" for row in finals) for code in ("A1", "A2", "A3")] == [3, 1, 0]
    assert len(finals) == 6
    assert not re.search("Made-up paper|by form|Ada", ratings)
    for page in (chair, ada, bo):
        page.context.close()
