"""The figure of every paper's final labels."""

import numpy as np

from surveyapp.checklist.types import CountsAs
from surveyapp.reports.drawing import COLOURS, FAINT, INK, PAGE, legend_of, shortened
from surveyapp.reports.plot import SIDEWAYS, Plot
from surveyapp.reports.sketch import Fill, Font, Mark, Picture, Sketch, Stroke
from surveyapp.stats.data import NOT_ASKED, SurveyData

MOST_NAMED_PAPERS = 100
# Tints that rise in darkness from N/A to flawed keep the map readable in greyscale.
_STRENGTHS = {CountsAs.FLAWED: 1.0, CountsAs.UNDERSPECIFIED: 0.8, CountsAs.CORRECT: 0.28, CountsAs.NOT_APPLICABLE: 0.1}
_TITLE, _BETWEEN = Font(6, "right"), Stroke("white")


def heat_map(data: SurveyData) -> Sketch:
    """Papers in the order given. Past `MOST_NAMED_PAPERS` the rows are too thin for titles and symbols."""
    papers, criteria = data.final.shape
    named = papers <= MOST_NAMED_PAPERS
    titles = [_TITLE.fitted(shortened(paper.title, 48), 2.6) for paper in data.papers] if named else []
    codes = [shortened(criterion.code, 14) for criterion in data.criteria]
    code_font = Font(6, angle=90) if max(map(len, codes)) > 2 and criteria > 8 else Font(6, "center")
    left = 0.12 + max(map(_TITLE.width_of, titles), default=0.14)
    top = 0.12 + (max(map(code_font.width_of, codes)) if code_font.angle else 0.1)
    bottom = top + 0.15 * (max(papers, 4) if named else 60)
    sketch = Sketch(max(PAGE, left + 0.1 + 0.15 * criteria), bottom + 0.34)
    plot = Plot(sketch, (left, top, sketch.width - 0.1, bottom), (-0.5, criteria - 0.5), (papers - 0.5, -0.5))

    tints, cells = {kind: _tint(kind) for kind in _STRENGTHS}, np.zeros((papers, criteria), dtype=np.uint8)
    for place, kind in enumerate(tints, 1):
        where = data.counts_as(data.final, kind) | ((data.final == NOT_ASKED) & (kind == CountsAs.NOT_APPLICABLE))
        cells[where] = place
        if named:
            symbol = Mark(kind.symbol, "white" if kind == CountsAs.FLAWED else INK, 4, is_symbol=True)
            plot.marks(symbol, [(column, row) for row, column in np.argwhere(where).tolist()])
    sketch.picture = Picture(plot.box, criteria, ["white", *tints.values()], cells.tobytes())
    for column, code in enumerate(codes):
        plot.label(code_font, (column, -0.5), code, up=0.04 if code_font.angle else 0.08)
        plot.line(_BETWEEN, [(column - 0.5, -0.5), (column - 0.5, papers - 0.5)])
    for row, title in enumerate(titles):
        plot.label(_TITLE, (-0.5, row), title, right=-0.05)
        plot.line(_BETWEEN, [(-0.5, row - 0.5), (criteria - 0.5, row - 0.5)])
    if not named:
        sketch.label(SIDEWAYS, 0.14, (top + bottom) / 2, f"{papers:,} papers, most flaws first")
    sketch.legend([(legend_of(kind), [Fill(tint, edge=FAINT)]) for kind, tint in tints.items()], bottom + 0.17)
    return sketch


def _tint(kind: CountsAs) -> str:
    parts = bytes.fromhex(COLOURS[kind].removeprefix("#"))
    return "#" + bytes(round(255 - _STRENGTHS[kind] * (255 - part)) for part in parts).hex()
