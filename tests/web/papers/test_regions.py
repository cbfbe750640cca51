import io

import pytest
from PIL import Image

from surveyapp.errors import Refused
from surveyapp.evidence.items import checked_evidence
from surveyapp.models import Conflict, Document
from surveyapp.pdf.typeset import typeset
from tests.exports.test_exporting import export, table
from tests.figures import FIGURES, REGION
from tests.review_page import give_pdf


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.DATA_DIR = settings.MEDIA_ROOT = tmp_path


def picture(person, paper, box="100,200,300,300"):
    return person.get("page-image", paper, 2, box=box, pdf=REGION["pdf"])


def test_the_picture_is_the_box(first, paper):
    give_pdf(first, paper, FIGURES)
    image = Image.open(io.BytesIO(picture(first, paper).content)).convert("RGB")
    assert (image.size, image.getcolors()) == ((500, 250), [(500 * 250, (255, 0, 0))])
    assert picture(first, paper, "600,780,900,900").status_code == 200
    for box in ("", "1,2,3", "a,b,c,d", "300,200,100,300", "700,0,800,100"):
        assert picture(first, paper, box).status_code == 400


def test_the_picture_goes_with_the_pdf_and_the_right_to_read_it(chair, first, paper):
    give_pdf(first, paper, FIGURES)
    assert picture(first, paper).status_code == 200
    Conflict.objects.create(member=first.member, paper=paper)
    assert (picture(first, paper).status_code, picture(chair, paper).status_code) == (404, 200)
    give_pdf(chair, paper, typeset("heron\n\n---\n\negret"))
    assert picture(chair, paper).status_code == 404
    Document.objects.all().delete()
    assert picture(chair, paper).status_code == 404


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"box": None}, "needs a box"),
        ({"box": [0, 0, 10.5, 10]}, "whole points"),
        ({"box": [0, 0, 2, 10]}, "at least 4 points"),
        ({"pdf": "abc"}, "SHA-256"),
        ({"page": 0}, "A region needs the number of its page"),
    ],
)
def test_a_faulty_region_is_refused(change, message):
    assert checked_evidence([REGION]) == [REGION]
    with pytest.raises(Refused, match=message):
        checked_evidence([REGION | change])


def test_a_region_is_pictured_among_the_reasons_and_named_in_text(chair, first, second, paper):
    give_pdf(first, paper, FIGURES)
    first.submit(paper, evidence=[REGION], B4="flawed")
    assert REGION["text"] not in chair.get("results-reasons", criterion="B4").text
    second.submit(paper, B4="flawed")
    reasons = chair.get("results-reasons", criterion="B4").text
    assert REGION["text"] in reasons
    assert f"{chair.url('page-image', paper, 2)}?box=100,200,300,300&amp;pdf={REGION['pdf']}" in reasons
    assert "- See: Figure 5, page 2" in chair.get("feedback", paper).context["feedback"].text
    row = table(export(chair.member, "full")[0], "evidence.csv")[0]
    assert (row["kind"], row["text"], row["box"]) == ("region", "Figure 5, page 2", "100 200 300 300")
