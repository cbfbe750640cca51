import pytest

from surveyapp.actions.surveys.creating import create_survey
from surveyapp.checklist.limits import MAX_CRITERIA, MAX_LABELS
from surveyapp.checklist.types import Checklist, CountsAs, CriterionSpec, Label
from surveyapp.errors import BadFile
from surveyapp.formats.checklist_toml import read_checklist, write_checklist
from tests.cast import Person, add_paper, add_person, add_user
from tests.limits.caps import capped


def largest_checklist():
    """Every criterion has flaw labels of its own. The label that is a flaw in one is correct in the next."""
    criteria = []
    for at in range(MAX_CRITERIA):
        flaws = [Label(f"é{at}-{n}", f"Flaw {n}", CountsAs.FLAWED) for n in range(MAX_LABELS - 1)]
        scale = (Label(f"é{at - 1}-0", "Fine", CountsAs.CORRECT), *flaws)
        when = {label.label: "Then." for label in scale}
        criteria.append(CriterionSpec(f"C{at}", f"Criterion {at}", scale=scale, when=when, high_impact=True))
    return Checklist("Largest", tuple(criteria))


@pytest.mark.parametrize("shape", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}", "{}"])
@pytest.mark.parametrize("part", ["a.", '"a" . ', "'#'.", r'"\"=".'])
def test_a_key_with_20000_dots_is_refused_at_once(shape, part):
    text = 'name = """Two\nlines""""\n' + shape.format(part * 20_000 + "z")
    with capped(megabytes=20, seconds=2), pytest.raises(BadFile, match="Line 3: This key has more than 10 dots"):
        read_checklist(text.encode())


def test_so_are_very_many_short_keys():
    text = "".join(f"k{n}.a.a.a.a.a = 1\n" for n in range(90_000))
    with capped(megabytes=20, seconds=2), pytest.raises(BadFile, match="more than 50,000 tables"):
        read_checklist(text.encode())


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_texts_and_comments_are_no_keys(quote):
    dots = "a." * 50
    text = f'name = "N" # {dots}\n[[criteria]]\ncode = "A"\nname = "B"\nguidance = {quote}{dots}{quote}'
    assert read_checklist(text.encode()).criteria[0].guidance == dots


@pytest.mark.slow
def test_the_largest_checklist_is_read_and_its_flaws_are_counted(db):
    checklist = read_checklist(write_checklist(largest_checklist()).encode())
    chair = Person(create_survey(add_user("Chair Person"), "study", checklist))
    readers = [add_person(chair.survey, name) for name in ("First Reader", "Other Reader")]
    paper = add_paper(chair.survey, "Guard Pages", *readers)
    for reader in readers:
        reader.submit(paper, C0="é0-0", C499="é499-18")
    paper.refresh_from_db()
    assert (paper.flawed, paper.high_impact_affected) == (2, 2)
    assert "C499" in chair.get("quality").text
