"""Conflicts of interest. A new one ends the member's part in the paper at once, also in a closed survey."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from surveyapp import access
from surveyapp.actions.assignments import end_reviews
from surveyapp.actions.history import checked_words, event
from surveyapp.db import bulk
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Forbidden, Refused
from surveyapp.models import Conflict, Event, Membership, Outcome, Paper, Review
from surveyapp.queries.assignments import revealed

Pair = tuple[int, int]  # member id, paper id
SETTLING = (Event.Kind.PROPOSED, Event.Kind.ACCEPTED, Event.Kind.DECIDED)  # these shape a final label


@transaction.atomic
def declare(member: Membership, paper: Paper, reason: str = "") -> None:
    """The member's own conflict, on a paper that they review, arbitrate, screen or chair."""
    lock_survey(member, chair=False, closed_ok=True)
    if paper.pk in access.conflicted_ids(member):
        return
    if not access.screening_papers(member).filter(pk=paper.pk).exists():
        access.paper_or_404(member, paper.pk)
    record(member, [(member.pk, paper.pk)], reason, by_hand=True)


@transaction.atomic
def add(member: Membership, person: Membership, paper: Paper, reason: str = "") -> Conflict:
    lock_survey(member, closed_ok=True)
    access.paper_or_404(member, paper.pk)
    access.one_or_404(Membership.objects.filter(survey_id=member.survey_id, is_operator=False), pk=person.pk)
    record(member, [(person.pk, paper.pk)], reason, by_hand=True)
    return Conflict.objects.get(member=person, paper=_main_version(paper.pk))


@transaction.atomic
def add_many(member: Membership, person: Membership, paper_ids: Collection[int]) -> int:
    """Returns how many are new."""
    lock_survey(member, closed_ok=True)
    access.one_or_404(Membership.objects.team().filter(survey_id=member.survey_id), pk=person.pk)
    papers = access.papers(member).filter(pk__in=paper_ids)
    return record(member, [(person.pk, pk) for pk in papers.values_list("pk", flat=True)], by_hand=True)


@transaction.atomic
def lift(member: Membership, conflict: Conflict) -> None:
    """Lifts it from every version of the paper. It does not give back a seat."""
    lock_survey(member, closed_ok=True)
    conflict = access.one_or_404(access.conflicts(member), pk=conflict.pk)
    if conflict.member_id == member.pk and access.other_chairs(member).exists():
        raise Forbidden("You cannot lift your own conflict. Ask another chair, who has no conflict on this paper.")
    pk, main = conflict.paper_id, _main_version(conflict.paper_id)
    versions = Q(paper=main) | Q(paper__follows=main) | Q(paper__merged_into=main)
    Conflict.objects.filter(versions, member=conflict.member).delete()
    access.forget_conflicts()
    text = "lifted their own conflict" if conflict.member_id == member.pk else "lifted the conflict of {subject}"
    event(member, Event.Kind.CONFLICT_LIFTED, text, paper_id=pk, subject=conflict.member).save()


@transaction.atomic
def let_stand(member: Membership, conflict: Conflict) -> None:
    """Clear the flag: the chair has looked, and the revealed verdicts keep counting."""
    lock_survey(member, closed_ok=True)
    access.paper_or_404(member, conflict.paper_id)
    if not Conflict.objects.filter(pk=conflict.pk, flagged=True).update(flagged=False):
        raise Refused("This conflict is not flagged, so there is nothing to decide.")
    text = "let the revealed work of {subject} stand despite the conflict"
    event(member, Event.Kind.CONFLICT_ACCEPTED, text, paper_id=conflict.paper_id, subject=conflict.member).save()


def record(actor: Membership, pairs: Iterable[Pair], reason: str = "", *, by_hand: bool = False) -> int:
    """A step of other actions, which hold the survey's lock and have checked rights. Returns how many are new.

    It takes any papers of the survey, since an import by a conflicted chair must still bind everyone else.
    A conflict is stored on the paper's main version, from where it binds all the others.
    The actor declared one of their own only if it is `by_hand`, and not if an address, an import or a merge brought it.
    """
    own = "declared a conflict" if by_hand else "got a conflict"
    note = checked_words(reason)
    stored = Conflict.objects.filter(member__survey_id=actor.survey_id)
    named = set(pairs)
    main = access.main_versions(Paper.objects.filter(pk__in={paper_id for _, paper_id in named}))
    new = sorted({(m, main[p]) for m, p in named} - set(stored.values_list("member", "paper")))
    people = Membership.objects.in_bulk({member_id for member_id, _ in new})
    theirs = stored.filter(member__in=people)
    before = set(access.conflict_pairs(theirs))
    Conflict.objects.bulk_create(Conflict(member_id=member_id, paper_id=paper_id) for member_id, paper_id in new)
    bulk.analyze(len(new), Membership, Conflict)
    enforce(set(access.conflict_pairs(theirs.all())) - before)
    Event.objects.bulk_create(
        event(
            actor,
            Event.Kind.CONFLICT_ADDED,
            own if member_id == actor.pk else "recorded a conflict for {subject}",
            paper_id=paper_id,
            subject=people[member_id],
            note=note,
        )
        for member_id, paper_id in new
    )
    return len(new)


def copy(actor: Membership, source: QuerySet[Conflict], *, to: Membership | Paper, reason: str = "") -> int:
    """A step of merging: these conflicts also bind that member, or also cover that paper."""
    pairs = source.values_list("member", "paper")
    return record(actor, [(m, to.pk) if isinstance(to, Paper) else (to.pk, p) for m, p in pairs], reason)


def part_duplicates(actor: Membership, duplicates: QuerySet[Paper], **fields: object) -> None:
    """A step of undoing merges. The papers get `fields`, and keep the conflicts that bound them as duplicates."""
    bound = list(
        duplicates.filter(merged_into__conflicts__isnull=False).values_list("merged_into__conflicts__member", "pk")
    )
    duplicates.update(merged_into=None, **fields)
    if bound:
        record(actor, bound)


def enforce(pairs: set[Pair]) -> None:
    """End the reviews and arbitration that these conflicts forbid, and flag those that came after a reveal."""
    access.forget_conflicts()
    member_ids, paper_ids = {member_id for member_id, _ in pairs}, {paper_id for _, paper_id in pairs}
    papers = Paper.objects.filter(pk__in=paper_ids)
    lock_papers(papers)
    reviews = Review.objects.filter(reviewer__in=member_ids, paper__in=papers)
    forbidden = [pk for pk, m, p in reviews.values_list("pk", "reviewer", "paper") if (m, p) in pairs]
    reviews = Review.objects.filter(pk__in=forbidden)
    end_reviews(reviews)
    arbitrated = papers.filter(arbiter__in=member_ids).values_list("arbiter", "pk")
    Paper.objects.filter(pk__in=[p for m, p in arbitrated if (m, p) in pairs]).update(arbiter=None)

    settled = Event.objects.filter(actor__in=member_ids, paper__in=papers, kind__in=SETTLING)
    had_a_say = {
        *revealed(reviews, Outcome.objects.standing()).values_list("reviewer", "paper"),
        *settled.filter(outcome__superseded_at=None).values_list("actor", "paper"),
    }
    Conflict.objects.bulk_create(
        (Conflict(member_id=m, paper_id=p, flagged=True) for m, p in sorted(pairs.intersection(had_a_say))),
        update_conflicts=True,
        unique_fields=["member", "paper"],
        update_fields=["flagged"],
    )


def _main_version(paper_id: int) -> int:
    return access.main_versions(Paper.objects.filter(pk=paper_id))[paper_id]
