import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveyapp.models import Conflict, Document, Job
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper, run_jobs


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def upload(chair, files):
    url = chair.post("pdfs", files=[SimpleUploadedFile(name, data) for name, data in files.items()]).url
    run_jobs()
    return chair.client.get(url).context


def attached():
    return dict(Document.objects.values_list("paper__title", "name"))


@pytest.fixture
def herons(survey):
    return add_paper(survey, "Fast Fuzzing of Herons")


def test_sure_files_are_attached_and_the_chair_chooses_for_the_doubtful(chair, survey, herons):
    add_paper(survey, "Storks", submission_id="12")
    egrets = add_paper(survey, "Slow Sandboxes for Egrets")
    archive = {
        "pdfs/conf-paper12.pdf": typeset("Anonymous"),
        "pdfs/draft.pdf": typeset("Slower Sandboxes for Egrets"),
        "__MACOSX/pdfs/._draft.pdf": b"junk",
        "notes.txt": b"junk",
    }
    page = upload(chair, {"a.pdf": typeset("Fast Fuzzing of Herons"), "all.zip": zipped(archive), "b.pdf": b"<html>"})
    assert attached() == {herons.title: "a.pdf", "Storks": "conf-paper12.pdf"}
    assert [(row["name"], "web page" in row["reason"]) for row in page["unreadable"]] == [
        ("._draft.pdf", False),
        ("notes.txt", False),
        ("b.pdf", True),
    ]
    (doubtful,) = page["doubtful"]
    assert doubtful["suggestions"] == [egrets]
    job = Job.objects.get(kind="pdfs-match")
    chair.post("pdfs-job", job, **{f"file-{doubtful['number']}": egrets.pk})
    run_jobs()
    assert attached()[egrets.title] == "draft.pdf"
    assert chair.get("pdfs-job", job).context["doubtful"] == []


def test_no_pdf_is_replaced_unasked(chair, herons):
    first = typeset(herons.title)
    upload(chair, {"a.pdf": first})
    page = upload(chair, {"same.pdf": first, "b.pdf": typeset(f"{herons.title}\n\nA later version.")})
    assert [row["name"] for row in page["doubtful"]] == ["b.pdf"]
    assert attached() == {herons.title: "a.pdf"}


def test_a_conflicted_chair_attaches_nothing_to_that_paper(chair, herons):
    Conflict.objects.create(member=chair.member, paper=herons)
    assert upload(chair, {"a.pdf": typeset(herons.title)})["doubtful"][0]["suggestions"] == []
    assert chair.post("pdfs-job", Job.objects.get(kind="pdfs-match"), **{"file-0": herons.pk}).status_code == 404


def test_a_zip_without_pdfs_is_refused(chair):
    response = chair.post("pdfs", files=SimpleUploadedFile("a.zip", zipped({"notes.txt": b"x"})))
    assert (response.status_code, "holds no PDF" in response.text) == (400, True)
    assert "notes.txt: This file is not a PDF." in response.text


def test_what_is_passed_over_is_listed_and_costs_no_other_file(chair, herons):
    inner = zipped({"a.pdf": typeset("Storks")})
    files = {"folder/": b"", "broken.pdf": b"%PDF-1.4 heron-41", "more.zip": inner, "download": typeset(herons.title)}
    page = upload(chair, {"all.zip": zipped(files).replace(b"heron-41", b"heron-42"), "cut.zip": inner[:50]})
    assert list(attached()) == [herons.title]
    reasons = {row["name"]: row["reason"] for row in page["unreadable"]}
    assert list(reasons) == ["broken.pdf", "more.zip", "cut.zip"]
    assert "damaged" in reasons["broken.pdf"]
    assert "inside a ZIP file" in reasons["more.zip"]
    assert "not a whole ZIP file" in reasons["cut.zip"]


@pytest.mark.parametrize("heading", ["# {}\n\n# Considered Harmful", "# A Second Look at\n\n# {}"])
def test_a_title_that_only_holds_a_papers_is_doubtful(chair, herons, heading):
    rest = "\n\n> Ana Ruiz\n\nAn abstract."
    page = upload(chair, {"a.pdf": typeset(heading.format(herons.title) + rest)})
    assert (attached(), page["doubtful"][0]["suggestions"]) == ({}, [herons])
    upload(chair, {"b.pdf": typeset(f"# {herons.title}{rest}")})
    assert attached() == {herons.title: "b.pdf"}


def test_a_refused_choice_of_papers_keeps_the_others(chair, survey, herons):
    storks = add_paper(survey, "Storks")
    upload(chair, {"x.pdf": typeset("Unknown one"), "y.pdf": typeset("Another unknown")})
    job = Job.objects.get(kind="pdfs-match")
    twice = chair.post("pdfs-job", job, **{"file-0": herons.pk, "file-1": herons.pk})
    assert (twice.status_code, len(re.findall(rf'value="{herons.pk}"\s+selected', twice.text))) == (400, 2)
    Conflict.objects.create(member=chair.member, paper=storks)
    gone = chair.post("pdfs-job", job, **{"file-0": herons.pk, "file-1": storks.pk})
    assert (gone.status_code, re.findall(r'value="(\d+)"\s+selected', gone.text)) == (404, [str(herons.pk)])
    assert "Storks" not in gone.text
