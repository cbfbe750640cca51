import pytest

from surveyapp.demo.papers import demo_papers
from surveyapp.pdf import reader


@pytest.mark.parametrize("paper", demo_papers(), ids=lambda paper: paper.name)
def test_each_page_says_made_up_and_each_planted_flaw_is_on_its_page(paper, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(paper.pdf())
    pages = [" ".join(text.split()) for text in reader.page_texts(tmp_path / "paper.pdf")]
    assert pages[0].startswith(paper.title)
    assert all("Made up. Page" in page for page in pages)
    assert paper.flaws
    assert [flaw.code for flaw in paper.flaws if flaw.text not in pages[flaw.page - 1]] == []
