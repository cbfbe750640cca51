"""The children of `serve`. Each starts in a new interpreter, and ends when its parent does, even by `kill -9`."""

import gc
import multiprocessing
import os
import signal
import threading
from typing import Any

import django


def web_application() -> Any:
    _follow_parent()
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
    _follow_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent acts on it
    if hasattr(os, "nice"):
        os.nice(5)  # people come before jobs
    django.setup()
    from surveyapp.worker import dispatch, drawing_ahead

    _collect_less()
    threading.Thread(target=drawing_ahead.run, daemon=True).start()
    dispatch.run()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()

    def wait() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


class JobProcess:
    """Keeps one child on `run_jobs` for as long as the `with` block lasts."""

    def __enter__(self) -> None:
        self._stopping, self._starting = threading.Event(), threading.Lock()
        self._start()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def __exit__(self, *error: object) -> None:
        with self._starting:
            self._stopping.set()
            self._child.terminate()

    def _start(self) -> None:
        self._child = multiprocessing.Process(target=run_jobs, name="jobs")
        self._child.start()

    def _keep_alive(self) -> None:
        while not self._stopping.wait(1):
            with self._starting:
                if not self._stopping.is_set() and not self._child.is_alive():
                    self._start()
