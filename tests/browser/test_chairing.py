from playwright.sync_api import expect

from tests.cast import PASSWORD, add_paper


def test_a_chair_sets_up_a_team_and_deals_with_a_conflict(transactional_db, chair, survey, open_as, violations):
    papers = [add_paper(survey, f"Made-up Paper {number}") for number in range(3)]
    page = open_as(chair, chair.url("overview"))
    page.on("dialog", lambda dialog: dialog.accept())
    found = violations(page)

    page.get_by_role("link", name="Invite reviewers").click()
    page.get_by_label("People").fill("Name\tEmail\nAda <ada@example.org>\nBo <bo@example.org>\nCy\ngus.example.org")
    page.get_by_role("button", name="Check the list").click()
    expect(page.get_by_text("Looks like a heading")).to_be_visible()
    found += violations(page)
    page.get_by_role("button", name="Invite").click()
    ada = open_as(None, page.get_by_label("Link for Ada").input_value())
    found += violations(page)
    page.get_by_role("link", name="Continue").click()
    page.get_by_role("link", name="Preview").click()
    expect(page.get_by_text("this fills 6 seats on 3 papers")).to_be_visible()
    page.get_by_role("button", name="Assign reviewers").click()
    expect(page.get_by_text("3 reviewers have papers to read, but have not joined")).to_be_visible()
    found += violations(page)

    ada.get_by_label("Password").fill(PASSWORD)
    ada.get_by_label("Password").press("Enter")
    expect(ada.get_by_text("You have read 0 of your 2 papers")).to_be_visible()

    page.get_by_role("link", name="Ada", exact=True).click()
    page.get_by_role("link", name=papers[0].title).click()
    page.get_by_label("Member with a conflict").select_option(label="Ada")
    page.get_by_role("button", name="Record a conflict").click()
    page.get_by_label("Reviewer for the 1st seat").select_option(label="Cy (2 papers)")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text("Cy has the seat now")).to_be_visible()
    found += violations(page)
    ada.reload()
    expect(ada.get_by_text("You have read 0 of your 1 paper")).to_be_visible()

    page.get_by_role("link", name="Cy", exact=True).click()
    page.get_by_label("Successor").select_option(label="Ada")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Ada has a conflict")).to_be_visible()
    found += violations(page)
    page.get_by_role("button", name="Replace Cy").click()
    expect(page.get_by_text("Cy has no papers")).to_be_visible()
    assert found == []


def test_the_top_bar_fits_long_names(open_as, survey, chair):
    survey.name, survey.synthetic = "A survey with a long name, " * 4, True
    survey.save()
    chair.user.name = "A Chair With A Long Name " * 3
    chair.user.save()
    for width, rows in ((1440, 1), (1280, 1), (1024, 2), (375, 2)):
        page = open_as(chair, chair.url("settings"), viewport={"width": width, "height": 800})
        expect(page.locator(".stage summary", has_text="Share")).to_be_in_viewport(ratio=0.9)
        assert page.locator(".top").bounding_box()["height"] <= 48 * rows
        assert page.evaluate("document.documentElement.scrollWidth") == width
