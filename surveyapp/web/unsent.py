"""A form that arrives after its sign-in or its CSRF token has expired: say so, and hand it back."""

import re
import secrets
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from surveyapp.web import sealed

TOKEN_FIELD = "csrfmiddlewaretoken"
BUTTON_FIELD = "pressed_button"  # `base.js` adds the words on the button
KEPT_FIELD = "unsent_form"
LIFETIME = timedelta(days=1)
_SESSION_SECRET = "unsent_secret"
_SECRET_FIELD = re.compile("password|token|secret")
_TEXT_FIELD = re.compile(r"(note|reason|text|name|title|people|description|question|guidance|advice)\b")


@dataclass(frozen=True)
class UnsentForm:
    address: str
    page: str  # where the form was
    button: str
    values: list[tuple[str, str]]
    whole: bool  # it had no file and no password, which are never kept

    @classmethod
    def of(cls, request: HttpRequest) -> "UnsentForm":
        posted = request.POST.lists()
        values = [(name, text) for name, texts in posted for text in texts if name not in (TOKEN_FIELD, KEPT_FIELD)]
        kept = [(name, text) for name, text in values if not _SECRET_FIELD.search(name)]
        return cls(
            address=request.get_full_path(),
            page=_own_address(request, "Referer") or reverse("home"),
            button=request.POST.get(BUTTON_FIELD, "")[:100],
            values=kept,
            whole=kept == values and not request.FILES,
        )

    @property
    def action(self) -> str:
        return f"“{self.button}”" if self.button else "What you sent"

    @property
    def texts(self) -> list[str]:
        """The values that look typed. A post does not say which came from a menu or a hidden field."""
        return [
            text
            for name, text in self.values
            if text.strip() and name != BUTTON_FIELD and (_TEXT_FIELD.match(name) or _is_prose(text))
        ]


def _is_prose(text: str) -> bool:
    return bool(re.search(r"[\s@]", text)) and not text.startswith(("[", "{"))


def _own_address(request: HttpRequest, header: str) -> str:
    address = request.headers.get(header, "")
    is_own = "://" in address and url_has_allowed_host_and_scheme(address, request.get_host(), request.is_secure())
    return address if is_own else ""


def sign_in_first(request: HttpRequest) -> HttpResponse:
    """Keeps the form for this browser, and leads through signing in to the page that hands it back."""
    form, key = UnsentForm.of(request), secrets.token_urlsafe(16)
    request.session.setdefault(_SESSION_SECRET, secrets.token_urlsafe(16))  # a session's data outlasts signing in
    sealed.put(_place(request, key), key, asdict(form), LIFETIME)
    messages.warning(request, f"{form.action} was not done, because you were signed out. Sign in to carry on.")
    return redirect_to_login(f"{reverse('unsent-form')}?form={key}")


def discard_if_sent_again(request: HttpRequest) -> None:
    if key := request.POST.get(KEPT_FIELD):
        sealed.discard(_place(request, key))


def _place(request: HttpRequest, key: str) -> str:
    return f"unsent {request.session.get(_SESSION_SECRET)} {key}"


@require_GET
def after_signing_in(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("form", "")
    stored = sealed.get(_place(request, key), key)
    if stored is None:
        return render(request, "unsent.html")
    form = UnsentForm(**stored)
    return render(request, "unsent.html", {"unsent": form, "key": key, "can_send": form.whole})


def with_stale_token(request: HttpRequest) -> HttpResponse:
    """Only a form from this site gets a button to send it again. Another site's must stay refused."""
    form = UnsentForm.of(request)
    from_here = _own_address(request, "Origin" if "Origin" in request.headers else "Referer")
    context = {"unsent": form, "stale_token": True, "can_send": form.whole and bool(from_here)}
    return render(request, "unsent.html", context, status=403)


urlpatterns = [path("accounts/unsent/", after_signing_in, name="unsent-form")]
