"""Storing edits to the feedback for authors, and downloading an edition's."""

import io
import re
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.actions import committees, second_readings
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import duplicates, follow_ups
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts
from surveyapp.exports import feedback as export
from surveyapp.models import Event, FeedbackEdit, Paper
from surveyapp.queries.committees.stored_feedback import LabelChange, feedback_of_paper
from tests.cast import add_paper, add_person, outcome, words_of
from tests.designs import redesign


@pytest.fixture
def finish(survey, first, second):
    def add(title, note="", labels=None, **fields):
        paper = add_paper(survey, title, first, second, **fields)
        for person in (first, second):
            person.submit(paper, note, **({"B4": "flawed"} if labels is None else labels))
        return paper

    return add


@pytest.fixture
def edited(chair, finish):
    paper = finish("Moats")
    committees.save_feedback(chair.member, paper.pk, "Repeat <your> runs.", version=0)
    return paper


def now(chair, paper):
    return feedback_of_paper(chair.member, Paper.objects.get(pk=paper.pk))


def reopen(first, paper):
    settled = outcome(paper, "B4")
    reconciling.reopen(first.member, settled, "See the appendix.", version=settled.version)


def relabel(first, second, paper, label):
    reopen(first, paper)
    first.propose(paper, "B4", label, "It is in the appendix.")
    second.accept(paper, "B4")


def files(response):
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_an_edit_is_stored_once_and_can_be_discarded(chair, finish):
    paper = finish("Moats")
    for _ in range(2):
        assert chair.post("feedback", paper, text="One <b>\r\nTwo\0", version=0).status_code == 302
    assert (now(chair, paper).text, now(chair, paper).version) == ("One <b>\nTwo\n", 1)
    assert Event.objects.filter(kind=Event.Kind.FEEDBACK_EDITED).count() == 1
    assert "One &lt;b&gt;" in chair.get("feedback", paper).text
    assert "Edited" in chair.get("quality").text
    chair.post("feedback", paper, discard="", version=1)
    assert "B4 No variance" in now(chair, paper).text
    assert "Edited" not in chair.get("quality").text
    assert chair.post("feedback", paper, text="From a page left open", version=1).status_code == 409


def test_a_stale_edit_keeps_both_texts_and_saving_again_replaces(chair, edited):
    assert chair.post("feedback", edited, text=" ", version=0).context["based_on"]["version"] == "0"
    response = chair.post("feedback", edited, text="Mine", version=0)
    assert response.status_code == 409
    assert ">Mine</textarea>" in response.text
    assert "Repeat &lt;your&gt; runs." in response.text
    assert chair.post("feedback", edited, discard="", version=0).status_code == 409
    chair.post("feedback", edited, text="Mine", **response.context["based_on"])
    assert now(chair, edited).text == "Mine\n"


def test_a_change_of_final_labels_flags_the_edit_until_it_is_saved_again(chair, first, second, edited):
    assert "have changed" not in chair.get("quality").text + chair.get("feedback", edited).text
    reopen(first, edited)
    assert "B4: was flawed, is now open" in words_of(chair.get("feedback", edited))
    refused = chair.post("feedback", edited, text="Too early", version=1)
    assert (refused.status_code, "Too early" in refused.text) == (400, True)
    first.propose(edited, "B4", "flawed")
    second.accept(edited, "B4")
    assert not now(chair, edited).outdated

    relabel(first, second, edited, "correct")
    assert now(chair, edited).changes == [LabelChange("B4", "flawed", "correct")]
    assert "since the feedback on 1 paper was edited" in words_of(chair.get("quality"))
    chair.post("feedback", edited, text=now(chair, edited).text, version=1)
    assert not now(chair, edited).outdated


def test_a_retired_criterion_flags_the_edit_until_it_is_restored(chair, edited):
    criterion = editing.retire(chair.member, chair.survey.criteria.get(code="B4"))
    assert "B4: was flawed, is now retired" in words_of(chair.get("feedback", edited))
    editing.restore(chair.member, criterion)
    assert not now(chair, edited).outdated


def test_a_text_written_while_the_labels_changed_is_handed_back(chair, first, second, finish):
    paper = finish("Moats")
    based_on = chair.get("feedback", paper).context["based_on"]
    relabel(first, second, paper, "correct")
    response = chair.post("feedback", paper, text="About B4", **based_on)
    assert (response.status_code, FeedbackEdit.objects.count()) == (409, 0)
    assert "About B4" in response.text
    assert "We found nothing to address" in response.text


def test_a_final_version_is_flagged_when_what_it_fixed_changes(chair, first, second, edited):
    final = follow_ups.start(chair.member, edited)
    for person in (first, second):
        person.submit(final)
    committees.save_feedback(chair.member, final.pk, "You fixed B4.", version=0)
    relabel(first, second, edited, "correct")
    assert now(chair, final).changes == [LabelChange("B4", "correct (fixed)", "correct")]


def test_an_edit_outlives_merges(chair, edited, finish):
    twin = finish("Moats again", labels={})
    duplicates.merge(chair.member, twin.pk, edited.pk, reviews_of=twin.pk)
    assert (now(chair, twin).text, now(chair, twin).outdated) == ("Repeat <your> runs.\n", True)
    third = finish("Moats once more")
    committees.save_feedback(chair.member, third.pk, "Its own", version=0)
    duplicates.merge(chair.member, twin.pk, third.pk, reviews_of=third.pk)
    assert [now(chair, paper).text for paper in (third, twin)] == ["Its own\n", "Repeat <your> runs.\n"]


def test_a_closed_survey_keeps_its_edits_and_a_deleted_one_does_not(chair, edited):
    lifecycle.close(chair.member)
    assert "closed" in chair.post("feedback", edited, text="Later", version=1).context["form"].errors["__all__"][0]
    assert "Repeat <your> runs.\n" in files(chair.get("quality-feedback")).values()
    lifecycle.delete(chair.member, "study")
    assert not FeedbackEdit.objects.exists()


def test_reviewers_and_conflicted_chairs_get_none_of_it(chair, first, edited, finish):
    finish("Other")
    other = add_person(chair.survey, "Other Chair", "chair")
    assert "Repeat" in str(files(other.get("quality-feedback")))
    conflicts.declare(other.member, edited)
    for person in (first, other):
        assert person.get("feedback", edited).status_code == 404
        assert person.post("feedback", edited, text="Mine", version=1).status_code == 404
    assert first.get("quality-feedback").status_code == 404
    packed = files(other.get("quality-feedback"))
    assert not any(word in str(packed).lower() for word in ("moats", "repeat"))
    assert "you have a conflict: 1 paper" in packed["README.txt"]


def test_a_chair_who_reads_the_paper_second_sees_no_edit_until_they_submit(chair, first):
    redesign(chair, reviewers=1, second_share=0)
    paper = add_paper(chair.survey, "Moats", first, seats=1)
    first.submit(paper, B4="flawed")
    committees.save_feedback(chair.member, paper.pk, "heron-41", version=0)
    reader = add_person(chair.survey, "Other Chair", "chair")
    second_readings.add(chair.member, paper, reader.member)
    assert "heron-41" not in reader.get("feedback", paper).text
    assert "heron-41" not in reader.post("feedback", paper, discard="", version=0).text
    assert "edited the feedback" not in reader.get("paper", paper).text
    reader.submit(paper, B4="flawed")
    assert "heron-41" in reader.get("feedback", paper).text
    assert "edited the feedback" in reader.get("paper", paper).text


def test_the_download_has_a_file_for_each_paper_and_sets_apart_those_to_check(chair, first, second, finish, paper):
    edition = {"venue": "Conf/../X", "year": 2026}
    finish("Clean: a/b", labels={}, submission_id="10", **edition)
    twin = finish("Clean: a/b", labels={}, submission_id="10", **edition)
    finish("Named", note="Other said so", submission_id="2", **edition)
    changed = finish("Changed", submission_id="3", **edition)
    earlier = finish("早")
    committees.save_feedback(chair.member, changed.pk, "Mine", version=0)
    relabel(first, second, changed, "correct")
    packed = files(chair.get("quality-feedback"))
    assert list(packed) == [
        f"2015/paper{earlier.pk}.txt",
        "check-first/confx-2026/2-named.txt",
        "check-first/confx-2026/3-changed.txt",
        "confx-2026/10-clean-ab.txt",
        f"confx-2026/10-clean-ab_{twin.pk}.txt",
        "README.txt",
    ]
    assert packed["check-first/confx-2026/3-changed.txt"] == "Mine\n"
    assert "3-changed.txt: Since it was edited, these final labels changed: B4." in packed["README.txt"]
    assert "Not finished, and so left out: 1 paper." in packed["README.txt"]
    assert len(files(chair.get("quality-feedback", year=2026))) == 5
    assert chair.get("quality-feedback", year=1999).status_code == 400


def test_the_downloads_queries_do_not_grow_and_it_has_a_limit(chair, edited, finish, monkeypatch):
    assert chair.client
    counts = []
    for title in ("Second", "Third"):
        committees.save_feedback(chair.member, finish(title).pk, title, version=0)
        with CaptureQueriesContext(connection) as queries:
            chair.get("quality-feedback")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    monkeypatch.setattr(export, "MAX_PAPERS", 2)
    assert "Choose one venue" in chair.get("quality-feedback").text


def test_a_text_for_a_paper_that_was_merged_meanwhile_is_handed_back(chair, finish):
    paper, twin = finish("Moats"), finish("Moats again")
    duplicates.merge(chair.member, twin.pk, paper.pk, reviews_of=twin.pk)
    page = chair.post("feedback", paper, text="Half an hour of work", version=0).text
    assert all(text in page for text in ("merged into another", "Half an hour of work", chair.url("feedback", twin)))
    assert not FeedbackEdit.objects.exists()


def test_the_download_holds_only_the_papers_that_the_search_shows(chair, finish):
    finish("Moats", submission_id="3")
    finish("Sandboxes", submission_id="13")
    [link] = re.findall(r'href="([^"]+)">\s*Download the feedback on this paper', chair.get("quality", q="#3").text)
    assert list(files(chair.client.get(link))) == ["2015/3-moats.txt", "README.txt"]
    nothing = chair.get("quality", q="#4").text
    assert "No finished paper matches" in nothing
    assert "Download the feedback" not in nothing


def test_a_saved_text_that_leaves_out_a_recheck_is_set_apart(chair, edited):
    editing.add_criterion(chair.member, {"code": "N", "name": "Added later"})
    assert "In recheck, and so left out: N" in words_of(chair.get("feedback", edited))
    assert f"check-first/2015/paper{edited.pk}-moats.txt" in files(chair.get("quality-feedback"))
