"""A cap on the memory and time that an answer may take."""

import time
import tracemalloc
from contextlib import contextmanager


@contextmanager
def capped(megabytes, seconds):
    """Counts Python's own memory, and processor time, which a busy machine does not stretch."""
    tracemalloc.start()
    start = time.process_time()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < seconds
    assert peak < megabytes * 2**20
