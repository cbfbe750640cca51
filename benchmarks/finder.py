"""How often one of the evidence finder's first three pointers holds a labelled sentence, leaving one paper out.

    python -m benchmarks.finder FOLDER [--cache FOLDER] [--seed N]

FOLDER has `checklist.toml`, and `sentences.csv` with the columns `paper`, `sentence` and `criteria`.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.finder_corpus import Sentence, holds, letters, page_texts, read_sentences
from surveyapp.evidence import finder, learning
from surveyapp.evidence.learning import Example, Lesson
from surveyapp.formats.checklist_toml import read_checklist

Labelled = dict[str, list[Example]]  # one paper's sentences, by code


def labelled(sentences: list[Sentence], pages: list[str]) -> Labelled:
    """Each as a reviewer would have quoted it, with the place that the finder then gives it."""
    bare = [letters(page) for page in pages]

    def page_of(text: str) -> int:
        start = letters(text)[:60]
        return next((number for number, page in enumerate(bare, 1) if start in page), 0)

    chosen = [sentence for sentence in sentences if sentence.codes]
    places = learning.locate(pages, [(page_of(sentence.text), sentence.text) for sentence in chosen])
    by_code = defaultdict(list)
    for sentence, place in zip(chosen, places, strict=True):
        for code in sentence.codes:
            by_code[code].append(Example(sentence.text, place))
    return dict(by_code)


def draw(others: list[Labelled], code: str, papers: int, chance: random.Random) -> list[Example]:
    """One quote from each of so many papers that have one."""
    having = [paper[code] for paper in others if code in paper]
    return [chance.choice(quotes) for quotes in chance.sample(having, min(papers, len(having)))]


def measure(folder: Path, cache: Path, seed: int) -> None:
    criteria = read_checklist((folder / "checklist.toml").read_bytes()).criteria
    cues = {criterion.code: criterion.cues for criterion in criteria}
    corpus = read_sentences(folder)
    pages = {name: page_texts(name, sentences, cache) for name, sentences in corpus.items()}
    truth = {name: labelled(sentences, pages[name]) for name, sentences in corpus.items()}
    for papers, placed in ((0, True), (10, True), (len(corpus) - 1, True), (10, False)):
        chance, hits, slowest = random.Random(seed), [], 0.0
        for name in corpus:
            others = [truth[other] for other in corpus if other != name]
            lessons = {}
            for criterion in criteria:
                quotes = draw(others, criterion.code, papers, chance)
                examples = quotes if placed else [Example(quote.text) for quote in quotes]
                lessons[criterion.code] = Lesson(learning.wording_of(criterion), examples)
            start = time.process_time()
            found = finder.find(pages[name], cues, lessons)["criteria"]
            slowest = max(slowest, time.process_time() - start)
            hits += [
                any(holds(letters(p["text"]), letters(each.text)) for p in found[code][:3] for each in wanted)
                for code, wanted in truth[name].items()
            ]
        source = "quotes" if placed else "examples"
        print(f"{papers:>3} {source:<8} {sum(hits) / len(hits):.3f} of {len(hits)}; slowest search {slowest:.2f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="an existing folder in which to keep the PDFs and their text")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.folder, options.cache or Path(scratch), options.seed)
