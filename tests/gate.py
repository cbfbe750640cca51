"""Keeps the live server off the database between tests, and can put it at the end of a slow link."""

import threading
import time
from contextlib import closing, contextmanager


class Gate:
    """A request outlives the browser that sent it. On PostgreSQL it would deadlock with emptying the tables."""

    def __init__(self, application):
        self.application, self.is_open, self.inside = application, False, 0
        self.changed = threading.Condition()
        self.latency = 0  # seconds, there and back

    def __call__(self, environ, start_response):
        with self.changed:
            admitted = self.is_open
            self.inside += admitted
        if not admitted:
            start_response("503 Service Unavailable", [("Content-Length", "0")])
            return
        one_way = 0 if environ["PATH_INFO"].startswith("/static/") else self.latency / 2  # browsers keep those
        try:
            time.sleep(one_way)
            with closing(self.application(environ, start_response)) as response:
                time.sleep(one_way)
                yield from response
        finally:
            with self.changed:
                self.inside -= 1
                self.changed.notify_all()

    @contextmanager
    def opened(self):
        self.is_open, self.latency = True, 0
        yield
        with self.changed:
            self.is_open = False
            assert self.changed.wait_for(lambda: not self.inside, timeout=60), "A request is still running."
