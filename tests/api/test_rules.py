"""What holds on every route: tokens, errors, paging, throttling, and who sees what."""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from surveyapp.actions.checklists import calibrations
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts
from surveyapp.api.gate import PerPerson
from surveyapp.models import Survey, Token, User
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper, add_person, outcome

STUDY = "/api/v1/surveys/study/"


def refusal(response):
    return response.status_code, response.json()["code"]


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "operationId: save_verdict" in (tmp_path / "schema.yaml").read_text()


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(chair, first):
    secret = re.search(r"sr_[\w-]+", chair.client.post("/accounts/tokens/", {"name": "Notebook"}).text)[0]
    assert secret not in chair.client.get("/accounts/tokens/").text + str(Token.objects.values().get())
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/me/").json()["name"] == "Chair Person"
    assert Token.objects.get().last_used_on
    assert script.get("/accounts/tokens/").status_code == 302  # it opens no page, so it cannot make another

    revoke = f"/accounts/tokens/{Token.objects.get().pk}/revoke/"
    assert first.client.post(revoke).status_code == 404
    chair.client.post(revoke)
    assert refusal(script.get("/api/v1/me/")) == (401, "not_signed_in")


def test_a_token_ends_with_its_account(api, chair):
    script = api(chair)
    User.objects.update(is_active=False)
    script.get("/me/", 401)


def test_every_route_needs_a_token_and_a_read_only_one_changes_nothing(api, chair, schema, client):
    reader = api(chair, read_only=True)
    for route, operations in schema["paths"].items():
        url = re.sub(r"{\w+}", "1", route.replace("{slug}", "study"))
        for method in operations:
            response = client.generic(method, url)
            assert (refusal(response), response["WWW-Authenticate"]) == ((401, "not_signed_in"), "Bearer")
            refused = reader.client.generic(method, url)
            assert ("read-only" in refused.text) == (method != "get"), (method, url)


def test_a_session_needs_its_csrf_token_to_write(chair):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(chair.user)
    assert browser.get(STUDY).status_code == 200
    assert refusal(browser.post(f"{STUDY}close/", content_type="application/json")) == (403, "forbidden")
    browser.get("/")
    headers = {"X-CSRFToken": browser.cookies["csrftoken"].value}
    assert browser.post(f"{STUDY}close/", content_type="application/json", headers=headers).json()["closed_at"]


def test_too_many_requests_are_throttled_for_each_person(api, chair, first, settings):
    settings.API_RATE = 2
    PerPerson.cache.clear()
    for _ in range(2):
        api(chair).get("/me/")
    response = api(chair).client.get("/api/v1/me/")
    assert (refusal(response), 0 < int(response["Retry-After"]) <= 60) == ((429, "throttled"), True)
    api(first).get("/me/")


@pytest.mark.parametrize(
    ("method", "url", "body", "kind", "expected"),
    [
        ("POST", "papers/", "{", "json", (400, "refused")),
        ("POST", "papers/", "[" * 100_000, "json", (400, "refused")),
        ("POST", "papers/", b"\xff\xfe", "json", (400, "refused")),
        ("POST", "papers/", "{}", "json; charset=rot13", (400, "refused")),
        ("POST", "papers/", '{"title": "x", "year": NaN}', "json", (400, "refused")),
        ("POST", "papers/", "[]", "json", (400, "invalid")),
        ("POST", "papers/", "null", "json", (400, "invalid")),
        ("POST", "papers/", r'{"title": "\u0000"}', "json", (400, "invalid")),
        ("POST", "papers/", r'{"\ud800": "\ud800"}', "json", (400, "invalid")),
        ("POST", "papers/", '{"title": "x", "year": 1e999}', "json", (400, "invalid")),
        ("POST", "papers/", f'{{"title": "{"x" * 11_000_000}"}}', "json", (413, "too_large")),
        ("POST", "papers/", "title=x", "x-www-form-urlencoded", (415, "unsupported_media_type")),
        ("POST", "imports/papers/", "{}", "json", (415, "unsupported_media_type")),
        ("POST", "papers", "{}", "json", (404, "not_found")),
        ("PUT", "papers/", "", "json", (405, "method_not_allowed")),
        ("GET", f"papers/{'9' * 30}/document/", "", "json", (404, "not_found")),
        ("GET", f"outcomes/?paper={'9' * 30}", "", "json", (400, "invalid")),
        ("GET", "papers/?page=2", "", "json", (404, "not_found")),
        ("GET", "papers/?q=%00", "", "json", (400, "invalid")),
        ("GET", "papers/?yaer=2015", "", "json", (400, "invalid")),
        ("GET", "papers/?" + "q=1&" * 30_000, "", "json", (400, "refused")),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_bad_requests_get_the_one_error_shape(api, chair, method, url, body, kind, expected):
    response = api(chair).client.generic(method, STUDY + url, body, f"application/{kind}")
    assert refusal(response) == expected
    assert response.json()["message"]


def test_errors_name_the_field_or_the_line(api, chair):
    script = api(chair)
    error = script.post("criteria/", 400, code="X", scale=[{"label": "a", "counts_as": "bad"}])
    assert [problem["field"] for problem in error["problems"]] == ["name", "scale.0.counts_as"]
    error = script.put("checklist/", 400, toml='name = "x"\nnmae = 1', version=1)
    assert (error["code"], error["problems"][0]["line"]) == ("bad_file", 2)


def test_a_refused_survey_is_not_half_created(api, chair):
    api(chair).post("/surveys/", 400, slug="new", review_deadline="2040-02-01", reconcile_deadline="2040-01-01")
    assert Survey.objects.count() == 1


def test_a_stale_verdict_is_refused_with_what_is_stored(api, first, paper):
    script, url = api(first), f"reviews/{first.review_of(paper).pk}/verdicts/{first.survey.criteria.first().pk}/"
    quote = {"kind": "quote", "page": 2, "text": "one run"}
    assert script.put(url, label=None, evidence=[quote], version=0)["evidence"] == [quote]
    assert script.put(url, 409, label="flawed", version=0)["current"]["version"] == 1


def test_pages_link_to_each_other(api, chair):
    for number in range(3):
        add_paper(chair.survey, f"Paper {number}")
    page = api(chair).get("papers/", page_size=2)
    rest = api(chair).client.get(page["next"]).json()
    assert (page["count"], rest["next"]) == (3, None)
    assert [paper["title"] for paper in page["results"] + rest["results"]] == ["Paper 0", "Paper 1", "Paper 2"]


def test_hidden_authors_and_decisions_stay_hidden(api, chair, first, second):
    secrets = {"authors": ["Heron"], "doi": "10.1/heron", "url": "https://heron.example", "decision": "heron"}
    paper = add_paper(chair.survey, "Anonymous", first, second, **secrets)
    paper.tags.create(name="heron")
    api(first).put(f"papers/{paper.pk}/document/", file=ContentFile(typeset("Text."), "heron.pdf"))
    assert api(first).get(f"papers/{paper.pk}/")["authors"] == ["Heron"]
    Survey.objects.update(hide_authors=True)
    seen = api(first).rows("papers/"), api(first).client.get(f"{STUDY}papers/{paper.pk}/document/").headers
    assert "heron" not in str(seen).lower()
    assert (api(first).rows("papers/", q="heron"), len(api(chair).rows("papers/", q="heron"))) == ([], 1)
    assert api(chair).get(f"papers/{paper.pk}/").items() >= secrets.items()


def test_a_conflicted_chair_gets_the_title_alone(api, chair, first, second, paper):
    first.submit(paper)
    second.submit(paper)
    script = api(chair)
    assert all(script.rows(url) for url in ("papers/", "assignments/", "outcomes/"))
    script.post("conflicts/", paper=paper.pk)
    assert not any(script.rows(url) for url in ("papers/", "assignments/", "outcomes/"))
    assert script.rows("conflicts/")[0]["title"] == paper.title
    assert (script.get("report/")["papers"], script.get("report/")["left_out_for_conflict"]) == (0, 1)


def test_a_chair_who_arbitrates_cannot_find_out_who_reviewed(api, chair, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    reconciling.call_arbiter(first.member, outcome(paper, "B4"), version=1)
    reconciling.appoint_arbiter(chair.member, paper, chair.member)
    assert [seat["member"] for seat in api(chair).rows("assignments/")] == [None, None]
    assert api(chair).rows("assignments/", member=first.member.pk) == []


def test_reviewers_cannot_do_what_chairs_do(api, chair, first, second, paper, schema):
    script = api(first)
    for url in ("members/", "assignments/", "report/", "exports/", "jobs/"):
        script.get(url, 404)
    script.post("papers/", 403, title="Mine")
    script.post("conflicts/", 403, paper=paper.pk, member=second.member.pk)
    script.delete("?confirm=study", 403)
    script.post("conflicts/", 404, paper=add_paper(chair.survey, "Not theirs").pk)


def test_queries_do_not_grow_with_the_rows(api, chair, first, second, third):
    scripts = {chair: api(chair), first: api(first)}
    lists = [(chair, url) for url in ("papers/", "members/", "assignments/", "conflicts/", "outcomes/", "history/")]
    lists += [(first, "reviews/"), (first, "disputes/")]

    def grow_and_count(papers):
        for number in papers:
            paper = add_paper(chair.survey, f"Paper {number}", first, second)
            first.submit(paper, B4="flawed")
            second.submit(paper)
            conflicts.add(chair.member, add_person(chair.survey, f"Person {number}").member, paper)
        counts = {}
        for person, url in lists:
            scripts[person].get(url)
            with CaptureQueriesContext(connection) as queries:
                assert scripts[person].rows(url)
            counts[url] = len(queries)
        return counts

    assert grow_and_count([0]) == grow_and_count([1, 2, 3])


def test_a_calibration_review_shows_nothing_of_the_papers_outcomes(api, chair, first, second, third, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    calibrations.start(chair.member, "Warm-up", [paper.pk])
    assert [api(person).rows("papers/")[0]["state"] for person in (first, third)] == ["reconciling", None]
    assert api(third).rows("outcomes/") == []


def test_a_chunked_request_is_not_taken_for_an_empty_one(api, chair):
    response = api(chair).client.generic(
        "POST", f"{STUDY}assignments/automatic/", headers={"Transfer-Encoding": "chunked"}
    )
    assert refusal(response) == (400, "refused")
