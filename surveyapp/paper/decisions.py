"""A committee's decisions. Each venue words its own, so acceptance and rejection are told from the words."""

import re

ACCEPTED, REJECTED = "Accepted", "Rejected"

_UNDECIDED = ("", "submitted", "unspecified", "undecided", "none")
_UNSETTLED = re.compile(r"(?i)^undecided \(|conditional|provisional|tentative")


def side_of(decision: str) -> str:
    """ACCEPTED, REJECTED, or empty for any other decision, such as a major revision or a conditional accept."""
    if opening := re.match(r"(?i)(accepted|rejected) \(", decision):
        return opening[1].capitalize()
    if _UNSETTLED.search(decision):
        return ""
    if re.search(r"(?i)reject|\bnot accept", decision):
        return REJECTED
    return ACCEPTED if re.search(r"(?i)\baccept", decision) else ""


def decision_from(wording: str, status: str = "") -> str:
    """The site's wording, with its side in front if the words do not tell it: “Accepted (Shepherd)”.

    A paper whose status is still “submitted” has a decision that the site counts for neither side.
    """
    side = side_of(status.replace("_", " "))
    if wording.strip().lower() in _UNDECIDED:
        return side
    if status == "submitted" and side_of(wording) and wording not in (ACCEPTED, REJECTED):
        return f"Undecided ({wording})"
    return wording if not side or side == side_of(wording) else f"{side} ({wording})"
