"""A made-up HotCRP site that answers in the shapes of version 3.4, on loopback or in place of the transport."""

import csv
import hashlib
import io
import json
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

from surveyapp.actions.connections import turns
from surveyapp.jobs import outside
from surveyapp.services.client import Client
from surveyapp.services.pace import Pace
from surveyapp.services.transport import NotConnected, Reply
from tests.hotcrp_site import submission
from tests.stand_ins import JSON, Clock

TOKEN = "hct_madeUpToken4711"


def ok(**fields):
    return 200, JSON, json.dumps({"ok": True, **fields}).encode()


def refusal(status, *messages, **fields):
    listed = [{"status": 2, "message": message} for message in messages]
    return status, JSON, json.dumps({"ok": False, "message_list": listed, **fields}).encode()


class HotCrp:
    """`spoil` sets what happens to a later request: a reply of one's choice, "drop", or "drop after" doing it."""

    def __init__(self):
        self.email, self.roles, self.administers = "chair.person@example.org", ["chair", "pc"], True
        self.pc = [{"name": "Made-up Member", "email": "pc1@example.org", "affiliation": "Nowhere"}]
        self.papers, self.pdfs, self.tags, self.comments = {}, {}, {}, {}
        self.refuses_tags, self.lists_comments = set(), True
        self.heard, self.notified, self.faults, self.last_comment = [], [], [], 0

    def add(self, pid, pdf=None, final=None, conflicts=(), **fields):
        known = {"pc_conflicts": dict.fromkeys(conflicts, "personal")} if conflicts is not None else {}
        self.papers[pid] = submission(pid, submitted_at=1_798_000_000, **known, **fields)
        for kind, content in (("submission", pdf), ("final", final)):
            if content:
                self.pdfs[pid, kind] = content
                digest = hashlib.sha256(content).hexdigest()
                self.papers[pid][kind] = {"mimetype": "application/pdf", "hash": f"sha2-{digest}", "size": len(content)}

    def spoil(self, request, fault, times=1):
        self.faults += [(request, fault)] * times

    def asked(self, pattern):
        return [line for line, _ in self.heard if re.search(pattern, line)]

    @property
    def writes(self):
        return self.asked("^POST (?!.*dry_run=1)")

    def answer(self, method, path, headers, body):
        """None drops the connection."""
        line = f"{method} {path}"
        self.heard.append((line, headers.get("Authorization")))
        spoilt = next((each for each in self.faults if re.search(each[0], line)), None)
        if spoilt:
            self.faults.remove(spoilt)
            if spoilt[1] == "drop after":
                self._carry_out(method, path, body)
            return None if isinstance(spoilt[1], str) else spoilt[1]
        if headers.get("Authorization", "").lower() != f"bearer {TOKEN}".lower():
            return refusal(401, "<0>Unauthorized")
        return self._carry_out(method, path, body)

    def _carry_out(self, method, path, body):
        url = urlsplit(path)
        query = dict(parse_qsl(url.query))
        match method, *url.path.split("/")[1:]:
            case "GET", "api", "whoami":
                return ok(email=self.email, roles=self.roles)
            case "GET", "api", "papers":
                return ok(papers=list(self.papers.values()))
            case "GET", "api", "pc":
                return ok(pc=self.pc)
            case "GET", "api", "document":
                pdf = self.pdfs.get((int(query["p"]), query["dt"]))
                return (200, {"Content-Type": "application/pdf"}, pdf) if pdf else refusal(404, "<0>Not present")
            case "POST", "api", "assign":
                return self._assign(list(csv.DictReader(io.StringIO(body.decode()))), "dry_run" in query)
            case "GET", "api", pid, "comment" if self.lists_comments:
                return ok(comments=[each for each in self.comments.values() if each["pid"] == int(pid)])
            case "POST", "api", pid, "comment":
                return self._comment(int(pid), query, json.loads(body))
        return 404, {"Content-Type": "text/html"}, b"<html>Not found</html>"

    def _assign(self, rows, dry_run):
        problems = [f"<5>You have a conflict with #{r['paper']}" for r in rows if int(r["paper"]) in self.refuses_tags]
        if rows[0]["action"] != "tag":
            assert dry_run
            problems = [] if self.administers else [f"<5>You can’t administer submission #{rows[0]['paper']}"]
        if problems:
            return refusal(403, *problems, valid=False)
        for row in [] if dry_run else rows:
            self.tags[int(row["paper"]), row["tag"]] = row["tag_value"]
        self.tags = {key: value for key, value in self.tags.items() if value != "clear"}
        return ok(valid=True, assignment_count=len(rows))

    def _comment(self, pid, query, sent):
        if "c" not in query:
            self.last_comment += 1
        elif int(query["c"]) not in self.comments:
            return refusal(404, "<0>Comment not found", valid=False)
        cid = int(query.get("c", self.last_comment))
        self.comments[cid] = {
            "object": "comment",
            "pid": pid,
            "cid": cid,
            "viewer_owned": True,
            "visibility": sent.get("visibility", "rev"),
            "text": sent["text"].rstrip(),
        }
        if query.get("notify") != "0" or not self.administers:
            self.notified.append(pid)
        return ok(valid=True, cid=cid, comment=self.comments[cid])


@contextmanager
def without_waiting(site, **client):
    """Pauses take no time: a job's until `site.clock.sleep` lets them pass, or at once with `site.hurries`."""
    site.clock, site.hurries = Clock(), True

    def now():
        site.clock.sleep(10_000 if site.hurries else 0)
        return site.clock.now()

    with (
        mock.patch.object(outside, "client", partial(Client, pace=Pace(site.clock.now, site.clock.sleep), **client)),
        mock.patch.object(turns, "time", mock.Mock(time=now, monotonic=lambda: 0)),
    ):
        yield site


def in_memory(site):
    """No socket is opened, whatever the address."""

    def send(request, address):
        if request.target.host != "hotcrp.example.org":
            raise NotConnected(f"{request.target.host} could not be reached.")
        return Reply(request.target, *site.answer(request.method, request.target.path, request.headers, request.body))

    return without_waiting(site, allowed_hosts={"hotcrp.example.org"}, resolve=lambda *_: ["127.0.0.1"], send=send)


@contextmanager
def listening(site):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := site.answer(self.command, self.path, self.headers, body):
                self.send_response(reply[0])
                for name, value in {**reply[1], "Content-Length": len(reply[2])}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply[2])

        do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
