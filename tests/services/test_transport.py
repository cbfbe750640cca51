"""Limits on a reply, against a server of this test's own on loopback."""

import gzip
import socket
import threading
import time
from contextlib import suppress

import pytest

from surveyapp.services.addresses import Target
from surveyapp.services.failures import BadReply, Unreachable
from surveyapp.services.transport import Request, send

OK = b"HTTP/1.1 200 OK\r\n"


def ask(*pieces, pause=0.0, seconds=20.0, heard=None):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer():
            with suppress(OSError), server.accept()[0] as connection:
                (heard if heard is not None else []).append(connection.recv(4096))
                for piece in pieces:
                    connection.sendall(piece)
                    time.sleep(pause)

        threading.Thread(target=answer, daemon=True).start()
        target = Target.of(f"http://papers.test:{server.getsockname()[1]}/a b?c=d")
        return send(Request("GET", target, {}, None, 2**20, seconds), "127.0.0.1")


def test_the_request_names_the_host_and_goes_to_the_address():
    heard = []
    reply = ask(OK + b"Content-Encoding: gzip\r\nETag: x\r\n\r\n" + gzip.compress(b"[1]"), heard=heard)
    assert (reply.json(), reply.headers["etag"]) == ([1], "x")
    assert heard[0].startswith(b"GET /a%20b?c=d HTTP/1.1\r\n")
    assert b"Host: papers.test:" in heard[0]


def test_a_reply_is_limited_once_decompressed():
    with pytest.raises(BadReply, match="larger than 1 MB"):
        ask(OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(bytes(2**21)))


@pytest.mark.parametrize("start", [OK + b"Header: ", OK + b"\r\n"])
def test_a_reply_that_trickles_is_cut_off(start):
    with pytest.raises(Unreachable, match="took too long"):
        ask(start, *[b"x"] * 400, pause=0.02, seconds=0.2)


@pytest.mark.parametrize("reply", [OK + b"Content-Length: 9\r\n\r\nabc", b"no HTTP at all"])
def test_half_a_reply_is_no_reply(reply):
    with pytest.raises(Unreachable, match="broke off"):
        ask(reply)


def test_a_web_page_in_place_of_json_is_named():
    with pytest.raises(BadReply, match=r"papers\.test sent a web page in place of JSON"):
        ask(OK + b"Content-Type: text/html\r\n\r\n<p>Sign in").json()
