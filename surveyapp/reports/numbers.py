"""How each kind of number is written, the same in every table, sentence and figure."""

from math import floor, log10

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


def amount(value: float, unit: str = "") -> str:
    """A measured number: to four significant digits, and never fewer than its whole part has."""
    digits = max(0, 3 - floor(log10(abs(value)))) if value else 0
    text = f"{value:,.{digits}f}" if digits < 10 and abs(value) < 1e15 else f"{value:.4g}"
    text = (text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text).replace("-", "−")
    return text + unit if unit in ("", "%", "×") else f"{text} {unit}"


def span(low: float | None, high: float | None) -> str:
    """The range of a histogram's bin. Its ends are round numbers, and are written in full."""
    start, end = (None if value is None else f"{value:,.15g}".replace("-", "−") for value in (low, high))
    if start is None:
        return f"below {end}"
    return f"{start} or more" if end is None else f"{start} to {end}"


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
