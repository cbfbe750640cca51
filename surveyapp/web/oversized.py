"""A request that is past Django's limits gets an answer that names the limit, and gets to read it."""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from surveyapp.formats.files import MAX_BYTES, MB
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.web.middleware import from_script


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    match exception:
        case RequestDataTooBig():
            message = (
                f"That is more than the {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // MB} MB of text that can be sent at "
                f"once, so nothing was saved. Shorten it: a note can have {MAX_NOTE:,} characters. "
                "To import a long list, upload it as a file."
            )
        case TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            message = f"That is more than {most:,} files at once, so none was stored. Put them into a ZIP file."
        case TooManyFieldsSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
            message = f"That is more than {most:,} choices at once, so nothing was saved. Do it in several parts."
        case _:
            return defaults.bad_request(request, exception)
    if from_script(request):
        return JsonResponse({"message": message}, status=413)
    return HttpResponse(render_to_string("refused.html", {"refusal": message}), status=413)


def unread_body_middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A client that is still sending when it is refused sees a broken connection instead of the reason."""

    def answer(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if 400 <= response.status_code < 500:
            with suppress(OSError):  # it has hung up
                for _ in range(MAX_BYTES // MB):
                    if not request.read(MB):
                        break
        return response

    return answer
