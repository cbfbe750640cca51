"""A survey with one reviewer for each paper, and a share read twice."""

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp.imports.references import importing
from surveyapp.models import Membership, Review
from tests.cast import Person, add_person, run_jobs

PAPERS = "title,year\n" + "".join(f"Made-up paper {name},2015\n" for name in "ABCD")


def read(page, person, review, keys=""):
    page.goto(person.url("review", review))
    expect(page.locator("[data-left]")).to_have_text("22 left")
    page.keyboard.type(keys.ljust(22, "1"))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text(f"Submitted “{review.paper.title}”")).to_be_visible()


def test_one_reviewer_with_a_share_read_twice(transactional_db, chair, open_as, violations):
    page = open_as(chair, "/new-survey/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Name", exact=True).fill("Mostly once")
    page.get_by_label("One, with a random share").check()
    page.get_by_label("the share read twice").fill("25")
    page.get_by_role("button", name="Create survey").click()
    expect(page.get_by_text("Give every paper a reviewer")).to_be_visible()
    chair = Person(Membership.objects.get(user=chair.user, survey__slug="mostly-once"))
    people = {person.member: person for person in (add_person(chair.survey, name) for name in ("Ann", "Ben"))}
    importing.start(chair.member, ContentFile(PAPERS.encode(), name="papers.csv"))
    run_jobs()
    page.reload()
    expect(page.get_by_text("1 of them is drawn to be read twice")).to_be_visible()
    page.get_by_role("button", name="Assign reviewers").click()
    expect(page.get_by_text("Filled 5 seats on 4 papers.")).to_be_visible()

    pages = {member: open_as(person) for member, person in people.items()}
    single = Review.objects.filter(paper__seats=1).first()
    for review in (single, *Review.objects.filter(paper__seats=2)):
        read(pages[review.reviewer], people[review.reviewer], review, str(review.seat))
    page.goto(chair.url("overview"))
    expect(page.get_by_role("link", name="1 Final")).to_be_visible()
    expect(page.get_by_role("link", name="1 In dispute")).to_be_visible()

    (other,) = people.keys() - {single.reviewer}
    page.goto(chair.url("paper-seats", single.paper))
    page.get_by_label("Second reviewer").select_option(str(other.pk))
    page.get_by_role("button", name="Add a second reviewer").click()
    expect(page.get_by_role("button", name="Call off the second reading")).to_be_visible()
    read(pages[other], people[other], people[other].review_of(single.paper))
    assert set(single.paper.outcomes.current().values_list("how", flat=True)) == {"agreed"}

    page.goto(chair.url("settings"))
    page.get_by_role("link", name="Change…").click()
    page.get_by_label("Two, blind to each other").check()
    page.get_by_label("Send every dispute straight").check()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("2 papers will get a second seat")).to_be_visible()
    expect(page.get_by_text("1 open dispute will go to an arbiter")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="Change the design").click()
    expect(page.get_by_text("this fills 2 seats on 2 papers")).to_be_visible()
