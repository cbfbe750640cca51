import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from datetime import timedelta
from itertools import count

import frictionless
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surveyapp import paths
from surveyapp.actions import assignments
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.errors import Forbidden, Refused
from surveyapp.exports import exporting
from surveyapp.exports.full import _Reviewers, _Tables
from surveyapp.exports.scope import Scope
from surveyapp.formats.checklist_toml import built_in, read_checklist
from surveyapp.formats.counts import read_counts
from surveyapp.imports.ratings import importing
from surveyapp.models import Conflict, Event, Job, Membership, Outcome, Paper, Survey, Tag
from surveyapp.queries.results.live import Results
from surveyapp.reports.as_json import as_data
from surveyapp.stats.selection import View
from surveyapp.worker import tasks
from tests.cast import SMALL_CHECKLIST, add_paper, outcome

pytestmark = pytest.mark.slow

LABELS = ["correct", "flawed", "underspecified", "n/a"]
slugs = (f"copy-{number}" for number in count())


def export(member, kind, **options):
    job = tasks.run_inline(exporting.start(member, kind, **options))
    with exporting.download(member, job, confirmed=True)[0] as file:
        return file.read(), job.result


def unpacked(data):
    if not data.startswith(b"PK"):
        return {"": data}
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def every_byte(data):
    return data + b"".join(unpacked(data).values())


def table(data, name="ratings.csv"):
    return list(csv.DictReader(io.StringIO(unpacked(data)[name].decode(), newline="")))


def load(member, rows, header="title,year,venue,reviewer,A1,B4,F1"):
    importing.import_ratings(member, "\n".join([header, *rows]).encode())


def finish(member, papers, start=0):
    load(member, (f"Title {n},2015,Big,final,{LABELS[n % 2]},correct,correct" for n in range(start, start + papers)))


@pytest.fixture
def demo(db):
    member = create_survey(None, "demo", built_in())
    importing.import_ratings(member, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())
    return member


@pytest.fixture
def marked(chair, first, second):
    """Six finished papers, with a marker in everything that could name one. Returns the markers."""
    survey, quote = chair.survey, [{"kind": "quote", "page": 3, "text": "zq-quote"}]
    for n in range(6):
        texts = {name: f"zq-{name}" for name in ("doi", "url", "abstract", "submission_id", "decision")}
        paper = add_paper(
            survey, f"=zq-title\x0c{n}", first, second, authors=["zq-author"], venue=f"zq-venue{n}", **texts
        )
        Tag.objects.create(paper=paper, name="zq-tag")
        first.submit(paper, note='zq-note, "so"\r\n\x1a', evidence=quote, A1="flawed", F1="n/a")
        second.submit(paper, F1="n/a")
        first.propose(paper, "A1", "flawed", "zq-reason")
        second.accept(paper, "A1")
        reconciling.comment(first.member, outcome(paper, "B4"), "zq-comment")
    for member in survey.members.all():
        Membership.objects.filter(pk=member.pk).update(name="zq-name", email=f"zq-mail{member.pk}@example.org")
    survey.criteria.update(guidance="zq-guidance", question="zq-question", advice="zq-advice", cues=["zq-cue"])
    Survey.objects.update(name="zq-survey", slug="zq-slug", checklist_name="zq-list", checklist_description="zq-about")
    chair.member.refresh_from_db(from_queryset=Membership.objects.select_related("survey"))
    return re.findall(
        r"\w+",
        "quote doi url abstract submission_id decision title author venue tag note reason comment name mail "
        "guidance question advice cue survey slug list about",
    )


def test_no_marker_and_no_time_is_in_any_byte_of_an_anonymous_export(chair, marked):
    full = every_byte(export(chair.member, "full")[0])
    assert [marker for marker in marked if f"zq-{marker}".encode() not in full] == []
    for kind, format in ("counts", "csv"), ("counts", "xlsx"), ("anonymized", "zip"), ("anonymized", "xlsx"):
        data, report = export(chair.member, kind, format=format)
        content = b"".join(unpacked(data).values())
        assert b"flawed" in content
        assert b"zq-" not in every_byte(data) + report["file_name"].encode()
        assert set(re.findall(rb"\d\d:\d\d", content)) <= {b"00:00"}
        if format != "csv":
            assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()} == {1980}


def test_a_reviewer_who_is_imported_during_the_export_is_named(first, paper):
    names = _Reviewers({first.member.pk: "Late"}.get, paper.reviews.none())
    assert (names[first.review_of(paper).pk], names[None]) == ("Late", "")


@pytest.mark.parametrize("kind", ["anonymized", "full"])
def test_a_package_names_its_format_and_an_import_refuses_a_later_one(chair, marked, kind, monkeypatch):
    files = unpacked(export(chair.member, kind)[0])
    assert json.loads(files["datapackage.json"])["format_version"] == 1
    assert b"format version 1." in files["README.md"]
    assert b"format version 1." in b"".join(unpacked(export(chair.member, kind, format="xlsx")[0]).values())
    with monkeypatch.context() as later_release:
        for module in "anonymous", "full":
            later_release.setattr(f"surveyapp.exports.{module}.format_version", lambda *_: 3)
        later = export(chair.member, kind)[0]
    with pytest.raises(Refused, match="newer release"):
        importing.import_ratings(chair.member, later)


@pytest.mark.parametrize("kind", ["anonymized", "full"])
def test_a_package_is_valid_and_its_readme_reads_it_in_pandas(chair, marked, kind, tmp_path, monkeypatch):
    zipfile.ZipFile(io.BytesIO(export(chair.member, kind)[0])).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert frictionless.validate("datapackage.json").flatten(["type", "message"]) == []
    described = {each["path"] for each in json.loads((tmp_path / "datapackage.json").read_text())["resources"]}
    assert described == {path.name for path in tmp_path.glob("*.csv")}
    names = {}
    exec(re.search(r"```python\n(.*?)```", (tmp_path / "README.md").read_text(), re.S)[1], names)
    assert list(names["ratings"]["F1"]) == ["n/a"] * 18


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_readme_reads_every_table_in_r(chair, marked, tmp_path):
    data = export(chair.member, "full")[0]
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path)
    call = re.search(r"```r\n(.*?)```", (tmp_path / "README.md").read_text(), re.S)[1]
    names = [name for name in unpacked(data) if name.endswith(".csv")]
    script = "".join(call.replace("ratings.csv", name) + "cat(nrow(ratings), '')\n" for name in names)
    done = subprocess.run(["Rscript", "-"], input=script, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == ([str(len(table(data, name))) for name in names], "")


def test_the_demo_gives_the_published_counts_and_its_known_risk(demo):
    published = (paths.FIXTURES / "baselines" / "published-counts.csv").read_bytes()
    for format in "csv", "xlsx":
        assert read_counts(export(demo, "counts", format=format)[0]) == read_counts(published)
    data, report = export(demo, "anonymized")
    finals = [row for row in table(data) if row["reviewer"] == "final"]
    patterns = Counter((row["year"], row["venue"], *(cell == "n/a" for cell in row.values())) for row in finals)
    assert (report["unique_by_year"], report["unique"]) == (37, list(patterns.values()).count(1))
    assert read_checklist(unpacked(data)["checklist.toml"]) == built_in()


def test_names_and_order_are_fresh_each_time(demo):
    one, two = (table(export(demo, "anonymized")[0]) for _ in range(2))
    assert not {row.pop("title") for row in one} & {row.pop("title") for row in two}
    assert one != two
    assert sorted(map(str, one)) == sorted(map(str, two))
    assert [row["reviewer"] for row in one] == ["first seat", "second seat", "final"] * 50


def figures(member):
    data = as_data(Results(Membership.objects.get(pk=member.pk)).report(View(), resample=False))
    return {key: data[key] for key in json.loads((paths.FIXTURES.parent / "tests/stats/demo-report.json").read_text())}


def copy_of(data):
    member = create_survey(None, next(slugs), read_checklist(unpacked(data)["checklist.toml"]))
    importing.import_ratings(member, unpacked(data)["ratings.csv"])
    return member


three_labels = st.lists(st.sampled_from(LABELS), min_size=3, max_size=3).map(",".join)
made_up_papers = st.lists(
    st.tuples(
        st.sampled_from(["2010", "2015", "2015", ""]),
        st.sampled_from(["A", "=B", ""]),
        st.tuples(three_labels, three_labels, three_labels) | st.tuples(three_labels),
    ),
    min_size=3,
    max_size=14,
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(made_up_papers, st.integers(2, 3))
def test_an_export_obeys_k_and_gives_the_same_figures_in_a_new_survey(db, papers, k):
    member = create_survey(None, next(slugs), SMALL_CHECKLIST)
    rows = (
        f"Title {n},{year},{venue},{who},{labels}"
        for n, (year, venue, given) in enumerate(papers)
        for who, labels in zip(("final", "Ann", "Bo"), given, strict=False)
    )
    load(member, rows)
    data, report = export(member, "anonymized", k=k)
    groups = Counter((row["year"], row["venue"]) for row in table(data) if row["reviewer"] == "final")
    assert groups.total() == len(papers)
    assert min(groups.values()) == report["smallest_group"] >= k
    copy = copy_of(data)
    assert Paper.objects.filter(survey=copy.survey, in_results=True).count() == len(papers)
    if min(Counter(year for year, _, _ in papers).values()) >= k:
        assert figures(copy) == figures(member)
    assert figures(copy_of(export(member, "full")[0])) == figures(member)


@pytest.mark.parametrize("format", ["zip", "xlsx"])
def test_a_full_export_imports_as_it_is_though_titles_and_names_repeat(chair, marked, format):
    Paper.objects.update(title="Editorial")
    copy = create_survey(None, "copy", SMALL_CHECKLIST)
    importing.import_ratings(copy, export(chair.member, "full", format=format)[0])
    assert figures(copy) == figures(chair.member)


def test_the_full_export_holds_a_verdict_only_after_the_reveal(chair, first, second, paper):
    first.submit(paper, note="heron-41", evidence=[{"kind": "check", "text": "egret-7"}], A1="flawed")
    hidden = export(chair.member, "full")[0]
    assert [row["title"] for row in table(hidden, "papers.csv")] == [paper.title]
    assert table(hidden) == []
    assert not re.search(b"heron-41|egret-7", every_byte(hidden))
    second.submit(paper)
    shown = export(chair.member, "full")[0]
    assert [(row["reviewer"], row["A1"]) for row in table(shown)] == [
        ("First Reader", "flawed"),
        ("Other Reader", "correct"),
        ("final", ""),
    ]
    assert table(shown, "outcomes.csv")[0]["first_note"] == "heron-41"
    assert table(shown, "evidence.csv")[0]["text"] == "egret-7"


def test_ratings_name_who_gave_them_and_not_a_successor(chair, first, second, paper):
    first.submit(paper, A1="flawed")
    second.submit(paper)
    assignments.replace(chair.member, first.review_of(paper), chair.member)
    rows = table(export(chair.member, "full")[0])
    assert [row["reviewer"] for row in rows] == ["First Reader", "Other Reader", "final"]


def test_a_conflict_leaves_its_paper_out_and_closes_earlier_exports(chair):
    finish(chair.member, 6)
    assert b"Title 0" in every_byte(export(chair.member, "full")[0])
    earlier = Job.objects.latest("pk")
    Conflict.objects.create(member=chair.member, paper=Paper.objects.get(title="Title 0"))
    for hand_out in exporting.download, exporting.report:
        with pytest.raises(Refused, match="new conflict"):
            hand_out(chair.member, earlier)
    for kind in "counts", "anonymized", "full":
        data, report = export(chair.member, kind)
        assert b"Title 0" not in every_byte(data)
        assert (report["papers"], report["notes"][0][-13:]) == (5, "conflicts: 1.")


def test_rights_are_checked_at_download_and_files_expire(chair, first):
    with pytest.raises(Forbidden):
        exporting.start(first.member, "full")
    export(chair.member, "full")
    job = Job.objects.get()
    assert Event.objects.get(kind="exported").actor == chair.member
    first.member.role, chair.member.role = "chair", "reviewer"
    for member in first.member, chair.member:
        with pytest.raises(Http404):
            exporting.download(member, job)
    chair.member.role, job.expires_at = "chair", timezone.now() - timedelta(seconds=1)
    with pytest.raises(Refused, match="expired"):
        exporting.download(chair.member, job)


@pytest.mark.parametrize("kind", ["counts", "anonymized"])
def test_only_finished_papers_count_towards_k(chair, kind):
    finish(chair.member, 4)
    load(chair.member, ["Open,2015,Big,Ann,flawed,n/a,n/a", "Open,2015,Big,Bo,correct,n/a,n/a"])
    with pytest.raises(Refused, match="Only 4 papers are finished"):
        export(chair.member, kind)
    assert export(chair.member, kind, k=4)[1]["notes"] == ["Papers left out because they are not finished: 1."]


def test_counts_pool_a_small_year_and_warn_where_all_are_affected(chair):
    finish(chair.member, 5)
    load(chair.member, ["Lone,2010,Big,final,correct,correct,correct"])
    Outcome.objects.filter(criterion__code="F1").update(final_label="flawed")
    data, report = export(chair.member, "counts")
    assert data.decode().splitlines()[1:] == ["A1,2010-2015,6,2,0", "B4,2010-2015,6,0,0", "F1,2010-2015,6,6,0"]
    assert [warning.split(": ")[1] for warning in report["warnings"]] == ["F1 in 2010-2015 (6 of 6)."]


def test_an_export_warns_if_it_differs_by_few_papers_from_an_earlier_one(chair):
    finish(chair.member, 5)
    assert export(chair.member, "counts")[1]["warnings"] == []
    finish(chair.member, 5, start=5)
    assert export(chair.member, "counts")[1]["warnings"] == []
    finish(chair.member, 1, start=10)
    assert "by only 1 of" in export(chair.member, "anonymized")[1]["warnings"][0]


def test_hotcrp_tags_are_for_one_edition(chair):
    load(chair.member, ["One,2024,X,final,flawed,underspecified,n/a", "Two,2025,X,final,correct,flawed,n/a"])
    Paper.objects.update(submission_id="12")
    with pytest.raises(Refused, match="X 2024, X 2025"):
        export(chair.member, "hotcrp-tags")
    data, _ = export(chair.member, "hotcrp-tags", year=2024, venue="x")
    assert data == b"paper,action,tag,tag_value\n12,tag,flaws,2\n12,tag,highflaws,1\n"


@pytest.mark.parametrize("kind", ["anonymized", "full"])
def test_queries_do_not_grow_with_papers(chair, kind):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            export(chair.member, kind)
        return len(captured)

    finish(chair.member, 5)
    few = queries()
    finish(chair.member, 30, start=5)
    assert queries() == few


def test_the_command_writes_the_file_and_warns(demo, tmp_path):
    out, err = io.StringIO(), io.StringIO()
    call_command("export", "demo", str(tmp_path / "a.zip"), "--kind=anonymized", stdout=out, stderr=err)
    assert set(unpacked((tmp_path / "a.zip").read_bytes())) == {
        "README.md",
        "checklist.toml",
        "datapackage.json",
        "ratings.csv",
    }
    assert "smallest group" in out.getvalue()
    assert "papers are unique" in err.getvalue()
    with pytest.raises(CommandError, match="at least 51"):
        call_command("export", "demo", str(tmp_path / "b.zip"), "--kind=anonymized", "--k=51")
    assert not (tmp_path / "b.zip").exists()


def test_the_command_names_a_filter_that_matches_nothing_and_a_misleading_file_name(demo, tmp_path, capsys):
    with pytest.raises(CommandError, match="No paper has the year 2015 and the venue “Venu A”"):
        call_command("export", "demo", str(tmp_path / "a.zip"), "--kind=full", "--year=2015", "--venue=Venu A")
    call_command("export", "demo", str(tmp_path / "a.zip"), "--kind=counts")
    assert "a.zip is a CSV file" in capsys.readouterr().err


def test_a_fresh_review_during_the_export_gives_no_verdict_to_its_new_reviewer(chair, first, second, third, paper):
    first.submit(paper)
    second.submit(paper)
    tables = _Tables(Scope(chair.member))
    assignments.order_fresh_review(chair.member, paper, "A made-up reason")
    assignments.assign(chair.member, paper, third.member, seat=1)
    assert [row[5] for row in tables.ratings()] == ["", "", "final"]
