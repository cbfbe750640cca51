"""A corpus of labelled sentences as the evidence finder would meet it: typeset as PDFs, and read back."""

import csv
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from surveyapp.pdf import reader
from surveyapp.pdf.typeset import typeset


class Sentence(NamedTuple):
    text: str
    codes: list[str]


def read_sentences(folder: Path) -> dict[str, list[Sentence]]:
    papers = defaultdict(list)
    with (folder / "sentences.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            papers[row["paper"]].append(Sentence(row["sentence"], re.findall(r"\w+", row["criteria"])))
    return papers


def page_texts(name: str, sentences: list[Sentence], cache: Path) -> list[str]:
    kept, pdf = cache / f"{name}.json", cache / f"{name}.pdf"
    if not kept.exists():
        pdf.write_bytes(typeset("".join(_set(sentence.text) for sentence in sentences)))
        kept.write_text(json.dumps(reader.page_texts(pdf)))
    pages: list[str] = json.loads(kept.read_text())
    return pages


def letters(text: str) -> str:
    """What is left of a text whatever the typesetter did to its spaces, hyphens and symbols."""
    return re.sub(r"[^a-z0-9]", "", text.lower())


def holds(passage: str, sentence: str) -> bool:
    """Of their `letters`: it has the whole sentence, or is at least half of one that a page's end or its length cut."""
    return sentence in passage or (passage in sentence and 2 * len(passage) >= len(sentence))


def _set(text: str) -> str:
    """The corpus does not mark headings. A short line without a full stop is set as one, with no number."""
    return f"\n\n## {text}\n\n" if len(text) < 50 and text[-1:].isalpha() else f"{text} "
