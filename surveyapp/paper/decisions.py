"""A committee's decisions. Each venue words its own, so acceptance and rejection are told from the words."""

import re

ACCEPTED, REJECTED = "Accepted", "Rejected"

_UNDECIDED = ("", "submitted", "unspecified", "undecided", "none")


def side_of(decision: str) -> str:
    """ACCEPTED, REJECTED, or empty for any other decision, such as a major revision."""
    if opening := re.match(r"(?i)(accepted|rejected) \(", decision):
        return opening[1].capitalize()
    if re.search(r"(?i)reject|\bnot accept", decision):
        return REJECTED
    return ACCEPTED if re.search(r"(?i)\baccept", decision) else ""


def decision_from(wording: str, status: str = "") -> str:
    """The site's wording, with its side in front if the words do not tell it: “Accepted (Shepherd)”."""
    side = side_of(status.replace("_", " "))
    if wording.strip().lower() in _UNDECIDED:
        return side
    return wording if not side or side == side_of(wording) else f"{side} ({wording})"
