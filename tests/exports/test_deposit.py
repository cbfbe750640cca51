import csv
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import frictionless
import pypdfium2
import pytest
from django.core.management import call_command

from surveyapp import paths
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.results import publishing
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.checklist.types import Checklist
from surveyapp.errors import Refused
from surveyapp.exports import exporting
from surveyapp.exports.deposit.findings import public_flow
from surveyapp.formats.checklist_toml import built_in, read_checklist
from surveyapp.imports.ratings import importing
from surveyapp.models import Conflict, Job, Membership, Paper, Verdict
from surveyapp.reports import figures, flow_diagram
from tests.cast import add_paper, run_jobs
from tests.exports.test_exporting import every_byte, export, table, unpacked
from tests.questions import QUESTIONS, submit

pytestmark = pytest.mark.slow

AWKWARD = r"50% of $x_1 & \input{y} }{ #2 ~ Größe"


@pytest.fixture
def checklist():
    return QUESTIONS


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a deposit's time."""
    monkeypatch.setattr(figures, "FIGURES", {})
    monkeypatch.setattr(flow_diagram, "render", lambda flow, kind, synthetic: repr(flow_diagram.steps(flow)).encode())


def finish(first, second, number, **answers):
    about = {"authors": ["Ana van der Berg", "Bo Lind"], "venue": "Conf", "abstract": "zq-abstract"}
    paper = add_paper(first.survey, f"zq-title {number}", first, second, **about)
    usual = {"suites": "SPEC; other: zq-write-in", "overhead": f"{number}7.125", "remark": "zq-text"}
    submit(first, paper, **usual | answers)
    submit(second, paper, **usual | answers)
    return paper


@pytest.fixture
def papers(chair, first, second):
    """Five papers with an evaluation, two of them flawed, and one without."""
    made = [finish(first, second, n, subset="flawed" if n < 2 else "correct") for n in range(5)]
    return [*made, finish(first, second, 5, eval="None")]


def extracted(data, folder):
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
    return folder


def recomputed(folder):
    run = subprocess.run([sys.executable, "-I", "recompute.py"], cwd=folder, capture_output=True, text=True, check=True)
    return [list(csv.DictReader(io.StringIO(part))) for part in run.stdout.strip().split("\n\n")]


def number(cell):
    return pytest.approx(float(cell), rel=1e-5, abs=1e-9) if cell else None


def assert_agreement_is_the_reports(rows, report):
    measured = {each["code"]: each.get("agreement") for each in (*report["criteria"], *report["questions"])}
    for row in rows:
        for name in "pairs", "observed", "cohen_kappa", "krippendorff_alpha":
            assert measured[row["criterion"]][name] == number(row[name])


def test_a_reader_recomputes_the_demo_from_its_deposit(db, tmp_path, monkeypatch):
    member = create_survey(None, "demo", built_in())
    importing.import_ratings(member, (paths.FIXTURES / "demo" / "demo-ratings.csv").read_bytes())
    credits = ["--author=Ana Ruiz", "--author=Bo <Lind>", "--licence=cc by 4.0"]
    call_command("export", "demo", str(tmp_path / "d.zip"), "--kind=deposit", *credits, stdout=io.StringIO())
    monkeypatch.chdir(folder := extracted((tmp_path / "d.zip").read_bytes(), tmp_path / "deposit"))

    assert frictionless.validate("datapackage.json").flatten(["type", "message"]) == []
    package = json.loads((folder / "datapackage.json").read_text())
    assert [each["title"] for each in package["contributors"]] == ["Ana Ruiz", "Bo <Lind>"]
    assert (package["licenses"], package["format_version"]) == ([{"name": "CC-BY-4.0"}], 1)
    assert {each["path"] for each in package["resources"]} == {path.name for path in folder.glob("*.csv")}
    assert not (folder / "ratings.csv").exists()
    assert (folder / "pairs.csv").read_text().startswith("criterion,year,first,second,final,papers\n")
    assert (folder / "papers.bib").read_text().count("\n@") == 50
    for figure in ("prevalence.pdf", "prisma.pdf"):
        assert (folder / "figures" / figure).read_bytes().startswith(b"%PDF")
    html = (folder / "report.html").read_text()
    assert "Bo &lt;Lind&gt;" in html
    assert "We classified 50 papers" in html
    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"#]+)"', html)} == {"data:"}

    flaws, tests, _, agreement = recomputed(folder)
    with (paths.FIXTURES / "baselines" / "published-counts.csv").open() as file:
        assert [list(row.values())[:5] for row in flaws] == [list(row.values()) for row in csv.DictReader(file)]
    report = json.loads((folder / "report.json").read_text())
    for row, criterion in zip(tests, report["criteria"], strict=True):
        test = criterion["test"] or {}
        assert (test.get("p"), test.get("p_holm")) == (number(row["p"]), number(row["p_holm"]))
    rates = [count["rate"] or {} for criterion in report["criteria"] for count in criterion["counts"]]
    assert [rate.get("high") for rate in rates] == [number(row["high"]) for row in flaws]
    assert len(agreement) == 22
    assert_agreement_is_the_reports(agreement, report)


def test_questions_and_gates_are_recomputed_too(chair, first, second, papers, tmp_path, monkeypatch):
    differing = add_paper(chair.survey, "Differing", first, second)
    submit(first, differing, suites="SPEC; Own")
    submit(second, differing)
    first.propose(differing, "suites", "SPEC")
    second.accept(differing, "suites")
    calibrations.start(chair.member, "Warm-up", [papers[0].pk])
    monkeypatch.chdir(extracted(export(chair.member, "deposit", ratings="anonymized")[0], tmp_path))
    assert frictionless.validate("datapackage.json").flatten(["type", "message"]) == []
    flaws, _, answers, agreement = recomputed(tmp_path)
    assert [list(row.values())[:4] for row in flaws] == [["subset", "2015", "6", "2"], ["platform", "2015", "7", "0"]]
    suites = {row["answer"]: (row["papers"], row["asked"]) for row in answers if row["criterion"] == "suites"}
    assert suites == {"SPEC": ("6", "6"), "PARSEC": ("0", "6"), "Own": ("0", "6"), "other": ("5", "6")}
    assert "suites,2015,other,5,6" in (tmp_path / "questions.csv").read_text()
    assert {row["criterion"]: row["pairs"] for row in agreement} == {
        "subset": "5",
        "platform": "6",
        "eval": "6",
        "suites": "5",
    }
    assert_agreement_is_the_reports(agreement, json.loads((tmp_path / "report.json").read_text()))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_its_latex_and_bibtex_compile_and_keep_text_as_text(chair, papers, tmp_path, undrawn):
    Paper.objects.filter(pk=papers[0].pk).update(title=AWKWARD, authors=["Smith and Sons, Inc.", "Cy Okoro Jr."])
    extracted(export(chair.member, "deposit")[0], tmp_path)
    tables = "".join(rf"\input{{tables/{path.stem}}}\clearpage" for path in tmp_path.glob("tables/*.tex"))
    cited = r"\nocite{*}\bibliographystyle{plain}\bibliography{papers}"
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "own.tex").write_text(rf"{start}{tables}{cited}\end{{document}}")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]

    def compiled(name):
        run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name)
        with pypdfium2.PdfDocument(tmp_path / f"{name}.pdf") as pdf:
            return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())

    assert "We classified 6 papers" in compiled("report")
    assert "Conf 2015 van der Berg et al. zq-title 1" in compiled("papers")
    compiled("own")
    run("bibtex", "own")
    references = compiled("own").split("References")[1]
    assert "Smith and Sons, Inc. and Cy Okoro, Jr. 50% of $x" in references
    assert r"\input{y} }{ #2" in references


@pytest.mark.parametrize("ratings", ["none", "anonymized", "named"])
def test_no_marker_is_in_a_deposit_and_titles_only_where_they_belong(chair, first, second, papers, undrawn, ratings):
    noted = add_paper(chair.survey, "zq-title 6", first, second, decision="zq-decision")
    for person in first, second:
        submit(person, noted)
    quote = [{"kind": "quote", "page": 1, "text": "zq-quote"}]
    noted.outcomes.update(reason="zq-reason")
    Verdict.objects.update(note="zq-note", evidence=quote)
    add_paper(chair.survey, "zq-excluded", status="excluded", exclusion_reason="zq-exclusion")
    Membership.objects.update(name="zq-name")
    chair.survey.criteria.update(guidance="zq-guidance")
    chair.survey.criteria.filter(code="suites").update(examples=["zq-example"], adopted={"zq-adopted": "Own"})
    planted = "title abstract write text decision reason note quote excluded exclusion name guidance example adopted"
    assert set(re.findall(rb"zq-([a-z]+)", every_byte(export(chair.member, "full")[0]))) == set(
        planted.encode().split()
    )

    files = unpacked(export(chair.member, "deposit", ratings=ratings)[0])
    named = ["ratings.csv"] if ratings == "named" else []
    assert {
        name: set(re.findall(rb"zq-([a-z]+)", content)) for name, content in files.items() if b"zq-" in content
    } == {name: {b"title"} for name in ("papers.bib", "papers.tex", "tables/papers.tex", *named)}
    assert [name for name, content in files.items() if b"7.125" in content] == named
    assert b"reasons,Other reasons,1" in files["flow.csv"]
    assert b"Other reasons" in files["figures/prisma.pdf"]


@pytest.mark.parametrize(("ratings", "criteria"), [("anonymized", 4), ("named", 5)])
def test_its_ratings_import_with_its_checklist(chair, papers, undrawn, ratings, criteria):
    data = export(chair.member, "deposit", ratings=ratings)[0]
    public = read_checklist(unpacked(data)["ratings-checklist.toml"])
    assert len(public.criteria) == criteria
    copy = create_survey(None, "copy", public)
    importing.import_ratings(copy, data)
    assert table(export(copy, "deposit")[0], "pairs.csv") == table(data, "pairs.csv")


def test_submissions_and_conflicts_are_never_listed_or_named(chair, papers, undrawn):
    Paper.objects.filter(pk=papers[0].pk).update(submission_id="12")
    Conflict.objects.create(member=chair.member, paper=papers[1])
    with pytest.raises(Refused, match="refused for submissions, and 1 paper has"):
        exporting.start(chair.member, "deposit", ratings="named")
    data, report = export(chair.member, "deposit", ratings="anonymized")
    assert set(re.findall(rb"zq-title (\d)", every_byte(data))) == {b"2", b"3", b"4", b"5"}
    assert (report["papers"], report["listed"]) == (5, 4)
    Paper.objects.update(submission_id="12")
    assert b"zq-title" not in every_byte(export(chair.member, "deposit")[0])


def test_pairs_obey_k_and_withhold_what_the_report_does(chair, papers, undrawn):
    Paper.objects.filter(pk__in=[paper.pk for paper in papers[3:]]).update(year=2020)

    def years(k):
        sizes = Counter()
        for row in table(export(chair.member, "deposit", k=k)[0], "pairs.csv"):
            sizes[row["criterion"], row["year"]] += int(row["papers"])
        return {key: size for key, size in sizes.items() if key[0] in ("platform", "suites")}

    assert years(3) == {("platform", "2015"): 3, ("platform", "2020"): 3, ("suites", "all"): 6}
    assert years(6) == {("platform", "2015-2020"): 6}


def test_the_flow_names_no_file_and_only_listed_reasons():
    reasons = [{"reason": "Off topic", "papers": 2}, {"reason": "Ann wrote it", "papers": 1}]
    flow = {"imported": 9, "sources": [{"name": "ann.bib", "records": 9}], "reasons": reasons}
    assert public_flow(flow, ["Off topic"]) == {
        "imported": 9,
        "sources": [{"name": "Source 1", "records": 9}],
        "reasons": [reasons[0], {"reason": "Other reasons", "papers": 1}],
    }


def test_a_survey_of_questions_read_once_has_a_deposit(db, tmp_path):
    only_a_choice = Checklist("One question", QUESTIONS.criteria[:1])
    member = create_survey(None, "questions", only_a_choice, reviewers=1)
    rows = [f"Paper {n},2015,Ann,{'None' if n < 2 else 'Measured'}" for n in range(5)]
    importing.import_ratings(member, "\n".join(["title,year,reviewer,eval", *rows]).encode())
    data, report = export(member, "deposit")
    assert unpacked(data)["pairs.csv"].splitlines()[1:] == [
        b"eval,2015,Measured,,Measured,3",
        b"eval,2015,None,,None,2",
    ]
    assert report["reading"] == "Read twice: 0 of 5 papers. Read by a single reviewer: 5."
    assert b"Two reviewers" not in every_byte(data)
    flaws, tests, answers, agreement = recomputed(extracted(data, tmp_path))
    assert (flaws, tests, answers[0]["share"], agreement) == ([], [], "0.6", [])


def test_it_warns_if_the_published_report_differs_by_few_papers(chair, first, second, papers, undrawn):
    publishing.publish(chair.member)
    finish(first, second, 6)
    (warning,) = export(chair.member, "deposit")[1]["warnings"]
    assert "differs from this deposit by only 1" in warning


def test_the_page_makes_named_ratings_only_after_a_confirmation(chair, papers, undrawn):
    chair.post("exports", export="deposit zip", ratings="named", authors="Ana Ruiz\r\n\r\nBo Lind", licence="CC0-1.0")
    run_jobs()
    job = Job.objects.latest("pk")
    assert "says which paper has which flaw" in chair.get("export", job).text
    assert chair.get("export-download", job).status_code == 400
    data = b"".join(chair.get("export-download", job, confirm="on").streaming_content)
    assert [(row["reviewer"], row["subset"]) for row in table(data) if row["title"] == "zq-title 0"] == [
        (who, "flawed") for who in ("first seat", "second seat", "final")
    ]
    assert "Ana Ruiz\nBo Lind</textarea>" in chair.get("exports").text
    assert chair.post("exports", export="counts csv", ratings="named", licence="CC0-1.0").status_code == 302


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("deposit", {"licence": "Ask me (politely)"}, "SPDX identifier"),
        ("deposit", {"authors": ["A"] * 101}, "100 authors"),
        ("deposit", {"ratings": "all"}, "none, anonymized, named"),
        ("deposit", {"format": "xlsx"}, "comes as zip"),
        ("deposit", {}, "No paper is finished"),
        ("full", {"ratings": "named"}, "Only a deposit"),
    ],
)
def test_bad_choices_are_refused_with_their_cause(chair, kind, options, cause):
    with pytest.raises(Refused, match=cause):
        exporting.start(chair.member, kind, **options)
