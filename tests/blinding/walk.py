"""Visits every route that Django knows, and the links on its pages, without changing anything."""

import html
import io
import random
import re
import zipfile
from collections import Counter, deque
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from unittest import mock
from urllib.parse import urljoin, urlsplit

from django.db import transaction
from django.test import Client
from django.urls import Resolver404, get_resolver, resolve
from django.utils.regex_helper import normalize

LINKS_PER_ROUTE = 4  # links with a query string, such as a filter or a format
LINK = re.compile(r'(?:href|src|hx-get)="([^"#]*\?[^"#]*)')
# For routes that answer 404 to an empty form.
BODIES = {"surveys/%(slug)s/reviews/%(review_id)s/number-check/": "check=overhead"}
# For routes that take an argument in a query string to which no link leads.
QUERIES = {"surveys/%(slug)s/results/publish/preview/": ("job", "job_id")}


@dataclass(frozen=True)
class Answer:
    route: str
    status: int
    content: str  # the body and the headers that a page chooses; archives are unpacked


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def same_luck():
    """Tokens and shuffles repeat, so that two answers differ only where the data does."""
    with mock.patch("random._urandom", random.Random(0).randbytes):
        yield


def routes(patterns=None, prefix=""):
    """(template such as "surveys/%(slug)s/", its arguments' names) for each route."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        regex = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, regex)
        else:
            yield normalize(regex)[0]


def walk(person, arguments):
    """(method, URL) -> Answer."""
    waiting = deque()
    for template, names in routes():
        unknown = set(names) - set(arguments)
        assert not unknown, f"The route {template} is not covered: give {unknown} values in tests/blinding/world.py."
        for values in product(*(arguments[name] for name in names)):
            url = "/" + template % dict(zip(names, values, strict=True))
            waiting.append((template, url))
            if template in QUERIES:
                key, name = QUERIES[template]
                waiting += [(template, f"{url}?{key}={value}") for value in arguments[name]]
    cookies = {name: cookie.value for name, cookie in person.client.cookies.items()} if person else {}
    client, answers, followed = Client(), {}, Counter()

    def visit(method, route, url):
        client.cookies.clear()
        client.cookies.load(cookies)
        with undone(), same_luck():
            response = client.generic(method, url, BODIES.get(route, ""), "application/x-www-form-urlencoded")
            answers[method, url] = Answer(route, response.status_code, _content(response))
        return response

    while waiting:
        route, url = waiting.popleft()
        if ("GET", url) in answers:
            continue
        response = visit("GET", route, url)
        if "?" not in url:
            for method in sorted(set(response.get("Allow", "POST").split(", ")) - {"GET", "HEAD", "OPTIONS"}):
                visit(method, route, url)
        for link in dict.fromkeys(LINK.findall(answers["GET", url].content)):
            link = urljoin(url, html.unescape(link))
            if (name := _route_name(link)) and followed[name] < LINKS_PER_ROUTE and ("GET", link) not in answers:
                followed[name] += 1
                waiting.append((name, link))
    return answers


def _route_name(link):
    try:
        return resolve(urlsplit(link).path).view_name if link.startswith("/") else None
    except Resolver404:
        return None


def _content(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if body.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"\n".join(name.encode() + b"\n" + archive.read(name) for name in archive.namelist())
    chosen = [
        f"{name}: {value}" for name, value in response.items() if name.startswith(("Location", "Content-D", "HX-"))
    ]
    messages = [str(message) for message in getattr(response.wsgi_request, "_messages", ())]
    return "\n".join([*chosen, *messages, body.decode(errors="replace")])
