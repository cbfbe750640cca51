"""Grouping and filtering papers by their final answer to a choice or a verdict."""

from collections.abc import Iterable, Sequence

import numpy as np

from surveyapp.errors import Refused
from surveyapp.stats.data import Answers, Mask, SurveyData

PREFIX = "answer:"  # before a criterion's code, it names a grouping or a filter
NOT_ASKED_VALUE = "not asked"
_LISTED = 20


def code_of(facet: str) -> str | None:
    """The code in `answer:CODE`. None for a year, a venue and the like."""
    return facet.removeprefix(PREFIX) if facet.startswith(PREFIX) else None


def in_words(facet: str) -> str:
    return facet if (code := code_of(facet)) is None else f"the answer to {code}"


def filters_from(texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """`View.filters` from texts of the form `CODE=VALUE`."""
    filters: dict[str, tuple[str, ...]] = {}
    for text in texts:
        code, _, value = (part.strip() for part in text.partition("="))
        if not code or not value:
            raise Refused(f"“{text[:80]}” does not name an answer. Write it as CODE=VALUE.")
        filters[PREFIX + code] = (*filters.get(PREFIX + code, ()), value)
    return filters


def groupable(data: SurveyData) -> list[Answers]:
    """The criteria that have labels or options."""
    return [each for each in (*data.questions, *data.verdicts) if each.categories]


def find(data: SurveyData, code: str) -> Answers:
    """The criterion with this code, in any letter case."""
    usable = {each.criterion.code: each for each in groupable(data)}
    if (spelled := _spelled(code, usable)) is None:
        raise Refused(f"No choice or verdict has the code “{code[:80]}”.{_choose_from(list(usable))}")
    return usable[spelled]


def spelled_values(answers: Answers, asked: Iterable[str]) -> tuple[str, ...]:
    """The checklist's own spellings, in its order, so that a typing error cannot silently drop papers."""
    labels = [category.label for category in answers.categories]
    known = list(dict.fromkeys([*labels, NOT_ASKED_VALUE])) if answers.criterion.asked_if else labels
    label_of = {each.name: each.label for each in answers.categories} | {value: value for value in known}
    found = set()
    for text in asked:
        if (spelled := _spelled(text, label_of)) is None:
            raise Refused(f"“{text[:80]}” is not an answer to {answers.criterion.code}.{_choose_from(known)}")
        found.add(label_of[spelled])
    return tuple(value for value in known if value in found)


def having(answers: Answers, values: Sequence[str]) -> Mask:
    """The papers whose final answer is among `values`, or holds one of them."""
    places = [place for place, category in enumerate(answers.categories) if category.label in values]
    found = np.asarray(answers.chosen[:, places].any(axis=1))
    return found | (answers.decided & ~answers.asked) if len(places) < len(values) else found


def _spelled(text: str, known: Iterable[str]) -> str | None:
    alike = [each for each in known if each.casefold() == text.strip().casefold()]
    return text if text in alike else next(iter(alike), None)


def _choose_from(known: Sequence[str]) -> str:
    return f" Choose from: {', '.join(known[:_LISTED])}{', …' if known[_LISTED:] else '.'}" if known else ""
