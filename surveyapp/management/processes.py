"""Children of `serve` and `worker`. Each starts in a new interpreter, and ends with its parent, even by `kill -9`."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.conf import settings


def web_application() -> Any:
    _follow_parent()
    if "sqlite" in settings.DATABASES["default"]["ENGINE"]:
        sys.modules["psycopg"] = None  # type: ignore[assignment]  # the API's framework would load its 9 MB in vain
    from django.urls import get_resolver

    from surveyapp.wsgi import application

    get_resolver().check()  # imports every page now, not during the first request
    _collect_less()
    return application


def _collect_less() -> None:
    """So that a collection does not walk all of Django amid a request, nor run for every few hundred rows read."""
    gc.freeze()
    gc.set_threshold(20_000)


def run_jobs() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # people come before jobs
    _set_up_for_jobs()
    from surveyapp.worker import dispatch, drawing_ahead, reserve

    _collect_less()
    threading.Thread(target=drawing_ahead.run, daemon=True).start()
    # With a broker, each worker has its own reserve.
    with nullcontext() if settings.BROKER_URL else JobProcess(run_short_jobs, when=reserve.is_needed):
        dispatch.run()


def run_short_jobs(*, for_good: bool = False) -> None:
    _set_up_for_jobs()
    from surveyapp.worker import reserve

    _collect_less()
    reserve.run(for_good=for_good)


def _set_up_for_jobs() -> None:
    _follow_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent acts on it
    django.setup()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()

    def wait() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


class JobProcess:
    """Keeps one child on `target` for as long as the `with` block lasts. It is started only `when` that says so."""

    def __init__(self, target: Callable[[], None] = run_jobs, when: Callable[[], bool] = lambda: True) -> None:
        self._target, self._is_wanted = target, when
        self._child: BaseProcess | None = None
        self._stopping, self._starting = threading.Event(), threading.Lock()

    def __enter__(self) -> None:
        self._start_if_missing()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def __exit__(self, *error: object) -> None:
        with self._starting:
            self._stopping.set()
            if self._child:
                self._child.terminate()

    def _start_if_missing(self) -> None:
        with self._starting:
            if not self._stopping.is_set() and not (self._child and self._child.is_alive()) and self._is_wanted():
                self._child = multiprocessing.get_context("spawn").Process(target=self._target, name="jobs")
                self._child.start()

    def _keep_alive(self) -> None:
        while not self._stopping.wait(1):
            self._start_if_missing()
