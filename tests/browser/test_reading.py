import pytest
from playwright.sync_api import expect

from surveyapp.pdf.typeset import assemble, typeset
from tests.review_page import (
    ENDLESS_PAUSES,
    FENCEPOST,
    drag,
    expect_current,
    expect_saved,
    give_pdf,
    review_url,
    row,
    stored,
    word,
)


@pytest.fixture
def read(open_as, first, paper):
    def open_pdf(content=None):
        give_pdf(first, paper, content)
        return open_as(first, review_url(first, paper))

    return open_pdf


def lines(*texts):
    return "".join(f"BT /Times-Roman 10 Tf 72 {700 - 12 * n} Td ({text}) Tj ET\n" for n, text in enumerate(texts))


def test_a_selection_becomes_evidence_that_stays_highlighted(read, first, paper):
    page = read()
    page.keyboard.type("j")
    # The mouse ends in the gutter, nearer to the left column's line than to the right column's.
    start, end = word(page, "Buffer"), word(page, "compromise")
    drag(page, start, (page.locator(".pdf-page").first.bounding_box()["width"] / 2 + 6, end[1]))
    page.keyboard.press("e")
    expect_saved(page)
    [quote] = stored(first, paper, "evidence")["B4"]
    assert (quote["kind"], quote["page"]) == ("quote", 1)
    assert quote["text"].startswith("Buffer overflows remain a leading cause of compromise in C programs.")
    assert FENCEPOST.abstract.startswith(quote["text"])

    page.reload()
    expect(page.locator("mark.quoted")).to_have_count(2)
    page.mouse.click(*word(page, "Buffer"))
    expect_current(page, "B4")
    page.keyboard.type("]")
    expect(page.locator("mark.quoted").first).not_to_be_in_viewport()
    row(page, "B4").locator(".quote").first.click()
    expect(page.locator("mark.quoted").first).to_be_in_viewport()
    page.get_by_role("button", name="Remove this evidence").click()
    expect(page.locator("mark.quoted")).to_have_count(0)
    expect_saved(page)
    assert stored(first, paper, "evidence") == {"B4": []}


def test_a_sentence_in_the_right_column_is_attached_by_button_to_the_row_chosen_afterwards(read, first, paper):
    page = read()
    page.mouse.click(*word(page, "representative"), click_count=3)
    row(page, "F1").get_by_text("No platform").click()
    page.get_by_role("button", name="Attach to F1").click()
    expect_saved(page)
    assert stored(first, paper, "evidence") == {"F1": FENCEPOST.flaws[0].evidence}


def test_a_selection_over_two_pages_gives_a_quote_on_each_with_broken_words_mended(read, first, paper):
    broken = lines("the geo-", "metric mean of state-", "of-the-art real-", "world")
    page = read(assemble([broken, lines("tools is high in real-world use")]))
    page.wait_for_function("() => performance.getEntriesByType('resource').some(({name}) => name.endsWith('joints/'))")
    page.mouse.click(*word(page, "the"))
    page.keyboard.down("Shift")
    page.mouse.click(*word(page, "tools", 2))
    page.keyboard.up("Shift")
    page.keyboard.press("e")
    expect_saved(page)
    quotes = [(quote["page"], quote["text"]) for quote in stored(first, paper, "evidence")["A1"]]
    assert quotes == [(1, "the geometric mean of state-of-the-art real-world"), (2, "tools")]
    expect(page.locator("mark.quoted")).to_have_count(5)


def test_pages_load_lazily_and_go_to_page_zoom_and_find_work(read):
    pages = [lines(f"Filler {number}") for number in range(1, 41)]
    pages[19], pages[34] = lines("a geo-", "metric mean"), lines("the Geometric  Mean")
    page = read(assemble(pages))
    expect(page.locator('[data-number="2"] img')).to_be_visible()
    assert page.locator(".pdf-page img[src]").count() <= 4
    page.keyboard.type("g12\n")
    expect(page.locator('[data-number="12"] img')).to_be_in_viewport()
    width = page.locator(".pdf-page").first.bounding_box()["width"]
    page.keyboard.type("++")
    assert page.locator(".pdf-page").first.bounding_box()["width"] == pytest.approx(1.3 * width, abs=1)
    page.reload()
    expect(page.locator("[data-page-input]")).to_have_value("12")

    page.keyboard.type("/geometric mean")
    expect(page.locator("[data-find] output")).to_have_text("1 of 2")
    page.keyboard.press("Enter")
    expect(page.locator('[data-number="35"] mark.now')).to_be_in_viewport()
    page.keyboard.type("s")
    expect(page.locator("[data-find] output")).to_have_text("Not found")


def test_matching_ignores_how_a_pdf_spells(open_as, first, paper):
    page = open_as(first, review_url(first, paper))

    def spans(method, text, phrase):
        script = """async ([method, text, phrase]) => {
            const { WordIndex } = await import("/static/js/passages.js");
            return new WordIndex(text.split(" "))[method](phrase);
        }"""
        return page.evaluate(script, [method, text, phrase])

    assert spans("find", "an e\ufb03- cient Caf´e", "efficient café") == [[1, 3]]
    assert spans("find", "some answer geomean me- an", "mean") == [[2, 2], [3, 4]]
    assert spans("find", "SPEC CPU 2006", "cpu2006") == [[1, 2]]
    assert spans("find", "a 1+1 (b)", "1+1 (") == [[1, 2]]
    assert spans("find", "any text", " - ") == []
    assert spans("locate", "110 runs or 10 runs", "10 runs") == [[3, 4]]
    assert spans("locate", "we don’t report any variance here", "…don't report … variance") == [[1, 2], [4, 4]]
    tail = "each of the twelve programs ran exactly once on its input"
    assert spans("locate", f"Footer {tail}", f"On the page before, {tail}") == [[1, 11]]
    assert spans("locate", "other words", tail) == []


def test_the_split_is_resizable_and_remembered(read):
    page = read()
    handle = page.get_by_role("separator")
    drag(page, (handle.bounding_box()["x"] + 2, 400), (576, 400))
    handle.press("ArrowRight")
    page.reload()
    assert page.locator(".pane").bounding_box()["width"] == pytest.approx(0.42 * 1440, abs=2)


def test_a_scan_displays_and_find_says_that_it_has_no_text(read):
    page = read(assemble(["72 72 400 600 re f"]))
    expect(page.locator(".pdf-page img")).to_be_visible()
    drag(page, (200, 300), (400, 500))
    page.keyboard.press("Control+f")
    page.keyboard.type("mean")
    expect(page.locator("[data-find] output")).to_have_text("This PDF has no text")


def test_a_page_that_failed_to_load_can_be_tried_again(read):
    page = read()
    expect(page.locator(".pdf-text span").first).to_be_attached()
    page.route("**/pages/**", lambda route: route.abort())
    with page.expect_request("**/words/"):  # or the pane's own second try could mend the page before the click
        page.reload()
    expect(page.get_by_text("Page 1 did not load. The server cannot be reached.")).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.unroute_all(behavior="wait")
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator(".pdf-page img").first).to_be_visible()


def test_pages_wait_out_a_busy_server(read):
    page = read()
    for part in ("image", "words"):
        page.route(f"**/pages/1/{part}/*", lambda route: route.fulfill(status=429), times=2)
    page.reload()
    expect(page.locator(".pdf-page img").first).to_be_visible()
    expect(page.locator(".pdf-text").first).to_contain_text("Fencepost")


def test_space_reads_on_unless_a_control_has_the_focus(read, first, paper):
    page = read()
    page.keyboard.type("  ")
    expect(page.locator("[data-page-input]")).to_have_value("2")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "correct"}


@pytest.mark.parametrize("place", [".choices", ".when"])
def test_after_a_click_on_a_label_the_keys_still_read(read, first, paper, place):
    page = read()
    scrolled = page.locator("[data-scroller]")
    for _ in ("a new label", "the same again"):
        row(page, "A1").locator(f"{place} label.flawed").click()
        before = scrolled.evaluate("pane => pane.scrollTop")
        page.keyboard.press("ArrowDown")
        nudged = scrolled.evaluate("pane => pane.scrollTop")
        page.keyboard.press("Space")
        assert before < nudged < scrolled.evaluate("pane => pane.scrollTop")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "flawed"}


def test_without_a_pdf_the_reviewer_sees_the_abstract_and_attaches_one(open_as, first, paper):
    paper.abstract, paper.url = "We guard <b>every</b> page.", "https://example.org/guard"
    paper.save()
    page = open_as(first, review_url(first, paper))
    expect(page.get_by_text("We guard <b>every</b> page.")).to_be_visible()
    expect(page.get_by_role("link", name="paper’s link")).to_have_attribute("href", paper.url)

    def attach(content):
        page.locator("[type=file]").set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": content})
        page.get_by_role("button", name="Attach the PDF").click()

    attach(b"plain text")
    expect(page.get_by_text("This file is not a PDF.")).to_be_visible()
    attach(typeset("Hello"))
    expect(page.locator(".pdf-text")).to_have_text("Hello")


def test_a_quote_reaches_the_partners_screen_at_the_reveal(read, open_as, first, second, paper):
    page = read()
    page.mouse.click(*word(page, "representative"), click_count=3)
    page.keyboard.type("e211")
    expect_saved(page)
    partner = open_as(second, review_url(second, paper))
    expect(partner.locator(".pdf-text").first).to_contain_text("representative")
    expect(partner.locator("mark, .quote[data-highlight]")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Submitted “Guard Pages")).to_be_visible()

    partner.keyboard.type("111")
    partner.keyboard.press("Control+Enter")
    partner.get_by_role("link", name="compare them").click()
    partner.get_by_role("button", name=FENCEPOST.flaws[0].text).click()
    expect(partner.locator("mark.quoted").first).to_be_in_viewport()


def test_a_slow_jump_does_not_undo_a_later_one(read):
    pages = [lines("a heron" if number in (10, 20) else "Filler") for number in range(1, 25)]
    page, held = read(assemble(pages)), []
    page.route("**/pages/10/words/", lambda route: held.append(route))
    page.keyboard.type("/heron")
    expect(page.locator("[data-find] output")).to_have_text("1 of 2")
    page.keyboard.press("Enter")
    expect(page.locator('[data-number="20"] mark.now')).to_be_in_viewport()
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator('[data-number="10"] mark.hit')).to_be_attached()
    expect(page.locator('[data-number="20"] mark.now')).to_be_in_viewport(timeout=2000)


def test_pages_below_the_view_wait_a_moment_unless_the_reader_scrolls(open_as, first, paper):
    give_pdf(first, paper, assemble([lines("Filler")] * 5))
    page = open_as(first)
    page.add_init_script("const later = setTimeout; setTimeout = (work, wait) => wait === 2000 || later(work, wait)")
    page.goto(review_url(first, paper), wait_until="networkidle")
    expect(page.locator(".pdf-page img[src]")).to_have_count(1)
    page.locator("[data-scroller]").evaluate("scroller => (scroller.scrollTop = 5)")
    expect(page.locator('[data-number="2"] img')).to_be_visible()


def test_words_and_pointers_wait_for_a_first_look_but_the_words_not_for_a_mouse(open_as, first, paper):
    give_pdf(first, paper)
    page, asked = open_as(first), []
    page.on("request", lambda request: asked.append(request.url.split("/")[-2]))
    page.add_init_script(ENDLESS_PAUSES)
    page.goto(review_url(first, paper), wait_until="networkidle")
    assert {"image", "words", "tools"} & set(asked) == {"image"}
    page.locator("[data-scroller]").hover()
    expect(page.locator(".pdf-text").first).to_contain_text("Buffer")
