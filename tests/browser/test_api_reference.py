from playwright.sync_api import expect

from surveyapp.models import Job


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


def test_prefilled_requests_succeed_as_they_are(open_as, chair):
    page = open_as(chair, "/api/v1/docs/")

    def execute(operation, file=None):
        block = page.locator(f".opblock[id$='-{operation}']")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        if file:
            block.locator("input[type=file]").set_input_files(file)
            expect(block.get_by_role("button", name="Reset")).to_be_visible()
        with page.expect_response(lambda response: "/api/v1/surveys/" in response.url) as answered:
            block.get_by_role("button", name="Execute").click()
        assert answered.value.ok, answered.value.text()
        return answered.value.json()

    execute("create_survey")
    execute("add_paper")
    job = execute("import_papers", {"name": "papers.csv", "mimeType": "text/csv", "buffer": b"title\nAlder\n"})
    params = Job.objects.get(pk=job["id"]).params
    assert (params["year"], params["venue"]) == (None, "")
    assert execute("list_papers")["count"] == 1
    execute("start_export")
