"""What the evidence finder learns in a survey, and what it must not. All papers are made up."""

import pytest
from django.core.files.base import ContentFile

from surveyapp import access
from surveyapp.actions import pointers, reviews
from surveyapp.actions.checklists import calibrations, editing
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys import lifecycle
from surveyapp.models import Conflict, Criterion, Pointers, Review
from surveyapp.pdf.typeset import typeset
from surveyapp.queries import quotes
from tests import questions
from tests.cast import add_paper, add_person, run_jobs, words_of

QUOTE = "Whiskers mark quartiles across thirty launches, says our secret-heron."
EVIDENCE = [{"kind": "quote", "page": 1, "text": QUOTE}]
TARGET = "Every whisker spans one quartile, taken over eleven launches."


def attach(chair, paper, text):
    documents.attach(chair.member, paper, ContentFile(typeset(text), name="paper.pdf"))
    run_jobs()
    return paper


def tools(person, paper):
    return person.get("review-tools", person.review_of(paper)).text


def criterion(code="B4"):
    return Criterion.objects.get(code=code)


def reveal(paper, first, second):
    first.submit(paper, evidence=EVIDENCE)
    second.submit(paper)


def methods(chair):
    return words_of(chair.get("results-write-up"))


def save(person, review, code, label, **more):
    old = access.own_verdicts(person.member, review).filter(criterion__code=code).first()
    version = old.version if old else 0
    reviews.save_verdict(person.member, review.pk, criterion(code).pk, label=label, version=version, **more)


@pytest.fixture
def source(chair, paper):
    return attach(chair, paper, f"## Results\n\n{QUOTE}")


@pytest.fixture
def unopened(chair, survey, first, second):
    def unopened(*readers, **fields):
        title = f"Paper {survey.papers.count()}"
        return attach(chair, add_paper(survey, title, *(readers or (first, second)), **fields), TARGET)

    return unopened


def test_a_quote_teaches_only_once_revealed_and_never_shows(first, second, source, unopened):
    untaught = tools(first, unopened())
    assert TARGET not in untaught
    first.submit(source, evidence=EVIDENCE)
    second.answer(source, evidence=EVIDENCE)
    assert tools(first, unopened()) == tools(second, unopened()) == untaught
    second.submit(source, evidence=EVIDENCE)
    taught = tools(first, unopened())
    assert TARGET in taught
    assert "heron" not in taught
    assert list(Pointers.objects.get(document__paper=source).places.values()) == [["results", 0]]
    assert "heron" not in str(list(Pointers.objects.exclude(document__paper=source).values()))


@pytest.mark.parametrize("checklist", [questions.QUESTIONS])
@pytest.mark.parametrize(("gate", "teaches"), [("SPEC", True), ("Own", False)])
def test_a_quote_that_a_gate_hides_teaches_nothing(first, second, source, unopened, gate, teaches):
    untaught = tools(first, unopened())
    review = questions.answer(first, source)
    save(first, review, "subset", "correct", evidence=EVIDENCE)
    save(first, review, "suites", gate)
    reviews.submit(first.member, review)
    assert questions.submit(second, source, suites=gate)
    assert (tools(second, unopened()) != untaught) == teaches


def test_a_calibration_round_teaches_once_closed(chair, first, second, source, unopened):
    calibration = calibrations.start(chair.member, "Round", [source.pk])
    review = calibration.reviews.get(reviewer=first.member)
    for code in ("A1", "B4", "F1"):
        save(first, review, code, "correct", evidence=EVIDENCE)
    reviews.submit(first.member, review)
    assert TARGET not in tools(second, unopened())
    calibrations.close(chair.member, calibration)
    assert TARGET in tools(second, unopened())


def test_pointers_are_fixed_when_the_first_opens_the_paper(chair, first, second, source, unopened):
    opened, later = unopened(), unopened()
    seen = tools(first, opened)
    reveal(source, first, second)
    editing.edit_criterion(chair.member, criterion(), {"examples": [QUOTE]}, version=criterion().version)
    run_jobs()
    assert tools(second, opened) == seen
    assert TARGET in tools(second, later)


def test_no_version_of_a_paper_teaches_it_even_through_examples(chair, first, second, source, unopened):
    reveal(source, first, second)
    Criterion.objects.update(examples=[QUOTE])
    assert TARGET not in tools(first, unopened(follows=source))
    assert TARGET in tools(first, unopened())


def test_a_paper_teaches_nothing_to_a_reviewer_with_a_conflict_on_it(first, second, third, source, unopened):
    reveal(source, first, second)
    Conflict.objects.create(paper=source, member=third.member)
    assert TARGET not in tools(first, unopened(first, third))
    assert TARGET in tools(first, unopened())


def test_a_purge_removes_what_was_learned(chair, first, second, source, unopened):
    reveal(source, first, second)
    assert TARGET in tools(first, unopened())
    lifecycle.purge(chair.member, "study")
    assert not Pointers.objects.exists()
    assert TARGET not in tools(first, unopened())


def test_the_methods_paragraph_says_that_it_learned(chair, first, second, source, unopened):
    tools(first, source)
    reveal(source, first, second)
    assert "had learned" not in methods(chair)
    taught = unopened()
    tools(first, taught)
    reveal(taught, first, second)
    assert Review.objects.filter(pointers_learned=True).count() == 1
    assert "the search had learned" in methods(chair)


def test_a_chair_sees_how_often_revealed_quotes_were_pointers(chair, first, second, source):
    Criterion.objects.filter(code="B4").update(question="Are there whiskers?")
    tools(first, source)
    first.submit(source, evidence=EVIDENCE)
    before = words_of(chair.get("criterion-finder", criterion()))
    assert "heron" not in before
    assert "All criteria" not in before
    second.submit(source)
    after = words_of(chair.get("criterion-finder", criterion()))
    assert "B4: 1 of 1 quote" in after
    assert "All criteria: 1 of 3 quotes" in after
    assert first.get("criterion-finder", criterion()).status_code == 404


def test_a_chair_copies_a_quote_once(chair, first, second, source):
    reveal(source, first, second)
    (quote,) = quotes.offered(chair.member, criterion())
    for _ in range(2):
        chair.post("criterion-finder", criterion(), quote=quote.key)
    assert (criterion().examples, criterion().revision) == ([QUOTE], 1)


def test_a_paper_with_a_conflict_gives_no_examples(chair, survey, first, second, source):
    reveal(source, first, second)
    (quote,) = quotes.offered(chair.member, criterion())
    Conflict.objects.create(paper=source, member=add_person(survey, "Its Author").member)
    chair.post("criterion-finder", criterion(), quote=quote.key)
    page = chair.get("criterion-finder", criterion()).text
    assert "can no longer be copied" in page
    assert "heron" not in page
    assert criterion().examples == []


def test_a_paper_waits_its_turn_and_shows_no_pointers_until_they_are_fixed(first, second, source, unopened):
    reveal(source, first, second)
    paper = unopened()
    with pointers._searching:
        meanwhile = tools(first, paper)
    assert "data-waiting" in meanwhile
    assert TARGET not in meanwhile
    assert TARGET in tools(first, paper)
    with pointers._searching:
        assert TARGET in tools(second, paper)
