from typing import Any

from rest_framework import serializers

from surveyapp import access, models
from surveyapp.actions.checklists import calibrations as calibration_actions
from surveyapp.api.fields import Shape, list_of, moment, number, text
from surveyapp.api.reviews import Evidence
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.queries.checklists import calibrations
from surveyapp.stats.undefined import Undefined

routes = Routes("Calibration")


class Calibration(Shape):
    id = number()
    name = text()
    created_at = moment()
    closed_at = moment(allow_null=True)


class Participant(Shape):
    member = number(source="id")
    name = text()
    reviews = number()
    submitted = number()


class CalibrationVerdict(Shape):
    paper = number(source="review.paper_id")
    member = number(source="review.reviewer_id")
    label = text()
    note = text()
    evidence = Evidence(many=True)


class CalibrationResult(Shape):
    criterion = number()
    code = text()
    krippendorff_alpha = serializers.FloatField(allow_null=True)
    krippendorff_alpha_reason = text("Why it is null.", required=False)
    verdicts = CalibrationVerdict(many=True)


class CalibrationDetail(Calibration):
    papers = list_of(number())
    left_out_for_conflict = number()
    participants = Participant(many=True)
    results = CalibrationResult(many=True, help_text="Empty until the round is closed.")


class NewCalibration(Shape):
    name = text()
    papers = list_of(number(), max_length=calibration_actions.MAX_PAPERS)
    members = list_of(number(), "The default is the whole team.", required=False)


class Participants(Shape):
    members = list_of(number())


@routes.get("calibrations/", page_of(Calibration), query=Paging)
def list_calibrations(call: Call) -> Any:
    """The calibration rounds."""
    return call.page(access.calibrations(call.member).order_by("pk"))


@routes.post("calibrations/", CalibrationDetail, body=NewCalibration, status=201)
def start_calibration(call: Call) -> Any:
    """Start a round.

    Its reviews are answered like any others.
    """
    started = calibration_actions.start(call.member, call.data["name"], call.data["papers"], call.data.get("members"))
    return get_calibration(call, started.pk)


@routes.get("calibrations/<int:calibration_id>/", CalibrationDetail)
def get_calibration(call: Call, calibration_id: int) -> Any:
    """A round's progress and, once it is closed, who chose what."""
    calibration = _round(call, calibration_id)
    return {
        **vars(calibration),
        "papers": calibrations.papers_of(call.member, calibration).values_list("pk", flat=True),
        "left_out_for_conflict": calibrations.papers_left_out(call.member, calibration),
        "participants": calibrations.participants(call.member, calibration),
        "results": [_result(row) for row in calibrations.results(call.member, calibration)],
    }


@routes.delete("calibrations/<int:calibration_id>/", None)
def discard_calibration(call: Call, calibration_id: int) -> None:
    """Discard a round that nobody has begun."""
    calibration_actions.discard(call.member, _round(call, calibration_id))


@routes.post("calibrations/<int:calibration_id>/participants/", CalibrationDetail, body=Participants)
def add_participants(call: Call, calibration_id: int) -> Any:
    """Add people to an open round."""
    calibration_actions.add_participants(call.member, _round(call, calibration_id), call.data["members"])
    return get_calibration(call, calibration_id)


@routes.post("calibrations/<int:calibration_id>/close/", CalibrationDetail)
def close_calibration(call: Call, calibration_id: int) -> Any:
    """Close a round, which reveals its submitted reviews."""
    calibration_actions.close(call.member, _round(call, calibration_id))
    return get_calibration(call, calibration_id)


def _round(call: Call, calibration_id: int) -> models.Calibration:
    return access.one_or_404(access.calibrations(call.member), pk=calibration_id)


def _result(row: calibrations.CriterionResult) -> dict[str, Any]:
    verdicts = [verdict for pair in row.pairs for choice in pair.choices for verdict in choice.verdicts]
    result = {"criterion": row.id, "code": row.criterion.code, "krippendorff_alpha": row.alpha, "verdicts": verdicts}
    if isinstance(row.alpha, Undefined):
        return result | {"krippendorff_alpha": None, "krippendorff_alpha_reason": row.alpha.reason}
    return result
