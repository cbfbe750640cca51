"""What a number check is: its fields, how they are read, and its result. `number_checks` has the checks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from surveyapp.evidence.checks import pasted
from surveyapp.evidence.checks.pasted import Quantity, Unclear

LONGEST_INPUT = 2000  # characters in one field

T = TypeVar("T")


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    example: str = ""
    many: bool = False  # takes a row, a column or a table
    choices: tuple[tuple[str, str], ...] = ()  # value and label; choosing is needed only when a question asks for it


@dataclass(frozen=True)
class Result:
    given: str  # the input as it was understood
    lines: list[str]
    warning: str = ""


@dataclass(frozen=True)
class Inputs:
    texts: Mapping[str, str]

    def has(self, name: str) -> bool:
        return bool(self.texts.get(name, "").strip())

    def read(self, name: str, reader: Callable[[str], T]) -> T:
        text = self.texts.get(name, "")
        try:
            if len(text) > LONGEST_INPUT:
                raise Unclear(f"This is longer than {LONGEST_INPUT:,} characters. Can you paste only the numbers?")
            return reader(text)
        except Unclear as question:
            question.field = name
            raise

    def positive(self, name: str) -> Quantity:
        quantity = self.read(name, pasted.number)
        if quantity.value <= 0:
            raise Unclear(f"Is {quantity} right? This check needs a value above zero.", name)
        return quantity

    def choice(self, field: Field, question: str) -> str:
        chosen = self.texts.get(field.name, "")
        if chosen not in dict(field.choices):
            raise Unclear(question, field.name, [(label, value) for value, label in field.choices])
        return chosen


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    fields: tuple[Field, ...]
    compute: Callable[[Inputs], Result]

    def run(self, texts: Mapping[str, str]) -> Result:
        """Raises Unclear with a question if the input is incomplete or could mean two things."""
        return self.compute(Inputs(texts))

    def as_evidence(self, result: Result) -> str:
        return "\n".join(filter(None, [f"{self.title}. {result.given}", *result.lines, result.warning]))
