"""What could be sent to HotCRP for an edition, and the part of a dry run that needs no request for each paper."""

import re
from collections.abc import Iterable

from surveyapp import access
from surveyapp.actions.connections.turns import Turn
from surveyapp.errors import Refused
from surveyapp.exports import hotcrp
from surveyapp.exports.hotcrp_comments import Fate
from surveyapp.exports.scope import Scope
from surveyapp.formats.sheets import Cell
from surveyapp.jobs.shapes import PaperToSend, SendingParams, SendingResult
from surveyapp.models import Connection, Membership, VenueSpelling
from surveyapp.planning.duplicates import titles_alike
from surveyapp.services.hotcrp import SCOPES, Declined, Listing, Site
from surveyapp.text import plural, tidy


def scope_of(member: Membership, connection: Connection) -> Scope:
    merged = VenueSpelling.objects.filter(survey=member.survey, spelling=connection.venue).first()
    return Scope(member, connection.year, merged.venue if merged else connection.venue)


def tags_now(scope: Scope, style: str) -> dict[int, dict[str, int]]:
    """By paper id."""
    papers = scope.finished() if style else []
    return {paper.id: hotcrp.tags_of(scope, paper, chair_only=style == "chairs") for paper in papers}


def tag_rows(papers: Iterable[PaperToSend]) -> list[list[Cell]]:
    return [row for paper in papers for row in hotcrp.tag_rows(paper["submission_id"], paper["tags"])]


def plan(turn: Turn) -> SendingResult:
    params: SendingParams = turn.job.params
    scope, listing = scope_of(turn.member, turn.connection), turn.site.listing()
    if not listing.is_chair:
        raise Refused("Only the token of a chair of the HotCRP site can send tags and feedback.")
    there = {str(paper.get("pid")): paper for paper in listing.papers if "title" in paper}
    submissions = list(scope.counted().exclude(submission_id="").only("title", "submission_id", "in_results"))
    titles = {
        each.pk: tidy(str(there[each.submission_id]["title"])) for each in submissions if each.submission_id in there
    }
    retitled = {each.pk for each in submissions if each.pk in titles and not titles_alike(each.title, titles[each.pk])}
    if 2 * len(retitled) > len(titles):
        raise Refused(
            f"In HotCRP, most ids of {turn.connection} belong to papers with other titles. Check the site and the "
            "edition. If the papers were renamed, edit their titles here."
        )
    tags, papers = tags_now(scope, params["tags"]), []
    for each in sorted(submissions, key=lambda each: (len(each.submission_id), each.submission_id, each.pk)):
        if not each.in_results:
            continue
        paper = PaperToSend(paper=each.pk, submission_id=each.submission_id, tags={}, comment="", digest="", notes=[])
        papers.append(paper)
        if there.get(each.submission_id, {}).get("pc_conflicts") is None:
            _leave_out(paper, "HotCRP has no paper with this id that the token may administer.")
        elif len(papers) > 1 and papers[-2]["submission_id"] == each.submission_id:
            for twin in papers[-2:]:
                _leave_out(twin, "Two papers of this edition have this id. Merge them, or exclude one.")
        else:
            paper["tags"], paper["comment"] = tags.get(each.pk, {}), Fate.UNASKED if params["feedback"] else ""
            if paper["comment"] and listing.email in map(str.lower, there[each.submission_id]["pc_conflicts"]):
                paper["comment"] = Fate.HELD
                paper["notes"].append("The token’s owner has a conflict on it, and could read a comment in their name.")
            if each.pk in retitled:
                paper["notes"].append(f"In HotCRP its title is “{titles[each.pk][:200]}”.")
            if params["tags"] and not paper["tags"]:
                paper["notes"].append("It gets no tags until its recheck is settled.")
    _try_tags(turn.site, papers)
    _require_silence(turn.site, listing, papers)
    counts = [
        (len(submissions) - len(papers), "Not finished, and so left out: {}."),
        (access.left_out_count(turn.member), "Left out because you have a conflict: {}."),
    ]
    notes = [text.format(plural(count, "paper")) for count, text in counts if count]
    return SendingResult(papers=papers, done=0, notes=notes)


def _leave_out(paper: PaperToSend, why: str) -> None:
    paper.update({"tags": {}, "comment": "", "refused": True, "notes": [why]})


def _try_tags(site: Site, papers: list[PaperToSend]) -> None:
    """HotCRP takes all tags or none, so the papers that it refuses by number are left out, and the rest tried again."""
    while rows := tag_rows(papers):
        try:
            site.assign(hotcrp.HEADER, rows, dry_run=True)
        except Declined as refusal:
            reasons = {pid: reason for reason in refusal.reasons for pid in re.findall(r"(?<!\S)#(\d+)", reason)}
            refused = [paper for paper in papers if paper["tags"] and paper["submission_id"] in reasons]
            if not refused:
                raise Refused(f"{refusal} Tags need a token with the scope tag:admin.") from None
            for paper in refused:
                _leave_out(paper, f"HotCRP refused: {reasons[paper['submission_id']]}.")
        else:
            return


def _require_silence(site: Site, listing: Listing, papers: list[PaperToSend]) -> None:
    first = next((paper for paper in papers if paper["comment"]), None)
    if first and not site.may_comment_silently(first["submission_id"], listing.email):
        raise Refused(
            "With this token HotCRP would mail notifications of the comments. "
            f"Connect again with one that has the scopes {SCOPES}, or send only the tags."
        )
