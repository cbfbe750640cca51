"""Figures show their numbers in the right places, and all of their text."""

import io
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageChops

from surveyapp.checklist.types import CriterionSpec
from surveyapp.reports import drawing, figures, heat_map_figure
from surveyapp.reports.sketch import Fill, Font, Sketch
from surveyapp.stats.families import Effort
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.answers import random_answers
from tests.stats.surveys import random_survey, survey_of


def report_of(data, **view):
    return build_report(data, View(**view), resample=False)


def picture_of(sketch, kind):
    file = drawing.render_sketch(sketch, kind)
    return Image.open(io.BytesIO(file)) if kind == "png" else pypdfium2.PdfDocument(file)[0].render(3).to_pil()


def test_bars_are_as_long_as_their_numbers():
    report = report_of(survey_of(("ffc", {}), ("fcc", {}), ("fcc", {}), ("fcf", {}), ("fcc", {})))
    histogram, prevalence = (figures.FIGURES[key].sketch(report) for key in ("histogram", "prevalence"))
    one_flaw, two_flaws = (bottom - top for _, bottom, _, top in histogram.boxes[Fill(drawing.FLAWED)])
    assert one_flaw / two_flaws == pytest.approx(3 / 2)
    *lengths, _legend = (right - left for left, _, right, _ in prevalence.boxes[Fill(drawing.FLAWED)])
    assert np.array(lengths) / lengths[0] == pytest.approx([1, 1 / 5, 1 / 5])


@pytest.mark.parametrize("name", ["x", "W" * 90, "漢" * 90])
@pytest.mark.parametrize("by", ["year", "venue"])
def test_no_label_runs_over_the_edge(name, by):
    data = random_answers(1, years=12)[0]
    data = replace(
        data,
        criteria=tuple(replace(each, name=name) for each in data.criteria),
        papers=tuple(replace(each, title=name, venue=f"{each.venue} of a long name") for each in data.papers),
    )
    report = report_of(data, by=by)
    for sketch in (heat_map_figure.heat_map(data), *(chart.sketch(report) for chart in figures.FIGURES.values())):
        for font, labels in sketch.labels.items():
            for x, y, text in labels:
                before = {"left": 0, "center": 0.5, "right": 1}[font.align]
                for along in font.width_of(text) * np.array([-before, 1 - before]):
                    assert 0 <= x + along * np.cos(np.radians(font.angle)) <= sketch.width, text
                    assert 0 <= y - along * np.sin(np.radians(font.angle)) <= sketch.height, text


def test_a_long_checklist_is_shown_whole():
    report = report_of(random_survey(20, 150))
    for key in ("prevalence", "rates", "distribution"):
        texts = [text for labels in figures.FIGURES[key].sketch(report).labels.values() for *_, text in labels]
        assert {text.partition(":")[0] for text in texts} >= {each.code for each in report.criteria}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_the_heat_map_has_its_first_paper_at_the_top_left(kind):
    criteria = [CriterionSpec(code, code) for code in "AB"]
    sketch = heat_map_figure.heat_map(survey_of(("fc", {}), ("cc", {}), criteria=criteria))
    image = picture_of(sketch, kind)
    left, top, right, bottom = np.array(sketch.picture.box) * image.width / sketch.width
    corners = [image.getpixel((x, y))[:3] for y in (top + 5, bottom - 5) for x in (left + 5, right - 5)]
    assert corners == [(213, 94, 0), *[(184, 228, 216)] * 3]


@pytest.mark.slow
def test_a_very_tall_png_is_less_fine():
    small, tall = (Image.open(io.BytesIO(drawing.render_sketch(Sketch(7, high), "png"))) for high in (2, 100))
    assert small.size == (1400, 400)
    assert tall.width * tall.height <= 8_000_000


def test_released_functions_still_draw_on_a_figure():
    released = import_module("surveyapp.formats.figures")
    draw = partial(released.prevalence, report=report_of(random_survey(5, 2)))
    assert b"C1: Made-up flaw number 1" in drawing.render(draw, "svg")


@pytest.mark.parametrize("by", ["year", "venue", "version"])
def test_a_figure_needs_no_tests_and_no_agreement(by):
    data = random_answers(2)[0]
    whole, bare = report_of(data, by=by), build_report(data, View(by), effort=Effort.NO_TESTS, agree=False)
    for chart in figures.FIGURES.values():
        assert bool(chart.applies(bare)) == bool(chart.applies(whole))
        assert not chart.applies(whole) or repr(chart.sketch(bare)) == repr(chart.sketch(whole))


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Typography – To, AV…", "Ωμέγα ✓"])
@pytest.mark.parametrize("align", ["left", "center", "right"])
@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_a_label_stands_at_its_anchor_in_any_script(kind, align, text):
    sketch = Sketch(4, 1)
    sketch.label(font := Font(align=align, colour="#d55e00"), 2, 0.5, text)
    image = picture_of(sketch, kind)
    left, top, right, bottom = np.array(ImageChops.invert(image.convert("L")).getbbox()) * sketch.width / image.width
    assert {"left": left, "center": (left + right) / 2, "right": right}[align] == pytest.approx(2, abs=0.02)
    assert (top + bottom) / 2 == pytest.approx(0.5, abs=0.02)
    assert right - left == pytest.approx(font.width_of(text), rel=0.08)
    assert np.array(image.convert("RGB"))[..., 0].min() >= 0xD5 - 1  # its edges are no darker than its colour


@pytest.mark.slow
@pytest.mark.parametrize("font", [Font(), Font(align="center"), Font(7, "right", 55, "#d55e00")])
@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_the_outline_of_a_repeated_label_covers_what_its_text_would(kind, font):
    boxes, inks = [], []
    for outlines_repeats in (False, True):
        sketch = Sketch(3, 4, outlines_repeats=outlines_repeats)
        for y in (0.5, 2.5):
            sketch.label(font, 1.5, y, "Venue of 2015")
        image = picture_of(sketch, kind).convert("L")
        second = ImageChops.invert(image.crop((0, image.height // 2, *image.size)))
        boxes.append(second.getbbox())
        inks.append(int(np.array(second).sum()))
    assert boxes[1] == pytest.approx(boxes[0], abs=3)
    assert inks[1] == pytest.approx(inks[0], rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(("criteria", "times"), [(22, 6), (60, 1)])
def test_only_a_very_long_pdf_has_its_axis_as_text_just_once(criteria, times):
    report = report_of(random_survey(20, criteria))
    sketch = figures.FIGURES["rates"].sketch(report)
    text = pypdfium2.PdfDocument(drawing.render_sketch(sketch, "pdf"))[0].get_textpage().get_text_range()
    assert text.count("100%") == times
    assert all(f"{each.code}:" in text for each in report.criteria)
    assert drawing.render_sketch(sketch, "svg").count(b">100%<") == -(-criteria // 4)


@pytest.mark.slow
def test_a_pdf_embeds_its_font_once():
    sketch = Sketch(3, 1)
    sketch.label(Font(), 0.1, 0.5, "Significant ⇒ Ωμέγα…")
    file = drawing.render_sketch(sketch, "pdf")
    assert file.count(b"/FontFile2") == 1
    assert pypdfium2.PdfDocument(file)[0].get_textpage().get_text_range() == "Significant ⇒ Ωμέγα…"
