"""What a dispute's card offers as a final answer, and where its two sides differ."""

from dataclasses import dataclass

from surveyapp.checklist.kinds import Kind
from surveyapp.checklist.types import Answer
from surveyapp.models import Outcome


@dataclass(frozen=True)
class Offer:
    answer: Answer
    caption: str = ""  # of a compromise


@dataclass(frozen=True)
class Part:
    """One option of a set, or the whole of any other answer."""

    answer: Answer
    is_one_sided: bool


def offers(outcome: Outcome) -> list[Offer]:
    """In the order of their keys."""
    kind, given = outcome.criterion.answers, [label for label in (outcome.first_label, outcome.second_label) if label]
    between = kind.compromises(*given) if len(set(given)) == 2 else {}
    return [*map(Offer, kind.shortlist(given)), *(Offer(kind.show(label), name) for name, label in between.items())]


def parts(kind: Kind, label: str, outcome: Outcome) -> list[Part]:
    """Of one side's answer. Where each side has a single part, marking it would say nothing."""
    sides = [kind.items(each) for each in (outcome.first_label, outcome.second_label) if each]
    is_set = any(len(items) > 1 for items in sides)

    def is_shared(item: str) -> bool:
        return all(any(kind.final_of(item, other) is not None for other in items) for items in sides)

    return [Part(kind.show(item), is_set and not is_shared(item)) for item in kind.items(label)]
