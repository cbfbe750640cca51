from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from surveyapp.actions import assignments
from surveyapp.actions.connections import turns
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts
from surveyapp.imports.submissions import syncing
from surveyapp.models import Conflict, Connection, Document, Event, Job, Membership, Paper, Review, SiteToken, User
from surveyapp.services.hotcrp import QUICK_INTERVAL, QUICK_REQUESTS, STEADY_INTERVAL
from tests.cast import add_paper, add_person, run_jobs, words_of
from tests.connections.steps import (
    ask_to_connect,
    confirm,
    connect,
    connection_of,
    latest,
    one_turn,
    outcome,
    start_sync,
    sync,
)
from tests.hotcrp_site import as_json, as_zip, submission
from tests.hotcrp_stand_in import refusal
from tests.imports.test_submissions import bring, stored_pdfs, submitted
from tests.stand_ins import pdf_titled

MOATS, SANDBOXES, REVISED = map(pdf_titled, ("Moats", "Sandboxes", "Revised"))


def everything_stored():
    tables = (Paper, Document, Conflict, Membership, Review, Event)
    return [list(table.objects.order_by("pk").values()) for table in tables], stored_pdfs()


@pytest.mark.slow
def test_a_sync_stores_what_its_preview_showed_and_then_only_what_changes(chair, first, second, site):
    site.add(3, MOATS, conflicts=["pc1@example.org"], topics=["Memory"], authors=[{"email": second.user.email}])
    site.add(12, SANDBOXES)
    site.add(13, conflicts=None)
    site.add(15, status="withdrawn")
    summary = "2 papers added, 0 already here. Skipped: 1 withdrawn and 1 that cannot be used.</p><p>2 PDFs attached."
    preview = connect(chair, site)
    assert summary in preview
    assert "HotCRP hid the conflicts of #13" in preview
    assert (Paper.objects.count(), site.asked("document")) == (0, [])
    assert summary in confirm(chair)
    assert submitted(3).document.file.read() == MOATS
    assert {each.member.email for each in submitted(3).conflicts.all()} == {"pc1@example.org", second.user.email}
    assert Membership.objects.get(email="pc1@example.org").name == "Made-up Member"

    assignments.assign(chair.member, submitted(12), first.member)
    site.add(3, MOATS, final=REVISED, status="accept", decision="Accepted")
    site.add(12, REVISED, conflicts=[first.user.email])
    before = everything_stored()
    chair.post("hotcrp-sync", connection_of(chair))
    changes = ["Decision: Accepted. New final PDF.", "New PDF. New conflict: First Reader. That ends 1 assignment."]
    preview = outcome(chair)
    assert everything_stored() == before
    done = confirm(chair)
    assert all(change in preview and change in done for change in changes)
    assert submitted(3).follow_up.document.file.read() == submitted(12).document.file.read() == REVISED
    assert not Review.objects.seated().exists()

    before = everything_stored()
    assert "0 PDFs attached" in sync(chair)
    assert (everything_stored(), len(site.asked("document")), site.writes) == (before, 4, [])


@pytest.mark.slow
def test_a_file_has_the_same_preview(chair):
    bring(chair, as_json(submission(3)))
    before = everything_stored()
    file = as_zip([submission(3, status="reject"), submission(12)], {(3, "submission"): MOATS})
    chair.post("hotcrp-import", file=ContentFile(file, "conf.zip"), venue="Conf", year=2026, preview="")
    preview = outcome(chair)
    assert "Decision: Rejected. New PDF." in preview
    assert "1 paper added, 1 already here, of which 1 updated.</p><p>1 PDF attached." in preview
    assert everything_stored() == before
    confirm(chair)
    assert (submitted(3).decision, submitted(3).document.file.read(), Paper.objects.count()) == ("Rejected", MOATS, 2)


def preview_file(chair, file):
    chair.post("hotcrp-import", file=ContentFile(file, "conf.zip"), venue="Conf", year=2026, finals="on", preview="")
    return outcome(chair)


def test_a_stale_preview_of_a_file_gives_a_new_one(chair, first):
    bring(chair, as_json(submission(3)))
    file = as_zip([submission(3, pc_conflicts={first.user.email: True}), submission(12)], {(12, "submission"): MOATS})
    assert "That ends" not in preview_file(chair, file)
    assignments.assign(chair.member, submitted(3), first.member)
    before = everything_stored()
    fresh = confirm(chair)
    assert "changed after the last preview" in fresh
    assert "That ends 1 assignment." in fresh
    assert everything_stored() == before
    assert "changed after" not in confirm(chair)
    assert (submitted(12).document.file.read(), Review.objects.seated().count()) == (MOATS, 0)


def test_a_pdf_that_is_no_longer_new_makes_a_preview_stale(chair):
    bring(chair, as_json(submission(3)))
    assert "1 PDF attached" in preview_file(chair, as_zip([submission(3)], {(3, "submission"): MOATS}))
    documents.attach(chair.member, submitted(3), ContentFile(REVISED, "by-hand.pdf"))
    fresh = confirm(chair)
    assert "changed after the last preview" in fresh
    assert "attached another by hand" in fresh


def test_neither_a_damaged_pdf_nor_other_work_makes_a_preview_stale(chair, survey, first):
    papers = [submission(3, status="accept"), submission(12, status="accept", pc_conflicts={chair.user.email: True})]
    papers[0]["pc_conflicts"] = {}
    preview_file(chair, as_zip(papers, {(3, "submission"): MOATS, (3, "final"): b"no PDF", (12, "final"): REVISED}))
    add_paper(survey, "Nothing to Do with It", first)
    done = confirm(chair)
    assert "changed after" not in done
    assert "The final PDF of #3 is not attached" in done
    assert submitted(3).document.file.read() == MOATS


def test_a_stale_preview_of_a_sync_gives_a_new_one(chair, site):
    site.add(3, MOATS)
    connect(chair, site)
    site.add(12, SANDBOXES)
    fresh = confirm(chair)
    assert "changed after the last preview" in fresh
    assert "2 papers added" in fresh
    assert (Paper.objects.count(), site.asked("document")) == (0, [])
    confirm(chair)
    assert Document.objects.count() == 2


@pytest.mark.slow
def test_a_pdf_under_review_is_not_fetched_and_bad_ones_do_not_stop_the_rest(chair, first, site):
    site.add(3, MOATS)
    connect(chair, site)
    confirm(chair)
    assignments.assign(chair.member, submitted(3), first.member)
    first.answer(submitted(3))
    for pid, pdf in {3: REVISED, 4: b"no PDF", 5: REVISED, 6: REVISED, 12: SANDBOXES}.items():
        site.add(pid, pdf)
    del site.pdfs[5, "submission"]
    site.spoil("document.p=6", (500, {}, b""))
    page = sync(chair)
    assert "It has changed, but reviewing has begun" in page
    assert all(f"PDF of #{pid} is not attached" in page for pid in (4, 5, 6))
    assert len(site.asked("p=3&")) == 1
    assert set(Document.objects.values_list("paper__submission_id", flat=True)) == {"3", "12"}


def test_it_waits_out_a_429_and_a_dropped_connection_and_fetches_nothing_twice(chair, site):
    site.add(3, MOATS)
    site.add(12, SANDBOXES)
    connect(chair, site)
    site.hurries = False
    site.spoil("p=12", (429, {"Retry-After": "600"}, b""))
    site.spoil("p=12", "drop")
    start_sync(chair)
    job = one_turn(chair)
    assert job.due_at > timezone.now() + timedelta(minutes=9)
    assert "asks for a pause of 10 minutes" in job.status
    heard = len(site.heard)
    site.clock.sleep(500)
    assert (one_turn(chair).finished, len(site.heard), Document.objects.count()) == (False, heard, 1)
    site.clock.sleep(101)
    assert "broke off" in one_turn(chair).status
    site.hurries = True
    assert "2 PDFs attached" in outcome(chair)
    assert [len(site.asked(request)) for request in ("papers", "p=3&", "p=12&")] == [2, 1, 3]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("drop", "It was tried 4 times"),
        ((429, {"Retry-After": "60"}, b""), "Try again later"),
        (refusal(401, "<0>Unauthorized"), "does not take the token"),
    ],
)
@pytest.mark.slow
def test_after_a_lasting_fault_the_next_sync_goes_on(chair, site, fault, reason):
    connect(chair, site)
    confirm(chair)
    site.add(3, MOATS)
    site.add(12, SANDBOXES)
    site.spoil("p=12", fault, times=9)
    page = sync(chair)
    assert reason in page
    assert "fetched so far are stored" in page
    site.faults.clear()
    assert "1 PDF attached" in sync(chair)
    assert Document.objects.count() == 2


def test_a_job_keeps_to_both_of_the_rates(chair, site):
    assert 60 / QUICK_INTERVAL < 250
    assert QUICK_REQUESTS + 3600 / STEADY_INTERVAL <= 5000
    waits = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("surveyapp.services.pace.Pace.take_turn", lambda _, target, interval: waits.append(interval))
        patch.setattr("surveyapp.services.hotcrp.QUICK_REQUESTS", 2)
        site.spoil("papers", "drop")
        connect(chair, site)
    assert waits == [QUICK_INTERVAL] * 2 + [STEADY_INTERVAL] * 3


@pytest.mark.parametrize(
    ("roles", "withheld", "reason"),
    [
        (["pc"], [3], "cannot see the conflicts of 1 of 3 papers"),
        (["chair", "pc"], [3, 12], "cannot see the conflicts of 2 of 3 papers"),
        (["author"], [], "not on the committee"),
    ],
)
def test_a_token_that_cannot_see_conflicts_is_refused_and_not_kept(chair, site, roles, withheld, reason):
    site.roles = roles
    for pid in (3, 12, 14):
        site.add(pid, conflicts=None if pid in withheld else [])
    assert reason in connect(chair, site)
    assert chair.post("hotcrp-job", latest(chair)).status_code == 400
    assert (Paper.objects.count(), SiteToken.objects.count()) == (0, 0)


@pytest.mark.parametrize("address", ["chair.person@example.org", "at.hotcrp@example.org"])
@pytest.mark.slow
def test_the_chairs_conflicts_bind_the_sync_under_either_address(chair, first, site, address):
    site.email = address
    site.add(3)
    site.add(12)
    connect(chair, site)
    confirm(chair)
    site.add(3, MOATS, conflicts=[address], decision="Heron")
    site.add(12, decision="Egret")
    page = sync(chair)
    assert ("You get a conflict on it" in page, "Heron" in page, "Egret" in page) == (True, False, True)
    assert chair.get("paper", submitted(3)).status_code == 404
    conflicts.declare(chair.member, submitted(12))
    assert "Egret" not in outcome(chair)

    site.add(3, REVISED, conflicts=[address, first.user.email], decision="Ibis")
    assert "First Reader" not in sync(chair)
    assert (submitted(3).decision, submitted(3).document.file.read()) == ("Heron", MOATS)
    assert submitted(3).conflicts.filter(member=first.member).exists()


@pytest.mark.parametrize("how", ["demoted", "removed", "disabled", "stopped", "disconnected", "closed"])
@pytest.mark.slow
def test_a_running_sync_ends_with_its_chairs_rights(chair, site, how, monkeypatch):
    site.add(3, MOATS)
    site.add(12, SANDBOXES)
    connect(chair, site)
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    start_sync(chair)
    one_turn(chair)
    member = Membership.objects.filter(pk=chair.member.pk)
    {
        "demoted": lambda: member.update(role="reviewer"),
        "removed": lambda: member.update(removed_at=timezone.now()),
        "disabled": lambda: User.objects.update(is_active=False),
        "stopped": lambda: chair.post("hotcrp-stop", connection_of(chair)),
        "disconnected": lambda: chair.post("hotcrp-disconnect", connection_of(chair)),
        "closed": lambda: lifecycle.close(chair.member),
    }[how]()
    run_jobs()
    assert (latest(chair).state, Document.objects.count(), site.asked("p=12")) == ("failed", 1, [])
    syncing.start_daily()
    assert SiteToken.objects.exists() == (how in ("stopped", "closed"))


@pytest.mark.slow
def test_the_daily_sync_runs_once_a_day_if_it_is_turned_on(chair, site):
    def syncs_a_day_later():
        before = Job.objects.filter(kind=syncing.SYNC).count()
        Connection.objects.update(tried_at=timezone.now() - timedelta(days=1))
        for _ in range(2):
            syncing.start_daily()
            run_jobs()
        return Job.objects.filter(kind=syncing.SYNC).count() - before

    connect(chair, site)
    chair.post("hotcrp-daily", connection_of(chair), daily="on")
    assert syncs_a_day_later() == 0  # nobody has confirmed a preview
    confirm(chair)
    site.add(3)
    assert (syncs_a_day_later(), Paper.objects.count(), site.writes) == (1, 1, [])
    chair.post("hotcrp-daily", connection_of(chair), daily="off")
    assert syncs_a_day_later() == 0
    chair.post("hotcrp-daily", connection_of(chair), daily="on")
    lifecycle.purge(chair.member, "study")
    assert (syncs_a_day_later(), SiteToken.objects.count()) == (0, 0)


@pytest.mark.parametrize(("answer", "venues"), [("same", ["Conf"]), ("new", ["Conf", "Conf26"])])
@pytest.mark.slow
def test_it_asks_which_edition_a_site_is_for(chair, site, answer, venues):
    bring(chair, as_json(submission(3)))
    site.add(3)
    assert "Which edition is this site for?" in connect(chair, site, venue="Conf26")
    assert "Nothing is stored yet" in confirm(chair, edition=answer)
    confirm(chair)
    assert "0 papers added, 1 already here" in sync(chair)
    assert sorted(Paper.objects.values_list("venue", flat=True)) == venues


def test_a_connection_is_its_chairs_alone_and_does_one_thing_at_a_time(chair, first, site):
    ask_to_connect(chair, site)
    connection, other = connection_of(chair), add_person(chair.survey, "Other Chair", "chair")
    for route in ("hotcrp-sync", "hotcrp-daily", "hotcrp-stop", "hotcrp-disconnect", "hotcrp-dry-run"):
        assert other.post(route, connection).status_code == first.post(route, connection).status_code == 404
    assert "Chair Person has connected Conf 2026" in words_of(other.get("hotcrp"))
    assert chair.post("hotcrp-sync", connection).url == chair.url("hotcrp-job", Job.objects.get())
    assert "still busy" in chair.post("hotcrp-sync", connection, now="").text
