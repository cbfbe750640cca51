import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveyapp import access
from surveyapp.actions.checklists import editing
from surveyapp.formats.checklist_toml import built_in, read_checklist
from surveyapp.models import Event, Outcome, Paper, Survey
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.results.live import Results
from surveyapp.queries.reviews.pending import open_criteria
from surveyapp.stats.selection import View
from tests.cast import add_paper, outcome


def stored():
    return checklist_of(Survey.objects.get())


def criterion(person, code):
    return access.criteria(person.member).get(code=code)


def untouched(response):
    """What a browser would post from the forms of this page."""
    forms = [response.context["form"]]
    if scale := response.context.get("scale"):
        forms += [scale.management_form, *scale]
    values = {field.html_name: field.value() for form in forms for field in form}
    values.setdefault("version", response.context.get("version"))
    return {name: value for name, value in values.items() if value is not None and value is not False}


def edit(chair, code, **changes):
    row = criterion(chair, code)
    return chair.post("criterion-edit", row, **untouched(chair.get("criterion-edit", row)) | changes)


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]+>", "", response.text)).split())


def test_a_criterion_changes_its_meaning_after_ten_papers(chair, first, second):
    finished = [add_paper(chair.survey, f"Made-up paper {number}", first, second) for number in range(10)]
    for paper in finished:
        first.submit(paper, A1="flawed", B4="flawed")
        second.submit(paper, A1="flawed", B4="flawed")
    half_done = add_paper(chair.survey, "Half done", first, second)
    first.submit(half_done, note="heron-41")

    def applicable():
        chair.member.survey.refresh_from_db()
        return [row.overall.applicable for row in Results(chair.member).report(View(), resample=False).criteria]

    assert applicable() == [10, 10, 10]

    question = edit(chair, "B4", name="No confidence intervals")
    assert "touches 11 answered pairs: 10 revealed and 1 not yet" in words(question)
    assert criterion(chair, "B4").name == "No variance"
    assert edit(chair, "B4", name="No confidence intervals", meaning="change").status_code == 302

    # Only B4 goes back, and the submitted review of the unrevealed paper is a draft again.
    paper = finished[0]
    assert Paper.objects.filter(state="rechecking").count() == 10
    assert [row.code for row in open_criteria(first.member, first.review_of(paper))] == ["B4"]
    draft = first.review_of(half_done)
    assert draft.submitted_at is None
    assert sorted(access.own_verdicts(first.member, draft).values_list("criterion__code", flat=True)) == ["A1", "F1"]
    assert applicable() == [10, 0, 10]

    # The recheck is blind, and has a reveal of its own.
    first.submit(paper, note="plover-77", B4="n/a")
    assert "plover-77" not in second.get("reconcile", paper).text + chair.get("paper", paper).text
    second.submit(paper)
    assert "plover-77" in second.get("reconcile", paper).text
    assert applicable() == [10, 0, 10]
    first.propose(paper, "B4", "correct")
    second.accept(paper, "B4")
    assert (outcome(paper, "B4").final_label, applicable()) == ("correct", [10, 1, 10])

    # The old answers stay, with the wording that they answered.
    assert Outcome.objects.filter(criterion__code="B4", revision=1, final_label="flawed").count() == 10
    assert "No variance" in first.get("paper", paper).text
    assert "Revision 1" in (page := first.get("criterion", criterion(chair, "B4")).text)
    assert "No variance" in page


@pytest.mark.parametrize("checklist", [built_in()])
def test_saving_untouched_forms_changes_nothing(chair, checklist):
    for spec in checklist.criteria[:8]:
        assert edit(chair, spec.code).status_code == 302
    assert chair.post("checklist-details", **untouched(chair.get("checklist-details"))).status_code == 302
    assert "already has" in chair.post("checklist-scale", **untouched(chair.get("checklist-scale"))).text
    assert (stored(), Event.objects.count()) == (checklist, 1)


def test_adding_with_a_scale_of_its_own(chair):
    form = untouched(chair.get("criterion-add")) | {"code": "G", "name": "No <b>code</b>", "cues": "github\r\nzenodo"}
    form |= {"scale-2-label": "", "scale-2-name": "", "scale-4-label": "part", "scale-4-when": "Some of it."}
    refused = chair.post("criterion-add", **form)
    assert (refused.status_code, "Some of it." in refused.text) == (400, True)
    chair.post("criterion-add", **form | {"scale-4-counts_as": "flawed"})
    added = stored().criteria[-1]
    assert [label.label for label in added.scale] == ["correct", "flawed", "n/a", "part"]
    assert (added.cues, added.when) == (("github", "zenodo"), {"part": "Some of it."})
    assert "No &lt;b&gt;code" in chair.get("checklist").text


def test_a_stale_edit_keeps_the_text_and_can_be_repeated(chair):
    row = criterion(chair, "B4")
    form = untouched(chair.get("criterion-edit", row)) | {"guidance": "My long guidance"}
    edit(chair, "B4", guidance="Their guidance")
    stale = chair.post("criterion-edit", row, **form)
    assert stale.status_code == 409
    assert "Their guidance My long guidance" in " ".join(re.sub("<[^>]+>", " ", stale.text).split())
    chair.post("criterion-edit", row, **untouched(stale))
    assert criterion(chair, "B4").guidance == "My long guidance"


def test_order_and_groups(chair):
    chair.post("criterion-move", criterion(chair, "F1"), move="criterion-up", version=1)
    chair.post("criterion-move", criterion(chair, "A1"), move="group-down", version=2)
    assert chair.post("criterion-move", criterion(chair, "A1"), move="group-up", version=2).status_code == 409
    chair.post("checklist-details", **untouched(chair.get("checklist-details")) | {"group-0": "Figures"})
    assert [(c.code, c.group) for c in stored().criteria] == [("F1", "Figures"), ("B4", "Figures"), ("A1", "Selection")]


def test_renaming_a_label_of_the_usual_scale_keeps_its_guidance(chair):
    edit(chair, "B4", **{"scale-1-when": "One run only."})
    asked = chair.post("checklist-scale", **untouched(chair.get("checklist-scale")) | {"scale-1-label": "bad"})
    chair.post("checklist-confirm", **untouched(asked))
    assert {spec.scale[1].label for spec in stored().criteria} == {"bad"}
    assert criterion(chair, "B4").when == {"bad": "One run only."}


def test_download_edit_and_upload(chair, first, paper, checklist):
    text = first.get("checklist-download").text
    assert read_checklist(text.encode()) == checklist
    text = text.replace("No variance", "No spread").replace('"F1"', '"F9"')
    asked = chair.post("checklist-upload", file=SimpleUploadedFile("mine.toml", text.encode()))
    assert all(line in words(asked) for line in ("Edited B4", "Added F9", "Retired F1"))
    assert stored() == checklist

    first.answer(paper)  # while the chair reads
    asked_again = chair.post("checklist-confirm", **untouched(asked))
    assert (asked_again.status_code, "touches 1 answered pair" in words(asked_again)) == (400, True)
    chair.post("checklist-confirm", **untouched(asked_again), **{"meaning-B4": "clarification"})
    assert stored() == read_checklist(text.encode())


def test_a_bad_file_is_refused_with_its_line(chair):
    file = SimpleUploadedFile("mine.toml", b'name = "x"\n[[criteria]]\ncode = "A"\nnmae = "y"')
    response = chair.post("checklist-upload", file=file)
    assert (response.status_code, "Line 4: “nmae” is not a key" in response.text) == (400, True)


def test_everyone_reads_and_only_chairs_edit(chair, first, observer):
    row = criterion(chair, "B4")
    for person in (first, observer):
        assert all("No variance" in person.get(route).text for route in ("checklist", "checklist-preview"))
        assert "Retire" not in person.get("criterion", row).text
        assert person.get("criterion-edit", row).status_code == person.post("criterion-retire", row).status_code == 404
    chair.post("criterion-retire", row)
    assert "No variance" not in first.get("checklist-preview").text
    chair.post("criterion-restore", row)
    assert "No variance" in first.get("checklist-preview").text


def test_queries_do_not_grow_with_the_checklist(chair, django_assert_num_queries, django_assert_max_num_queries):
    chair.get("checklist")
    with django_assert_max_num_queries(10) as small:
        chair.get("checklist")
    expected = len(small)
    editing.replace_checklist(chair.member, built_in(), version=1)
    with django_assert_num_queries(expected):
        chair.get("checklist")
