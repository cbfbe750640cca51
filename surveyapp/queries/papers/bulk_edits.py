"""What a change to many papers would cost, and which changes can still be undone."""

from django.db.models import Count, Q, QuerySet

from surveyapp import access
from surveyapp.models import BulkEdit, Membership, Paper, Review
from surveyapp.queries.screening import NOT_DRAWN
from surveyapp.text import plural

DECIDED = Q(status=Paper.Status.EXCLUDED) | Q(screened_by__isnull=False) | Q(drawn__isnull=False)


def undoable(member: Membership) -> QuerySet[BulkEdit]:
    """Newest first, each with its number of `papers`, among those that the member may see."""
    access.require_chair(member)
    if not BulkEdit.objects.filter(member__survey=member.survey_id).exists():
        return BulkEdit.objects.none()  # spares listing every paper
    edits = BulkEdit.objects.filter(edited__paper__in=access.papers(member))
    return edits.annotate(papers=Count("edited")).select_related("member").order_by("-pk")


def losses_by_emptying(papers: QuerySet[Paper], name: str) -> list[str]:
    """Like the others here, a sentence for each kind of thing that would go; none if nothing would."""
    filled = papers.exclude(**{name: None if name == "year" else ""})
    return _sentences((filled.count(), f"The box was empty, so this clears the {name} of {{}}.", "paper"))


def losses_by_status(papers: QuerySet[Paper], status: Paper.Status, reason: str = "") -> list[str]:
    changing = papers.filter(merged_into=None).exclude(status=status, exclusion_reason=reason)
    excluded, included = changing.filter(status=Paper.Status.EXCLUDED), changing.filter(status=Paper.Status.INCLUDED)
    not_drawn = excluded.filter(exclusion_reason=NOT_DRAWN).count()
    verb = "replaces the reason for" if status == Paper.Status.EXCLUDED else "undoes"
    return _sentences(
        (excluded.count() - not_drawn, f"This {verb} the exclusion of {{}}.", "paper"),
        (not_drawn, "This overrules the random sample, which did not draw {}.", "paper"),
        (included.filter(drawn=True).count(), "This takes {} out of the random sample.", "paper"),
        (included.exclude(screened_by=None).count(), "This undoes {} to include a paper.", "screening decision"),
        (access.with_verdicts(included).count(), "The verdicts on {} are kept, but leave the results.", "paper"),
    )


def losses_by_unmerging(papers: QuerySet[Paper]) -> list[str]:
    merged = papers.filter(follows=None).exclude(merged_into=None)
    return _sentences((merged.count(), "This makes {} a paper of its own again, and includes it.", "merged duplicate"))


def losses_by_deleting(papers: QuerySet[Paper]) -> list[str]:
    doomed = Paper.objects.filter(pk__in=papers.order_by().values("pk"))
    spared = Paper.objects.filter(merged_into__in=doomed, follows=None).exclude(pk__in=doomed)
    succeeded = doomed.filter(pk__in=spared.values("merged_into"))
    gone = doomed.exclude(pk__in=succeeded)
    finals = Paper.objects.filter(follows__in=gone).exclude(pk__in=doomed)
    versions = Paper.objects.filter(Q(pk__in=gone) | Q(pk__in=finals))
    replaced = succeeded.filter(pk__in=spared.exclude(document=None).values("merged_into"))
    return _sentences(
        (doomed.count(), "This deletes {} for good. It cannot be undone.", "paper"),
        (finals.count(), "It deletes {}.", "final version"),
        (sum(each.exclude(document=None).count() for each in (versions, replaced)), "It deletes {}.", "PDF"),
        (gone.filter(DECIDED).count(), "It deletes {} to include or exclude a paper.", "decision"),
        (Review.objects.ongoing().filter(paper__in=versions).count(), "It ends {}.", "assignment"),
        (succeeded.count(), "For {}, a duplicate that was merged into it takes its place.", "paper"),
    )


def _sentences(*counted: tuple[int, str, str]) -> list[str]:
    return [sentence.format(plural(count, noun)) for count, sentence, noun in counted if count]
