"""What a paper in HotCRP's JSON says about who must not see it."""

import re
from collections.abc import Sequence
from typing import Any

ADDRESS = re.compile(r"[^@\s,;<>]{1,64}@[^@\s,;<>]{1,189}")


def is_address(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(ADDRESS.fullmatch(value.strip()))


def writes_none_as_empty(papers: Sequence[Any]) -> bool:
    """Whether the file is seen to give a paper without conflicts an empty `pc_conflicts`."""
    return any(isinstance(paper, dict) and paper.get("pc_conflicts") in ({}, []) for paper in papers)


def are_withheld(paper: dict[str, Any], none_is_empty: bool) -> bool:
    """Whether `pc_conflicts` is missing because the exporter may not see it, and not because there are none.

    Since July 2020 HotCRP writes it whenever it may. Before, it also left out an empty one, and showed conflicts
    exactly where it showed authors. Those versions write no `object`, and topics as a table, never as a list.
    A paper without HotCRP's times comes from somebody's script, whose gaps tell nothing.
    """
    if paper.get("pc_conflicts") is not None:
        return False
    is_from_hotcrp = "submitted_at" in paper or "modified_at" in paper
    is_recent = "object" in paper or isinstance(paper.get("topics"), list)
    return none_is_empty or (is_from_hotcrp and (is_recent or "authors" not in paper))


def author_addresses(paper: dict[str, Any]) -> list[str]:
    """Of its authors and contacts, who come as objects, or as texts such as "Ada <ada@example.org>"."""
    found = []
    for people in (paper.get("authors"), paper.get("contacts")):
        for person in people if isinstance(people, list | dict) else ():
            written = person.get("email") if isinstance(person, dict) else person
            found += ADDRESS.findall(written.lower()) if isinstance(written, str) else []
    return [address for address in dict.fromkeys(found) if is_address(address)]
