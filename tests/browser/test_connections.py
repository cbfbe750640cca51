from playwright.sync_api import expect

from surveyapp.models import Job
from tests.cast import run_jobs
from tests.hotcrp_stand_in import TOKEN
from tests.imports.test_submissions import review, submitted
from tests.stand_ins import pdf_titled


def test_a_chair_connects_syncs_and_sends(open_as, violations, chair, first, second, site):
    site.add(3, pdf=pdf_titled("Moats for Heaps"), conflicts=["pc1@example.org"])
    site.add(12)
    page = open_as(chair, chair.url("hotcrp"))

    def press_twice_and_wait(name):
        before = Job.objects.filter(kind__startswith="hotcrp").count()
        page.get_by_role("button", name=name, exact=True).dblclick()
        expect(page.get_by_role("progressbar")).to_be_visible()
        assert Job.objects.filter(kind__startswith="hotcrp").count() == before + 1
        run_jobs()
        expect(page.get_by_role("progressbar")).to_be_hidden()
        page.wait_for_load_state()

    page.get_by_label("Address of the site").fill(site.url)
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_label("Venue").fill("Conf")
    page.get_by_label("Year").fill("2026")
    press_twice_and_wait("Connect and preview")
    expect(page.get_by_text("Nothing is stored yet.")).to_be_visible()
    assert not chair.survey.papers.exists()
    press_twice_and_wait("Sync")
    assert submitted(3).document

    review(chair, submitted(3), first, second, A1="flawed")
    page.get_by_role("link", name="Back to the connection").click()
    expect(page.get_by_text("Last synced")).to_be_visible()
    assert TOKEN not in page.content()
    assert violations(page) == []
    press_twice_and_wait("Make a dry run")
    expect(page.get_by_text("~~highflaws#1")).to_be_visible()
    assert site.writes == []
    press_twice_and_wait("Send to HotCRP")
    expect(page.get_by_text("Sent, without notifications.")).to_be_visible()
    assert (site.tags, len(site.comments)) == ({(3, "~~flaws"): "1", (3, "~~highflaws"): "1"}, 1)
