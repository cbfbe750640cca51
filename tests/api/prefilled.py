"""Tries what the reference prefills, just before a story makes its own request to the same route."""

import json
import re

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve

from tests.blinding.walk import undone

# What no example can know, and so is taken from the story's request.
OWN = {"version", "member", "members", "paper", "papers", "keep", "other", "first", "second", "link", "confirm"}


class Prefilled:
    """`refused` has the operations whose prefilled request has not succeeded yet, with the last answer."""

    def __init__(self, schema):
        self.schema = schema
        operations = [operation for path in schema["paths"].values() for operation in path.values()]
        self.refused = {each["operationId"]: "Not tried" for each in operations if self._has_input(each)}

    def attempt(self, client, method, url, own):
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", resolve(url).route)
        operation = self.schema["paths"][f"/{route}"][method.lower()]
        if operation["operationId"] not in self.refused:
            return
        with undone():
            response = client.generic(method, url, **self._request(operation, own))
        self.refused[operation["operationId"]] = response.getvalue()
        if response.status_code < 300:
            del self.refused[operation["operationId"]]

    def _has_input(self, operation):
        has_default = any("default" in each["schema"] for each in operation.get("parameters", ()))
        return has_default or "requestBody" in operation

    def _request(self, operation, own):
        if "requestBody" not in operation:
            asked = {each["name"]: each["schema"] for each in operation["parameters"] if each["in"] == "query"}
            return {"query_params": {name: each["default"] for name, each in asked.items() if "default" in each}}
        [(kind, content)] = operation["requestBody"]["content"].items()
        if kind == "application/json":
            assert "example" in content, f"Give {operation['operationId']} an example in surveyapp/api/examples.py."
            body = content["example"] | {key: own[key] for key in OWN & own.keys() & content["example"].keys()}
            return {"data": json.dumps(body), "content_type": kind}
        fields = self.schema["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]["properties"]
        form = {name: own[name] if name == "file" else field["example"] for name, field in fields.items()}
        data = encode_multipart(BOUNDARY, form)
        own["file"].seek(0)
        return {"data": data, "content_type": MULTIPART_CONTENT}
