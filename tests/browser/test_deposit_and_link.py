import zipfile
from urllib.parse import urlsplit

from playwright.sync_api import expect

from surveyapp.actions.results import publishing
from tests.cast import run_jobs
from tests.exports.test_exporting import finish


def test_a_chair_makes_a_deposit_and_a_public_link(chair, open_as, violations, browser, live_server):
    finish(chair.member, 6)
    page = open_as(chair, chair.url("exports"))
    page.get_by_label("Authors").fill("Ana Ruiz\nBo Lind")
    page.get_by_label("Licence").fill("CC-BY-4.0")
    page.get_by_label("Named").check()
    assert violations(page) == []
    page.get_by_role("button", name="Make the deposit").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    page.get_by_label("says which paper has which flaw").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download named-deposit.zip").click()
    assert b"Title 1,2015,Big,,final,flawed" in zipfile.ZipFile(download.value.path()).read("ratings.csv")

    publishing.publish(chair.member)
    page.goto(live_server.url + chair.url("results-publish"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Make a public link").click()
    link = live_server.url + urlsplit(page.get_by_label("Public link").input_value()).path
    assert violations(page) == []
    with browser.new_context() as signed_out:
        stranger = signed_out.new_page()
        stranger.goto(link)
        expect(stranger.get_by_role("heading", name="A made-up study")).to_be_visible()
        page.get_by_role("button", name="Revoke the link").click()
        expect(page.get_by_text("The report has none")).to_be_visible()
        assert stranger.reload().status == 404
