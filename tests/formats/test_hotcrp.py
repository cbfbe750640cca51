import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveyapp.errors import BadFile
from surveyapp.formats import hotcrp
from surveyapp.paper.decisions import decision_from, side_of
from tests.hotcrp_site import PCCONFLICTS, PCINFO, as_json, as_zip, submission

LIST = """ID,Title,Status,Authors
N/A,Round 2,,
3,Moats,Accepted,"Ada One (U, X); Bo Two"
4,Gone,Withdrawn,
5,Open,Submitted,"""


def read(data):
    return hotcrp.read(io.BytesIO(data.encode() if isinstance(data, str) else data))


def test_papers_and_what_is_left_out():
    export = read(
        as_json(
            submission(
                3,
                authors=[{"given_name": "Ada", "family_name": "One"}, {"first": "Bo", "last": "Two"}],
                topics=["Memory"],
                tags=["r2#0"],
                pc_conflicts={"PC1@example.org": "institutional", "pc2@example.org": False},
                status="desk_reject",
            ),
            submission(4, status="withdrawn"),
            submission(5, status="draft"),
            {"pid": 6, "error": "Not allowed."},
        )
    )
    (record,) = export.references.records
    assert (record.submission_id, record.authors, record.tags) == ("3", ("Ada One", "Bo Two"), ("Memory",))
    assert record.decision == "Rejected"
    assert [conflict.person.email for conflict in export.conflicts] == ["pc1@example.org", "pc2@example.org"]
    assert export.left_out == {"withdrawn": 1, "draft": 1, "hidden": 1}


def test_one_paper_comes_as_a_bare_object():
    assert read(json.dumps(submission(7, pc_conflicts=[]))).references.records[0].submission_id == "7"


@pytest.mark.parametrize("reply", [{"papers": [submission(7)]}, {"paper": submission(7)}])
def test_a_reply_of_the_api_is_read(reply):
    assert read(json.dumps({"ok": True} | reply)).references.records[0].submission_id == "7"


@pytest.mark.parametrize(
    ("fields", "beside", "is_kept"),
    [
        ({"object": "paper", "submitted_at": 1}, None, False),
        ({"object": "paper", "modified_at": 1, "authors": []}, None, False),
        ({"submitted_at": 1, "authors": [], "topics": []}, None, False),  # 3.0
        ({"submitted_at": 1, "authors": []}, {}, False),  # 3.0, without topics
        ({"submitted_at": 1, "authors": [], "topics": {"Memory": True}}, {"a@example.org": True}, True),  # 2.x: none
        ({"submitted_at": 1}, None, False),  # 2.x: hidden with the authors
        ({"object": "paper"}, {"a@example.org": True}, True),  # made by a script
    ],
)
def test_missing_conflicts_are_hidden_ones_unless_the_version_writes_none_so(fields, beside, is_kept):
    other = [] if beside is None else [submission(2, pc_conflicts=beside)]
    references = read(as_json({"pid": 1, "title": "Moats", "status": "submitted"} | fields, *other)).references
    assert ("1" in [record.submission_id for record in references.records]) == is_kept
    assert len(references.skipped) == (not is_kept)


def test_addresses_of_authors_and_contacts():
    authors = [{"email": "One@example.org"}, {"email": "none"}, {"first": "No"}, "Two <two@example.org>"]
    export = read(as_json(submission(1, authors=authors, contacts={"three@example.org": True})))
    assert [each.person.email for each in export.authors] == ["one@example.org", "two@example.org", "three@example.org"]


def test_a_paper_whose_conflicts_cannot_be_read_is_not_taken_in():
    export = read(as_json(submission(1, pc_conflicts={"Ada One": True}), submission(2)))
    assert [record.submission_id for record in export.references.records] == ["2"]
    assert "#1" in export.references.skipped[0].message


@pytest.mark.parametrize("folder", ["", "repacked/"])
def test_a_zip_names_its_pdfs(folder):
    export = read(as_zip([submission(3)], {(3, "submission"): b"one", (3, "final"): b"two"}, folder))
    assert [(each.is_final, export.archive.read(each.entry)) for each in export.attachments] == [
        (False, b"one"),
        (True, b"two"),
    ]


def test_the_list_of_papers():
    export = read(LIST)
    assert [(r.submission_id, r.decision, r.authors) for r in export.references.records] == [
        ("3", "Accepted", ("Ada One", "Bo Two")),
        ("5", "", ()),
    ]
    assert (export.withdrawn, export.references.skipped) == (["4"], [])


@pytest.mark.parametrize("names", ["given_name,family_name", "first,last"])
def test_the_committee(names):
    export = read(PCINFO.replace("given_name,family_name", names) + "\nSys,Admin,root@example.org,X,sysadmin")
    assert export.people == [("head@example.org", "Made-up Head", True), ("pc1@example.org", "Made-up Member", False)]
    assert [problem.line for problem in export.references.skipped] == [4]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (PCCONFLICTS + "\nx,T,A,B,a@example.org,Other", "Line 3: The paper “x”"),
        (PCCONFLICTS + "\n4,T,A,B,nobody,Other", "Line 3: “nobody”"),
        ('[{"pid": 1,', "not valid JSON"),
        ("[]", "no paper"),
        ('{"ok": false, "message_list": [{"message": "<0>Missing credentials"}]}', "“Missing credentials”"),
        ("[" * 100_000, "cannot be read"),
        ("a,b\n1,2", "not one of HotCRP’s"),
        (as_json(submission(1), submission(1, title="Another")), "Two papers have the id 1"),
    ],
    ids=range(8),
)
def test_refusals(data, words):
    with pytest.raises(BadFile, match=words):
        read(data)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (as_json(submission(1)), True),
        (as_zip([submission(1)], {}), True),
        (LIST.encode("utf-16"), True),
        (PCINFO.encode(), True),
        (PCCONFLICTS.encode(), True),
        (b"ID,Title,Status,Year\n1,A,Accepted,2015", False),
        (b"ID,Title,Status\n1,A,to read", False),
        (b'{"result": {"author": {"@pid": "12/345"}}}', False),
        (b"@article{a, title={T}}", False),
        (b"%PDF-1.4", False),
        (b"", False),
    ],
    ids=range(11),
)
def test_telling_its_files_from_others(data, expected):
    file = io.BytesIO(data)
    assert (hotcrp.is_hotcrp(file), file.tell()) == (expected, 0)


@pytest.mark.parametrize(
    ("wording", "status", "stored", "side"),
    [
        ("Accepted", "accept", "Accepted", "Accepted"),
        ("Shepherd", "accepted", "Accepted (Shepherd)", "Accepted"),
        ("Almost accepted", "reject", "Rejected (Almost accepted)", "Rejected"),
        ("", "deskrejected", "Rejected", "Rejected"),
        ("Not accepted", "", "Not accepted", "Rejected"),
        ("Major revision", "submitted", "Major revision", ""),
        ("Conditional accept", "submitted", "Conditional accept", ""),
        ("Conditional accept", "", "Conditional accept", ""),
        ("Conditional accept", "accept", "Accepted (Conditional accept)", "Accepted"),
        ("Reject and resubmit", "submitted", "Undecided (Reject and resubmit)", ""),
        ("", "submitted", "", ""),
    ],
)
def test_decisions(wording, status, stored, side):
    assert (decision_from(wording, status), side_of(stored)) == (stored, side)


KEYS = [
    "contacts",
    "submitted_at",
    "pid",
    "title",
    "authors",
    "topics",
    "pc_conflicts",
    "status",
    "decision",
    "submission",
    "final",
    "abstract",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["first", "content_file"]), inner),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_a_paper_of_any_shape_is_kept_or_listed(fields):
    assert read(as_json(submission(1) | fields)).references.entries == 1
