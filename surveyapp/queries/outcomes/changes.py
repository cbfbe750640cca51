"""Whether an open reconciling page is out of date."""

import hashlib

from surveyapp.queries.outcomes.roles import PaperRole


def stamp(me: PaperRole, moves: int) -> str:
    """Changes whenever the page would. Counting `moves` is not enough: only chairs are told why somebody left, and a
    checklist edit is no event of the paper."""
    paper, survey = me.paper, me.member.survey
    seated = [(review.pk, review.reviewer.user_id) for review in me.known_seated]
    shown = [me.outcome_states, seated, moves, paper.arbiter_id, paper.awaits_verdicts, me.member.role]
    shown += [survey.closed_at, survey.straight_to_arbiter]
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
