"""Who gave a paper's revealed verdicts. After a replacement that is not who holds the seat."""

from dataclasses import dataclass

from surveyapp.queries.outcomes.roles import PaperRole


@dataclass(frozen=True)
class SeatAuthors:
    by_outcome: dict[int, str]  # outcome id -> the name that the member may see

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.by_outcome.values()))

    def exception(self, outcome_id: int) -> str:
        """The name to put beside one verdict, where the seat's verdicts have several authors."""
        return self.by_outcome.get(outcome_id, "") if len(self.names) > 1 else ""


def seat_authors(me: PaperRole) -> tuple[SeatAuthors, SeatAuthors]:
    names = {review.pk: me.name_of(review.reviewer) for review in me.reviews}
    rows = me.record.outcomes.order_by("pk").values_list("pk", "first_verdict__review", "second_verdict__review")
    return (
        SeatAuthors({pk: names[review] for pk, review, _ in rows if review in names}),
        SeatAuthors({pk: names[review] for pk, _, review in rows if review in names}),
    )
