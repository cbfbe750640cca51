import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command

from surveyapp import access
from surveyapp.actions import assignments
from surveyapp.actions.accounts import links
from surveyapp.actions.papers import duplicates
from surveyapp.actions.team import conflicts, joining, members
from surveyapp.errors import Forbidden, Refused
from surveyapp.imports.references import importing, undo
from surveyapp.imports.references.report import summary
from surveyapp.models import Conflict, Document, Event, Job, Membership, Paper, PaperImport, Survey
from surveyapp.pdf.typeset import typeset
from surveyapp.worker import tasks
from tests.cast import Person, add_user
from tests.hotcrp_site import PCCONFLICTS, PCINFO, as_json, as_zip, submission


def bring(person, data, **options):
    upload = ContentFile(data.encode() if isinstance(data, str) else data, name="export")
    return summary(
        tasks.run_inline(importing.start_hotcrp(person.member, upload, **{"venue": "Conf", "year": 2026} | options))
    )


def submitted(pid, year=2026):
    return Paper.objects.get(submission_id=str(pid), year=year, follows=None)


def review(chair, paper, first, second, **labels):
    for person in (first, second):
        assignments.assign(chair.member, paper, person.member)
    for person in (first, second):
        person.submit(paper, **labels)


def messages(result):
    return " ".join(problem["message"] for problem in result["problems"])


def stored_pdfs():
    return set(default_storage.listdir("documents")[1]) if default_storage.exists("documents") else set()


def test_an_import_a_second_with_decisions_and_the_tags_back(chair, first, second, third, tmp_path, capsys):
    def command(*papers):
        (tmp_path / "data.json").write_bytes(as_json(*papers))
        call_command("import_papers", "study", str(tmp_path / "data.json"), "--venue=Conf", "--year=2026", "--json")
        return json.loads(capsys.readouterr().out)

    others = [
        submission(14),
        submission(15, status="withdrawn"),
        submission(16, status="draft"),
        {"pid": 17, "error": ""},
    ]
    result = command(submission(3, topics=["Memory"], pc_conflicts={third.user.email: True}), submission(12), *others)
    assert (result["records"], result["added"], result["skipped"]) == (6, 3, 3)
    assert [tag.name for tag in submitted(3).tags.all()] == ["Memory"]
    with pytest.raises(Refused, match="conflict"):
        assignments.assign(chair.member, submitted(3), third.member)
    review(chair, submitted(3), first, second, A1="flawed", B4="underspecified")
    review(chair, submitted(12), first, third)

    result = command(submission(3, title="Retitled", status="accept"), submission(12, status="reject"), *others)
    assert (result["added"], result["updated"]) == (0, 2)
    assert [(paper.decision, paper.state) for paper in map(submitted, (3, 12))] == [
        ("Accepted", "final"),
        ("Rejected", "final"),
    ]

    call_command("export", "study", str(tmp_path / "tags.csv"), "--kind=hotcrp-tags", "--venue=Conf", "--year=2026")
    assert (tmp_path / "tags.csv").read_text("utf-8-sig").split() == [
        "paper,action,tag,tag_value",
        "3,tag,flaws,2",
        "3,tag,highflaws,1",
        "12,tag,flaws,clear",
        "12,tag,highflaws,clear",
    ]
    Paper.objects.filter(submission_id="12").update(venue="conf")  # as release 1.0.0 could leave an edition
    call_command("export", "study", str(tmp_path / "tags.csv"), "--kind=hotcrp-tags", "--chair-only")
    assert (tmp_path / "tags.csv").read_text("utf-8-sig").split()[2:4] == [
        "3,tag,~~highflaws,1",
        "12,tag,~~flaws,clear",
    ]


def test_the_same_file_again_changes_nothing(chair):
    data = as_zip([submission(3, pc_conflicts={"pc1@example.org": 1})], {(3, "submission"): typeset("One")})
    bring(chair, data)
    before = [model.objects.count() for model in (Paper, Conflict, Membership, Event)], stored_pdfs()
    bring(chair, data)
    assert ([model.objects.count() for model in (Paper, Conflict, Membership, Event)], stored_pdfs()) == before


def test_ids_repeat_across_editions_and_titles_across_ids(chair):
    bring(chair, as_json(submission(3, status="reject")), year=2025)
    bring(chair, as_json(submission(3), submission(4, title=submitted(3, 2025).title)), new_edition=True)
    assert (Paper.objects.count(), submitted(3, 2025).decision, submitted(3).decision) == (3, "Rejected", "")
    with pytest.raises(Refused, match="venue and the year"):
        bring(chair, as_json(submission(9)), year=None)


def test_another_sites_export_under_the_same_edition_is_refused(chair):
    bring(chair, as_json(*map(submission, (3, 12, 14))))
    with pytest.raises(Refused, match="other titles"):
        bring(chair, as_json(*(submission(pid, title=f"Unrelated {pid}", status="accept") for pid in (3, 12, 14))))
    assert not Paper.objects.exclude(decision="").exists()


def test_a_conflict_binds_someone_who_joins_later(chair):
    bring(chair, as_json(submission(3, pc_conflicts={"Late@example.org": "personal"}), submission(12)))
    invited = members.invite(chair.member, "late@example.org", role="chair").member
    link, user = members.renew_link(chair.member, invited).link, add_user("Another Address")
    joining.join(links.open_invitation(link.split("/")[2]), user)
    late = Person(access.member_or_404(user, "study"))
    assert [late.get("paper", submitted(pid)).status_code for pid in (3, 12)] == [404, 200]


def test_a_new_conflict_ends_an_assignment(chair, first):
    bring(chair, as_json(submission(3)))
    assignments.assign(chair.member, submitted(3), first.member)
    result = bring(chair, PCCONFLICTS.replace("pc1@example.org", first.user.email) + "\n99,T,A,B,x@example.org,Other")
    assert not access.own_reviews(first.member).exists()
    assert "#99 is not in this survey" in messages(result)
    assert not Membership.objects.filter(email="x@example.org").exists()


def test_conflicts_without_an_edition_go_by_id_and_title(chair):
    with pytest.raises(Refused, match="Import the papers first"):
        bring(chair, PCCONFLICTS)
    bring(chair, as_json(submission(3, title="Last Year’s")), year=2025)
    bring(chair, as_json(submission(3)))
    bring(chair, PCCONFLICTS, venue="", year=None)
    assert Conflict.objects.get().paper == submitted(3)


def test_the_committee_is_added_but_no_role_is_changed(chair, first):
    bring(chair, as_json(submission(3, pc_conflicts={"pc1@example.org": True})))
    bring(chair, f"{PCINFO}\nFirst,Reader,{first.user.email},X,chair")
    rows = Membership.objects.team().filter(user=None).order_by("email")
    assert list(rows.values_list("name", "role", "takes_reviews")) == [
        ("Made-up Head", "chair", False),
        ("Made-up Member", "reviewer", True),
    ]
    assert Conflict.objects.get().member.name == "Made-up Member"
    assert Membership.objects.get(pk=first.member.pk).role == "reviewer"


def test_a_conflicted_chair_changes_nothing_on_the_paper_but_binds_others(chair, first):
    bring(chair, as_json(submission(3, pc_conflicts={chair.user.email: True}), submission(12)))
    assert list(access.papers(chair.member)) == [submitted(12)]
    again = submission(3, title="Retitled", status="accept", pc_conflicts={first.user.email: True})
    result = bring(chair, as_zip([again], {(3, "submission"): typeset("One")}))
    assert (Paper.objects.count(), submitted(3).decision, Document.objects.count()) == (2, "", 0)
    assert access.conflicted_ids(first.member) == {submitted(3).pk}
    assert "Another chair" in messages(result)


def test_pdfs_and_final_versions(chair):
    papers = [submission(3), submission(12), submission(14)]
    pdfs = {(3, "submission"): typeset("One"), (3, "final"): typeset("Two"), (12, "submission"): b"Not a PDF"}
    result = bring(chair, as_zip(papers, pdfs), finals=False)
    assert (Paper.objects.count(), Document.objects.get().paper) == (3, submitted(3))
    assert "submitted PDF of #12 is not attached. This file is not a PDF" in messages(result)

    bring(chair, as_zip(papers, pdfs))
    assert submitted(3).follow_up.document.file.read() == typeset("Two")
    bring(chair, as_json(submission(3, status="accept", decision="Shepherd")))
    bring(chair, "ID,Title,Status\n3,Moats for Heaps,Shepherd")
    assert submitted(3).follow_up.decision == submitted(3).decision == "Accepted (Shepherd)"


def test_a_final_pdf_of_a_paper_that_is_not_included_is_told_and_no_upload_stays(chair):
    Survey.objects.update(screening=True)
    result = bring(chair, as_zip([submission(3)], {(3, "final"): typeset("Two")}))
    assert "Only an included paper" in messages(result)
    assert not Job.objects.get().upload


def test_a_changed_pdf_replaces_only_one_that_nobody_has_begun(chair, first, django_capture_on_commit_callbacks):
    def export(text):
        return as_zip([submission(3), submission(12)], {(pid, "submission"): typeset(text) for pid in (3, 12)})

    before = stored_pdfs()
    bring(chair, export("Old"))
    assignments.assign(chair.member, submitted(3), first.member)
    first.answer(submitted(3))
    with django_capture_on_commit_callbacks(execute=True):
        result = bring(chair, export("New"))
    assert [submitted(pid).document.file.read() for pid in (3, 12)] == [typeset("Old"), typeset("New")]
    assert "reviewing has begun" in messages(result)
    assert len(stored_pdfs() - before) == 2


def test_an_import_leaves_a_pdf_that_was_attached_by_hand(chair):
    export = as_zip([submission(3)], {(3, "submission"): typeset("Old")})
    bring(chair, export)
    chair.post("document-attach", submitted(3), file=ContentFile(typeset("Newer"), "newer.pdf"))
    assert "attached another by hand" in messages(bring(chair, export))
    assert Document.objects.get().name == "newer.pdf"


def test_a_failure_leaves_no_paper_and_no_file(chair, monkeypatch):
    def refuse(*_):
        raise Refused("No.")

    before = stored_pdfs()
    monkeypatch.setattr(conflicts, "record", refuse)
    with pytest.raises(Refused):
        bring(chair, as_zip([submission(3, pc_conflicts={"a@example.org": 1})], {(3, "submission"): typeset("One")}))
    assert (Paper.objects.count(), stored_pdfs()) == (0, before)


def test_a_paper_withdrawn_later_is_pointed_out(chair):
    bring(chair, as_json(submission(3)))
    assert "#3 is now withdrawn" in messages(bring(chair, as_json(submission(3, status="withdrawn"))))


def test_only_chairs_import(first):
    with pytest.raises(Forbidden):
        bring(first, as_json(submission(3)))


def test_hidden_authors_reach_no_reviewer(chair, first):
    authors = [{"given_name": "Heron", "family_name": "Writer"}]
    bring(chair, as_zip([submission(3, authors=authors)], {(3, "submission"): typeset("One")}))
    Document.objects.update(name="Heron-draft.pdf")
    paper = submitted(3)
    seat = assignments.assign(chair.member, paper, first.member)

    def seen():
        responses = [first.get("papers"), first.get("paper", paper), first.get("review", seat), first.get("work")]
        assert {response.status_code for response in responses} == {200}
        return "".join(response.text for response in responses) + str(first.get("document", paper).headers)

    assert "Heron" in seen()
    Survey.objects.update(hide_authors=True)
    assert "Heron" not in seen()
    assert "Heron" in chair.get("paper", paper).text


@pytest.mark.parametrize(("kept", "other"), [(3, 12), (12, 3)])
def test_a_submission_that_was_merged_into_another_brings_only_its_conflicts(chair, first, kept, other):
    pdfs = {(pid, "submission"): typeset(f"# Paper {pid}") for pid in (kept, other)}
    stays, goes = submission(kept, decision="Accepted"), submission(other, decision="Rejected")
    bring(chair, as_zip([stays, goes], pdfs))
    duplicates.merge(chair.member, submitted(kept).pk, submitted(other).pk)
    for _ in range(2):
        result = bring(chair, as_zip([stays, goes | {"pc_conflicts": {first.user.email: True}}], pdfs))
        assert (result["records"], result["duplicates"], result["skipped"], result["updated"]) == (2, 1, 1, 0)
        assert f"#{other} was merged into #{kept}" in messages(result)
        assert submitted(kept).decision == "Accepted"
        assert submitted(kept).document.file.read() == pdfs[kept, "submission"]
    assert submitted(kept).pk in access.conflicted_ids(first.member)
    assert "withdrawn" not in messages(bring(chair, as_json(stays, goes | {"status": "withdrawn"})))


def test_a_submission_that_was_merged_into_a_paper_without_an_id_still_updates_it(chair, paper):
    bring(chair, as_json(submission(3)))
    duplicates.merge(chair.member, paper.pk, submitted(3).pk)
    bring(chair, as_json(submission(3, decision="Accepted")))
    assert Paper.objects.get(pk=paper.pk).decision == "Accepted"


def test_undoing_takes_a_decision_back_from_the_final_version_too(chair):
    bring(chair, as_json(submission(3)))
    bring(chair, as_zip([submission(3, decision="Accepted")], {(3, "final"): typeset("# Final")}))
    undo.undo(chair.member, PaperImport.objects.latest("pk").pk)
    assert list(Paper.objects.values_list("decision", flat=True)) == ["", ""]
