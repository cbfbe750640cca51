from playwright.sync_api import expect

from surveyapp.actions.accounts import links
from surveyapp.models import Survey
from tests.signing_in import app_code, running_provider


def test_a_newcomer_joins_through_the_provider_and_sets_up_a_second_factor(
    open_as, survey, settings, monkeypatch, violations
):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    Survey.objects.update(require_second_factor=True)
    link = links.issue_link(survey.members.create(name="Invited", role="reviewer"))
    page = open_as()
    # The provider's own page links to a style sheet elsewhere.
    page.route(lambda url: not url.startswith("http://localhost"), lambda route: route.abort())

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def pass_the_provider():
        page.locator("input[name=sub]").fill("nova")
        press("Authorize")

    with running_provider() as provider:
        settings.OIDC = provider.settings
        provider.knows("nova", name="Nova Reader", email="nova@example.org")
        page.goto(link)
        press("Continue with Example University")
        pass_the_provider()
        press("Create my account")
        page.get_by_role("link", name="Set it up").click()
        key = page.get_by_label("Or type this key into the app").input_value()
        assert violations(page) == []
        page.get_by_label("Code", exact=True).fill(app_code(key))
        press("Turn it on")
        recovery = page.locator("#codes").inner_text().split()

        page.context.clear_cookies()
        page.goto("/surveys/study/work/")
        press("Sign in with Example University")
        pass_the_provider()
        page.get_by_label("Code", exact=True).fill(recovery[0])
        press("Sign in")
        expect(page).to_have_url("/surveys/study/work/")
        expect(page.get_by_role("navigation", name="Survey")).to_be_visible()
