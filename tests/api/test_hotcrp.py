from django.core.files.base import ContentFile

from surveyapp.models import Paper
from tests.cast import add_paper, run_jobs
from tests.hotcrp_site import as_json, submission


def test_the_question_about_the_edition_can_be_answered(api, chair):
    client = api(chair)

    def imported(**fields):
        job = client.post("imports/papers/", file=ContentFile(as_json(submission(3)), "data.json"), year=2026, **fields)
        run_jobs()
        return client.get(f"jobs/{job['id']}/")

    imported(venue="Conf")
    assert "new_edition" in imported(venue="Conf26")["error"]
    assert imported(venue="Conf26", new_edition=True)["result"]["added"] == 1
    assert Paper.objects.count() == 2


def test_tags_are_for_chairs_only_if_asked_and_the_page_asks(api, chair, first, second):
    client, paper = api(chair), add_paper(chair.survey, "Moats", first, second, submission_id="3")
    for person in (first, second):
        person.submit(paper, B4="flawed")
    client.post("exports/", kind="hotcrp-tags")
    client.post("exports/", kind="hotcrp-tags", chair_only=True)
    assert chair.get("exports").context["form"]["chair_only"].value()
    chair.post("exports", export="hotcrp-tags csv", chair_only="on")
    run_jobs()
    files = [client.get(f"exports/{job['id']}/download/") for job in client.rows("exports/")]
    assert [file.split()[1] for file in files] == [b"3,tag,~~flaws,1", b"3,tag,~~flaws,1", b"3,tag,flaws,1"]
