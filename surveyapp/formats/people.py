"""A pasted list of people: addresses from a mail's header, rows of a sheet, or plain names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

ADDRESS = re.compile(r"""(?<![^\s<>,;:"()])[^\s<>,;:"()@]*@[^\s<>,;:"()]*""")
_PUNCTUATION = " \t,;:<>\"'()"
_DOMAIN = re.compile(r"\w\w\.[a-z]{2,}\b|\w\.[A-Za-z]{2,}\.\w|[(\[]at[)\]]")
_HEADING_WORDS = frozenset(
    [
        "name",
        "names",
        "first",
        "last",
        "given",
        "family",
        "full",
        "surname",
        "firstname",
        "lastname",
        "e",
        "mail",
        "email",
        "emails",
        "address",
        "addresses",
        "affiliation",
        "institution",
        "country",
        "role",
        "roles",
        "tags",
        "reviewer",
        "reviewers",
        "member",
        "members",
        "pc",
    ]
)


class Person(NamedTuple):
    name: str = ""
    email: str = ""


def read_people(text: str) -> list[Person]:
    """A line holds one person, or several with an address each. The caller checks the addresses."""
    people = []
    for line in text.replace("mailto:", "").splitlines():
        addresses = [address.strip("'").rstrip(".") for address in ADDRESS.findall(line)]
        before = [" ".join(part.strip(_PUNCTUATION).split()) for part in ADDRESS.split(line)]
        if len(addresses) == 1:
            people.append(Person(before[0] or before[1], addresses[0]))
        elif addresses:
            people += map(Person, before, addresses)
        elif before[0]:
            people.append(Person(before[0]))
    return people


def doubt_about(person: Person, everyone: Sequence[Person]) -> str:
    """Why a line with no address may not be a person's name. Empty if nothing says so."""
    if person.email:
        return ""
    if _DOMAIN.search(person.name):
        return "Looks like an address without its @"
    words = re.findall(r"[^\W\d_]+", person.name.casefold())
    if not words:
        return "Does not look like a name"
    stands_out = person == everyone[0] and len(everyone) > 2 and all(other.email for other in everyone[1:])
    return "Looks like a heading" if stands_out or _HEADING_WORDS.issuperset(words) else ""
