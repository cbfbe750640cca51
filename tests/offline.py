"""Keeps every test, and every process that a test starts, away from the real services."""

import socket

CLOSED = "http://127.0.0.1:1"
SERVICES = dict.fromkeys(["SURVEYAPP_CROSSREF_URL", "SURVEYAPP_OPENALEX_URL", "SURVEYAPP_ARXIV_URL"], CLOSED)


def loopback_only(host, port):
    """The tests' resolver. It asks no name server, and knows no other host that a paper's link may name."""
    if host not in ("127.0.0.1", "localhost"):
        raise socket.gaierror(socket.EAI_NONAME, "Tests stay on loopback")
    return ["127.0.0.1"]
