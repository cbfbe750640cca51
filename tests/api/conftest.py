"""A client for the API that checks every answer against the schema."""

import json
import re

import pytest
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from jsonschema import Draft202012Validator

from surveyapp.actions.accounts import tokens


class Api:
    """A URL is relative to the survey `study`, unless it starts with a slash. `called` gathers what succeeded."""

    def __init__(self, user, schema, called, prefilled=None, **options):
        self.user, self.schema, self.called, self.prefilled = user, schema, called, prefilled
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {tokens.create(user, 'Tests', **options)}"}
        )

    def get(self, url, expect=200, **query):
        self._try_prefilled("GET", url, query)
        return self._checked(self.client.get(self._url(url), query), expect)

    def rows(self, url, **query):
        return self.get(url, **query)["results"]

    def post(self, url, expect=None, **body):
        return self._send("POST", url, expect, body)

    def put(self, url, expect=None, **body):
        return self._send("PUT", url, expect, body)

    def patch(self, url, expect=None, **body):
        return self._send("PATCH", url, expect, body)

    def delete(self, url, expect=204):
        return self._send("DELETE", url, expect, {})

    def _url(self, url):
        return f"/api/v1{url}" if url.startswith("/") else f"/api/v1/surveys/study/{url}"

    def _try_prefilled(self, method, url, own):
        if self.prefilled:
            self.prefilled.attempt(self.client, method, self._url(url).partition("?")[0], own)

    def _send(self, method, url, expect, body):
        self._try_prefilled(method, url, body)
        if "file" in body:
            data, kind = encode_multipart(BOUNDARY, body), MULTIPART_CONTENT
        else:
            data, kind = json.dumps(body) if body else "", "application/json"
        return self._checked(self.client.generic(method, self._url(url), data, kind), expect)

    def _checked(self, response, expect):
        status, content = response.status_code, response.getvalue()
        assert status == expect if expect else status < 300, (status, content)
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", response.resolver_match.route)
        operation = self.schema["paths"][f"/{route}"][response.request["REQUEST_METHOD"].lower()]
        promised = operation["responses"]["4XX" if status >= 400 else str(status)]
        if status < 300:
            self.called.add(operation["operationId"])
        if status == 204:
            return None
        shape = promised["content"][response["Content-Type"].split(";")[0]]["schema"]
        if shape.get("format") == "binary":
            return content
        Draft202012Validator({**shape, "components": self.schema["components"]}).validate(data := json.loads(content))
        return data


@pytest.fixture
def schema(client):
    return client.get("/api/v1/schema/").json()


@pytest.fixture
def called():
    return set()


@pytest.fixture
def api(db, schema, called):
    """`api(person)` is a client with a token of that person, or of that account."""
    return lambda person, **options: Api(getattr(person, "user", person), schema, called, **options)
