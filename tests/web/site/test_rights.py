"""Who manages the site, and who may create surveys."""

import io

import pytest
from django.core.management import CommandError, call_command

from surveyapp.models import Survey
from tests.blinding.walk import routes


def run(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_the_first_account_manages_until_a_command_says_otherwise(manager, chair):
    def managing():
        return [person.client.get("/site/").status_code == 200 for person in (manager, chair)]

    assert managing() == [True, False]
    assert ["Manage the site" in person.client.get("/").text for person in (manager, chair)] == [True, False]
    assert "Site Manager <site.manager@example.org> and Chair Person" in run("site_manager", chair.user.email.upper())
    run("site_manager", manager.user.email, "--remove")
    assert managing() == [False, True]
    assert "Nobody manages the site" in run("site_manager", chair.user.email, "--remove")
    with pytest.raises(CommandError, match="No account signs in with"):
        run("site_manager", "nobody@example.org")


def test_no_route_of_the_site_exists_for_anybody_else(chair, first):
    urls = [f"/{template % {'user_id': first.user.pk}}" for template, _ in routes() if template.startswith("site/")]
    assert len(urls) >= 10
    for url in urls:
        assert {chair.client.get(url).status_code, chair.client.post(url).status_code} == {404, 405}, url


def test_only_chosen_people_create_surveys_by_page_by_copy_and_by_api(manager, chair):
    def create(person, slug):
        api, base = {"content_type": "application/json"}, f"/api/v1/surveys/{person.survey.slug}"
        form = {"name": f"{slug}-1", "checklist": "benchmarking-flaws", "reviewers": 2}
        answers = [
            person.client.post("/new-survey/", form),
            person.post("survey-copy", name=f"{slug}-2"),
            person.client.post("/api/v1/surveys/", {"slug": f"{slug}-3"}, **api),
            person.client.post(f"{base}/copy/", {"slug": f"{slug}-4", "name": "Copy"}, **api),
            person.client.get("/new-survey/"),
        ]
        offered = "New survey" in person.client.get("/").text, "Copy…" in person.get("settings").text
        return [answer.status_code for answer in answers], offered, Survey.objects.filter(slug__startswith=slug).count()

    allowed, refused = ([302, 302, 201, 201, 200], (True, True), 4), ([403] * 5, (False, False), 0)
    assert create(chair, "before") == allowed
    manager.client.post("/site/surveys/who-creates/", {"who": "chosen"})
    assert create(chair, "refused") == refused
    assert create(manager, "managers") == allowed
    assert "chairs it" in run("create_survey", "by-command", "--chair", chair.user.email)
    manager.client.post(f"/site/accounts/{chair.user.pk}/choose/", {"chosen": "yes"})
    assert create(chair, "chosen") == allowed
