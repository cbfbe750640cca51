"""Sending mail. It holds no verdict and no paper's title, and it never goes out inside a transaction."""

import logging
import threading
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPServerDisconnected
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.template.loader import render_to_string

CLOSING = 421  # SMTP's reply when the server ends the connection

log = logging.getLogger(__name__)


class Delivery(Enum):
    TAKEN = auto()
    PUT_OFF = auto()  # worth trying later
    REFUSED = auto()


def letter(to: str, subject: str, template: str, **context: Any) -> EmailMessage:
    body = render_to_string(template, {"site": settings.BASE_URL, **context})
    subject = " ".join(f"[Second Reader] {subject}".split())
    return EmailMessage(subject, body, to=[to], headers={"Auto-Submitted": "auto-generated"})


def send(letters: Iterable[EmailMessage]) -> Iterator[EmailMessage]:
    """Yields each letter that the server took."""
    return (message for message, delivery in deliver(letters) if delivery is Delivery.TAKEN)


def send_in_background(message: EmailMessage) -> None:
    """One attempt, which the caller does not wait for."""
    threading.Thread(target=list, args=[send([message])], name="mail").start()


def deliver(letters: Iterable[EmailMessage]) -> Iterator[tuple[EmailMessage, Delivery]]:
    """Yields what the server said to each letter. One bad address stops no other.

    Servers limit the letters on one connection, so one that ends is opened again. If a new connection fails at its
    first letter, the server is failing: that letter and the rest are not yielded.
    """
    waiting = iter(letters)  # each is asked for only when its turn has come
    message = next(waiting, None)
    while first := message:
        try:
            with get_connection() as server:
                while message:
                    yield message, _hand_over(server, message)
                    message = next(waiting, None)
        except OSError as error:
            if message is first:
                log.error("Mail cannot be sent: %s", error)
                return


def _hand_over(server: BaseEmailBackend, message: EmailMessage) -> Delivery:
    try:
        server.send_messages([message])
    except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:
        code = _reply_code(error)
        if code == CLOSING:
            raise SMTPServerDisconnected(f"the server answered {CLOSING}") from None  # the error may name an address
        log.error("The mail server refused a message: %s", type(error).__name__)
        return Delivery.PUT_OFF if 400 <= code < 500 else Delivery.REFUSED
    return Delivery.TAKEN


def _reply_code(error: Exception) -> int:
    if isinstance(error, SMTPRecipientsRefused):
        return next((code for code, _ in error.recipients.values()), 0)
    return error.smtp_code if isinstance(error, SMTPDataError) else 0
