"""Adding and editing papers, one by one or many at once."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from surveyapp import access
from surveyapp.actions import second_share
from surveyapp.actions.history import event, record_event_on_each
from surveyapp.actions.papers import bulk_edits, succession
from surveyapp.actions.papers.documents import discard_file
from surveyapp.db.bulk import BATCH, batches, delete_with_dependants
from surveyapp.db.locks import lock_paper, lock_papers, lock_survey, require_version
from surveyapp.errors import Refused
from surveyapp.models import BulkEdit, Document, Event, Membership, Paper, Tag
from surveyapp.paper.matching import normal_doi, title_key
from surveyapp.paper.record import LONGEST, YEARS
from surveyapp.queries.papers.import_plan import DESCRIPTION, description_of, plan, record_from, status_of_new_papers
from surveyapp.text import listing, plural, tidy

SETTABLE_IN_BULK = ("year", "venue", "decision")

_WORDS = {"doi": "DOI", "url": "link", "submission_id": "submission id"}


@transaction.atomic
def add_paper(member: Membership, values: Mapping[str, Any]) -> Paper:
    """`values` has a title, and may have the other fields of `DESCRIPTION` and `tags`."""
    lock_survey(member)
    described = _checked({"title": "", **values})
    record = record_from(described, described.get("tags", ()))
    (step,) = plan(member, [record])
    if step.target is None:
        raise Refused("You have a conflict on a paper with this title. Ask another chair to add this one.")
    if not step.adds:
        raise Refused(f"The survey already has “{step.target.record.title}”. Edit that paper instead.")
    status = status_of_new_papers(member)
    written = record.venue if record.venue != step.record.venue else ""
    paper = Paper.objects.create(
        survey=member.survey, status=status, written_venue=written, **description_of(step.record)
    )
    Tag.objects.bulk_create(Tag(paper=paper, name=name) for name in record.tags)
    event(member, Event.Kind.PAPER_ADDED, "added the paper", paper_id=paper.pk).save()
    second_share.draw(member.survey)
    paper.refresh_from_db()
    return paper


@transaction.atomic
def edit_paper(member: Membership, paper_id: int, values: Mapping[str, Any], *, version: int) -> Paper:
    """Fields that `values` leaves out stay as they are."""
    paper = lock_paper(member, paper_id)
    require_version(paper.version, version, "This paper")
    described = _checked(values)
    tags = described.pop("tags", None)
    changed = [name for name, value in described.items() if getattr(paper, name) != value]
    if tags is not None and set(tags) != set(paper.tags.values_list("name", flat=True)):
        paper.tags.all().delete()
        Tag.objects.bulk_create(Tag(paper=paper, name=name) for name in tags)
        changed.append("tags")
    if changed:
        for name, value in described.items():
            setattr(paper, name, value)
        paper.title_key, paper.version = title_key(paper.title), paper.version + 1
        paper.save()
        second_share.draw(member.survey)
        event(member, Event.Kind.PAPER_EDITED, f"changed the paper’s {listed(changed)}", paper_id=paper.pk).save()
    return paper


@transaction.atomic
def set_field(member: Membership, papers: QuerySet[Paper], name: str, value: Any) -> int:
    """Like every change in bulk, this returns how many papers it changed."""
    if name not in SETTABLE_IN_BULK:
        raise Refused(f"Only the {listed(SETTABLE_IN_BULK)} can be set for many papers at once.")
    value = _checked({name: value})[name]
    changing = locked(member, papers).exclude(**{name: value})
    text = f"set the {name} to “{value}”" if value else f"cleared the {name}"
    _record(member, changing, BulkEdit.Field(name), {name: value}, text)
    changed = changing.update(**{name: value}, version=F("version") + 1)
    second_share.draw(member.survey)
    return changed


@transaction.atomic
def add_tag(member: Membership, papers: QuerySet[Paper], tag: str) -> int:
    tag = checked_text("tag", tag, required=True)
    changing = locked(member, papers).exclude(tags__name=tag)
    paper_ids = _record(member, changing, BulkEdit.Field.TAG_ADDED, {"tag": tag}, f"added the tag “{tag}”")
    changing.update(version=F("version") + 1)
    return len(Tag.objects.bulk_create((Tag(paper_id=paper_id, name=tag) for paper_id in paper_ids), BATCH))


@transaction.atomic
def remove_tag(member: Membership, papers: QuerySet[Paper], tag: str) -> int:
    tag = checked_text("tag", tag, required=True)
    changing = locked(member, papers).filter(tags__name=tag)
    _record(member, changing, BulkEdit.Field.TAG_REMOVED, {"tag": tag}, f"removed the tag “{tag}”")
    changing.update(version=F("version") + 1)
    return Tag.objects.filter(paper__in=changing, name=tag).delete()[0]


@transaction.atomic
def delete_papers(member: Membership, papers: QuerySet[Paper]) -> int:
    deleted = delete_unjudged(member, papers)
    event(member, Event.Kind.PAPERS_DELETED, f"deleted {counted(deleted)} that had no verdicts").save()
    return deleted


def delete_unjudged(member: Membership, papers: QuerySet[Paper]) -> int:
    """Their final versions, assignments and PDFs go with them, unless a merged duplicate takes their place."""
    doomed = locked(member, papers)
    paper_ids = list(doomed.values_list("pk", flat=True))  # now: a duplicate that comes back may match `papers` too
    lock_papers(_with_final_versions(doomed))
    require_deletable(doomed)
    succession.hand_over(member, paper_ids)
    for batch in batches(paper_ids):
        versions = _with_final_versions(Paper.objects.filter(pk__in=batch))
        for document in Document.objects.filter(paper__in=versions):
            discard_file(document)
        delete_with_dependants(Paper.objects.filter(pk__in=list(versions.values_list("pk", flat=True))))
    second_share.draw(member.survey)
    return len(paper_ids)


def require_deletable(papers: QuerySet[Paper]) -> None:
    if judged := access.with_verdicts(_with_final_versions(papers)).count():
        raise Refused(
            f"There are verdicts on {judged:,} of these papers, so nothing was deleted. "
            "Exclude papers from the list instead: that keeps their verdicts."
        )


def locked(member: Membership, papers: QuerySet[Paper]) -> QuerySet[Paper]:
    """The first step of a change in bulk: those of the papers that the chair may see, locked."""
    lock_survey(member)
    visible = access.papers(member).filter(pk__in=papers.order_by().values("pk"))
    lock_papers(visible)
    return visible


def checked_year(year: Any) -> int | None:
    if year in (None, ""):
        return None
    if not re.fullmatch(r"[0-9]{4}", str(year).strip()) or int(year) not in YEARS:
        raise Refused(f"“{tidy(str(year))[:40]}” is not a year. Write one such as 2015, or leave it empty.")
    return int(year)


def checked_text(name: str, text: str, *, required: bool = False) -> str:
    text, word = tidy(text), _WORDS.get(name, name)
    if required and not text:
        raise Refused(f"Give a {word}.")
    if len(text) > LONGEST[name]:
        raise Refused(f"The {word} has {len(text):,} characters. Shorten it to {LONGEST[name]:,}.")
    return text


def listed(names: Iterable[str]) -> str:
    return listing([_WORDS.get(name, name) for name in names])


def counted(papers: int) -> str:
    return plural(papers, "paper")


def pass_decisions_on(paper_ids: list[int]) -> None:
    """A step of an import and of its undoing: a final version has the decision of the submission that it follows."""
    decision = Subquery(Paper.objects.filter(pk=OuterRef("follows")).values("decision"))
    Paper.objects.filter(follows__in=paper_ids).update(decision=decision, version=F("version") + 1)


def _record(
    member: Membership, changing: QuerySet[Paper], field: BulkEdit.Field, after: dict[str, Any], text: str
) -> list[int]:
    """Notes a change in bulk, for the history and for undoing. Returns the papers' ids."""
    bulk_edits.remember(member, changing, field, after, text)
    return record_event_on_each(member, changing, Event.Kind.PAPER_EDITED, text)


def _with_final_versions(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    paper_ids = papers.order_by().values("pk")
    return Paper.objects.filter(Q(pk__in=paper_ids) | Q(follows__in=paper_ids))


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for name, value in values.items():
        if name == "year":
            checked[name] = checked_year(value)
        elif name == "authors":
            checked[name] = list(filter(None, map(tidy, value)))
        elif name == "tags":
            checked[name] = tuple(dict.fromkeys(filter(None, (checked_text("tag", tag) for tag in value))))
        elif name in DESCRIPTION:
            checked[name] = checked_text(name, value, required=name == "title")
        else:
            raise Refused(f"A paper has no “{name}”. It has {listed([*DESCRIPTION, 'tags'])}.")
    if doi := checked.get("doi"):
        checked["doi"] = normal_doi(doi)
        if not checked["doi"]:
            raise Refused(f"“{doi}” is not a DOI. Write one such as 10.1109/SP.2015.45, or leave it empty.")
    if checked.get("url") and not re.fullmatch(r"https?://\S+", checked["url"], re.IGNORECASE):
        raise Refused("The link must start with https:// or http://, and have no spaces.")
    return checked
