from playwright.sync_api import expect


def test_a_new_token_works_in_the_reference_which_needs_no_other_site(open_as, violations, chair, live_server):
    page = open_as(chair, "/")
    page.get_by_text("Chair Person").first.click()
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("Name").fill("Notebook")
    page.get_by_role("button", name="Make a token").click()
    secret = page.get_by_label("Your new token").input_value()
    assert violations(page) == []

    page, asked = open_as(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux").get_by_role("textbox").last.fill(secret)
    page.locator(".modal-ux").get_by_role("button", name="Apply credentials").last.click()
    page.locator(".modal-ux").get_by_role("button", name="Close").last.click()
    page.get_by_text("Whose token this is").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("chair.person@example.org")
    page.get_by_text("The live results", exact=True).click()
    page.get_by_text("What to group the papers by").wait_for()
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
