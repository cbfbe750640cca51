"""A made-up paper with a figure, a table and links."""

import hashlib

from surveyapp.pdf.typeset import assemble

PROSE = "these made-up words run across the whole of the page and say nothing at all about any benchmark in it"
LINKS = (
    "/MediaBox [0 0 612 792] /Annots ["
    "<< /Subtype /Link /Rect [72 100 172 120] /Dest [7 0 R /XYZ 0 492 0] >> "
    "<< /Subtype /Link /Rect [200 100 300 120] /A << /S /URI /URI (https://example.org/data) >> >> "
    "<< /Subtype /Link /Rect [320 100 420 120] /A << /S /URI /URI (javascript:void 0) >> >>]"
)


def lines(top, *texts):
    return "".join(f"BT /Times-Roman 10 Tf 72 {792 - top - 12 * n} Td ({text}) Tj ET\n" for n, text in enumerate(texts))


FIGURES = assemble(
    [
        lines(80, "1 Introduction")
        + lines(
            110, PROSE, "Figure 5 shows the overhead. We report the geometric", "mean, as in Fig. 5 below. It is low."
        ),
        lines(80, "2 Evaluation")
        + lines(110, PROSE, PROSE)
        + "1 0 0 rg 100 492 200 100 re f 0 g\n"  # red, from (100, 200) to (300, 300)
        + lines(330, "Fig. 5. Overhead without error bars")
        + lines(370, PROSE, PROSE, "64 Machines took part"),
        lines(80, "2.1 Sizes")
        + lines(110, PROSE, PROSE)
        + lines(150, "Table 1: Sizes")
        + lines(180, "gcc 12", "mcf 7")
        + lines(260, PROSE, PROSE),
    ],
    LINKS,
)
REGION = {
    "kind": "region",
    "page": 2,
    "box": [100, 200, 300, 300],
    "pdf": hashlib.sha256(FIGURES).hexdigest(),
    "text": "Figure 5, page 2",
}
