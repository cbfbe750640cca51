"""One class for each kind of criterion. It parses, compares and shows answers, so that nothing else asks for the kind.

An answer is stored as one text, in the form of a ratings cell: a label, an option, `a; b`, `other: its text`, a number,
`not reported`, or the text itself. `parse` gives that form; all else takes it.
"""

import re
from abc import ABC, abstractmethod
from decimal import Decimal
from typing import ClassVar

from surveyapp.checklist import limits
from surveyapp.checklist.types import Answer, CriterionSpec, Label
from surveyapp.errors import Refused
from surveyapp.text import storable, tidy

OTHER = "other"  # the category of every write-in
NOT_REPORTED = "not reported"
DIGIT_KEYS = 9  # how many answers can have a key of their own

_WRITE_IN = re.compile(r"other\s*:(.*)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_EITHER_COMMA = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[, ][0-9]{3})+(?:\.[0-9]+)?")


class Kind(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # those of a criterion that only some kinds have
    is_verdict: ClassVar[bool] = False  # only verdicts can be flaws
    can_be_disputed: ClassVar[bool] = True
    typed_prefix: ClassVar[str] = ""  # what is stored before the text that somebody typed
    is_number: ClassVar[bool] = False
    takes_several: ClassVar[bool] = False  # whether one answer can be in several categories

    def __init__(self, criterion: CriterionSpec) -> None:
        self.criterion = criterion

    @abstractmethod
    def parse(self, text: str) -> str:
        """The stored form of what somebody gave. Raises Refused, with what is allowed."""

    def show(self, answer: str) -> Answer:
        return Answer(answer, answer, None)

    def final_of(self, first: str, second: str) -> str | None:
        """The final answer if these two agree, and None if they are in dispute."""
        return first if first == second else None

    @property
    def offered(self) -> list[Answer]:
        """The answers that a list can offer."""
        return []

    @property
    def categories(self) -> list[str]:
        """What answers are counted under, and what a gate can open on."""
        return []

    def categories_of(self, answer: str) -> list[str]:
        return []

    def value(self, answer: str) -> float | None:
        """The answer as a number, if it is one."""
        return None

    def compromises(self, first: str, second: str) -> dict[str, str]:
        """By name, the final answers that lie between two in dispute."""
        return {}

    def shortlist(self, given: list[str]) -> list[Answer]:
        """The final answers that a dispute between those given offers in one key each, besides its compromises."""
        listed = [answer.label for answer in self.offered]
        every = list(dict.fromkeys([*listed, *given]))
        return [self.show(answer) for answer in (every if len(every) <= DIGIT_KEYS else dict.fromkeys(given))]

    def items(self, answer: str) -> list[str]:
        """Its parts: the options, and then the write-in."""
        return [answer]

    def typed(self, answer: str) -> str:
        """The part of an answer that a form holds in a text field."""
        return "" if answer in (each.label for each in self.offered) else answer

    def from_form(self, picked: list[str], typed: str, before: str = "") -> str:
        """What a form's controls say, to be parsed. Where only one can count, newly typed text goes before a pick."""
        if picked and typed.strip() in ("", self.typed(before)):
            return picked[-1]
        return self.typed_prefix + typed if typed.strip() else ""

    def write_in(self, answer: str) -> str:
        """The part of an answer that is in the reviewer's own words, and is not an option."""
        return ""

    def anonymous(self, answer: str) -> str | None:
        """What may be published of one paper's answer. None for nothing."""
        return None

    def _refuse(self, text: str, what: str, advice: str) -> Refused:
        return Refused(f"“{tidy(text)[:80]}” is not {what} of {self.criterion.code}. {advice}")


class VerdictKind(Kind):
    name, title = "verdict", "A verdict on a flaw"
    keys = ("scale", "when", "ordered", "high_impact", "fix_first")
    is_verdict = True

    def parse(self, text: str) -> str:
        return self.show(text).label

    def show(self, answer: str) -> Label:
        for label in self.criterion.scale:
            if label.label == answer:
                return label
        raise self._refuse(answer, "a label", f"Choose from: {', '.join(self.categories)}.")

    @property
    def offered(self) -> list[Answer]:
        return list(self.criterion.scale)

    def shortlist(self, given: list[str]) -> list[Answer]:
        return self.offered

    @property
    def categories(self) -> list[str]:
        return [label.label for label in self.criterion.scale]

    def categories_of(self, answer: str) -> list[str]:
        return [answer]

    def anonymous(self, answer: str) -> str:
        return answer


class ChoiceKind(Kind):
    name, title = "choice", "One choice"
    keys: ClassVar[tuple[str, ...]] = ("options", "other", "adopted", "when", "ordered")
    typed_prefix = f"{OTHER}: "

    def parse(self, text: str) -> str:
        return self._item(tidy(text))

    def show(self, answer: str) -> Answer:
        names = [
            f"Other: {found[1].strip()}" if (found := _WRITE_IN.match(item)) else item for item in self.items(answer)
        ]
        return Answer(answer, "; ".join(names), None)

    def final_of(self, first: str, second: str) -> str | None:
        return first if self._meant(first) == self._meant(second) else None

    @property
    def offered(self) -> list[Answer]:
        return [Answer(option, option, None) for option in self.criterion.options]

    @property
    def categories(self) -> list[str]:
        return [*self.criterion.options, OTHER] if self.criterion.other else list(self.criterion.options)

    def categories_of(self, answer: str) -> list[str]:
        meant = {OTHER if _WRITE_IN.match(item) else item for item in self._meant(answer)}
        return [category for category in self.categories if category in meant]

    def write_in(self, answer: str) -> str:
        return next((found[1].strip() for item in self.items(answer) if (found := _WRITE_IN.match(item))), "")

    def anonymous(self, answer: str) -> str:
        return "; ".join(f"{OTHER}: withheld" if each == OTHER else each for each in self.categories_of(answer))

    def typed(self, answer: str) -> str:
        return self.write_in(answer)

    def _meant(self, answer: str) -> set[str]:
        """Write-ins count as the option that they have become, and otherwise without their case."""
        items = set(self.items(answer))
        if written := self.write_in(answer).casefold():
            items = {item for item in items if not _WRITE_IN.match(item)}
            items.add(self.criterion.adopted.get(written, f"{OTHER}: {written}"))
        return items

    def _option(self, text: str) -> str | None:
        return next((option for option in self.criterion.options if option.casefold() == text.casefold()), None)

    def _item(self, text: str) -> str:
        if option := self._option(text):
            return option
        found = _WRITE_IN.match(text)
        if not (self.criterion.other and found and (written := found[1].strip())):
            write_in = ", or write “other: ” and your own words" if self.criterion.other else ""
            raise self._refuse(text, "an option", f"Choose from: {', '.join(self.criterion.options)}{write_in}.")
        if len(written) > limits.MAX_WRITE_IN:
            raise Refused(f"A write-in can have at most {limits.MAX_WRITE_IN} characters. Put the rest in a note.")
        return f"{OTHER}: {written}"


class ChoicesKind(ChoiceKind):
    name, title = "choices", "Several choices"
    keys = ("options", "other", "adopted", "when")
    takes_several = True

    def parse(self, text: str) -> str:
        """A write-in may hold semicolons: it runs on over whatever is not an option."""
        options, written = set(), list[str]()
        for part in filter(None, (part.strip() for part in tidy(text).split(";"))):
            if option := self._option(part):
                options.add(option)
            elif written:
                written.append(found[1].strip() if (found := _WRITE_IN.match(part)) else part)
            else:
                written.append(self._item(part))
        if not options and not written:
            return self._item(text)
        return self._joined(options, self._item("; ".join(filter(None, written))) if written else "")

    def items(self, answer: str) -> list[str]:
        options, mark, written = f"; {answer}".partition(f"; {OTHER}: ")
        return options.split("; ")[1:] + ([f"{OTHER}: {written}"] if mark else [])

    def from_form(self, picked: list[str], typed: str, before: str = "") -> str:
        return "; ".join([*picked, self.typed_prefix + typed] if typed.strip() else picked)

    def shortlist(self, given: list[str]) -> list[Answer]:
        return [self.show(answer) for answer in dict.fromkeys(given)]

    def compromises(self, first: str, second: str) -> dict[str, str]:
        ours, theirs = set(self.items(first)), set(self.items(second))
        written = [text for text in dict.fromkeys([self.write_in(first), self.write_in(second)]) if text]
        shared = next((item for item in ours & theirs if _WRITE_IN.match(item)), "")
        together = f"{OTHER}: {'; '.join(written)}"[: limits.MAX_WRITE_IN] if written else ""
        found = {
            "Both together": self._joined(ours | theirs, together),
            "What they share": self._joined(ours & theirs, shared),
        }
        return {name: answer for name, answer in found.items() if answer}

    def _joined(self, chosen: set[str], write_in: str) -> str:
        options = [option for option in self.criterion.options if option in chosen]
        return "; ".join([*options, write_in] if write_in else options)


class NumberKind(Kind):
    name, title = "number", "A number"
    keys = ("unit", "min", "max", "tolerance")
    is_number = True

    def parse(self, text: str) -> str:
        written = tidy(text).replace("−", "-")
        if written.casefold() == NOT_REPORTED:
            return NOT_REPORTED
        number, criterion = self._read(written.removesuffix(self.criterion.unit).strip()), self.criterion
        if criterion.min is not None and number < Decimal(str(criterion.min)):
            raise Refused(f"{criterion.code} is at least {criterion.min:g}, so it cannot be {written}.")
        if criterion.max is not None and number > Decimal(str(criterion.max)):
            raise Refused(f"{criterion.code} is at most {criterion.max:g}, so it cannot be {written}.")
        return f"{(number + 0).normalize():f}"  # adding drops the sign of -0

    def show(self, answer: str) -> Answer:
        unit = self.criterion.unit
        with_unit = answer + unit if unit in ("", "%", "×") else f"{answer} {unit}"
        return Answer(answer, NOT_REPORTED.capitalize() if answer == NOT_REPORTED else with_unit, None)

    def final_of(self, first: str, second: str) -> str | None:
        if NOT_REPORTED in (first, second):
            return super().final_of(first, second)
        return first if abs(Decimal(first) - Decimal(second)) <= Decimal(str(self.criterion.tolerance)) else None

    @property
    def offered(self) -> list[Answer]:
        return [self.show(NOT_REPORTED)]

    def shortlist(self, given: list[str]) -> list[Answer]:
        return [self.show(answer) for answer in dict.fromkeys([*given, NOT_REPORTED])]

    def value(self, answer: str) -> float | None:
        return None if answer == NOT_REPORTED else float(answer)

    def _read(self, text: str) -> Decimal:
        if _EITHER_COMMA.fullmatch(text):
            plain, decimal = text.replace(",", ""), text.replace(",", ".")
            raise Refused(f"“{text}” for {self.criterion.code} could be {plain} or {decimal}. Write one of those.")
        plain = re.sub("[, ]", "", text) if _THOUSANDS.fullmatch(text) else text.replace(",", ".")
        if len(plain) > 30 or not _NUMBER.fullmatch(plain):
            unit = f" in {self.criterion.unit}" if self.criterion.unit else ""
            raise self._refuse(text, "an answer", f"Give one number{unit}, or “{NOT_REPORTED}”.")
        return Decimal(plain)


class TextKind(Kind):
    name, title = "text", "Free text"
    keys = ()
    can_be_disputed = False

    def parse(self, text: str) -> str:
        if len(text) > limits.MAX_TEXT:
            raise Refused(f"An answer can have at most {limits.MAX_TEXT:,} characters; this one has {len(text):,}.")
        if not (text := storable(text).strip()):
            raise Refused(f"Write an answer to {self.criterion.code}.")
        return text

    def final_of(self, first: str, second: str) -> str:
        """Both are kept."""
        return first if first == second else f"{first}\n\n{second}"


KINDS: dict[str, type[Kind]] = {
    kind.name: kind for kind in (VerdictKind, ChoiceKind, ChoicesKind, NumberKind, TextKind)
}


def kind_of(criterion: CriterionSpec) -> Kind:
    return KINDS[criterion.kind](criterion)
