import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext

from surveyapp.actions.papers import editing
from surveyapp.errors import Forbidden, Refused
from surveyapp.imports.references import importing, undo
from surveyapp.imports.references.report import stored_details, summary
from surveyapp.models import Conflict, Job, Paper, PaperImport, Review
from surveyapp.worker import tasks
from tests.cast import add_paper, run_jobs

BIB = """@article{a, title={Herons}, author={Ana Ruiz}, year=2015}
@article{b, title={HERONS.}, author={A. Ruiz}, year=2015, doi={10.1000/h}}
@proceedings{c, title={A Volume}}
@article{d, title={Egrets}, year={in press}}
@article{e, title={Broken, year=2015}
"""


def upload(text):
    return ContentFile(text.encode(), name="papers.txt")


def imported(person, text, **options):
    return summary(tasks.run_inline(importing.start(person.member, upload(text), **options)))


def tally(result):
    return [result[key] for key in ("records", "added", "duplicates", "skipped")]


def undo_import(person, number):
    return undo.undo(person.member, PaperImport.objects.order_by("pk")[number].pk)


def test_the_command_counts_every_record_and_names_each_problem(survey, tmp_path, capsys):
    (tmp_path / "papers.csv").write_text(BIB)
    call_command("import_papers", "study", str(tmp_path / "papers.csv"), "--json", "--year", "2020", "--venue", "CCS")
    result = json.loads(capsys.readouterr().out)
    assert tally(result) == [5, 2, 1, 2]
    assert [problem["line"] for problem in result["problems"]] == [3, 4, 5]
    assert list(survey.papers.order_by("pk").values_list("title", "year", "venue", "doi")) == [
        ("Herons", 2015, "CCS", "10.1000/h"),
        ("Egrets", 2020, "CCS", ""),
    ]


def test_the_command_refuses_a_useless_file_and_stores_nothing(survey, tmp_path):
    (tmp_path / "papers.csv").write_text("name,year\nHerons,2015\n")
    with pytest.raises(CommandError, match="Line 1: There is no column named “title”"):
        call_command("import_papers", "study", str(tmp_path / "papers.csv"))
    assert not Paper.objects.exists()


def test_the_command_refuses_a_file_with_no_usable_record(survey, tmp_path):
    (tmp_path / "papers.csv").write_text("title,year\n,2015\n")
    with pytest.raises(CommandError, match=r"No record of the file.*\nLine 2: This entry has no title"):
        call_command("import_papers", "study", str(tmp_path / "papers.csv"))
    assert not PaperImport.objects.exists()


def test_a_hotcrp_file_is_never_read_without_its_conflicts(chair):
    text = '[{"pid": 1, "title": "Herons", "pc_conflicts": {"ann@example.org": true}}]'
    with pytest.raises(Refused, match="comes from HotCRP"):
        imported(chair, text, year=2025, venue="CCS", preview=True)
    imported(chair, text, year=2025, venue="CCS")
    assert Paper.objects.get().conflicts.get().member.email == "ann@example.org"


def test_importing_twice_changes_nothing(chair):
    imported(chair, BIB)
    assert tally(imported(chair, BIB)) == [5, 0, 3, 2]
    assert (Paper.objects.count(), PaperImport.objects.count()) == (2, 1)


def test_a_preview_stores_nothing_until_it_is_confirmed_once(chair):
    preview = tasks.run_inline(importing.start(chair.member, upload(BIB), preview=True))
    assert stored_details(preview)["duplicates"][0]["message"] == "Same as line 1, “Herons”. It brings its DOI."
    assert not Paper.objects.exists()
    job = importing.confirm(chair.member, preview.pk)
    assert importing.confirm(chair.member, preview.pk) == job
    run_jobs()
    assert Job.objects.get(pk=job.pk).result == preview.result
    assert Paper.objects.count() == 2


def test_a_duplicate_fills_gaps_but_replaces_nothing_and_undo_empties_them(chair, survey):
    paper = add_paper(survey, "Herons", venue="CCS")
    imported(chair, "title,year,venue,authors,abstract,tags\nherons,2015,ACM CCS,Ana Ruiz,Birds.,wading\nNew,,,,,\n")
    paper.refresh_from_db()
    assert (paper.title, paper.venue, paper.authors, paper.tags.get().name) == ("Herons", "CCS", ["Ana Ruiz"], "wading")
    editing.edit_paper(chair.member, paper.pk, {"abstract": "Edited since."}, version=paper.version)
    assert undo_import(chair, 0) == 1
    paper = survey.papers.get()
    assert (paper.authors, paper.abstract, paper.tags.count()) == ([], "Edited since.", 0)


def test_a_record_without_authors_does_not_join_two_papers(chair):
    assert tally(imported(chair, "title,authors\nEditorial,\nEditorial,Ana Ruiz\nEditorial,Ivo Kay\n")) == [3, 2, 1, 0]


def test_a_submission_gets_its_new_decision(chair, survey):
    for decision in ("undecided", "accept"):
        imported(chair, f"title,submission_id,decision\nHerons,12,{decision}\n", year=2015, venue="CCS")
    assert survey.papers.get().decision == "accept"


def test_undo_keeps_a_paper_that_a_later_file_also_held(chair, survey):
    imported(chair, "title\nHerons\nEgrets\n")
    imported(chair, "title\nHerons\nStorks\n")
    undo_import(chair, 0)
    assert sorted(survey.papers.values_list("title", flat=True)) == ["Herons", "Storks"]
    undo_import(chair, 0)
    assert not survey.papers.exists()


def test_undo_stops_at_the_first_verdict(chair, first):
    imported(chair, BIB)
    paper = Paper.objects.get(title="Herons")
    Review.objects.create(paper=paper, reviewer=first.member, seat=1)
    first.answer(paper)
    with pytest.raises(Refused, match="verdicts on 1 of these papers"):
        undo_import(chair, 0)
    assert Paper.objects.count() == 2


def test_a_conflicted_chair_neither_copies_nor_probes_a_paper(chair, survey):
    paper = add_paper(survey, "Herons", authors=["Ana Ruiz"])
    Conflict.objects.create(member=chair.member, paper=paper)
    right, wrong = (imported(chair, f"title,year,doi\nHerons,{year},10.1000/h\n") for year in (2015, 1999))
    assert right == wrong
    assert tally(right) == [1, 0, 1, 0]
    assert survey.papers.get().doi == ""


def test_only_a_chair_imports_and_confirms_only_their_own_preview(chair, first):
    with pytest.raises(Forbidden):
        importing.start(first.member, upload(BIB))
    preview = tasks.run_inline(importing.start(chair.member, upload(BIB), preview=True))
    first.member.role = "chair"
    first.member.save()
    with pytest.raises(Http404):
        importing.confirm(first.member, preview.pk)


def test_queries_do_not_grow_with_the_file(chair):
    def queries(numbers):
        with CaptureQueriesContext(connection) as captured:
            imported(chair, "title,tags\n" + "".join(f"Paper {number},a\n" * 2 for number in numbers))
        return len(captured)

    assert queries(range(2)) == queries(range(10, 30))
