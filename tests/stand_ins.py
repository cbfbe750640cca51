"""Crossref, OpenAlex, arXiv and a host of PDFs on loopback. They answer in the real shapes, with made-up papers."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from surveyapp.paper.matching import title_key
from surveyapp.pdf.typeset import typeset

JSON, HTML = {"Content-Type": "application/json"}, {"Content-Type": "text/html"}
FAULTS = {
    "429": (429, {"Retry-After": "600"}, b""),
    "brief 429": (429, {"Retry-After": "1"}, b""),
    "html": (200, HTML, b"<!doctype html><html><p>Prove that you are a person</html>"),
    "500": (500, HTML, b"<html>Sorry</html>"),
    "other json": (200, JSON, b"[7]"),
}


@dataclass
class Known:
    title: str
    doi: str = ""
    arxiv_id: str = ""
    authors: tuple = ("Ana Ruiz", "Ivo McKay")
    year: int = 2015
    venue: str = "Proceedings of Made-Up Systems"
    abstract: str = "We issued guard pages to herons."
    pdf_title: str | None = ""  # on its first page, if not its own; None if it has no open PDF
    version: str = "publishedVersion"


class StandIn:
    """`faults` spoil the next requests, one each; `fault` spoils all. Besides `FAULTS` there is "silence"."""

    def __init__(self, answer):
        self.heard, self.faults, self.fault = [], [], None
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                stand_in.heard.append(unquote(self.path) + "\n" + str(self.headers))
                fault = stand_in.faults.pop(0) if stand_in.faults else stand_in.fault
                if fault == "silence":
                    self.rfile.read(1)  # until the client hangs up
                    return
                url = urlsplit(self.path)
                status, headers, body = FAULTS.get(fault) or answer(unquote(url.path), dict(parse_qsl(url.query)))
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {**headers, "Content-Length": len(body)}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()


class StandIns:
    def __init__(self):
        self.known = []
        self.all = [StandIn(answer) for answer in (self._crossref, self._openalex, self._arxiv, self._pdf)]
        self.crossref, self.openalex, self.arxiv, self.pdfs = self.all

    def know(self, *args, **fields):
        self.known.append(paper := Known(*args, **fields))
        return paper

    def pdf_url(self, paper):
        return f"{self.pdfs.url}/{self.known.index(paper)}.pdf"

    @property
    def heard(self):
        return [request for stand_in in self.all for request in stand_in.heard]

    @property
    def settings(self):
        return {"CROSSREF_URL": self.crossref.url, "OPENALEX_URL": self.openalex.url, "ARXIV_URL": self.arxiv.url}

    def _titled(self, words):
        return [paper for paper in self.known if title_key(words)[:12] in title_key(paper.title)]

    def _crossref(self, path, query):
        def work(paper):
            title, _, subtitle = paper.title.partition(": ")
            return {
                "DOI": paper.doi,
                "type": "proceedings-article",
                "title": [title.replace("Herons", "<i>Herons</i>")],
                "subtitle": [subtitle] if subtitle else [],
                "author": [dict(zip(("given", "family"), name.split(), strict=True)) for name in paper.authors],
                "container-title": [paper.venue],
                "issued": {"date-parts": [[paper.year, 5]]},
                "abstract": f"<jats:title>Abstract</jats:title><jats:p>{paper.abstract}</jats:p>",
            }

        if path == "/works":
            items = [work(paper) for paper in self._titled(query["query.bibliographic"]) if paper.doi]
            return 200, JSON, json.dumps({"status": "ok", "message": {"items": items}}).encode()
        for paper in self.known:
            if path == f"/works/{paper.doi}":
                return 200, JSON, json.dumps({"status": "ok", "message": work(paper)}).encode()
        return 404, {"Content-Type": "text/plain"}, b"Resource not found."

    def _openalex(self, path, query):
        def work(paper):
            is_open = paper.pdf_title is not None
            place = {
                "is_oa": is_open,
                "pdf_url": self.pdf_url(paper) if is_open else None,
                "version": paper.version,
                "source": {"display_name": paper.venue},
            }
            return {
                "doi": f"https://doi.org/{paper.doi}" if paper.doi else None,
                "title": paper.title,
                "type": "preprint" if paper.venue == "arXiv" else "article",
                "publication_year": paper.year,
                "authorships": [{"author": {"display_name": name}} for name in paper.authors],
                "primary_location": place,
                "locations": [place],
                "open_access": {"is_oa": is_open, "oa_url": place["pdf_url"]},
                "abstract_inverted_index": {word: [at] for at, word in enumerate(paper.abstract.split())},
            }

        if path == "/works":
            results = list(map(work, self._titled(query["filter"].removeprefix("title.search:"))))
            return 200, JSON, json.dumps({"meta": {"count": len(results)}, "results": results}).encode()
        for paper in self.known:
            if path == f"/works/doi:{paper.doi}":
                return 200, JSON, json.dumps(work(paper)).encode()
        return 404, HTML, b"<!doctype html><title>404 Not Found</title>"

    def _arxiv(self, path, query):
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{paper.arxiv_id}v1</id><title>{paper.title}</title>"
            f'<link href="{self.pdf_url(paper)}" rel="related" type="application/pdf" title="pdf"/>'
            f"<summary>{paper.abstract}</summary><published>{paper.year}-05-26T17:59:46Z</published>"
            + "".join(f"<author><name>{name}</name></author>" for name in paper.authors)
            + "</entry>"
            for paper in self.known
            if paper.arxiv_id == query["id_list"]
        )
        return 200, {}, f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title>{entries}</feed>'.encode()

    def _pdf(self, path, query):
        paper = self.known[int(path.strip("/.pdf"))]
        return 200, {"Content-Type": "application/pdf"}, pdf_titled(paper.pdf_title or paper.title)


def pdf_titled(title):
    return typeset(f"# {title}\n\nA made-up paper, measured on our own hardware.")


@contextmanager
def running():
    stand_ins = StandIns()
    try:
        yield stand_ins
    finally:
        for stand_in in stand_ins.all:
            stand_in.server.shutdown()
            stand_in.server.server_close()


class Clock:
    """Lets a client keep to its rates without making a test wait."""

    def __init__(self):
        self.skipped = 0

    def now(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        self.skipped += seconds
