from surveyapp.imports.ratings import importing
from surveyapp.models import Conflict, Job, Paper
from tests.cast import add_person, run_jobs


def finish(chair, *rows):
    lines = (f"Paper {number},2015,{labels}" for number, labels in enumerate(rows))
    importing.import_ratings(chair.member, "\n".join(["title,year,A1,B4,F1", *lines]).encode())


def made(chair, export):
    chair.post("exports", export=export)
    run_jobs()
    return Job.objects.latest("pk")


def test_too_few_papers_are_refused_on_the_page(chair):
    response = chair.post("exports", export="anonymized zip")
    assert response.status_code >= 400
    assert "No paper is finished" in response.text


def test_a_risky_export_needs_a_confirmation_and_a_safe_one_does_not(chair):
    finish(chair, *["correct,correct,correct"] * 5, "flawed,n/a,correct")
    job = made(chair, "anonymized zip")
    assert "1 of 6 papers" in chair.get("export", job).text
    assert chair.get("export-download", job).status_code >= 400
    download = chair.get("export-download", job, confirm="on")
    assert download["Content-Disposition"] == 'attachment; filename="anonymized.zip"'
    assert b"".join(download.streaming_content).startswith(b"PK")
    assert b"A1,2015,6,1,0" in b"".join(chair.get("export-download", made(chair, "counts csv")).streaming_content)


def test_an_export_is_its_chairs_alone_and_closes_on_a_conflict(chair, first):
    finish(chair, *["flawed,correct,correct"] * 5)
    job = made(chair, "counts csv")
    for person in first, add_person(chair.survey, "Other Chair", "chair"):
        assert [person.get(route, job).status_code for route in ("export", "export-download")] == [404, 404]
    assert "A1 in 2015" in chair.get("export", job).text
    Conflict.objects.create(member=chair.member, paper=Paper.objects.first())
    assert "A1 in 2015" not in chair.get("export", job).text
    assert "new conflict" in chair.get("export-download", job, confirm="on").text
