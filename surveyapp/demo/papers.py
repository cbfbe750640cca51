"""The demo's made-up papers, kept as text in `fixtures/demo/papers/`."""

import tomllib
from dataclasses import dataclass

from surveyapp.paths import FIXTURES
from surveyapp.pdf.typeset import typeset

AUTHORS = "Anonymous (made-up paper)"
NOTICE = "A made-up paper for practice: its system, numbers and references are invented."


@dataclass(frozen=True)
class PlantedFlaw:
    """A flaw of the checklist `benchmarking-flaws`, and the passage that gives it away."""

    code: str
    label: str
    note: str
    page: int
    text: str

    @property
    def evidence(self) -> list[dict[str, str | int]]:
        return [{"kind": "quote", "page": self.page, "text": self.text}]


@dataclass(frozen=True)
class DemoPaper:
    name: str
    title: str
    year: int
    abstract: str
    body: str
    flaws: tuple[PlantedFlaw, ...]

    def pdf(self) -> bytes:
        return typeset(f"# {self.title}\n\n> {NOTICE}\n\n## Abstract\n\n{self.abstract}\n\n{self.body}", "Made up.")


def demo_papers() -> list[DemoPaper]:
    papers = []
    for path in sorted((FIXTURES / "demo" / "papers").glob("*.toml")):
        data = tomllib.loads(path.read_text("utf-8"))
        flaws = tuple(PlantedFlaw(code, **flaw) for code, flaw in data["flaws"].items())
        papers.append(DemoPaper(path.stem, data["title"], data["year"], data["abstract"], data["body"], flaws))
    return papers
