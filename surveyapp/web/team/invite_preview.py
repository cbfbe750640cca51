"""A pasted list of people, as the chair checks it before anybody is invited."""

from dataclasses import dataclass

from surveyapp import access
from surveyapp.actions.team.members import Listed, recognize
from surveyapp.formats.people import doubt_about, read_people
from surveyapp.models import Membership
from surveyapp.queries.assignments import loads
from surveyapp.text import plural


@dataclass(frozen=True)
class PreviewRow:
    listed: Listed
    doubt: str  # why it is not ticked at first

    @property
    def key(self) -> str:
        return self.listed.person.email or self.listed.person.name

    @property
    def name(self) -> str:
        return self.listed.member.name if self.listed.member else self.listed.person.name or self.key


def preview(member: Membership, text: str, role: str) -> list[PreviewRow]:
    found, seats = recognize(member, read_people(text)), loads(access.papers(member))
    people, rows = [listed.person for listed in found], []
    for listed in found:
        known = listed.member
        if known is None:
            doubt = doubt_about(listed.person, people)
        elif known.role == role:
            doubt = ""
        elif role == Membership.Role.OBSERVER and seats[known.pk]:
            doubt = f"Would lose {plural(seats[known.pk], 'seat')}"
        elif known.has_joined:
            doubt = "Has already joined"
        else:
            doubt = "Is invited as a chair" if known.is_chair else ""
        rows.append(PreviewRow(listed, doubt))
    return rows
