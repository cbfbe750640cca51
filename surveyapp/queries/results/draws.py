"""Monte Carlo tests that would hold up a page are drawn after it, in a thread of the web process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from surveyapp.stats.families import Effort
from surveyapp.stats.report import Report

_drawer = ThreadPoolExecutor(1, "draws")


class Draws:
    """`build` must not use the database."""

    def __init__(self, build: Callable[[Effort], Report]) -> None:
        self._build, self._first = build, build(Effort.QUICK)
        self._whole: Future[Report] | None = None
        self._lock = threading.Lock()

    @property
    def report(self) -> Report:
        """As far as it has got."""
        return self._whole.result() if self._whole and self._whole.done() else self._first

    def draw_the_rest(self) -> None:
        with self._lock:
            if self._whole is None and self._first.awaits_draws:
                self._whole = _drawer.submit(self._build, Effort.WHOLE)
