"""A reviewer's day on the realistic survey: opening a paper, submitting it, and going on to the next.

- *Saving and submitting* posts 22 answers, with notes and quotes on a third, as the save queue does after an outage. It
  is timed by turns with the trivial page. The second submission of a paper also reveals it.
- *Opening* is timed in Chromium, in a window of 1440 by 900 pixels and with an empty cache, from the request to the
  first frame in which the scripts have run and the first page is decoded. Bytes are all that has arrived by then.
- The server first draws ahead by itself. After each opening its folders are put back as they were then, so that every
  paper is as if never opened. *Not drawn ahead* is a PDF that is opened before its turn.
- *20 at once* is one reviewer in Chromium, and 19 who at that moment send the same requests for papers of their own,
  each over six connections and with no retries. Like the browser, they ask for the page, then for what it needs to be
  readable, and for the rest once that has come, at the pace of the browser when alone. Half of them start
  before the browser, and half after. Twenty browsers on the server's own cores mostly wait for each other,
  so that figure stands beside the same with no PDFs.
- *With scripts kept* is a reviewer who has opened a paper, or their list of papers, since the last upgrade.
- *The next paper* is opened by pressing Submit. Its first page counts as there if none of it is transferred again.
"""

import json
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.frame import CRITERIA, SQLITE, TRIVIAL_PAGE, Site
from benchmarks.rows import Row, duration, multiple, timed
from tests.processes.servers import PATIENCE, Visitor, program, wait_for

TITLE = "Reviewing"
CROWD, ROUNDS, CONNECTIONS = 20, 7, 6
MOST_KB = 400
SETTLING = 300  # ms
FOLDERS = ("first-pages", "page-cache")

WHEN_READABLE = """window.readable = new Promise((resolve) => addEventListener("DOMContentLoaded", async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const image = () => document.querySelector(".pdf-page img");
  while (image() && !(image().complete && image().naturalWidth)) await frame();
  await image()?.decode();
  await frame();
  const now = performance.now();
  const arrived = performance.getEntries().filter(({ responseEnd }) => responseEnd && responseEnd <= now);
  const size = (entries) => entries.reduce((sum, { transferSize }) => sum + transferSize, 0);
  resolve([now / 1000, size(arrived), size(arrived.filter(({ name }) => name === image()?.src))]);
}))"""
REQUESTS = """["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
  .map(({ name, startTime }) => [name, startTime / 1000])"""


class Seat(NamedTuple):
    session: str
    review: int
    paper: int
    pdf: str  # its digest, with which the names of its drawn pages begin


class Opening(NamedTuple):
    seconds: float
    bytes: int
    image_bytes: int


class Asked(NamedTuple):
    path: str
    seconds: float  # after the page was readable


def measure(bench):
    built = bench.realistic()
    survey = json.loads((built / "survey.json").read_text())
    with bench.instance(built) as instance:
        queues = _queues(instance, survey)
        # Neighbours share their papers, so every other reviewer has papers of their own.
        size = min(CROWD, len(queues) // 4)
        readers, without_pdf = queues[: 2 * size : 2], queues[2 * size : 4 * size : 2]
        instance.call("remove_pdfs", __name__, papers=[seat.paper for queue in without_pdf for seat in queue])
        heads, plain_heads = [queue[0] for queue in readers], [queue[0] for queue in without_pdf]
        undrawn = _undraw(instance, heads)
        site = Site(instance, instance.serve(), survey)
        seconds = timed(lambda: wait_for(lambda: all(path.exists() for path in undrawn), "drawing ahead"))
        yield Row("Drawing the opening of one paper ahead", duration(seconds / size))
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=program(os.environ.get("CHROMIUM", "chromium")))
            browsers, rounds = Browsers(chromium, site), bench.scaled(ROUNDS, least=2)
            yield from _opening(browsers, heads, plain_heads, rounds)
            if bench.database == SQLITE:
                yield from _harder_cases(browsers, heads, plain_heads)
            yield from _going_on(browsers, readers[:rounds])
        yield from _submitting(site, queues[2 * size : 4 * size])


def remove_pdfs(papers):
    """Runs inside the instance."""
    from surveyapp.models import Document

    Document.objects.filter(paper__in=papers).delete()


def _queues(instance, survey):
    """Each reviewer's open reviews, in working order."""
    rows = instance.sql(
        "SELECT r.id, r.paper_id, d.sha256 FROM surveyapp_review r"
        " JOIN surveyapp_document d ON d.paper_id = r.paper_id WHERE r.submitted_at IS NULL"
    )
    found = {row[0]: row for row in rows}
    return [[Seat(each["session"], *found[review]) for review in each["reviews"]] for each in survey["reviewers"]]


def _drawn(instance, pdf=""):
    return {path for folder in FOLDERS for path in (instance.data / folder).glob(f"{pdf}*")}


def _undraw(instance, seats):
    """Removes what was drawn of their PDFs, and returns its paths."""
    paths = [path for seat in seats for path in _drawn(instance, seat.pdf)]
    assert paths, "Nothing was drawn ahead in this survey. If it is a kept one, remove it."
    for path in paths:
        path.unlink()
    return paths


class Browsers:
    def __init__(self, chromium, site):
        self.chromium, self.site = chromium, site
        self.drawn_ahead = _drawn(site.instance)
        self.statuses = []  # of every answer
        self.asked = []  # by the last browser that was alone

    def url(self, path):
        return f"http://127.0.0.1:{self.site.server.port}{path}"

    def review_url(self, seat):
        return self.url(f"{self.site.root}/reviews/{seat.review}/")

    @contextmanager
    def window(self, seat):
        """With an empty cache, and a process that has started."""
        with closing(self.chromium.new_context(viewport={"width": 1440, "height": 900})) as context:
            context.set_default_timeout(PATIENCE * 1000)
            context.add_cookies([{"name": "sessionid", "value": seat.session, "url": self.url("/")}])
            page = context.new_page()
            page.goto(self.url("/healthz"))
            page.add_init_script(WHEN_READABLE)
            page.on("response", lambda response: self.statuses.append(response.status))
            yield page

    def open(self, seats, others=(), *, scripts_kept=False):
        """Each of `seats` in a browser, while `others` send what the last browser did."""
        kept = [path for path, _ in self.asked if scripts_kept and path.startswith("/static/")]
        with ExitStack() as stack:
            pages = [stack.enter_context(self.window(seat)) for seat in seats]
            for page in pages:
                page.evaluate("paths => Promise.all(paths.map(async (path) => (await fetch(path)).blob()))", kept)
            threads = stack.enter_context(ThreadPoolExecutor(len(others) or 1))
            sent = [each for each in self.asked if each.path not in kept]
            replays = [threads.submit(self._replay, seat, sent) for seat in others[::2]]
            for page, seat in zip(pages, seats, strict=True):
                page.evaluate("url => void setTimeout(() => location.assign(url))", self.review_url(seat))
            replays += [threads.submit(self._replay, seat, sent) for seat in others[1::2]]
            openings = [self.readable(page, seat) for page, seat in zip(pages, seats, strict=True)]
            for page in pages:
                _wait_for_all(page)
            self.statuses += [status for replay in replays for status in replay.result()]
            asked = pages[0].evaluate(REQUESTS)
        if len(seats) == 1 and not others:
            paths = [(urlsplit(url)._replace(scheme="", netloc="").geturl(), at) for url, at in asked]
            self.asked = [Asked(path, at - openings[0].seconds) for path, at in paths]
        for path in _drawn(self.site.instance) - self.drawn_ahead:
            path.unlink(missing_ok=True)
        return openings

    def readable(self, page, seat):
        page.wait_for_url(self.review_url(seat), wait_until="commit")
        return Opening(*page.evaluate("window.readable"))

    def _replay(self, seat, asked):
        mine = threading.local()
        page, *parts = asked
        first_image = next(each for each in parts if "/image/" in each.path)
        needed = [each for each in parts if each == first_image or each.path.startswith("/static/")]
        rest = [each for each in parts if each not in needed]

        def get_in_time(each):
            time.sleep(max(0, readable + each.seconds - time.monotonic()))
            return get(each.path)

        def get(path):
            if not hasattr(mine, "visitor"):
                mine.visitor = Visitor(self.site.server.port, seat.session, **{"Accept-Encoding": "gzip"})
            path = re.sub(r"/reviews/\d+/", f"/reviews/{seat.review}/", path)
            return mine.visitor.get(re.sub(r"/papers/\d+/", f"/papers/{seat.paper}/", path)).status

        with ThreadPoolExecutor(CONNECTIONS) as connections:
            statuses = [connections.submit(get, page.path).result()]
            statuses += connections.map(get, [each.path for each in needed])
            readable = time.monotonic()
            return [*statuses, *connections.map(get_in_time, rest)]

    def turned_away(self):
        """The answers of 429 since the last call. Any other failure spoils the measurement."""
        statuses, self.statuses = self.statuses, []
        assert set(statuses) <= {200, 304, 429}, set(statuses)
        return statuses.count(429)


def _wait_for_all(page):
    """A review pauses before it fetches what is not in view. The joints, if it has a PDF, come last."""
    last = "/joints/" if page.locator(".pdf-page").count() else "/ahead/"
    wait_for(lambda: any(url.endswith(last) for url, _ in page.evaluate(REQUESTS)), last)
    page.wait_for_timeout(SETTLING)


def _opening(browsers, seats, without_pdf, rounds):
    browsers.open(without_pdf[:1])  # for the server to load its templates
    plain, alone, together, alone_again, together_again = [], [], [], [], []
    for turn in range(rounds):
        seat, others = seats[turn], seats[:turn] + seats[turn + 1 :]
        plain += browsers.open([without_pdf[turn]])
        alone += browsers.open([seat])
        together += browsers.open([seat], others)
        alone_again += browsers.open([seat], scripts_kept=True)
        together_again += browsers.open([seat], others, scripts_kept=True)
    no_pdf, one, refused = _usual(plain), _usual(alone), browsers.turned_away()
    kilobytes = max(opening.bytes for opening in alone) / 1000
    yield Row("Open a review with no PDF", duration(no_pdf))
    yield multiple("Open a review to a readable first page", [one], no_pdf, 2, "a review with no PDF")
    yield Row("Transferred by then", f"{kilobytes:.0f} KB", f"{MOST_KB} KB", kilobytes <= MOST_KB)
    yield multiple(f"The same, {len(seats)} at once", [_usual(together)], one, 3, "one reviewer’s")
    yield Row("One reviewer, with scripts kept", duration(one_again := _usual(alone_again)))
    yield multiple(f"{len(seats)} at once, with scripts kept", [_usual(together_again)], one_again, 3, "one reviewer’s")
    yield Row("Answers of 429", str(refused), "0", not refused)


def _harder_cases(browsers, seats, without_pdf):
    def at_once(*arguments):
        return f"{duration(_usual(browsers.open(*arguments)))}; {browsers.turned_away()} answers of 429"

    yield Row(f"{len(seats)} browsers on this machine, with no PDFs", at_once(without_pdf))
    yield Row(f"{len(seats)} browsers on this machine, with PDFs", at_once(seats))
    browsers.drawn_ahead -= set(_undraw(browsers.site.instance, seats))
    yield Row("Not drawn ahead, one reviewer", duration(_usual([browsers.open([seat])[0] for seat in seats[:3]])))
    yield Row(f"Not drawn ahead, {len(seats)} at once", at_once(seats[:1], seats[1:]))


def _usual(openings):
    return median(opening.seconds for opening in openings)


def _going_on(browsers, queues):
    openings, answers = [], _answers(browsers.site.instance)
    for this, following, *_ in queues:
        _post(browsers.site, Visitor(browsers.site.server.port, this.session), this, answers, "save")
        with browsers.window(this) as page:
            page.goto(browsers.review_url(this))
            _wait_for_all(page)
            page.click("[value=submit]")
            openings.append(browsers.readable(page, following))
    again = max(opening.image_bytes for opening in openings)
    yield Row("The next paper after Submit, to a readable first page", duration(_usual(openings)))
    # Browsers count 300 bytes for the headers of an answer, here the one that lets them use their copy.
    yield Row("Of that page, transferred after Submit", f"{max(0, again - 300):,} bytes", "0 bytes", 0 < again <= 300)


def _submitting(site, queues):
    answers, trivial = _answers(site.instance), []

    def submit(seat):
        visitor = Visitor(site.server.port, seat.session)
        visitor.get(TRIVIAL_PAGE)  # to connect
        trivial.append(timed(lambda: visitor.get(TRIVIAL_PAGE)))
        return timed(lambda: _post(site, visitor, seat, answers, "submit"))

    first, second = ([submit(seat) for queue in queues[turn::2] for seat in queue] for turn in (0, 1))
    yield multiple(f"Save and submit {len(answers)} waiting verdicts in one request", first, median(trivial), 8)
    yield multiple("The same as the second reviewer, with the reveal", second, median(trivial))


def _answers(instance):
    """Those of a finished review in which every gate is open."""
    rows = instance.sql(
        "SELECT criterion_id, revision, label, note, CAST(evidence AS text) FROM surveyapp_verdict WHERE review_id ="
        f" (SELECT review_id FROM surveyapp_verdict GROUP BY 1 HAVING count(*) = {CRITERIA} ORDER BY 1 LIMIT 1)"
    )
    return [
        {"criterion": pk, "revision": revision, "version": 0, "label": label, "note": note, "evidence": json.loads(raw)}
        for pk, revision, label, note, raw in rows
    ]


def _post(site, visitor, seat, answers, step):
    path = f"{site.root}/reviews/{seat.review}/verdict/"
    response = visitor.post(path, {"HX-Request": "true"}, verdicts=json.dumps(answers), step=step)
    assert response.status == 200, response.text
    answer = json.loads(response.body)
    assert [save.get("version") for save in answer["saves"]] == [1] * CRITERIA, answer
    assert step == "save" or "next" in answer, answer
