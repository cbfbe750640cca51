"""The figure of every paper's final labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from surveyapp.checklist.types import CountsAs
from surveyapp.reports.drawing import COLOURS, FAINT, INK, PAGE, legend_of, shortened
from surveyapp.stats.data import NOT_ASKED, SurveyData

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED_PAPERS = 100


def draw(figure: Figure, data: SurveyData) -> None:
    """Papers in the order given. Past `MOST_NAMED_PAPERS` the rows are too thin for titles and symbols."""
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    papers, criteria = data.final.shape
    named = papers <= MOST_NAMED_PAPERS
    figure.set_size_inches(max(PAGE, 3 + 0.15 * criteria), 1.1 + 0.15 * (max(papers, 4) if named else 60))
    axes = figure.subplots()
    # Tints that rise in darkness from N/A to flawed keep the map readable in greyscale.
    strengths = {
        CountsAs.FLAWED: 1.0,
        CountsAs.UNDERSPECIFIED: 0.8,
        CountsAs.CORRECT: 0.28,
        CountsAs.NOT_APPLICABLE: 0.1,
    }
    image, handles = np.ones((papers, criteria, 3)), []
    for kind, strength in strengths.items():
        tint = 1 - strength * (1 - np.array(to_rgb(COLOURS[kind])))
        where = data.counts_as(data.final, kind) | ((data.final == NOT_ASKED) & (kind == CountsAs.NOT_APPLICABLE))
        image[where] = tint
        handles.append(Patch(facecolor=tuple(tint), edgecolor=FAINT, label=legend_of(kind)))
        if named:
            rows, columns = np.nonzero(where)
            ink = "white" if kind == CountsAs.FLAWED else INK
            axes.plot(
                columns, rows, linestyle="none", marker=_glyph(kind.symbol), color=ink, markersize=4, markeredgewidth=0
            )
    axes.imshow(image, aspect="auto", interpolation="none")
    codes = [shortened(criterion.code, 14) for criterion in data.criteria]
    axes.set_xticks(range(criteria), codes, fontsize=6, rotation=90 if max(map(len, codes)) > 2 and criteria > 8 else 0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    if named:
        axes.set_yticks(range(papers), [shortened(paper.title, 48) for paper in data.papers], fontsize=6)
        axes.hlines(np.arange(papers + 1) - 0.5, -0.5, criteria - 0.5, color="white", linewidth=0.6)
    else:
        axes.set(yticks=[], ylabel=f"{papers:,} papers, most flaws first")
    axes.vlines(np.arange(criteria + 1) - 0.5, -0.5, papers - 0.5, color="white", linewidth=0.6)
    axes.set(xlim=(-0.5, criteria - 0.5), ylim=(papers - 0.5, -0.5))
    figure.legend(handles=handles, loc="outside lower right", ncols=4, fontsize=7)


def _glyph(symbol: str) -> Any:
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    path = TextPath((0, 0), symbol, size=10)
    box = path.get_extents()
    return path.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2))
