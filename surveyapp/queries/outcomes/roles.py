"""A member's part in one paper: their seat, what they may decide, and the names they see."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import prefetch_related_objects

from surveyapp import access
from surveyapp.models import Event, Membership, Outcome, Paper, Review

ALIASES = {1: "Reviewer A", 2: "Reviewer B"}


@dataclass
class PaperRole:
    member: Membership
    paper: Paper
    reviews: list[Review]  # all that ever held a seat

    @cached_property
    def record(self) -> access.PaperRecord:
        return access.paper_record_or_404(self.member, self.paper.pk)

    @cached_property
    def events(self) -> list[Event]:
        return list(self.record.events)

    def with_people(self, events: list[Event]) -> list[Event]:
        """Reads their actors and subjects. In a thread those are mostly the reviewers, who have been read already."""
        reviewers = {review.reviewer_id: review.reviewer for review in self.reviews}
        for event in events:
            if event.actor_id in reviewers:
                event.actor = reviewers[event.actor_id]
        prefetch_related_objects(events, "actor")
        prefetch_related_objects([event for event in events if event.subject_id], "subject")
        return events

    @cached_property
    def outcome_states(self) -> list[tuple[str, int, int, int]]:
        """Of each current outcome: `how`, its id, its version and its criterion's."""
        return list(self.record.outcomes.order_by("pk").values_list("how", "pk", "version", "criterion__version"))

    @property
    def seated(self) -> list[Review]:
        return [review for review in self.reviews if review.ended_at is None]

    @property
    def seat(self) -> int | None:
        return next((review.seat for review in self.seated if review.reviewer_id == self.member.pk), None)

    @cached_property
    def seats_are_hidden(self) -> bool:
        return self.member.survey.hides_seats and access.seats_hidden(self.member).filter(pk=self.paper.pk).exists()

    @property
    def known_seated(self) -> list[Review]:
        """Those of `seated` that the member may know of."""
        return [review for review in self.seated if review.reviewer_id == self.member.pk or not self.seats_are_hidden]

    @property
    def known_state(self) -> Paper.State:
        """“Needs reviewers” would tell of a second seat."""
        return Paper.State.REVIEWING if self.seats_are_hidden else Paper.State(self.paper.state)

    @property
    def must_not_discuss(self) -> bool:
        """Whether the member is one of two reviewers whose disputes go straight to an arbiter."""
        return self.member.survey.straight_to_arbiter and self.paper.seats > 1 and self.seat is not None

    @property
    def is_arbiter(self) -> bool:
        return self.paper.arbiter_id == self.member.pk

    @cached_property
    def possible_arbiters(self) -> list[Membership]:
        return list(access.possible_arbiters(self.paper).order_by("name"))

    @property
    def other_arbiters(self) -> list[Membership]:
        return [person for person in self.possible_arbiters if person.pk != self.paper.arbiter_id]

    @property
    def reviewers_can_meet(self) -> bool:
        reviewers = [review.reviewer for review in self.seated]
        return sum(each.has_joined and not each.is_disabled for each in reviewers) == self.paper.seats

    def must_leave_to_arbiter(self, dispute: Outcome) -> bool:
        """Whether the member is a party to a dispute that an appointed arbiter is there to decide."""
        return (
            dispute.arbiter_called
            and any(review.reviewer_id == self.member.pk for review in self.reviews)
            and any(person.pk == self.paper.arbiter_id for person in self.possible_arbiters)
        )

    def decides_as(self, dispute: Outcome) -> Outcome.How | None:
        if dispute.arbiter_called and self.is_arbiter:
            return Outcome.How.ARBITER
        if self.must_leave_to_arbiter(dispute):
            return None
        if self.member.is_chair and (
            not self.reviewers_can_meet or (dispute.arbiter_called and not self.possible_arbiters)
        ):
            return Outcome.How.CHAIR
        return None

    def name_of(self, person: Membership) -> str:
        """An arbiter judges the arguments, not the people."""
        if self.is_arbiter:
            for review in self.reviews:
                if review.reviewer_id == person.pk and review.seat:
                    return ALIASES[review.seat]
        return person.name

    def sentence(self, event: Event) -> str:
        """An event of this paper, with the names that the member may see."""
        actor = self.name_of(event.actor)
        if actor != event.actor.name and event.subject:
            actor = "A chair"  # only chairs act on others, and saying which reviewer is one would undo the alias
        return _sentence(event, actor, self.name_of(event.subject) if event.subject else "")


def paper_role(member: Membership, paper: Paper) -> PaperRole:
    people = "reviewer__user" if member.is_chair else "reviewer"  # only a chair asks whether they can sign in
    reviews = Review.objects.ever_seated().filter(paper=paper).select_related(people)
    return PaperRole(member, paper, list(reviews.order_by("seat", "pk")))


def paper_role_in(member: Membership, record: access.PaperRecord) -> PaperRole:
    me = paper_role(member, record.paper)
    me.record = record
    return me


def sentences(member: Membership, events: list[Event]) -> list[tuple[Event, str]]:
    """Events from anywhere in the survey, each with the names that the member may see."""
    arbitrated = {event.paper for event in events if event.paper and event.paper.arbiter_id == member.pk}
    aliased = {paper.pk: paper_role(member, paper) for paper in arbitrated}
    return [
        (
            event,
            me.sentence(event)
            if (me := aliased.get(event.paper_id or 0))
            else _sentence(event, event.actor, event.subject),
        )
        for event in events
    ]


def _sentence(event: Event, actor: object, subject: object) -> str:
    return f"{actor} {event.text.replace('{subject}', str(subject)) if subject else event.text}"
