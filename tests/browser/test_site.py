from playwright.sync_api import expect

from surveyapp.models import Job


def test_a_manager_makes_a_reset_link_and_disables_an_account(open_as, violations, chair, first):
    Job.objects.create(member=chair.member, kind="export", state="failed", cause="fault")
    manager, owner = open_as(chair, "/"), open_as(first, "/")
    manager.on("dialog", lambda dialog: dialog.accept())
    manager.get_by_text("Chair Person").first.click()
    manager.get_by_role("link", name="Manage the site").click()
    manager.get_by_role("link", name="First Reader").click()
    manager.get_by_role("button", name="Make a reset link").click()
    expect(manager.get_by_label("Give this link to First Reader alone")).not_to_be_empty()
    assert violations(manager) == []

    owner.reload()
    owner.get_by_role("link", name="See who did").click()
    expect(owner.get_by_role("table")).to_contain_text("Chair Person made a link")
    owner.get_by_role("button", name="I have seen this").click()
    expect(owner.get_by_role("heading", name="My work")).to_be_visible()
    expect(owner.get_by_role("link", name="See who did")).to_have_count(0)

    manager.get_by_role("button", name="Disable").click()
    expect(manager.get_by_text("The account is disabled.")).to_be_visible()
    owner.reload()
    expect(owner.get_by_role("heading", name="Sign in")).to_be_visible()
    for path in ("/site/", "/site/surveys/", "/site/jobs/"):
        manager.goto(path)
        assert violations(manager) == []
