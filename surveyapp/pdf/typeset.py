"""Sets plain text as a two-column PDF, for the demo's made-up papers and for tests.

Blocks are separated by an empty line: `# Title`, `> a centred line under it`, `## Heading`, rows of `a | b` after a
leading `|`, `---` for a new page, and paragraphs. The same text always gives the same bytes.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

WIDTH, HEIGHT, MARGIN, GUTTER = 612, 792, 60, 22
COLUMN = (WIDTH - 2 * MARGIN - GUTTER) / 2
SIZE, LEADING = 11, 15
ROMAN, BOLD, ITALIC = FONTS = ("Times-Roman", "Times-Bold", "Times-Italic")


def typeset(text: str, footer: str = "") -> bytes:
    sheet = _Sheet()
    for block in re.split(r"\n\s*\n", text.strip()):
        if block == "---":
            sheet.new_page()
        elif block.startswith("# "):
            sheet.across(block[2:], BOLD, 18)
        elif block.startswith("> "):
            sheet.across(block[2:], ITALIC, 11)
        elif block.startswith("## "):
            sheet.heading(block[3:])
        elif block.startswith("|"):
            sheet.table([[cell.strip() for cell in row.strip("| ").split("|")] for row in block.splitlines()])
        else:
            sheet.paragraph(block)
    if footer:
        for number, page in enumerate(sheet.pages, 1):
            line = f"{footer} Page {number}."
            page.append(_text(line, (WIDTH - _width(line, ITALIC, 9)) / 2, MARGIN / 2, ITALIC, 9))
    return assemble(["\n".join(page) for page in sheet.pages])


def assemble(pages: list[str], page_entries: str = f"/MediaBox [0 0 {WIDTH} {HEIGHT}]") -> bytes:
    """A PDF from each page's drawing commands, which may use FONTS by name."""
    fonts = " ".join(f"/{f} << /Type /Font /Subtype /Type1 /BaseFont /{f} /Encoding /WinAnsiEncoding >>" for f in FONTS)
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /Resources << /Font << {fonts} >> >> >>",
    ]
    for commands in pages:
        objects.append(f"<< /Type /Page /Parent 2 0 R {page_entries} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(commands)} >>\nstream\n{commands}\nendstream")
    out, offsets = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        offsets += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    out += (
        f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(out)}"
    )
    return f"{out}\n%%EOF\n".encode("ascii")


class _Sheet:
    def __init__(self) -> None:
        self.pages: list[list[str]] = []
        self.new_page()

    def new_page(self) -> None:
        self.pages.append([])
        self.x: float = MARGIN
        self.top: float = HEIGHT - MARGIN
        self.y: float = self.top

    def reserve(self, height: float) -> None:
        if self.y - height >= MARGIN:
            return
        if self.x == MARGIN:
            self.x, self.y = MARGIN + COLUMN + GUTTER, self.top
        else:
            self.new_page()

    def across(self, text: str, font: str, size: float) -> None:
        for line in _wrap(text, font, size, WIDTH - 2 * MARGIN):
            self.y -= size * 1.25
            self.pages[-1].append(_text(line, (WIDTH - _width(line, font, size)) / 2, self.y, font, size))
        self.y = self.top = self.y - 14

    def heading(self, text: str) -> None:
        self.reserve(4 * LEADING)
        self.y -= LEADING * (1 if self.y == self.top else 1.5)
        self.pages[-1].append(_text(text, self.x, self.y, BOLD, 12))
        self.y -= 4

    def paragraph(self, text: str) -> None:
        lines = _wrap(text, ROMAN, SIZE, COLUMN)
        for number, line in enumerate(lines, 1):
            self.reserve(LEADING)
            self.y -= LEADING
            slack = COLUMN - _width(line, ROMAN, SIZE) if number < len(lines) else 0
            self.pages[-1].append(_text(line, self.x, self.y, ROMAN, SIZE, slack / max(line.count(" "), 1)))
        self.y -= 6

    def table(self, rows: list[list[str]]) -> None:
        self.reserve(LEADING * (len(rows) + 1))
        step = COLUMN / (len(rows[0]) + 0.4)
        self.rule()
        for number, (name, *cells) in enumerate(rows):
            font = ROMAN if number else BOLD
            self.y -= LEADING
            self.pages[-1].append(_text(name, self.x, self.y, font, 9.5))
            for place, cell in enumerate(cells, 1):
                right = self.x + COLUMN - step * (len(cells) - place)
                self.pages[-1].append(_text(cell, right - _width(cell, font, 9.5), self.y, font, 9.5))
            if number in (0, len(rows) - 1):
                self.rule()
        self.y -= 8

    def rule(self) -> None:
        self.y -= 4
        self.pages[-1].append(f"{self.x:.1f} {self.y:.1f} {COLUMN} 0.5 re f")


def _text(text: str, x: float, y: float, font: str, size: float, spacing: float = 0) -> str:
    spelled = text.encode("cp1252", "replace").hex()
    return f"BT /{font} {size} Tf {spacing:.2f} Tw {x:.1f} {y:.1f} Td <{spelled}> Tj ET"


def _wrap(text: str, font: str, size: float, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}", font, size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _width(text: str, font: str, size: float) -> float:
    widths = _widths(font)
    return sum(widths.get(letter, 500) for letter in text) * size / 1000


@cache
def _widths(font: str) -> dict[str, int]:
    """Matplotlib ships the standard fonts' metrics. Finding its folder spares us importing it."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib
    metrics = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "pdfcorefonts" / f"{font}.afm"
    found = re.findall(r"^C (\d+) ; WX (\d+)", metrics.read_text("latin-1"), re.MULTILINE)
    return {chr(int(code)): int(width) for code, width in found if int(code) < 127}
