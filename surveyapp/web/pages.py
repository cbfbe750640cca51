"""Rendering a page of a survey."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from surveyapp import access
from surveyapp.errors import Stale
from surveyapp.models import Membership
from surveyapp.web.forms import status_of

ROWS_PER_PAGE = 50


def page(request: HttpRequest, member: Membership | None, template: str, **context: Any) -> HttpResponse:
    """Adds `member`, `survey` and a paper's `withheld` fields to the context. A form with errors sets the status."""
    status = max([200, *(status_of(value) for value in context.values() if isinstance(value, BaseForm))])
    shared = {"member": member, "survey": member and member.survey, "withheld": member and access.hidden_fields(member)}
    return render(request, template, shared | context, status=status)


def preview_page(
    request: HttpRequest, member: Membership, template: str, stale: Stale | None, **context: Any
) -> HttpResponse:
    """After a `stale` preview was confirmed, the new one has that status, and `parts/stale.html` says why."""
    response = page(request, member, template, stale=stale, **context)
    if stale:
        response.status_code = stale.status
    return response


def paged(request: HttpRequest, rows: Any, size: int = ROWS_PER_PAGE, count: int | None = None) -> "Page[Any]":
    """The rows that `?page=` asks for. `parts/pager.html` draws the links. A known `count` spares a query."""
    paginator = Paginator(rows, size)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))
