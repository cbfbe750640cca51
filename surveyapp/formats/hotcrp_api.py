"""The replies of HotCRP's API, read into the `Export` that its files give."""

import html
import re
from typing import Any

from surveyapp.formats import hotcrp
from surveyapp.formats.hotcrp import LONGEST_NAME, Attachment, Export, Person
from surveyapp.formats.hotcrp_conflicts import is_address
from surveyapp.paper.record import References
from surveyapp.text import tidy

Item = dict[str, Any]


def export_of(papers: list[Item], committee: list[Item]) -> Export:
    export = hotcrp.read_papers(papers) if papers else Export(References(""))
    kept = {record.submission_id for record in export.references.records}
    export.attachments = [
        _attachment(str(paper["pid"]), key == "final", paper[key])
        for paper in papers
        if str(paper.get("pid")) in kept
        for key in ("submission", "final")
        if isinstance(paper.get(key), dict)
    ]
    export.people = [_person(each) for each in committee if is_address(each.get("email"))]
    return export


def conflicts_withheld(papers: list[Item]) -> list[bool]:
    """For each submitted paper, whether the reply lacks its conflicts."""
    submitted = (paper for paper in papers if "title" in paper and paper.get("status") not in ("draft", "withdrawn"))
    return [paper.get("pc_conflicts") is None for paper in submitted]


def roles_in(item: Item) -> set[str]:
    """They come as a list or as one text."""
    return set(re.findall(r"\w+", str(item.get("roles", ""))))


def complaints_in(reply: Item) -> list[str]:
    """The errors of a `message_list`, as plain text. `<5>` marks HTML, and `<0>` plain text."""
    complaints = []
    for item in listed if isinstance(listed := reply.get("message_list"), list) else []:
        if isinstance(item, dict) and item.get("status", 2) in (2, 3) and (text := str(item.get("message", ""))):
            plain = html.unescape(re.sub(r"<[^<>]*>", "", text)) if text[:3] == "<5>" else re.sub(r"^<\d>", "", text)
            complaints.append(tidy(plain)[:200].rstrip("."))
    return list(dict.fromkeys(complaints))


def _attachment(pid: str, is_final: bool, document: Item) -> Attachment:
    digest = re.fullmatch(r"sha2-([0-9a-f]{64})", str(document.get("hash")))
    return Attachment(pid, is_final, f"{'final' if is_final else 'paper'}{pid}.pdf", digest[1] if digest else "")


def _person(item: Item) -> Person:
    name = tidy(str(item.get("name") or ""))[:LONGEST_NAME]
    return Person(item["email"].strip().lower(), name, "chair" in roles_in(item))
