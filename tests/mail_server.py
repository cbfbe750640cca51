"""A stand-in for a mail server, on loopback."""

import contextlib
import socketserver
import threading
from email import message_from_bytes, policy


class MailServer(socketserver.ThreadingTCPServer):
    """Answers 421 and hangs up at the command `limit_at`, once a connection has carried `limit` messages."""

    daemon_threads = True

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Conversation)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.limit, self.limit_at = 1_000, "MAIL"
        self.replies = {}  # by recipient, in place of 250
        self.received, self.connections = [], 0

    @property
    def recipients(self):
        return [message["To"] for message in self.received]


class Conversation(socketserver.StreamRequestHandler):
    def say(self, code):
        self.wfile.write(f"{code} made-up\r\n".encode())

    def handle(self):
        server, carried = self.server, 0
        server.connections += 1
        self.say(220)
        for line in map(bytes.decode, self.rfile):
            command = line[:4].upper()
            if command == server.limit_at and carried >= server.limit:
                self.say(421)
                return
            if command == "DATA":
                self.say(354)
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                server.received.append(message_from_bytes(content, policy=policy.default))
                carried += 1
            recipient = line.partition("<")[2].partition(">")[0]
            self.say(221 if command == "QUIT" else server.replies.get(recipient, 250))


@contextlib.contextmanager
def serving_mail(settings, tls=None):
    with MailServer(tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.EMAIL_BACKEND, settings.MAIL_IS_SET_UP = "django.core.mail.backends.smtp.EmailBackend", True
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        try:
            yield server
        finally:
            server.shutdown()


def wait_for_mail():
    for thread in threading.enumerate():
        if thread.name == "mail":
            thread.join()
