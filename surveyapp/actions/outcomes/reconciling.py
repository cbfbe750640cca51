"""From a dispute to a final label, and back. Nothing here edits a review."""

from django.db import transaction
from django.utils.text import Truncator

from surveyapp import access
from surveyapp.actions.history import checked_words, event
from surveyapp.actions.outcomes import settling
from surveyapp.actions.outcomes.settling import Move
from surveyapp.db.locks import lock_paper, require_version
from surveyapp.errors import Forbidden, Refused
from surveyapp.models import Event, Membership, Outcome, Paper
from surveyapp.queries.outcomes.roles import PaperRole, paper_role


@transaction.atomic
def propose(member: Membership, outcome: Outcome, label: str, reason: str = "", *, version: int) -> Outcome:
    """Put a final label on the table, in place of any other. Proposing what the partner proposed accepts it.

    A single reviewer has nobody to ask, so theirs is final.
    """
    outcome, me = _locked_dispute(member, outcome, version)
    _require_seat(me)
    _require_discussion(me)
    label, reason = outcome.criterion.answers.parse(label), checked_words(reason)
    name = _name(outcome, label)
    if outcome.paper.seats == 1:
        settling.settle(outcome, label, Outcome.How.SINGLE, reason)
        return _store(member, outcome, Event.Kind.DECIDED, f"answered {name} for {outcome.criterion}", reason)
    if label == outcome.proposed_label and outcome.proposed_by_id != member.pk:
        return _accept(member, outcome, reason)
    if label not in _near_at_hand(outcome) and not reason:
        raise Refused(f"Neither of you chose {name}. Give a reason for it.")
    outcome.proposed_label, outcome.proposed_by, outcome.reason = label, member, reason
    return _store(member, outcome, Event.Kind.PROPOSED, f"proposed {name} for {outcome.criterion}", reason)


@transaction.atomic
def accept(member: Membership, outcome: Outcome, remark: str = "", *, version: int) -> Outcome:
    outcome, me = _locked_dispute(member, outcome, version)
    _require_seat(me)
    _require_discussion(me)
    if outcome.proposed_by_id in (None, member.pk):
        raise Refused("Your partner has proposed nothing to accept. Propose a label, or wait for their answer.")
    return _accept(member, outcome, checked_words(remark))


@transaction.atomic
def call_arbiter(member: Membership, outcome: Outcome, reason: str = "", *, version: int) -> Outcome:
    """Asks for a third opinion. Chairs may too, or silent reviewers could hold a paper for ever."""
    outcome, me = _locked_dispute(member, outcome, version)
    if not member.is_chair:
        _require_seat(me)
    if outcome.arbiter_called:
        return outcome
    outcome.arbiter_called = True
    return _store(
        member,
        outcome,
        Event.Kind.ARBITER_CALLED,
        f"called for an arbiter on {outcome.criterion}",
        checked_words(reason),
    )


@transaction.atomic
def appoint_arbiter(member: Membership, paper: Paper, arbiter: Membership) -> None:
    paper = lock_paper(member, paper.pk)
    if not Outcome.objects.current().disputes().filter(paper=paper, arbiter_called=True).exists():
        raise Refused("No dispute on this paper waits for an arbiter. Call for one on a dispute first.")
    if not access.possible_arbiters(paper).filter(pk=arbiter.pk).exists():
        raise Refused("An arbiter must have an account, and must neither have reviewed the paper nor have a conflict.")
    Paper.objects.filter(pk=paper.pk).update(arbiter=arbiter)
    text = "asked {subject} to arbitrate"
    event(
        member, Event.Kind.ARBITER_APPOINTED, text, paper_id=paper.pk, subject=arbiter, audience=Event.Audience.PAPER
    ).save()


@transaction.atomic
def decide(member: Membership, outcome: Outcome, label: str, reason: str, *, version: int) -> Outcome:
    outcome, me = _locked_dispute(member, outcome, version)
    if me.must_leave_to_arbiter(outcome):
        raise Forbidden("You reviewed this paper, so its arbiter decides. If they do not, a chair can appoint another.")
    if (how := me.decides_as(outcome)) is None:
        raise Forbidden(
            "This dispute is not yours to decide. An arbiter decides once one is called; a chair decides if nobody "
            "can arbitrate, or if the reviewers cannot sign in."
        )
    label = outcome.criterion.answers.parse(label)
    name = _name(outcome, label)
    if not (reason := checked_words(reason)):
        raise Refused("Give a reason for your decision.")
    settling.settle(outcome, label, how, reason)
    return _store(member, outcome, Event.Kind.DECIDED, f"decided {name} for {outcome.criterion}, as {how}", reason)


@transaction.atomic
def reopen(member: Membership, outcome: Outcome, reason: str, *, version: int) -> Outcome:
    """Open to all who may see the outcome: the paper's reviewers, its arbiter and unconflicted chairs."""
    outcome = _locked(member, outcome)
    require_version(outcome.version, version, f"The final label of {outcome.criterion}")
    if outcome.is_dispute:
        raise Refused(f"{outcome.criterion} has no final label to reopen.")
    if not outcome.criterion.answers.can_be_disputed:
        raise Refused(f"{outcome.criterion} is a text, which is never in dispute. Add a comment instead.")
    if not (reason := checked_words(reason)):
        raise Refused("Give a reason for reopening.")
    was = f"{_name(outcome, outcome.final_label)} ({outcome.get_how_display().lower()})"
    settling.unsettle(outcome)
    return _store(member, outcome, Event.Kind.REOPENED, f"reopened {outcome.criterion}, which was {was}", reason)


@transaction.atomic
def comment(member: Membership, outcome: Outcome, text: str) -> None:
    outcome = _locked(member, outcome)
    if outcome.is_dispute:
        _require_discussion(paper_role(member, outcome.paper))
    if not (text := checked_words(text)):
        raise Refused("Write your comment first.")
    settling.add_to_threads(member, [Move(outcome, Event.Kind.COMMENTED, f"commented on {outcome.criterion}", text)])


def _locked(member: Membership, outcome: Outcome) -> Outcome:
    lock_paper(member, outcome.paper_id, chair=False)
    outcome = access.outcome_or_404(member, outcome.pk)
    if not outcome.was_asked:
        raise Refused(f"{outcome.criterion} follows from the answer to its gate. Settle or reopen that instead.")
    return outcome


def _name(outcome: Outcome, label: str) -> str:
    return Truncator(outcome.criterion.answers.show(label).name).chars(200)


def _near_at_hand(outcome: Outcome) -> list[str]:
    """The labels that need no reason: either reviewer's, and what lies between them."""
    given = [label for label in (outcome.first_label, outcome.second_label) if label]
    return [*given, *outcome.criterion.answers.compromises(*given).values()] if len(given) == 2 else given


def _locked_dispute(member: Membership, outcome: Outcome, version: int) -> tuple[Outcome, PaperRole]:
    outcome = _locked(member, outcome)
    require_version(outcome.version, version, f"The dispute on {outcome.criterion}")
    if not outcome.is_dispute:
        raise Refused(f"{outcome.criterion} already has a final label. Reopen it to change it.")
    return outcome, paper_role(member, outcome.paper)


def _require_seat(me: PaperRole) -> None:
    if me.seat is None:
        raise Forbidden("Only the paper’s two reviewers can do this.")


def _require_discussion(me: PaperRole) -> None:
    if me.must_not_discuss:
        raise Refused("In this survey an arbiter decides every dispute, without discussion between the reviewers.")


def _accept(member: Membership, outcome: Outcome, remark: str) -> Outcome:
    name = _name(outcome, outcome.proposed_label)
    settling.settle(outcome, outcome.proposed_label, Outcome.How.RECONCILED, outcome.reason or remark)
    return _store(member, outcome, Event.Kind.ACCEPTED, f"accepted {name} for {outcome.criterion}", remark)


def _store(member: Membership, outcome: Outcome, kind: Event.Kind, text: str, note: str) -> Outcome:
    settling.store(member, [Move(outcome, kind, text, note)])
    return outcome
