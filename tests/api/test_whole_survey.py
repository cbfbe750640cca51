"""A made-up survey from its creation to its deletion. Only the accounts and their tokens come from elsewhere."""

import io
import zipfile

import pytest
from django.core.files.base import ContentFile

from surveyapp.formats.checklist_toml import write_checklist
from surveyapp.pdf.typeset import typeset
from tests.api.choosing import choose_papers
from tests.api.prefilled import Prefilled
from tests.cast import SMALL_CHECKLIST, add_user, run_jobs

pytestmark = pytest.mark.slow

PAPERS = "title,year\n" + "".join(f"Made-up {name},2015\n" for name in ("alder", "birch", "cedar", "damson", "elm"))
RATINGS = """title,year,reviewer,A1,B4,F1
Older fir,2015,Guest,flawed,correct,n/a
Older fir,2015,Visitor,flawed,correct,n/a
"""


def test_a_whole_survey_runs_through_the_api_and_uses_every_operation(api, schema, called):
    prefilled = Prefilled(schema)
    chair, ann, ben, cas = (api(add_user(name), prefilled=prefilled) for name in ("Chair", "Ann", "Ben", "Cas"))
    ids = set_up(chair, ann, ben, cas)
    choose_papers(chair, ann, ben)
    papers = collect_papers(chair)
    calibrate(chair, ann, ben, ids, papers)
    assign(chair, ann, cas, ids, papers)
    review(chair, ann, ben, papers)
    reconcile(chair, ann, ben, cas, ids, papers)
    change_the_checklist(chair, ann, ben)
    report(chair, ann, ids)
    give_feedback(chair)
    go_on_with_one_reviewer(chair, ids)
    wind_up(chair, ann, ids, papers)
    assert called == {operation["operationId"] for route in schema["paths"].values() for operation in route.values()}
    assert prefilled.refused == {}


def set_up(chair, *reviewers):
    survey = chair.post("/surveys/", slug="study", checklist_toml=write_checklist(SMALL_CHECKLIST), hide_authors=True)
    assert (survey["role"], survey["hide_authors"]) == ("chair", True)
    assert chair.patch("", review_deadline="2040-01-31", version=survey["version"])["review_deadline"] == "2040-01-31"
    mistake = chair.post("criteria/", code="G1", name="A mistake")
    chair.delete(f"criteria/{mistake['id']}/")  # which frees the code for later
    ids = {}
    for person in reviewers:
        account = person.get("/me/")
        member = chair.post("members/", email=account["email"])["member"]
        link = chair.post(f"members/{member['id']}/invitation/")["link"]
        ids[account["name"]] = person.post("/join/", link=link)["member"]
        assert chair.get(f"members/{member['id']}/")["joined"]
        assert [survey["slug"] for survey in person.rows("/surveys/")] == ["study"]
    cas = chair.rows("members/", role="reviewer")[2]
    assert chair.patch(f"members/{cas['id']}/", takes_reviews=False, version=cas["version"])["role"] == "reviewer"
    return ids


def finished(chair, job):
    assert job["state"] == "queued"
    run_jobs()
    return chair.get(f"jobs/{job['id']}/")


def collect_papers(chair):
    job = finished(chair, chair.post("imports/papers/", file=ContentFile(PAPERS.encode(), "papers.csv"), venue="Conf"))
    assert (job["result"]["added"], chair.rows("jobs/")[0]["state"]) == (5, "done")
    stray = chair.post("papers/", title="A stray", authors=["Made Up"])
    assert chair.patch(f"papers/{stray['id']}/", tags=["x"], version=stray["version"])["tags"] == ["x"]
    assert chair.put(f"papers/{stray['id']}/status/", status="excluded", reason="Off topic")["status"] == "excluded"
    chair.delete(f"papers/{stray['id']}/")
    papers = [paper["id"] for paper in chair.rows("papers/", venue="Conf", status="all")]
    pdf = typeset("Our hardware is made up.")
    assert chair.put(f"papers/{papers[0]}/document/", file=ContentFile(pdf, "a.pdf"))["pages"] == 1
    assert chair.get(f"papers/{papers[0]}/document/") == pdf
    return papers


def answer(person, review, **labels):
    url = f"reviews/{review['id']}/"
    for verdict in person.get(url)["verdicts"]:
        label, note = labels.get(verdict["code"], "correct"), f"note of {person.user.name}"
        person.put(f"{url}verdicts/{verdict['criterion']}/", label=label, note=note, version=verdict["version"])
    return person.post(f"{url}submit/")


def calibrate(chair, ann, ben, ids, papers):
    mistake = chair.post("calibrations/", name="Mistake", papers=papers)
    chair.delete(f"calibrations/{mistake['id']}/")
    started = chair.post("calibrations/", name="Warm-up", papers=papers[4:], members=[ids["Ann"], ids["Cas"]])
    url = f"calibrations/{started['id']}/"
    chair.post(f"{url}participants/", members=[ids["Ben"]])
    answer(ann, ann.rows("reviews/")[0], A1="flawed")
    answer(ben, ben.rows("reviews/")[0])
    assert ben.get(url)["results"] == []
    a1, b4, _ = chair.post(f"{url}close/")["results"]
    assert [verdict["label"] for verdict in a1["verdicts"]] == ["correct", "flawed"]
    assert (a1["krippendorff_alpha"], b4["krippendorff_alpha"]) == (0, None)
    assert ann.rows("calibrations/")[0]["closed_at"]


def assign(chair, ann, cas, ids, papers):
    seat = chair.post("assignments/", paper=papers[0], member=ids["Ann"])
    seat = chair.post(f"assignments/{seat['id']}/replace/", member=ids["Cas"])
    cas.post(f"reviews/{seat['id']}/hand-back/", reason="No time")
    chair.delete(f"assignments/{chair.post('assignments/', paper=papers[0], member=ids['Cas'])['id']}/")
    assert chair.post("assignments/", paper=papers[0], member=ids["Ann"], seat=2)["seat"] == 2
    chair.post("conflicts/", paper=papers[1], member=ids["Ann"])
    assert [row["paper"] for row in chair.get("assignments/automatic/")["unstaffed"]] == [papers[1]]
    (conflict,) = ann.rows("conflicts/")
    chair.delete(f"conflicts/{conflict['id']}/")
    plan = chair.post("assignments/automatic/", fingerprint=chair.get("assignments/automatic/")["fingerprint"])
    assert (len(plan["seats"]), plan["unstaffed"]) == (9, [])


def review(chair, ann, ben, papers):
    for mine in ann.rows("reviews/", unfinished=True):
        assert not answer(ann, mine, B4="flawed")["revealed"]
    assert ann.post(f"reviews/{mine['id']}/take-back/")["submitted_at"] is None
    ann.post(f"reviews/{mine['id']}/submit/")
    assert {seat["answered"] for seat in chair.rows("assignments/", paper=papers[0])} == {0, 3}
    assert chair.rows("outcomes/") == []
    for mine in ben.rows("reviews/", unfinished=True):
        assert answer(ben, mine, B4="correct" if mine["paper"] in papers[:2] else "flawed")["revealed"]


def move(person, outcome, step, **values):
    return person.post(f"outcomes/{outcome['id']}/{step}/", version=outcome["version"], **values)


def reconcile(chair, ann, ben, cas, ids, papers):
    one, other = ben.rows("disputes/")
    assert {verdict["note"] for verdict in ben.get(f"outcomes/{one['id']}/")["verdicts"]} == {
        "note of Ann",
        "note of Ben",
    }
    proposed = move(ann, one, "propose", label="flawed")
    assert ben.post(f"outcomes/{one['id']}/comment/", text="Page 3?")["thread"][-1]["note"] == "Page 3?"
    assert move(ben, proposed, "accept")["how"] == "reconciled"

    called = move(ben, other, "call-arbiter")
    assert chair.put(f"papers/{other['paper']}/arbiter/", member=ids["Cas"])["arbiter"] == ids["Cas"]
    decided = move(cas, called, "decide", label="flawed", reason="One run.")
    assert [verdict["reviewer"] for verdict in decided["verdicts"]] == ["Reviewer A", "Reviewer B"]
    reopened = move(ann, decided, "reopen", reason="See the appendix.")
    assert move(ben, move(ann, reopened, "propose", label="correct"), "accept")["final_label"] == "correct"
    assert chair.get(f"papers/{papers[1]}/")["state"] == "final"


def change_the_checklist(chair, ann, ben):
    b4 = chair.rows("criteria/")[1]
    url = f"criteria/{b4['id']}/"
    assert "touches 5 answered pairs" in chair.patch(url, 400, name="No spread", version=b4["version"])["message"]
    chair.patch(url, name="No spread", meaning="clarification", version=b4["version"])
    assert ann.get(url)["name"] == "No spread"

    before = chair.get("checklist/")["toml"]
    added = chair.post("criteria/", code="G1", name="No artefact")
    assert chair.post(f"criteria/{added['id']}/retire/")["retired_at"]
    chair.post(f"criteria/{added['id']}/restore/")
    for person in (ann, ben):
        assert len(rechecks := person.rows("reviews/", unfinished=True)) == 5
        assert person.get(f"reviews/{rechecks[0]['id']}/")["recheck"]
    (change,) = chair.post("checklist/preview/", toml=before)["changes"]
    assert (change["code"], change["kind"]) == ("G1", "retired")
    assert chair.put("checklist/", toml=before, version=chair.get("checklist/")["version"])["toml"] == before


def report(chair, ann, ids):
    job = finished(chair, chair.post("imports/ratings/", file=ContentFile(RATINGS.encode(), "ratings.csv")))
    assert job["result"]["papers"] == 1
    guest = next(member for member in chair.rows("members/") if member["name"] == "Guest")
    chair.post(f"members/{guest['id']}/link/", member=ids["Cas"])

    results = chair.get("report/")
    assert (results["papers"], [row["overall"]["flawed"] for row in results["criteria"]]) == (6, [1, 4, 0])
    assert chair.get("report/", venue="Conf", by="venue")["papers"] == 5
    assert b"B4,2015,6,4,0" in chair.get("report/download/", format="csv")
    ann.get("report/", 404)
    chair.post("report/published/")
    assert "No spread" in ann.get("report/published/")["html"]
    assert chair.get("report/published/link/") == {"url": None}
    assert chair.post("report/published/link/")["url"] == chair.get("report/published/link/")["url"] is not None
    ann.get("report/published/link/", 404)
    chair.delete("report/published/link/")
    chair.delete("report/published/")
    ann.get("report/published/", 404)

    export = chair.post("exports/", kind="anonymized")
    url = f"exports/{export['id']}/"
    assert chair.get(url)["report"] is None
    run_jobs()
    assert chair.get(url)["report"]["warnings"]  # the imported paper's N/A sets it apart
    chair.get(f"{url}download/", 400)
    assert "ratings.csv" in zipfile.ZipFile(io.BytesIO(chair.get(f"{url}download/", confirm=True))).namelist()
    assert chair.rows("exports/")[0]["kind"] == "anonymized"
    full = chair.post("exports/", kind="full")
    run_jobs()
    assert chair.get(f"exports/{full['id']}/download/").startswith(b"PK")
    chair.post("exports/", 400, kind="deposit", ratings="named", authors=["Ann"], licence="Ask me!")


def give_feedback(chair):
    worst = chair.rows("quality/", venue="Conf")[0]
    assert (worst["flaws"], chair.get("quality/trend/")["venue"][0]["all"]["hits"]) == (1, 5)
    url = f"papers/{worst['paper']}/feedback/"
    edited = chair.put(url, text="Repeat your runs.", version=chair.get(url)["version"])
    assert edited in chair.rows("feedback/")
    assert len(zipfile.ZipFile(io.BytesIO(chair.get("feedback/download/", venue="Conf"))).namelist()) == 6
    chair.delete(f"{url}?version={edited['version']}")


def go_on_with_one_reviewer(chair, ids):
    design = {"reviewers": 1, "second_share": 0}
    preview, version = chair.get("design/", **design), chair.get("")["version"]
    chair.patch("", 409, **design, fingerprint="another", version=version)
    assert chair.patch("", **design, fingerprint=preview["fingerprint"], version=version)["reviewers"] == 1
    paper = chair.post("papers/", title="Made-up gorse")
    assert paper["seats"] == 1
    assert chair.post(f"papers/{paper['id']}/second-reviewer/", member=ids["Ben"])["seat"] == 2
    chair.delete(f"papers/{paper['id']}/second-reviewer/")
    assert chair.get(f"papers/{paper['id']}/")["seats"] == 1


def wind_up(chair, ann, ids, papers):
    ann.post("conflicts/", paper=papers[2])
    ann.get(f"papers/{papers[2]}/", 404)
    (conflict,) = chair.rows("conflicts/", member=ids["Ann"])
    assert conflict["flagged"]
    chair.post(f"conflicts/{conflict['id']}/let-stand/")
    assert chair.post(f"papers/{papers[2]}/fresh-review/", reason="After all")["state"] == "unassigned"
    assert chair.rows("history/", paper=papers[2])[-1]["sentence"] == "Chair ordered a fresh review"
    chair.delete(f"members/{ids['Ann']}/")
    ann.get("", 404)

    assert chair.post("close/")["closed_at"]
    assert chair.post("reopen/")["closed_at"] is None
    assert chair.post("copy/", slug="next", name="Next year")["hide_authors"]
    chair.post("purge/", confirm="study")
    assert chair.get(f"papers/{papers[0]}/")["document"] is None
    assert chair.get("")["name"] == "study"
    chair.delete("?confirm=study")
    assert [survey["slug"] for survey in chair.rows("/surveys/")] == ["next"]
