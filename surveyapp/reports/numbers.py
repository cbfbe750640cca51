"""How each kind of number is written, the same in every table, sentence and figure."""

from math import floor

from surveyapp.stats.intervals import Estimate


def percent(rate: float) -> str:
    """Halves round up, as people expect. Only none is 0%, and only all is 100%."""
    whole = _half_up(rate * 100)
    if whole == 0 and rate > 0:
        return "<1%"
    return ">99%" if whole == 100 and rate < 1 else f"{whole}%"


def percent_range(rate: Estimate) -> str:
    return f"{_half_up(rate.low * 100)}–{_half_up(rate.high * 100)}%"


def points(difference: float, digits: int = 0) -> str:
    """A difference of rates in percentage points, with its sign."""
    size = decimal(abs(difference) * 100, digits)
    return size if float(size) == 0 else f"{'−' if difference < 0 else '+'}{size}"


def decimal(value: float, digits: int = 2) -> str:
    scaled = _half_up(abs(value) * 10**digits)
    return f"{'−' if value < 0 and scaled else ''}{scaled / 10**digits:.{digits}f}"


def p_value(p: float) -> str:
    if p < 0.0001:
        return "<0.0001"
    # A value just under 0.05 is cut, not rounded, so that it never reads as 0.050.
    return f"{p:.5f}" if p < 0.001 else f"{floor(p * 1e4) / 1e4:.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}"


def p_equals(p: float) -> str:
    text = p_value(p)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def _half_up(value: float) -> int:
    return floor(value + 0.5 + 1e-9)
