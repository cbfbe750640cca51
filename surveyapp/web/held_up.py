"""The answer to a request that a long write holds up: nothing was done, and it can be sent again."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render

from surveyapp.db import long_writes
from surveyapp.outages import LONG_WRITE, HeldUp
from surveyapp.web.middleware import from_script
from surveyapp.web.unsent import UnsentForm

RETRY_SECONDS = 2


class HeldUpMiddleware:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        # A page's script keeps what was typed, and says why it was not stored.
        with long_writes.answering(patient=_is_api(request) or not from_script(request)):
            return self.respond(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, HeldUp):
            return None
        response = _answer(request)
        response.status_code = LONG_WRITE.status
        response["Retry-After"] = RETRY_SECONDS
        vars(response)["_has_been_logged"] = True  # Django would log each as an error
        return response


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _answer(request: HttpRequest) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"code": "server_error", "message": LONG_WRITE.message})
    if from_script(request):
        return JsonResponse({"message": LONG_WRITE.message, "held_up": True})
    if request.method != "POST":
        return render(request, "refused.html", {"refusal": LONG_WRITE.message})
    form = UnsentForm.of(request)
    return render(request, "unsent.html", {"unsent": form, "held_up": LONG_WRITE.message, "can_send": form.whole})
