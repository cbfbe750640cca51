import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from django.core.signals import request_started
from django.http import HttpResponse

from tests.gate import Gate


def test_a_closed_gate_turns_requests_away():
    statuses = []
    assert list(Gate(lambda *_: HttpResponse("page"))({}, lambda status, headers: statuses.append(status))) == []
    assert statuses == ["503 Service Unavailable"]


def test_closing_waits_for_a_request_whose_sender_has_gone(live_server, gate):
    started, go_on = threading.Event(), threading.Event()

    def hold(**signal):
        started.set()
        go_on.wait(20)

    def close():
        with gate.opened():
            pass

    request_started.connect(hold)
    sender = HTTPConnection(live_server.thread.host, live_server.thread.port)
    sender.request("GET", "/healthz")
    assert started.wait(20)
    sender.close()
    request_started.disconnect(hold)
    with ThreadPoolExecutor() as pool:
        closed = pool.submit(close)
        time.sleep(0.2)
        waited = not closed.done()
        go_on.set()
        closed.result(20)
    assert waited
