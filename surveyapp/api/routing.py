"""Declaring a route once, for the URL, the checks of its input, the shape of its answer and the schema.

A route is a function that takes a `Call` and the URL's arguments. Its name is the schema's operation id, and its
docstring the summary and the description.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partialmethod
from typing import Any, cast

from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import authentication, exceptions, negotiation, pagination, parsers, renderers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from surveyapp import access
from surveyapp.api import errors, gate
from surveyapp.api.fields import MAX_NUMBER, Shape, number, text
from surveyapp.models import Membership, User

PAGE_SIZE, MAX_PAGE_SIZE = 100, 500
SURVEY = "surveys/<slug:slug>/"

Handler = Callable[..., Any]


class Paging(Shape):
    page = number(min_value=1, default=1)
    page_size = number(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


@cache
def page_of(row: type[Shape]) -> type[Shape]:
    fields = {
        "count": number("On all pages together."),
        "next": text("The URL of the next page.", allow_null=True),
        "previous": text(allow_null=True),
        "results": row(many=True),
    }
    return type(f"{row.__name__}Page", (Shape,), fields)


@dataclass(frozen=True)
class File:
    """An answer that is not JSON. The route returns the response itself."""

    media_types: Sequence[str]


@dataclass(frozen=True)
class Call:
    request: Request
    data: dict[str, Any]
    query: dict[str, Any]
    _member: Membership | None

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def member(self) -> Membership:
        assert self._member, "only routes below a survey have a member"
        return self._member

    def filters(self, **lookups: str) -> dict[str, Any]:
        """For each parameter that was given, its lookup and its value."""
        return {lookup: self.query[name] for name, lookup in lookups.items() if name in self.query}

    def page(self, rows: Any, describe: Callable[[list[Any]], Any] = list) -> dict[str, Any]:
        """`describe` turns the rows of this page alone into results."""
        pager = pagination.PageNumberPagination()
        pager.page_size = self.query["page_size"]
        results = describe(pager.paginate_queryset(rows, self.request) or [])
        return dict(pager.get_paginated_response(results).data)


class _JsonParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().parse(*arguments, **options)
        except (RecursionError, LookupError):
            raise exceptions.ParseError("The JSON is nested too deeply, or is not in a text encoding.") from None


class _AnyAccept(negotiation.DefaultContentNegotiation):
    """Each route has one kind of answer, and errors are JSON, whatever the client says that it accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    authentication_classes = [gate.BearerToken, authentication.SessionAuthentication]
    permission_classes = [gate.MayCall]
    throttle_classes = [gate.PerPerson]
    parser_classes = [_JsonParser]
    renderer_classes = [renderers.JSONRenderer]
    content_negotiation_class = _AnyAccept
    metadata_class = None

    def get_exception_handler(self) -> Any:
        return errors.answer_to


class Routes:
    """The routes of one subject. They stand under `prefix`, and under `tag` in the reference."""

    def __init__(self, tag: str, prefix: str = SURVEY) -> None:
        self.tag, self.prefix = tag, prefix
        self._views: dict[str, tuple[str, dict[str, Any]]] = {}

    def route(
        self,
        method: str,
        url: str,
        answer: type[Shape] | File | None,
        *,
        body: type[Shape] | None = None,
        query: type[Shape] = Shape,
        status: int = 200,
        chair: bool = False,
    ) -> Callable[[Handler], Handler]:
        """With `chair`, the route does not exist for other members. With no `answer`, it answers 204."""

        def register(handler: Handler) -> Handler:
            def respond(view: Endpoint, request: Request, slug: str = "", **ids: int) -> HttpResponseBase:
                if any(pk > MAX_NUMBER for pk in ids.values()):
                    raise Http404
                find = access.chair_or_404 if chair else access.member_or_404
                member = find(cast(User, request.user), slug) if slug else None
                data = _checked(body, _body(request)) if body else {}
                result = handler(Call(request, data, _checked(query, request.query_params), member), **ids)
                if isinstance(answer, File):
                    return cast(HttpResponseBase, result)
                return Response(answer(result).data, status) if answer else Response(status=204)

            summary, _, description = (inspect.getdoc(handler) or "").partition("\n\n")
            described = extend_schema(
                operation_id=handler.__name__,
                summary=summary.rstrip("."),
                description=f"{description}{' Chairs only.' if chair else ''}".strip() or summary,
                tags=[self.tag],
                request=body,
                parameters=[] if query is Shape else [query],
                responses={**_success(answer, status), "4XX": OpenApiResponse(errors.Error, "A refusal.")},
            )
            _, members = self._views.setdefault(url, (f"api-{handler.__name__.replace('_', '-')}", {}))
            members[method] = described(respond)
            if body and "file" in body().fields:
                members["parser_classes"] = [parsers.MultiPartParser]
            return handler

        return register

    get = partialmethod(route, "get")
    post = partialmethod(route, "post")
    put = partialmethod(route, "put")
    patch = partialmethod(route, "patch")
    delete = partialmethod(route, "delete")

    @property
    def urlpatterns(self) -> list[URLPattern]:
        """A URL is named after its first route."""
        return [
            path(self.prefix + url, cast(type[Endpoint], type("View", (Endpoint,), members)).as_view(), name=name)
            for url, (name, members) in self._views.items()
        ]


def _body(request: Request) -> Any:
    if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
        raise exceptions.ParseError("Send a Content-Length. A chunked request would be read as empty.")
    return request.data


def _checked(shape: type[Shape], values: Any) -> dict[str, Any]:
    serializer = shape(data=values)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _success(answer: type[Shape] | File | None, status: int) -> dict[Any, Any]:
    if isinstance(answer, File):
        return {(status, kind): OpenApiResponse(OpenApiTypes.BINARY, "The file.") for kind in answer.media_types}
    return {status: OpenApiResponse(answer, "Done.")} if answer else {204: OpenApiResponse(None, "Done.")}
