"""Every refusal, in one shape."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import BadRequest, RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from surveyapp.api.fields import Shape, choice, number, text
from surveyapp.errors import BadFile, Refused, Stale
from surveyapp.text import storable

CODES = {
    400: "refused",
    401: "not_signed_in",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "stale",
    413: "too_large",
    415: "unsupported_media_type",
    429: "throttled",
}


class Problem(Shape):
    field = text("Such as `evidence.0.page`.", allow_null=True)
    line = number("In an uploaded file.", allow_null=True)
    message = text()


class Error(Shape):
    code = choice([*CODES.values(), "invalid", "bad_file", "server_error"])
    message = text("The reason and the next step, for people. Its wording may change.")
    problems = Problem(many=True, required=False, help_text="With `invalid` and `bad_file`.")
    current = serializers.DictField(required=False, help_text="With `stale`: what is stored now, if it is known.")


def answer_to(error: Exception, context: dict[str, Any]) -> Response | None:
    """None leaves the error to the server's own handler."""
    if isinstance(error, BadFile):
        found = [{"field": None, "line": each.line, "message": storable(each.message)} for each in error.problems]
        return _error(400, str(error), code="bad_file", problems=found)
    if isinstance(error, Stale):
        return _error(error.status, str(error), current=error.current)
    if isinstance(error, Refused):
        return _error(error.status, str(error))
    if isinstance(error, exceptions.ValidationError):
        problems = list(_problems(error.detail, []))[: BadFile.SHOWN]
        lines = (": ".join(filter(None, (each["field"], each["message"]))) for each in problems)
        return _error(400, "\n".join(lines), code="invalid", problems=problems)
    if isinstance(error, Http404):
        return _error(404, "This does not exist, or is not yours to see.")
    if isinstance(error, RequestDataTooBig):
        return _error(413, "The request is too large. Send less at once.")
    if isinstance(error, SuspiciousOperation | BadRequest):
        return _error(400, "The request cannot be read: it has too many parts, or a malformed one.")
    if isinstance(error, exceptions.APIException) and (response := exception_handler(error, context)):
        response.data = _error(response.status_code, str(error.detail)).data  # the headers stay
        return response
    return None


def _error(status: int, message: str, **more: Any) -> Response:
    return Response({"code": CODES[status], "message": storable(message), **more}, status)


def _problems(detail: Any, path: list[str]) -> Iterator[dict[str, Any]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _problems(inner, path if key == "non_field_errors" else [*path, str(key)])
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _problems(inner, path if isinstance(inner, str) else [*path, str(index)])
    else:
        yield {"field": storable(".".join(path)) or None, "line": None, "message": storable(detail)}
