"""Monte Carlo tests that would hold up a page are drawn after it, in a thread of the web process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from surveyapp.stats.report import Report

_drawer = ThreadPoolExecutor(1, "draws")


class Draws:
    """`build` makes the whole report, and must not use the database."""

    def __init__(self, build: Callable[[], Report]) -> None:
        self._build, self._lock = build, threading.Lock()
        self._whole: Future[Report] | None = None

    def start(self) -> None:
        with self._lock:
            self._whole = self._whole or _drawer.submit(self._build)

    @property
    def under_way(self) -> bool:
        return self._whole is not None and not self._whole.done()

    @property
    def report(self) -> Report | None:
        """None unless it has ended well."""
        whole = self._whole
        return whole.result() if whole and whole.done() and not whole.exception() else None
