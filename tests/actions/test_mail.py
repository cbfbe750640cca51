"""Mail, against a stand-in for the server."""

import socket

import pytest
from django.core.mail import EmailMessage

from surveyapp.actions import mail
from surveyapp.actions.mail import Delivery
from tests.mail_server import serving_mail, wait_for_mail

ADDRESSES = [f"person{number}@example.org" for number in range(60)]


@pytest.fixture
def server(settings):
    with serving_mail(settings) as server:
        yield server


def letters(count):
    return [EmailMessage("Hello", "Made up", to=[address]) for address in ADDRESSES[:count]]


@pytest.mark.parametrize("command", ["MAIL", "RCPT", "DATA"])
def test_a_limit_on_one_connection_stops_no_letter(server, command):
    server.limit, server.limit_at = 20, command
    assert len(list(mail.send(letters(60)))) == 60
    assert (server.recipients, server.connections) == (ADDRESSES, 3)


def test_a_server_that_takes_nothing_is_asked_once(server):
    server.limit = 0
    assert (list(mail.deliver(letters(5))), server.connections) == ([], 1)


def test_later_is_told_from_never(server):
    server.replies = {ADDRESSES[0]: 450, ADDRESSES[1]: 550}
    said = [delivery for _, delivery in mail.deliver(letters(3))]
    assert said == [Delivery.PUT_OFF, Delivery.REFUSED, Delivery.TAKEN]


def test_a_silent_mail_server_does_not_tell_who_has_an_account(client, first, server, settings, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_PORT = silent.getsockname()[1]
        addresses = ("nobody@example.org", first.user.email)
        answers = [client.post("/accounts/password/reset/", {"email": address}) for address in addresses]
        assert {(answer.status_code, answer.url) for answer in answers} == {(302, "/accounts/password/reset/done/")}
        assert "Mail cannot be sent" not in caplog.text  # the answer did not wait for it
        silent.settimeout(20)
        silent.accept()[0].close()
    wait_for_mail()
    assert "Mail cannot be sent" in caplog.text
