"""Rules for every page: headers, signing in, and what a refusal looks like."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.sessions import middleware as sessions
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from surveyapp import access
from surveyapp.errors import Refused, SecondFactorNeeded, Stale
from surveyapp.web import unsent

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.headers.get("Accept") == "application/json"


def typed_texts(request: HttpRequest) -> list[str]:
    """What the person wrote, to hand back when it could not be saved."""
    return [text for name in ("note", "reason", "text") if (text := request.POST.get(name, "").strip())]


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if from_script(request):
        message = "That was not done: this page is out of date, or cookies are blocked. Copy your text and reload."
        return JsonResponse({"message": message, "stale_token": True}, status=403)
    return unsent.with_stale_token(request)


def conflicts_middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    return access.remembering_conflicts()(respond)


class HeadersMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response


class SessionMiddleware(sessions.SessionMiddleware):
    """Deletes the cookie only on signing out. A late answer to an old cookie would delete the one that replaced it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response = super().process_response(request, response)
        if not request.session.modified:
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response


class SignInMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if from_script(request):  # a redirect would be followed, and the sign-in page taken for success
            return JsonResponse({"message": "You are signed out. Sign in again in another tab."}, status=401)
        if request.method == "POST":  # after signing in, the browser would come back with a GET and without the form
            return unsent.sign_in_first(request)
        return super().handle_no_permission(request, view_func)


class RefusalMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        """Turns away the two things in an address that a database answers with an error."""
        if request.path.startswith("/api/"):  # which refuses both itself, in JSON
            return None
        if any(isinstance(value, int) and value >= 2**63 for value in kwargs.values()):
            raise Http404
        if "%00" in request.META.get("QUERY_STRING", ""):
            return self.process_exception(request, Refused("This address holds a NUL character. Remove the “%00”."))
        unsent.discard_if_sent_again(request)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if isinstance(response, HttpResponseNotAllowed) and request.method == "GET" and not from_script(request):
            response.content = render_to_string("405.html", request=request)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        if from_script(request):
            current = error.current if isinstance(error, Stale) else None
            return JsonResponse({"message": str(error), "current": current}, status=error.status)
        if isinstance(error, SecondFactorNeeded):
            form = unsent.UnsentForm.of(request) if request.method == "POST" else None
            context = {"refusal": str(error), "unsent": form}
            return render(request, "accounts/second_factor_needed.html", context, status=error.status)
        texts = typed_texts(request)
        return render(request, "refused.html", {"refusal": str(error), "texts": texts}, status=error.status)
