import pytest

from surveyapp.models import Paper
from tests.cast import add_paper


@pytest.mark.parametrize(
    ("typed", "authors"),
    [
        ("Ruiz, Ana and Okoro Diaz, Cy Ed", ["Ana Ruiz", "Cy Ed Okoro Diaz"]),
        ("Lind, J&#246;rn <jl@example.org>\r\nOkoro Diaz, Cy Ed", ["Jörn Lind", "Cy Ed Okoro Diaz"]),
        ("Bits, Bytes (BB)\r\nRuiz, Ana", ["Bits, Bytes (BB)", "Ana Ruiz"]),
    ],
)
def test_typed_authors_are_parsed_and_stored_ones_stay(chair, typed, authors):
    paper = add_paper(chair.survey, "Herons", authors=["Bits, Bytes (BB)"])
    chair.client.post(
        chair.url("paper-edit", paper.pk), {"title": "Herons", "authors": typed, "version": paper.version}
    )
    assert Paper.objects.get().authors == authors
