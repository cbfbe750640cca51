"""Screening votes follow a paper into the one that takes its place."""

from surveyapp.models import Ineligibility, Paper, Vote, VotePair


def pass_on(paper: Paper, *, to: Paper) -> None:
    """A step of merging and deleting. What the other paper has of its own stands, and no vote is read."""
    if not Vote.objects.filter(paper=to, lapsed=False).exists():
        Vote.objects.filter(paper=paper).update(paper=to)
    if not VotePair.objects.filter(paper=to).exists():
        VotePair.objects.filter(paper=paper).update(paper=to)
    if not Ineligibility.objects.filter(paper=to).exists():
        Ineligibility.objects.filter(paper=paper).update(paper=to)
