"""A move as the reconciling page sends it: by name, and with a key under which it counts once."""

import re

from django.db import transaction

from surveyapp.actions.outcomes import reconciling
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Refused
from surveyapp.models import Membership, MoveReceipt, Outcome
from surveyapp.models.moves import MAX_MOVE_KEY


@transaction.atomic
def make(member: Membership, outcome: Outcome, kind: str, label: str, text: str, *, version: int, key: str = "") -> int:
    """Makes the move, unless it arrived before under `key`. Returns the version that it left, which the member's next
    move can build on without passing over one of the partner's."""
    if not re.fullmatch(rf"[\w.-]{{0,{MAX_MOVE_KEY}}}", key):
        raise Refused(f"A move’s key has at most {MAX_MOVE_KEY} letters, digits, dots and hyphens. Reload the page.")
    lock_paper(member, outcome.paper_id, chair=False)
    if receipt := MoveReceipt.objects.filter(member=member, key=key).first():
        return receipt.version
    left = _carry_out(member, outcome, kind, label, text, version)
    if key:
        MoveReceipt.objects.create(member=member, key=key, version=left)
    return left


def _carry_out(member: Membership, outcome: Outcome, kind: str, label: str, text: str, version: int) -> int:
    match kind:
        case "propose":
            return reconciling.propose(member, outcome, label, text, version=version).version
        case "decide":
            return reconciling.decide(member, outcome, label, text, version=version).version
        case "accept":
            return reconciling.accept(member, outcome, text, version=version).version
        case "call":
            return reconciling.call_arbiter(member, outcome, text, version=version).version
        case "reopen":
            return reconciling.reopen(member, outcome, text, version=version).version
        case "comment":
            reconciling.comment(member, outcome, text)
            return version
        case _:
            raise Refused("Use one of the buttons under the dispute.")
