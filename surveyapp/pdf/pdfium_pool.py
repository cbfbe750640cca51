"""Runs PDFium in child processes: it is not thread-safe, and a hostile file can hang or crash it."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

MEMORY_BYTES = 1024 * 2**20
IDLE_SECONDS = 120  # a child waits this long for more work, which spares each page the start of a process
PROCESSES = 2


class Failed(Exception):
    """The child gave no result. `reason` is `encrypted`, `damaged`, `slow` or `crashed`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class _Child:
    def __init__(self) -> None:
        script = Path(__file__).with_name("pdfium_child.py")
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(script), str(MEMORY_BYTES), str(IDLE_SECONDS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Pillow may load NumPy, whose threads would reserve memory by the number of cores.
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.process.stdin
        assert self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout
        self.last_used = time.monotonic()

    def ready(self) -> bool:
        return self.process.poll() is None and time.monotonic() - self.last_used < IDLE_SECONDS * 0.9

    def ask(self, request: dict[str, object], seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        watchdog = threading.Timer(seconds, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            status, length = self.answers.readline().split()
            body = self.answers.read(int(length))
            if len(body) < int(length):
                raise EOFError
        except (OSError, ValueError, EOFError):
            raise Failed("slow" if time.monotonic() >= deadline else "crashed") from None
        finally:
            watchdog.cancel()
        if status != b"ok":
            raise Failed(body.decode())
        self.last_used = time.monotonic()
        return body

    def close_pipes(self) -> None:
        with contextlib.suppress(OSError):
            self.requests.close()
        self.answers.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_pipes()


_idle: list[_Child] = []
_slots = threading.Semaphore(PROCESSES)


def call(operation: str, path: Path, seconds: float, **arguments: object) -> bytes:
    """Carries out one of `pdfium_child.OPERATIONS`, or raises Failed. Safe to call from any thread."""
    with _slots:
        child = _take()
        try:
            body = child.ask({"operation": operation, "path": str(path.resolve()), **arguments}, seconds)
        except BaseException:
            child.stop()
            raise
        _idle.append(child)
        return body


def _take() -> _Child:
    with contextlib.suppress(IndexError):
        while not (child := _idle.pop()).ready():
            child.stop()
        return child
    return _Child()


@atexit.register
def stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


def _disown() -> None:
    """A forked process must neither talk to its parent's children nor keep their pipes open."""
    global _slots
    _slots = threading.Semaphore(PROCESSES)
    while _idle:
        _idle.pop().close_pipes()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
