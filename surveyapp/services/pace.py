"""Keeping to each host's rate, and to the pauses that it asks for."""

import threading
import time
from collections.abc import Callable

from surveyapp.services.addresses import Target
from surveyapp.services.failures import Throttled

PATIENCE_SECONDS = 10  # a longer pause is left to the caller


class Pace:
    def __init__(self, now: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep) -> None:
        self._now, self._sleep = now, sleep
        self._free_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take_turn(self, target: Target, interval: float) -> None:
        """Waits until the host may be asked, and keeps the next request `interval` seconds away."""
        with self._lock:
            now = self._now()
            wait = max(self._free_at.get(target.origin, now) - now, 0)
            if wait > PATIENCE_SECONDS:
                raise Throttled(target.host, wait)
            self._free_at[target.origin] = now + wait + interval
        if wait:
            self._sleep(wait)

    def pause(self, target: Target, seconds: float) -> None:
        with self._lock:
            self._free_at[target.origin] = max(self._free_at.get(target.origin, 0), self._now() + seconds)


OF_THIS_PROCESS = Pace()
