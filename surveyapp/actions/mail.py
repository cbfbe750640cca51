"""Sending mail. It holds no verdict and no paper's title, and it never goes out inside a transaction."""

import logging
from collections.abc import Iterable, Iterator
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string

log = logging.getLogger(__name__)


def letter(to: str, subject: str, template: str, **context: Any) -> EmailMessage:
    body = render_to_string(template, {"site": settings.BASE_URL, **context})
    subject = " ".join(f"[Second Reader] {subject}".split())
    return EmailMessage(subject, body, to=[to], headers={"Auto-Submitted": "auto-generated"})


def send(letters: Iterable[EmailMessage]) -> Iterator[EmailMessage]:
    """Yields each letter that the server took. One bad address stops no other; a server that fails stops them all."""
    try:
        with get_connection() as server:
            for message in letters:
                try:
                    server.send_messages([message])
                except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:
                    log.error("The mail server refused a message: %s", type(error).__name__)
                else:
                    yield message
    except OSError as error:
        log.error("Mail cannot be sent: %s", error)
