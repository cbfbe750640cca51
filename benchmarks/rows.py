"""What a part of the benchmark reports."""

import math
import time
from statistics import median
from typing import NamedTuple


class Row(NamedTuple):
    work: str  # the same on both databases, whose figures then stand side by side
    measured: str
    target: str = ""
    met: bool = True


def multiple(work, seconds, unit, most=None, of=""):
    """The median of `seconds` in units of `unit` seconds: a trivial page, unless `of` names something else."""
    times = median(seconds) / unit
    target = f"{most}× {of}".strip() if most else ""
    return Row(work, f"{times:,.1f}× ({duration(median(seconds))})", target, not most or times <= most)


def timed(work):
    """The seconds that a call takes."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"


def p95(values):
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]
