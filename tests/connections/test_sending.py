import pytest
from django.core.management import CommandError, call_command

from surveyapp.actions import committees
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts
from surveyapp.models import Connection, Document, Paper, SentComment, SiteToken
from surveyapp.queries.committees.stored_feedback import feedback_of_paper
from tests import cast
from tests.cast import add_person
from tests.connections.steps import confirm, connect, dry_run, latest, send
from tests.hotcrp_stand_in import TOKEN, refusal
from tests.imports.test_submissions import review, submitted
from tests.stand_ins import pdf_titled

TAGS = {(3, "~~flaws"): "2", (3, "~~highflaws"): "1"}
COMMENT_ON_3 = "POST /api/3/comment"


@pytest.fixture
def edition(chair, first, second, site):
    """#3 has two flaws, #12 has none, and #14 is not finished."""
    for pid in (3, 12, 14):
        site.add(pid)
    connect(chair, site)
    confirm(chair)
    review(chair, submitted(3), first, second, A1="flawed", B4="underspecified")
    review(chair, submitted(12), first, second)
    return site


def edit(chair, pid, text):
    now = feedback_of_paper(chair.member, submitted(pid))
    committees.save_feedback(chair.member, submitted(pid).pk, text, version=now.version)


def correct_a1(chair, first, second):
    settled = cast.outcome(submitted(3), "A1")
    reconciling.reopen(first.member, settled, "We misread", version=settled.version)
    first.propose(submitted(3), "A1", "correct", "It is in the appendix")
    second.accept(submitted(3), "A1")


def texts(site, pid):
    return [each["text"] for each in site.comments.values() if each["pid"] == pid]


def test_nothing_is_written_before_the_dry_run_is_confirmed_and_nothing_twice(chair, edition):
    edition.tags[12, "~~flaws"] = "4"
    page = dry_run(chair)
    assert all(text in page for text in ("~~flaws#2", "2 new, 0 updated", "Not finished, and so left out: 1 paper."))
    assert edition.writes == []
    confirm(chair)
    assert (edition.tags, edition.notified) == (TAGS, [])
    assert [each["visibility"] for each in edition.comments.values()] == ["admin", "admin"]
    assert "A1 Slowdown not measured" in texts(edition, 3)[0]

    edit(chair, 3, "Please measure the slowdown.")
    assert "0 new, 1 updated, 1 unchanged" in send(chair)
    assert texts(edition, 3) == ["Please measure the slowdown.\n\n(From Second Reader, survey study.)"]
    assert len(edition.asked("POST /api/12/comment")) == 1


@pytest.mark.slow
def test_plain_tags_and_feedback_can_each_go_alone(chair, edition):
    send(chair, tags="plain")
    assert (edition.tags, edition.comments) == ({(3, "flaws"): "2", (3, "highflaws"): "1"}, {})
    send(chair, tags="", feedback="on")
    assert (len(edition.tags), len(edition.comments)) == (2, 2)


@pytest.mark.parametrize("fault", ["drop", "drop after", (429, {"Retry-After": "60"}, b""), (502, {}, b"")])
@pytest.mark.slow
def test_a_fault_on_the_way_doubles_no_comment(chair, edition, fault):
    edition.spoil(COMMENT_ON_3, fault)
    edition.spoil("POST /api/assign$", fault)
    assert "2 new" in send(chair)
    assert (len(texts(edition, 3)), len(texts(edition, 12)), edition.tags, edition.faults) == (1, 1, TAGS, [])


@pytest.mark.slow
def test_where_comments_are_not_listed_a_lost_answer_holds_the_comment_back(chair, edition):
    edition.lists_comments = False
    edition.spoil(COMMENT_ON_3, "drop after")
    assert "may have arrived" in send(chair)
    edit(chair, 12, "Well done.")
    send(chair)
    assert (len(edition.comments), texts(edition, 12)[0][:10]) == (2, "Well done.")


@pytest.mark.slow
def test_another_chair_with_an_older_database_finds_the_comment(chair, edition):
    send(chair)
    SentComment.objects.all().delete()
    other = add_person(chair.survey, "Other Chair", "chair")
    connect(other, edition)
    edit(other, 3, "Shorter.")
    assert "0 new, 1 updated, 1 unchanged" in send(other)
    assert len(edition.comments) == 2


@pytest.mark.parametrize("change", [{"text": "A chair's own words"}, {"visibility": "au"}])
@pytest.mark.slow
def test_a_comment_that_was_edited_there_stays_until_it_is_deleted(chair, edition, change):
    send(chair)
    edition.comments[1] |= change
    edited = dict(edition.comments[1])
    edit(chair, 3, "Shorter.")
    assert "was edited in HotCRP" in send(chair)
    assert edition.comments[1] == edited
    del edition.comments[1]
    send(chair)
    assert [text[:8] for text in texts(edition, 3)] == ["Shorter."]


@pytest.mark.slow
def test_only_what_the_dry_run_showed_is_sent(chair, first, second, edition):
    dry_run(chair)
    correct_a1(chair, first, second)
    conflicts.declare(chair.member, submitted(12))
    page = confirm(chair)
    assert "Its flaws changed after the dry run" in page
    assert "Its feedback changed after the dry run" in page
    assert ("Sandboxes" in page, edition.writes) == (False, [])


@pytest.mark.slow
def test_an_edit_for_other_final_labels_is_held_back(chair, first, second, edition):
    edit(chair, 3, "Please measure the slowdown.")
    correct_a1(chair, first, second)
    assert "save it again" in send(chair)
    assert (texts(edition, 3), edition.tags) == ([], {(3, "~~flaws"): "1"})


@pytest.mark.slow
def test_a_refused_assignment_leaves_out_its_paper_or_stops_all(chair, edition):
    edition.refuses_tags = {12}
    assert "HotCRP refused: You have a conflict with #12." in dry_run(chair)
    edition.refuses_tags = {3}
    assert "HotCRP refused: You have a conflict with #3." in confirm(chair)
    assert (edition.tags, edition.comments) == ({}, {})
    edition.refuses_tags = {12}
    send(chair)
    assert (edition.tags, len(texts(edition, 3)), texts(edition, 12)) == (TAGS, 1, [])
    edition.spoil("assign", refusal(403, "<5>Action requires <b>scope</b> &lt;tag:write&gt;", valid=False))
    assert "Action requires scope &lt;tag:write&gt;" in dry_run(chair)
    assert chair.post("hotcrp-sending", latest(chair)).status_code == 400


@pytest.mark.slow
def test_no_comment_is_sent_with_a_token_that_would_notify(chair, edition):
    edition.administers = False
    assert "would mail notifications" in dry_run(chair)
    send(chair, tags="chairs")
    assert (edition.tags, edition.comments) == (TAGS, {})


@pytest.mark.slow
def test_no_comment_is_written_in_the_name_of_somebody_with_a_conflict(chair, edition):
    edition.add(3, conflicts=[edition.email])
    assert "owner has a conflict on it" in send(chair)
    assert (len(texts(edition, 3)), len(texts(edition, 12))) == (0, 1)


@pytest.mark.slow
def test_nothing_is_sent_to_a_site_with_other_papers(chair, edition):
    edition.add(3, title="Quite Another Matter")
    assert "In HotCRP its title is “Quite Another Matter”" in dry_run(chair)
    edition.add(12, title="Something Else Entirely")
    assert "belong to papers with other titles" in dry_run(chair)


@pytest.mark.slow
def test_a_whole_edition_by_command(chair, first, second, site, monkeypatch, capsys):
    def command(*options):
        call_command("sync_hotcrp", "study", site.url, "--venue=Conf", "--year=2026", *options)
        return capsys.readouterr().out

    site.add(3, pdf_titled("Moats"))
    site.add(12)
    monkeypatch.delenv("HOTCRP_TOKEN", raising=False)
    with pytest.raises(CommandError, match="Set HOTCRP_TOKEN"):
        command()
    monkeypatch.setenv("HOTCRP_TOKEN", "hct_expired")
    with pytest.raises(CommandError, match="401"):
        command()
    monkeypatch.setenv("HOTCRP_TOKEN", TOKEN)
    assert "#3 “Moats for Heaps”: Added. New PDF." in command("--dry-run")
    assert not Paper.objects.exists()
    site.spoil("papers", (429, {"Retry-After": "60"}, b""))
    site.spoil("document", "drop")
    assert "2 papers added" in command("--push")
    assert Document.objects.count() == 1

    review(chair, submitted(3), first, second, A1="flawed", B4="underspecified")
    review(chair, submitted(12), first, second)
    site.add(12, status="reject", decision="Rejected")
    command()
    assert "2 new" in command("--push", "--dry-run")
    assert (submitted(12).decision, site.writes) == ("Rejected", [])
    site.refuses_tags = {12}
    with pytest.raises(CommandError, match="#12: HotCRP refused"):
        command("--push")
    site.refuses_tags = set()
    assert "1 new, 0 updated, 1 unchanged" in command("--push")
    assert (site.tags, len(site.comments), site.notified) == (TAGS, 2, [])
    assert (Connection.objects.count(), SiteToken.objects.count()) == (0, 0)
