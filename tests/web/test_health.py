"""Failures as people and the log meet them, and static files."""

import errno
import gzip
import logging

import pytest
from botocore.exceptions import ClientError, EndpointConnectionError
from django.db import OperationalError

from surveyapp import paths
from surveyapp.actions.accounts import links
from surveyapp.actions.outcomes import reconciling
from surveyapp.logs import Discreet
from surveyapp.models import Survey
from surveyapp.outages import STORAGE_DOWN, outage_behind
from tests.cast import outcome


def fail_with(monkeypatch, owner, name, error):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(owner, name, fail)


def test_healthz_follows_the_database(db, client, monkeypatch):
    assert client.get("/healthz").status_code == 200
    fail_with(monkeypatch, Survey.objects, "exists", OperationalError())
    assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OSError(errno.ENOSPC, "No space"), 507, "disk is full"),
        (OperationalError(), 503, "not answering"),
        (EndpointConnectionError(endpoint_url="made-up"), 503, "file storage is not answering"),
    ],
)
def test_an_outage_is_explained_and_hands_back_the_text(first, second, paper, monkeypatch, error, status, words):
    first.submit(paper)
    second.submit(paper, B4="flawed")
    fail_with(monkeypatch, reconciling, "comment", error)
    first.client.raise_request_exception = False
    page = first.post("outcome-move", outcome(paper, "B4"), move="comment", text="heron-41", version=1)
    assert (page.status_code, words in page.text, "heron-41" in page.text) == (status, True, True)


@pytest.mark.parametrize(("status", "outage"), [(403, STORAGE_DOWN), (503, STORAGE_DOWN), (404, None)])
def test_a_store_that_refuses_is_an_outage_and_a_missing_file_is_none(status, outage):
    assert outage_behind(ClientError({"ResponseMetadata": {"HTTPStatusCode": status}}, "HeadObject")) == outage


def test_the_log_has_route_and_stack_but_no_token_and_no_data(db, client, monkeypatch, caplog):
    secret, token = "heron-41", "egret-17"
    fail_with(monkeypatch, links, "open_invitation", ValueError(secret))
    client.raise_request_exception = False
    assert client.get(f"/join/{token}/").status_code == 500
    [record] = caplog.records
    usual, ours = logging.Formatter().format(record), Discreet().format(record)
    assert (secret in usual, token in usual) == (True, True)
    assert (secret in ours, token in ours) == (False, False)
    assert all(part in ours for part in ("/join/<slug:token>/", "ValueError", "in join"))


def test_static_files_are_compressed_and_revalidated(client):
    sent = client.get("/static/css/base.css", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(b"".join(sent)) == (paths.STATIC / "css/base.css").read_bytes()
    assert client.get("/static/css/base.css", headers={"If-None-Match": sent["ETag"]}).status_code == 304
