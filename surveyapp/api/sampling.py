from typing import Any

from django.http import Http404

from surveyapp.actions import screening
from surveyapp.actions.papers.editing import checked_text
from surveyapp.api.fields import Shape, flag, list_of, moment, number, text
from surveyapp.api.routing import Call, Routes
from surveyapp.planning.sampling import Share
from surveyapp.queries import screening as screening_queries

routes = Routes("Sample")


class SampleDesign(Shape):
    size = number()
    seed = text("Any text. The same papers, choices and seed always give the same sample.")
    by_year = flag(default=True)
    by_venue = flag(default=True)
    equal = flag("As many from each stratum, not in proportion to its size.", default=False)


class NewSample(SampleDesign):
    digest = text("Of a preview. If the draw would now differ from it, the answer is 409.", required=False)


class Stratum(Shape):
    year = text("Empty if it is unknown, or the sample is not stratified by it. So is `venue`.")
    venue = text()
    population = number()
    drawn = list_of(number(), "The ids of papers.")


class SamplePreview(Shape):
    strata = Stratum(many=True)
    digest = text()


class Sample(Shape):
    seed = text()
    by_year = flag()
    by_venue = flag()
    equal = flag()
    created_at = moment()
    strata = Stratum(many=True)


@routes.post("sample/preview/", SamplePreview, body=SampleDesign, chair=True)
def preview_sample(call: Call) -> Any:
    """What a draw would give.

    It changes nothing.
    """
    call.data["seed"] = checked_text("seed", call.data["seed"], required=True)
    design = screening_queries.Design(**call.data)
    shares = screening_queries.shares(call.member, design)
    return {"strata": _strata(shares), "digest": screening_queries.digest(design, shares)}


@routes.get("sample/", Sample, chair=True)
def get_sample(call: Call) -> Any:
    """The survey's random sample.

    It counts as drawn both an ineligible paper and the one that took its place.
    """
    sample = screening_queries.current_sample(call.member)
    if sample is None:
        raise Http404
    return vars(sample) | {"strata": _strata(screening_queries.drawn_shares(call.member, sample))}


@routes.post("sample/", Sample, body=NewSample, status=201, chair=True)
def draw_sample(call: Call) -> Any:
    """Draw a random sample of the included papers.

    The others are excluded.
    """
    previewed = call.data.pop("digest", None)
    screening.draw_sample(call.member, screening_queries.Design(**call.data), previewed=previewed)
    return get_sample(call)


@routes.delete("sample/", None, chair=True)
def put_sample_back(call: Call) -> None:
    """Include again the papers that the sample left out."""
    screening.put_sample_back(call.member)


def _strata(shares: list[Share]) -> list[dict[str, Any]]:
    return [
        {"year": share.stratum[0], "venue": share.stratum[1], "population": share.population, "drawn": share.chosen}
        for share in shares
    ]
