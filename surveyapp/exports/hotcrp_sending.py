"""Sending tags and feedback to HotCRP. A dry run lists what would be written, and confirming it writes no more."""

from collections import Counter
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from surveyapp import access
from surveyapp.actions.connections import connecting, turns
from surveyapp.actions.connections.turns import Turn
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.exports import hotcrp, hotcrp_plan
from surveyapp.exports.feedback import warnings_about
from surveyapp.exports.hotcrp_comments import Fate, FeedbackComment, signed
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import PaperToSend, SendingParams, SendingResult
from surveyapp.models import Event, Job, Membership, Paper
from surveyapp.queries import connections
from surveyapp.queries.committees.stored_feedback import feedback_of_paper
from surveyapp.services.hotcrp import Declined
from surveyapp.text import plural

SEND = "hotcrp-send"
TAG_STYLES = ("chairs", "plain", "")


@transaction.atomic
def start_dry_run(member: Membership, connection_id: int, *, tags: str = "chairs", feedback: bool = True) -> Job:
    connection = connecting.locked(member, connection_id)
    if tags not in TAG_STYLES or not (tags or feedback):
        raise Refused("Choose the tags, the feedback or both.")
    hotcrp_plan.scope_of(member, connection).require_verdicts()
    params = SendingParams(connection=connection.pk, site=connection.site, tags=tags, feedback=feedback, dry_run=True)
    return connecting.start_job(member, connection, SEND, params)


@transaction.atomic
def confirm(member: Membership, dry_run_id: int) -> Job:
    """Confirming twice gives the same job."""
    lock_survey(member, closed_ok=True)
    dry_run = access.one_or_404(access.jobs(member), pk=dry_run_id, kind=SEND)
    if confirmed := connections.answer_to(dry_run):
        return confirmed
    params: SendingParams = dry_run.params
    connection = connections.own(member).filter(pk=params["connection"], site=params["site"]).first()
    if not (connection and params["dry_run"] and dry_run.state == Job.State.DONE):
        raise Refused("This is no finished dry run, or its connection has changed. Make another dry run.")
    job = connecting.start_job(member, connection, SEND, {**params, "dry_run": False, "answers": dry_run.pk})
    job.result = SendingResult(papers=dry_run.result["papers"], done=0, notes=dry_run.result["notes"])
    job.save(update_fields=["result"])
    event(member, Event.Kind.HOTCRP_SENT, f"had {_parts(params)} of {connection} sent to {connection.site}").save()
    return job


def run(job: Job) -> None:
    turns.take(job, _go_on)


def papers_of(job: Job) -> list[tuple[PaperToSend, str]]:
    """With their titles, and without those whose results the member may no longer see."""
    titles = dict(_finished(job.member).values_list("pk", "title"))
    return [(paper, titles[paper["paper"]]) for paper in job.result.get("papers", []) if paper["paper"] in titles]


def has_news(papers: Iterable[PaperToSend]) -> bool:
    return any(paper["tags"] or paper["comment"] in (Fate.NEW, Fate.UPDATE) for paper in papers)


def lines_about(job: Job, papers: list[PaperToSend]) -> list[str]:
    params: SendingParams = job.params
    lines, fates = [], Counter(paper["comment"] for paper in papers)
    if params["tags"]:
        kind = "Tags for chairs only" if params["tags"] == "chairs" else "Tags"
        lines.append(f"{kind}: {plural(sum(bool(paper['tags']) for paper in papers), 'paper')}.")
    if params["feedback"]:
        lines.append(
            f"Comments for administrators only: {fates[Fate.NEW]:,} new, {fates[Fate.UPDATE]:,} updated, "
            f"{fates[Fate.SAME]:,} unchanged" + (f", {fates[Fate.HELD]:,} held back." if fates[Fate.HELD] else ".")
        )
    return [*lines, *job.result["notes"]]


def _go_on(turn: Turn) -> bool:
    job = turn.job
    if "papers" not in job.result:
        jobs.progress(job, 2, "Asking HotCRP what it would take")
        planned = hotcrp_plan.plan(turn)
        with turn.saving():
            job.result |= planned
    result: SendingResult = job.result
    if not job.params["dry_run"] and not result.get("tags_sent"):
        _send_tags(turn, result)
    papers = result["papers"] if job.params["feedback"] else []
    while (done := result["done"]) < len(papers):
        turn.require_rights()
        jobs.progress(job, 5 + 94 * done // len(papers), f"Feedback on paper {done + 1:,} of {len(papers):,}")
        if papers[done]["comment"] in (Fate.UNASKED, Fate.NEW, Fate.UPDATE):
            _handle_feedback(turn, papers[done])
        with turn.saving():
            result["done"] += 1
        if turn.is_over:
            return False
    with jobs.finishing(job):
        return True


def _send_tags(turn: Turn, result: SendingResult) -> None:
    turn.require_rights()
    now = hotcrp_plan.tags_now(hotcrp_plan.scope_of(turn.member, turn.connection), turn.job.params["tags"])
    for paper in result["papers"]:
        if paper["tags"] and paper["tags"] != now.get(paper["paper"]):
            paper["tags"] = {}
            paper["notes"].append("Its flaws changed after the dry run, so its tags were not sent.")
    if rows := hotcrp_plan.tag_rows(result["papers"]):
        turn.site.assign(hotcrp.HEADER, rows, dry_run=False)
    with turn.saving():
        result["tags_sent"] = True


def _handle_feedback(turn: Turn, entry: PaperToSend) -> None:
    """Changes `entry` only once HotCRP has answered, since a fault on the way brings it here again."""
    if (paper := _finished(turn.member).filter(pk=entry["paper"]).first()) is None:
        return _hold(entry, "It is no longer finished.")
    feedback = feedback_of_paper(turn.member, paper)
    if feedback.outdated:
        return _hold(
            entry, "Its final labels changed after its feedback was edited. Check the text, and save it again."
        )
    comment = FeedbackComment(turn, entry["submission_id"], signed(feedback.text, turn.member.survey))
    if turn.job.params["dry_run"]:
        prospect = comment.prospect()
        entry["digest"] = comment.digest
        entry["notes"] += warnings_about(feedback)
    elif comment.digest != entry["digest"]:
        return _hold(entry, "Its feedback changed after the dry run, and was not sent.")
    else:
        try:
            prospect = comment.send()
        except Declined as refusal:
            entry["refused"] = True
            return _hold(entry, f"{refusal} Feedback needs a token with the scope comment:write.")
    if prospect.fate == Fate.HELD:
        return _hold(entry, prospect.why)
    if turn.job.params["dry_run"] or prospect.fate != Fate.SAME:  # else it arrived, and only the answer was lost
        entry["comment"] = prospect.fate
    return None


def _hold(entry: PaperToSend, why: str) -> None:
    entry["comment"] = Fate.HELD
    entry["notes"].append(why)


def _finished(member: Membership) -> QuerySet[Paper]:
    return access.result_papers(member).filter(in_results=True)


def _parts(params: SendingParams) -> str:
    return " and ".join(
        name for name, chosen in (("the tags", params["tags"]), ("the feedback", params["feedback"])) if chosen
    )
