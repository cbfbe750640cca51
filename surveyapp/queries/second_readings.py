"""Whether a paper with one seat can get a second, and whether that can be called off."""

from surveyapp.models import Event, Outcome, Paper, Review


def obstacle(paper: Paper) -> str:
    """Why no second reviewer can be added; empty if one can."""
    if paper.seats == len(Review.SEATS):
        return "This paper has two seats already. A third opinion is the arbiter’s."
    if not paper.revealed:
        return ""
    if paper.state != Paper.State.FINAL:
        return "This paper has a reopened outcome or a recheck. A second reviewer can be added once it is final."
    seated = Review.objects.seated().filter(paper=paper)
    if Outcome.objects.current().asked().filter(paper=paper).exclude(first_verdict__review__in=seated).exists():
        return (
            "Whoever gave this paper’s verdicts no longer holds its seat, so a second reviewer would have no partner. "
            "Order a fresh review first."
        )
    return ""


def can_be_called_off(paper: Paper) -> bool:
    """A second seat that the design gave stays, or the share would no longer be a random one."""
    turns = paper.events.filter(kind__in=[Event.Kind.SECOND_SEAT_ADDED, Event.Kind.FRESH_REVIEW])
    was_added = turns.values_list("kind", flat=True).last() == Event.Kind.SECOND_SEAT_ADDED
    return was_added and paper.seats == len(Review.SEATS) and not paper.revealed
