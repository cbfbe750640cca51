"""The client checks the type of each key that the schema names. Here the schema must name every key."""

import json

import pytest
from django.core.files.base import ContentFile
from jsonschema import Draft202012Validator

from tests.cast import add_paper, run_jobs

RATINGS = "title,year,reviewer,A1,B4,F1\nFir,2015,Guest,flawed,correct,n/a\n"
HOTCRP = json.dumps([{"pid": 1, "title": "Moats", "status": "submitted"}])


def keys(schema, name):
    return schema["components"]["schemas"][name]["properties"].keys()


@pytest.mark.parametrize(
    ("route", "name", "content", "shape"),
    [
        ("papers", "papers.csv", "title,year\nAlder,2015\n,2015\n", "PapersImportResult"),
        ("papers", "data.json", HOTCRP, "PapersImportResult"),
        ("ratings", "ratings.csv", RATINGS, "RatingsImportResult"),
    ],
    ids=["table", "hotcrp", "ratings"],
)
def test_the_result_of_an_import_is_typed(api, schema, chair, route, name, content, shape):
    client, edition = api(chair), {"year": 2015, "venue": "Conf"} if route == "papers" else {}
    job = client.post(f"imports/{route}/", file=ContentFile(content.encode(), name), **edition)
    run_jobs()
    job = client.get(f"jobs/{job['id']}/")
    assert job["result"].keys() <= keys(schema, shape)
    checker = Draft202012Validator({"$ref": "#/components/schemas/JobDetail", "components": schema["components"]})
    assert not checker.is_valid(job | {"result": job["result"] | {"warnings": "many"}})


@pytest.mark.parametrize(
    "kinds", [("counts", "anonymized", "full", "hotcrp-tags"), pytest.param(("deposit",), marks=pytest.mark.slow)]
)
def test_the_report_of_an_export_is_typed(api, schema, chair, first, second, kinds):
    for number in range(5):
        paper = add_paper(chair.survey, f"Made-up {number}", first, second, submission_id=str(number + 1))
        for person in (first, second):
            person.submit(paper)
    client = api(chair)
    for kind in kinds:
        job = client.post("exports/", kind=kind, **({"ratings": "anonymized"} if kind == "deposit" else {}))
        run_jobs()
        report = client.get(f"exports/{job['id']}/")["report"]
        assert report.keys() <= keys(schema, "ExportReport")
        assert kind != "deposit" or report.keys() == keys(schema, "ExportReport")
