"""What all forms share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from surveyapp import access
from surveyapp.errors import Refused, Stale
from surveyapp.models import Membership
from surveyapp.queries import team as team_queries


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


def submitted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST and leave it unbound otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal on the form, which keeps what the person typed. `page` answers with its status."""
    try:
        yield
    except Refused as refusal:
        for line in str(refusal).splitlines():
            form.add_error(None, forms.ValidationError("%(line)s", params={"line": line, "status": refusal.status}))


def status_of(form: forms.BaseForm) -> int:
    for error in form.non_field_errors().as_data():
        return int((error.params or {}).get("status", Refused.status))
    return Refused.status if form.errors else 200


def allow_overwrite(form: forms.BaseForm, version: int) -> None:
    """Once the person has been told of another's edit, saving the form again replaces it."""
    if status_of(form) == Stale.status:
        form.data = {**{name: form.data.get(name) for name in form.data}, "version": version}


def number(request: HttpRequest, name: str) -> int:
    """A whole number that one of our own pages posted, such as a version."""
    text = request.POST.get(name, "")
    if not ids([text]):
        raise Refused(f"The form’s “{name}” is missing or not a number. Reload the page and try again.")
    return int(text)


def ids(texts: Iterable[str]) -> list[int]:
    """Those of these query or form values that can be ids."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 19]


def asked_number(request: HttpRequest, name: str) -> int:
    """An id in the query string. Zero, which no row has, if there is none."""
    return next(iter(ids(request.GET.getlist(name))), 0)


def chosen_member(request: HttpRequest, member: Membership, field: str) -> Membership | None:
    """The member of the team that a form's menu names, if it names one."""
    return access.one_or_404(team_queries.team(member), pk=number(request, field)) if request.POST.get(field) else None


def required_member(request: HttpRequest, member: Membership, field: str) -> Membership:
    if person := chosen_member(request, member, field):
        return person
    raise Refused("Choose a member first.")
