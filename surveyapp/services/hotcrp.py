"""What is asked of a HotCRP site, with a token and within its rate limits."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from surveyapp.formats.files import MAX_BYTES
from surveyapp.formats.hotcrp_api import Item, complaints_in, conflicts_withheld, roles_in
from surveyapp.formats.sheets import Cell, csv_bytes
from surveyapp.services.addresses import Target
from surveyapp.services.client import Client, Limits
from surveyapp.services.failures import BadReply, ServiceError, Unreachable
from surveyapp.services.transport import Reply

# HotCRP allows 250 requests a minute and 5,000 an hour. A job starts at the first rate, and slows down for the second.
QUICK_REQUESTS, QUICK_INTERVAL, STEADY_INTERVAL = 1_000, 0.25, 0.9
REPLY_SECONDS = 300
SCOPES = "paper:read tag:admin comment:write submeta:admin"


class TokenRefused(ServiceError):
    """The site does not take the token, or the token sees too little."""


class Declined(ServiceError):
    """The site understood the request, and said no."""

    def __init__(self, status: int, reasons: list[str]) -> None:
        super().__init__(f"HotCRP refused: {'; '.join(reasons[:5]) or 'it gave no reason'}.")
        self.status, self.reasons = status, reasons


@dataclass(frozen=True)
class Listing:
    """A site's papers, as the owner of a token sees them."""

    email: str
    is_chair: bool
    papers: list[Item]


@dataclass(frozen=True)
class Comment:
    id: int
    text: str
    for_administrators: bool
    is_own: bool


def site_address(typed: str) -> str:
    """The address of the site's home page, ending in a slash."""
    target = Target.of(typed if "://" in typed else f"https://{typed.strip()}")
    path = target.path.partition("?")[0].rstrip("/") + "/"
    return target.origin + re.sub(r"/(u/\d+/.*|api/|index\.php/)$", "/", path)


@dataclass
class Site:
    client: Client
    address: str
    token: str = field(repr=False)
    requests: int = 0  # so far in this job

    def listing(self) -> Listing:
        """Refuses a token that cannot see conflicts. Even a chair's misses those of a few papers, their own."""
        account = self._json("GET", "whoami")
        email, roles = str(account.get("email", "")).lower(), roles_in(account)
        papers = self._items(self._json("GET", "papers?q=&t=all"), "papers")
        is_chair, withheld = bool(roles & {"chair", "sysadmin"}), conflicts_withheld(papers)
        if not is_chair and "pc" not in roles:
            raise TokenRefused("This token cannot see conflicts: its owner is not on the committee. Use a chair’s.")
        if sum(withheld) > (len(withheld) // 2 if is_chair else 0):
            raise TokenRefused(
                f"This token cannot see the conflicts of {sum(withheld):,} of {len(withheld):,} papers, so people "
                "could be given papers that they must not see. Use a chair’s token with the scope paper:read."
            )
        return Listing(email, is_chair, papers)

    def committee(self) -> list[Item]:
        return self._items(self._json("GET", "pc"), "pc")

    def pdf(self, pid: str, *, final: bool) -> bytes:
        """It may come from where the site keeps its files. The token does not follow it there."""
        path = f"document?p={pid}&dt={'final' if final else 'submission'}"
        reply = self._ask("GET", path)
        if reply.status == 500:  # about this file, and no reason to give up on the others
            raise BadReply(f"{reply.target.host} failed to deliver it (error 500).")
        if reply.status != 200:
            self._checked(path, reply)
        return reply.body

    def assign(self, header: Sequence[str], rows: Sequence[Sequence[Cell]], *, dry_run: bool) -> None:
        """All rows or none. It is safe to repeat."""
        self._json("POST", "assign?dry_run=1" if dry_run else "assign", csv_bytes(header, rows), "text/csv")

    def may_comment_silently(self, pid: str, email: str) -> bool:
        """HotCRP ignores `notify=0` unless the token may administer the paper, which only a dry run can tell."""
        try:
            self.assign(("paper", "action", "user"), [(pid, "clearlead", email)], dry_run=True)
        except Declined as refusal:
            return not any("administer" in reason for reason in refusal.reasons)
        return True

    def comments(self, pid: str) -> list[Comment] | None:
        """None if the site does not list them."""
        try:
            items = self._items(self._json("GET", f"{pid}/comment"), "comments")
        except (Declined, BadReply):
            return None
        return [
            Comment(each["cid"], str(each.get("text", "")), each.get("visibility") == "admin", "viewer_owned" in each)
            for each in items
            if isinstance(each.get("cid"), int)
        ]

    def comment(self, pid: str, text: str, replacing: int | None) -> int:
        """Saves a comment for administrators only, without notifications, and returns its id."""
        path = f"{pid}/comment?notify=0" + (f"&c={replacing}" if replacing else "")
        body = json.dumps({"text": text, "visibility": "admin"}).encode()
        if not isinstance(comment_id := self._json("POST", path, body, "application/json").get("cid"), int):
            raise BadReply("HotCRP did not say whether it saved the comment.")
        return comment_id

    def _json(self, method: str, path: str, body: bytes | None = None, content_type: str = "") -> Item:
        return self._checked(path, self._ask(method, path, body, content_type))

    def _ask(self, method: str, path: str, body: bytes | None = None, content_type: str = "") -> Reply:
        self.requests += 1
        interval = QUICK_INTERVAL if self.requests <= QUICK_REQUESTS else STEADY_INTERVAL
        limits = Limits(MAX_BYTES, REPLY_SECONDS, interval)
        headers = {"Content-Type": content_type} if body else {}
        reply = self.client.request(method, self._url(path), limits, headers=headers, body=body, token=self.token)
        # Its words are stored and shown, so they must not repeat the token.
        return reply if reply.status == 200 else replace(reply, body=reply.body.replace(self.token.encode(), b"..."))

    def _checked(self, path: str, reply: Reply) -> Item:
        asked = Target.of(self._url(path))
        if reply.target != asked:
            raise BadReply(
                f"{asked.host} redirected to {reply.target.origin}, and the token is never sent along a redirect. "
                "Connect with the address that your browser shows on the site’s home page."
            )
        if reply.status >= 500:
            raise Unreachable(f"{asked.host} answered with error {reply.status}.")
        if reply.status == 401:
            raise TokenRefused(f"{asked.host} does not take the token (401). It may be mistyped, expired or revoked.")
        try:
            answer = reply.json()
        except BadReply:
            answer = None
        if not isinstance(answer, dict) or "ok" not in answer:
            raise BadReply(f"{asked.host} did not answer as HotCRP does. Check the address of the site’s home page.")
        if not answer["ok"] or answer.get("valid") is False:
            raise Declined(reply.status, complaints_in(answer))
        return answer

    def _url(self, path: str) -> str:
        return f"{self.address}api/{path}"

    @staticmethod
    def _items(answer: Item, key: str) -> list[Item]:
        items: Any = answer.get(key)
        if not isinstance(items, list) or not all(isinstance(each, dict) for each in items):
            raise BadReply(f"HotCRP’s answer has no list “{key}”. The site’s version may be too old: import its files.")
        return items
