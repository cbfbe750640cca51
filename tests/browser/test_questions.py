"""Answering and reconciling every kind of criterion. The steps take pages, so that a longer story can use them."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.formats.checklist_toml import EMPTY, built_in
from surveyapp.pdf.typeset import assemble
from surveyapp.queries.checklists.current import checklist_of
from tests import questions
from tests.checklist_pages import write_the_checklist
from tests.questions import QUESTIONS, outcomes_of
from tests.review_page import card, drag, expect_current, expect_saved, give_pdf, review_url, row, stored, word

SUITES = ("SPEC 2006", "SPEC 2017", "PARSEC", "Splash", "Octane", "Kraken", "DaCapo", "NAS", "Rodinia", "Phoronix")
LONG_LISTS = Checklist(
    "Long lists",
    (
        CriterionSpec("main", "Main suite", kind="choice", options=SUITES, other=True),
        CriterionSpec("all", "All suites", kind="choices", options=SUITES, other=True),
        replace(QUESTIONS.criteria[3], asked_if=None),
    ),
)


@pytest.fixture
def checklist():
    return QUESTIONS


def expect_left(page, text):
    expect(page.locator("[data-left]")).to_contain_text(text)


def submit(page):
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Submitted “")).to_be_visible()


def answer_with_the_gate_open(page):
    expect(row(page, "suites")).to_be_hidden()
    expect_left(page, "3 left")
    page.keyboard.type("1")
    expect_current(page, "suites")
    expect_left(page, "4 left")
    page.keyboard.type("1233wNginx")
    page.keyboard.type("\n")
    expect_current(page, "subset")
    page.keyboard.type("205.0 %\n1Just one machine")
    submit(page)


def answer_with_the_gate_closed(page):
    page.keyboard.type("wOnly a proof\n")
    expect_current(page, "platform")
    page.keyboard.type("1No numbers")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("at all\n")
    expect_left(page, "All answered")
    submit(page)


def settle_the_gate_as_open(asked, not_asked):
    """Both pages are the paper's reconciling page. The second ends on its review."""
    expect(card(asked, "eval")).to_contain_text("These wait on eval: suites Benchmark suites;")
    asked.keyboard.type("1")
    expect(card(not_asked, "eval").get_by_role("button", name="Accept Measured")).to_be_visible()
    not_asked.keyboard.type("a")
    expect(not_asked.get_by_role("link", name="Answer now")).to_be_visible()
    expect(asked.get_by_text("Whoever was not asked answers now")).to_be_visible()
    assert "Nginx" not in not_asked.content()
    not_asked.keyboard.press("Control+Enter")


def answer_what_the_gate_opened(page):
    expect(page.get_by_text("was settled as Measured")).to_be_visible()
    expect(page.get_by_text("changed in meaning")).to_have_count(0)
    assert "Nginx" not in page.content()
    page.keyboard.type("13\n27\n")
    submit(page)


def settle_what_the_gate_opened(proposing, accepting):
    """`proposing` has been open since before the gate was settled."""
    expect(card(proposing, "suites").locator(".one-sided .answer")).to_have_text(["PARSEC", "Other: Nginx", "Own"])
    proposing.keyboard.type("j4")
    proposing.keyboard.type("nThe mean of both tables")
    proposing.keyboard.press("Escape")
    proposing.keyboard.type("o6,0")
    proposing.keyboard.type("\n")
    expect(card(accepting, "overhead").get_by_role("button", name="Accept 6%")).to_be_visible()
    accepting.keyboard.type("aa")
    expect(accepting.get_by_text("No dispute is left")).to_be_visible()


@pytest.mark.parametrize("checklist", [built_in(EMPTY)], ids=["from_nothing"])
def test_a_chair_writes_a_gate_on_which_two_reviewers_differ(open_as, chair, first, second, paper, violations):
    write_the_checklist(open_as(chair, chair.url("checklist")), violations)
    chair.survey.refresh_from_db()
    assert replace(checklist_of(chair.survey), name=QUESTIONS.name) == QUESTIONS

    one, other = (open_as(person, review_url(person, paper)) for person in (first, second))
    answer_with_the_gate_open(one)
    answer_with_the_gate_closed(other)
    assert stored(first, paper)["suites"] == "SPEC; PARSEC; other: Nginx"
    for page in (one, other):
        page.goto(first.url("reconcile", paper))
    settle_the_gate_as_open(one, other)
    answer_what_the_gate_opened(other)
    other.goto(second.url("reconcile", paper))
    assert violations(other) == []
    settle_what_the_gate_opened(one, other)
    assert outcomes_of(paper) == {
        "eval": "Measured",
        "suites": "SPEC",
        "subset": "flawed",
        "overhead": "6",
        "platform": "correct",
        "remark": "Just one machine\n\nNo numbers\nat all",
    }
    one.goto(first.url("paper", paper))
    one.get_by_role("link", name="remark").click()
    expect(card(one, "remark").locator(".side blockquote")).to_have_text(["Just one machine", "No numbers at all"])


def test_gates_follow_offline_and_a_refused_number_stays_in_view(open_as, first, paper, violations):
    page = open_as(first, review_url(first, paper))
    page.wait_for_load_state()
    page.context.set_offline(True)
    page.keyboard.type("11")
    expect(row(page, "subset")).to_be_visible()
    page.keyboard.type("\n11,500\n")
    page.context.set_offline(False)
    expect(row(page, "overhead")).to_contain_text("could be 1500 or 1.500")
    expect_left(page, "overhead")
    assert violations(page) == []

    page.keyboard.type("kkkk3")
    expect(row(page, "subset")).to_be_hidden()
    row(page, "overhead").get_by_role("button", name="Discard my change").click()
    expect(row(page, "overhead")).to_be_hidden()
    expect_left(page, "2 left: platform, remark")
    page.keyboard.type("j")
    expect_current(page, "platform")
    expect_saved(page)
    assert stored(first, paper) == {"eval": "None", "suites": "SPEC", "subset": "correct"}


@pytest.mark.parametrize("checklist", [LONG_LISTS])
def test_long_lists_filter_and_a_number_comes_from_the_paper(open_as, first, paper):
    give_pdf(first, paper, assemble(["BT /Times-Roman 10 Tf 72 700 Td (Table 3 shows 12.50% overhead) Tj ET\n"]))
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("spec 2")
    expect(row(page, "main").get_by_role("radio")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    page.keyboard.type("\nphor\nnas\nRedis\n\n")
    expect_current(page, "overhead")
    drag(page, word(page, "Table"), word(page, "overhead"))
    page.keyboard.press("t")
    expect(row(page, "overhead").get_by_label("Number for overhead")).to_have_value("12.5")
    expect_saved(page)
    assert stored(first, paper) == {"main": "SPEC 2017", "all": "NAS; Phoronix; other: Redis", "overhead": "12.5"}
    assert stored(first, paper, "evidence")["overhead"][0]["text"] == "Table 3 shows 12.50% overhead"

    versions = stored(first, paper, "version")
    page.reload()
    page.keyboard.type("jjx")
    expect_saved(page)
    assert stored(first, paper, "version") == versions | {"overhead": versions["overhead"] + 1}
    assert stored(first, paper)["overhead"] == "not reported"


def test_every_kind_is_a_plain_form_without_javascript(open_as, first, second, paper):
    questions.submit(second, paper, suites="Own")
    page = open_as(first, review_url(first, paper), java_script_enabled=False)
    for name in ("Measured", "PARSEC", "Not reported"):
        page.get_by_label(name, exact=True).check()
    page.get_by_label("Other answer to suites").fill("Nginx")
    row(page, "platform").get_by_role("radio", name="Correct").check()
    page.get_by_label("Answer to remark").fill("Fine")
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="compare them").click()
    assert stored(first, paper)["suites"] == "PARSEC; other: Nginx"
    card(page, "overhead").get_by_text("Another answer").click()
    card(page, "overhead").get_by_label("Number for overhead").fill("5")
    card(page, "overhead").get_by_role("button", name="Propose this answer").click()
    expect(card(page, "overhead")).to_contain_text("You proposed 5%")


def test_a_refused_number_can_be_corrected_behind_a_closed_gate(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("12\n1,200\n")
    expect(row(page, "overhead")).to_contain_text("could be 1200 or 1.200")
    row(page, "eval").locator(".title").click()
    page.keyboard.type("3")
    number = row(page, "overhead").get_by_label("Number for overhead")
    row(page, "overhead").locator(".title").click()
    number.select_text()
    page.keyboard.type("1200\n")
    expect(row(page, "overhead")).to_be_hidden()
    expect_saved(page)
    assert stored(first, paper) == {"eval": "None", "suites": "PARSEC", "overhead": "1200"}


def test_a_page_that_does_not_know_what_its_write_in_now_opens_offers_to_reload(open_as, chair, first, paper):
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("wA cost model\n1Fine\n")
    expect_left(page, "All answered")
    chair.survey.criteria.filter(code="eval").update(adopted={"a cost model": "Simulated"})
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit-message")).to_contain_text("Answer suites before you submit.")
    page.get_by_role("button", name="Reload the page").click()
    expect(row(page, "suites")).to_be_visible()
