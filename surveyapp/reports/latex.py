"""Tables of results in LaTeX. They need only booktabs, and whatever people typed stays text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from math import ceil

from surveyapp.formats.sheets import plain_text
from surveyapp.reports.grid import Cell, Grid

# Widths are in ems of \footnotesize type, for the 7 inches of a two-column paper.
_ROOM = 59
_PADDING = 0.95
_NARROWEST_TEXT, _USUAL_TEXT = 10, 19
_LINES_A_PAGE = 50

_SIGNS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # after \\ or before a letter these would be read as markup
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "²": "$^2$",
}
# The commands of pylatexenc that LaTeX defines without any package: in text, in formulas, and in the T1 encoding.
_IN_TEXT = re.compile(
    r"""[`'^"~=.]|[cdbruvHijloLO]|ss|ae|AE|oe|OE|aa|AA|l?dots|text(quote(dbl)?(left|right)|degree|times|mu|euro"""
    r"|sterling|yen|section|copyright|registered|trademark|bullet|dagger|pm|div|onehalf|periodcentered"
    r"|(left|right|up|down)arrow|exclamdown|questiondown)"
)
_IN_FORMULAS = re.compile(
    r"ensuremath|(var)?(epsilon|theta|pi|rho|sigma|phi)|alpha|[bz]?eta|iota|kappa|[mn]u|tau|chi|[Gg]amma|[Dd]elta"
    r"|[Ll]ambda|[Xx]i|[Uu]psilon|[Pp]si|[Oo]mega|Theta|Pi|Sigma|Phi|([Ll]eft|[Rr]ight|[Ll]eftright)arrow"
    r"|[lgn]eq|approx|sim|infty|pm|times|cdot|in|sum|ll|gg"
)
_T1_ONLY = re.compile(r"k|dh|DH|dj|DJ|th|TH|ng|NG|guillemot(left|right)|quotedblbase|quotesinglbase")


@lru_cache(maxsize=10_000)  # the cells of a long table repeat a few texts
def escape(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(plain_text(text).split()))
    return "".join(map(_character, text.replace("--", "-\0-").replace("--", "-\0-")))


def as_latex(grid: Grid) -> str:
    """One `table*` for each piece of a table that is too wide or too long for a page."""
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(_floats(grid, "t"))


def document(title: str, sections: Sequence[tuple[str, Sequence[str]]], grids: Iterable[Grid]) -> str:
    """A whole document: headed paragraphs, then the tables."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=16mm,bottom=24mm]{geometry}",
        r"\usepackage{booktabs}",
        r"\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}",
        r"\begin{document}",
        rf"\section*{{{escape(title)}}}",
    ]
    for heading, paragraphs in sections:
        lines += [rf"\subsection*{{{escape(heading)}}}"] if heading else []
        lines += [f"{escape(paragraph)}\n" for paragraph in paragraphs]
    # LaTeX can hold back only so many tables while it looks for room.
    for number, table in enumerate((table for grid in grids for table in _floats(grid, "!htbp")), 1):
        lines.append(table + ("\\clearpage" if number % 16 == 0 else ""))
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _floats(grid: Grid, placement: str) -> list[str]:
    natural = _widths(grid)
    # Long text gets what the other columns leave, if the table then stays in one piece.
    long = [width for width in natural if width > _NARROWEST_TEXT]
    left = _ROOM - _PADDING * len(natural) - sum(natural) + sum(long)
    limit = left // len(long) if long and left >= _NARROWEST_TEXT * len(long) else _USUAL_TEXT
    widths = [min(width, limit) + _PADDING for width in natural]
    pieces = [page for panel in grid.panels(widths, _ROOM) for page in _pages(panel, limit)]
    floats = []
    for number, piece in enumerate(pieces, 1):
        part = f" (part {number} of {len(pieces)})" if len(pieces) > 1 else ""
        notes = escape(" ".join(piece.footnotes))
        lines = [
            rf"\begin{{table*}}[{placement}]",
            r"\centering",
            rf"\caption{{{escape(grid.title + part)}}}",
            rf"\label{{tab:{grid.key}{f'-{number}' if number > 1 else ''}}}",
            r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
            *_tabular(piece, limit),
            *([rf"\par\smallskip\parbox{{0.9\linewidth}}{{\scriptsize\centering {notes}}}"] if notes else []),
            r"\end{table*}",
        ]
        floats.append("\n".join(lines) + "\n")
    return floats


@cache
def _character(character: str) -> str:
    if character == "\0":  # parts two hyphens, which would join into a dash
        return "{}"
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    from pylatexenc.latexencode import unicode_to_latex

    written: str = unicode_to_latex(character, unknown_char_policy="ignore", unknown_char_warning=False)
    defined = _IN_FORMULAS if written.startswith(r"\ensuremath") else _IN_TEXT
    unusual = [name for name in re.findall(r"\\([A-Za-z]+|.)", written) if not defined.fullmatch(name)]
    if written and not unusual:
        return written
    if written and all(map(_T1_ONLY.fullmatch, unusual)):
        return rf"{{\fontencoding{{T1}}\selectfont{written}}}"
    # XeLaTeX and LuaLaTeX can set any character; pdfLaTeX would stop, so it gets the nearest plain form.
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return rf"\ifdefined\Umathcode {character}\else {escape(plain or f'[U+{ord(character):04X}]')}\fi{{}}"


@lru_cache(maxsize=10_000)
def _width(text: str) -> float:
    return sum(
        0.35 if sign in " .,:'()-iljtfr" else 0.82 if sign.isupper() or sign in "%mw+−<>" else 0.52 for sign in text
    )


def _widths(grid: Grid) -> list[float]:
    rows = grid.all_rows
    return [max([_width(each.title), *(_width(row[at].text) for row in rows)]) for at, each in enumerate(grid.columns)]


def _pages(grid: Grid, limit: float) -> Iterator[Grid]:
    rows: list[Sequence[Cell]] = []
    lines = 0
    for row in grid.rows:
        height = ceil(max(_width(cell.text) for cell in row) / limit)
        if rows and lines + height > _LINES_A_PAGE:
            yield replace(grid, rows=rows, total=())
            rows, lines = [], 0
        rows.append(row)
        lines += height
    yield replace(grid, rows=rows)


def _tabular(grid: Grid, limit: float) -> Iterator[str]:
    wraps = [width > limit for width in _widths(grid)]
    specs = ["r" if column.numeric else "l" for column in grid.columns]

    def line(cells: Iterable[str]) -> str:
        ragged = (
            rf"\parbox[t]{{{limit:g}em}}{{\raggedright\strut {cell}\strut}}" if wrap else cell
            for cell, wrap in zip(cells, wraps, strict=True)
        )
        return " & ".join(ragged) + r" \\"

    def row(cells: Sequence[Cell]) -> str:
        return line(rf"\textbf{{{escape(cell.text)}}}" if cell.strong else escape(cell.text) for cell in cells)

    yield rf"\begin{{tabular}}{{@{{}}{''.join(specs)}@{{}}}}"
    yield r"\toprule"
    if grid.spans:
        yield " & ".join(_span(span, size) for span, size in grid.spans) + r" \\"
        rules, at = [], 1
        for span, size in grid.spans:
            rules += [rf"\cmidrule(lr){{{at}-{at + size - 1}}}"] if span else []
            at += size
        yield "".join(rules)
    yield line(escape(column.title) for column in grid.columns)
    yield r"\midrule"
    yield from map(row, grid.rows)
    if grid.total:
        yield r"\midrule"
        yield row(grid.total)
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _span(text: str, size: int) -> str:
    if len(text) > 9 * size + 4:
        return rf"\multicolumn{{{size}}}{{c}}{{\parbox[b]{{{4 * size}em}}{{\centering {escape(text)}}}}}"
    return rf"\multicolumn{{{size}}}{{c}}{{{escape(text)}}}"
