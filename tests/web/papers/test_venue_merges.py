from surveyapp.imports.references.importing import store
from surveyapp.models import Conflict, Paper, VenueSpelling
from surveyapp.paper.record import Record, References
from tests.cast import add_paper, run_jobs


def venues():
    return list(Paper.objects.order_by("pk").values_list("venue", flat=True))


def remove(chair, spelling):
    chair.post("venue-merge-remove", merge=VenueSpelling.objects.get(spelling=spelling).pk)


def test_a_merge_is_listed_and_removing_it_gives_every_spelling_back(chair, survey):
    for number, venue in enumerate(["CCS", "ccs '15", "NDSS"]):
        add_paper(survey, f"Paper {number}", venue=venue)
    chair.post("venues", spelling=["ccs '15", "NDSS"], venue="CCS")
    chair.post("venues", spelling=["CCS"], venue="ACM CCS")
    store(chair.member, References("table", [Record("Imported later", venue="NDSS")]), "later.csv")
    chair.post("paper-add", title="Added later", venue="NDSS")
    listed = {merge.spelling: (merge.venue, count) for merge, count in chair.get("venues").context["merges"]}
    assert listed == {"CCS": ("ACM CCS", 1), "NDSS": ("ACM CCS", 3), "ccs '15": ("ACM CCS", 1)}
    remove(chair, "NDSS")
    chair.post("paper-add", title="Last", venue="NDSS")
    assert venues() == ["ACM CCS", "ACM CCS", "NDSS", "NDSS", "NDSS", "NDSS"]


def test_a_venue_that_was_set_since_stays(chair, survey):
    paper = add_paper(survey, "Herons", venue="NDSS")
    chair.post("venues", spelling=["NDSS"], venue="CCS")
    chair.post("papers-bulk", change="venue", value="Typed", paper=paper.pk)
    remove(chair, "NDSS")
    assert venues() == ["Typed"]


def test_a_merge_does_not_tell_the_venue_of_a_conflicted_paper(chair, survey):
    paper = add_paper(survey, "Herons", venue="Secret Workshop")
    chair.client.post(chair.url("venues"), {"spelling": paper.venue, "venue": "Workshop"}, follow=True)
    assert "Secret Workshop" in chair.get("venues").text
    Conflict.objects.create(member=chair.member, paper=paper)
    assert "Workshop" not in chair.get("venues").text


def test_a_preview_shows_the_venue_that_a_merge_replaces(chair):
    chair.post("venues", spelling=["NDSS"], venue="CCS")
    preview = chair.post("papers-import", text="title,venue\nHerons,NDSS").url
    run_jobs()
    assert "CCS, merged from “NDSS”" in chair.client.get(preview).text
