"""Doing it twice does it once: a form that arrives again gets its first answer again, and its view does not run.

Django masks the CSRF token anew on every page. So the mask, the address and the values together tell a double click, a
reload or a retry from a form that was opened again. A refusal changed nothing, and is not remembered.
"""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any, cast

from django import db
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_SECRET_LENGTH, CSRF_TOKEN_LENGTH
from django.shortcuts import render

from surveyapp import access
from surveyapp.db import long_writes
from surveyapp.db.exclusive import exclusive
from surveyapp.models import User
from surveyapp.web import sealed
from surveyapp.web.unsent import TOKEN_FIELD

LIFETIME = timedelta(days=1)


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: str  # Base64
    user_id: int | None
    new_session: bool  # the form signed in or out, or changed the password
    rights: str

    def response(self) -> HttpResponse:
        return HttpResponse(b64decode(self.content), status=self.status, headers=self.headers)


@dataclass
class Submission:
    """What the middleware learns about a request on its way in."""

    lock: ExitStack = field(default_factory=ExitStack)
    form: str = ""  # set if the view runs, and its answer is to be remembered
    cookies_to_repeat: list[str] = field(default_factory=list)


class RepeatMiddleware:
    """Comes before the session and CSRF middleware: it needs their cookies, and signing in outdates a form's token."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        submission = request.META["surveyapp.submission"] = Submission()
        with submission.lock:
            response = self.respond(request)
            if submission.form and isinstance(response, HttpResponse):
                # The work is committed, so its answer must go out.
                with suppress(db.Error), long_writes.unless_held_up():
                    _remember(request, submission.form, response)
        for cookie in submission.cookies_to_repeat:
            response.cookies.load(cookie)
        return response

    def process_view(self, request: HttpRequest, view: object, args: Any, kwargs: Any) -> HttpResponse | None:
        if not _is_rendered_form(request):
            return None
        submission, form = request.META["surveyapp.submission"], _digest(request)
        submission.lock.enter_context(exclusive("form", zlib.crc32(form.encode()), wait=True))
        answer = _first_answer(request, form)
        if answer is None:
            submission.form = form
            return None
        if not answer.new_session and answer.rights != _rights(request):
            return render(request, "already_done.html", status=409)
        submission.cookies_to_repeat = answer.cookies
        return answer.response()


def _is_rendered_form(request: HttpRequest) -> bool:
    """The API and the save queues are not. They send versions, and repeat a request on purpose."""
    if request.method != "POST" or request.path.startswith("/api/"):
        return False
    if request.headers.get("Accept") == "application/json":
        return False
    return bool(len(request.POST.get(TOKEN_FIELD, "")) == CSRF_TOKEN_LENGTH)


def _digest(request: HttpRequest) -> str:
    mask = request.POST.get(TOKEN_FIELD, "")[:CSRF_SECRET_LENGTH]
    values = [(name, texts) for name, texts in request.POST.lists() if name != TOKEN_FIELD]
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append((name, upload.name, content.hexdigest()))
    sent = [mask, request.get_full_path(), "HX-Request" in request.headers, values, files]
    return hashlib.sha256(json.dumps(sent).encode()).hexdigest()


def _browser(cookies: Mapping[str, str]) -> str:
    return " ".join(cookies.get(name, "") for name in (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME))


def _first_answer(request: HttpRequest, form: str) -> Answer | None:
    browser = _browser(request.COOKIES)
    stored = sealed.get(f"last form {browser}", form) or sealed.get(f"page {browser} {form}", form)
    answer = Answer(**stored) if stored else None
    return answer if answer and (answer.new_session or answer.user_id == request.user.pk) else None


def _remember(request: HttpRequest, form: str, response: HttpResponse) -> None:
    """A page can be reloaded at any time. Other answers last until the next form: close, reopen, close must close."""
    if response.status_code >= 400 or "Content-Disposition" in response:
        return
    answer = Answer(
        status=response.status_code,
        headers=dict(response.headers),
        cookies=[cookie.OutputString() for cookie in response.cookies.values()],
        content=b64encode(response.content).decode(),
        user_id=request.user.pk,
        new_session=request.session.session_key != request.COOKIES.get(settings.SESSION_COOKIE_NAME),
        rights=_rights(request),
    )
    # The second click may come before or after the first answer's cookies arrive.
    after = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
    for browser in {_browser(request.COOKIES), _browser(after)}:
        sealed.put(f"last form {browser}", form, asdict(answer), LIFETIME)
    if response.status_code == 200 and "HX-Request" not in request.headers:
        sealed.put(f"page {_browser(after)} {form}", form, asdict(answer), LIFETIME)


def _rights(request: HttpRequest) -> str:
    """Changes when what the person may see of this survey, or of the site, does."""
    slug = request.resolver_match.kwargs.get("slug") if request.resolver_match else None
    member = access.memberships(request.user).filter(survey__slug=slug).first() if slug else None
    if member is None:
        return "site" if request.user.is_authenticated and request.user.manages_site else ""
    if access.is_shut_out(cast(User, request.user), member.survey):
        return ""
    reviews = sorted(access.own_reviews(member).values_list("pk", flat=True))
    papers = [] if member.is_chair else sorted(access.papers(member).values_list("pk", flat=True))
    return str([member.role, access.hidden_fields(member), sorted(access.conflicted_ids(member)), reviews, papers])
