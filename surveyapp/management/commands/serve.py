import contextlib
import errno
import ipaddress
import multiprocessing
import os
import socket
import threading
import time
from argparse import ArgumentParser
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from django import db
from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from surveyapp import environment
from surveyapp.actions.accounts import links
from surveyapp.errors import Refused
from surveyapp.management import processes
from surveyapp.management.base import OperatorCommand
from surveyapp.operations.services import require_storage
from surveyapp.queries import site

THREADS = 12  # in each web process; each keeps a database connection
CONNECTIONS = 2048

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Command(OperatorCommand):
    help = "Serve Second Reader, and run or dispatch its jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # `cli` looks for --demo before the settings are read
        parser.add_argument("--demo", action="store_true", help="made-up surveys and one-click sign-in, kept apart")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: %(default)s)")

    def handle(self, host: str, port: int, **options: Any) -> None:
        address = _resolved(host)
        if settings.DEMO and not address.is_loopback:
            raise Refused(f"The demo signs anybody in, so it listens on loopback only, not on {host}. Drop --host.")
        port = _free_port(address, port)
        require_storage()
        has_own_url = bool(environment.text("SURVEYAPP_URL"))
        if address.is_unspecified and not has_own_url:
            self.stderr.write("For other machines to be let in, set SURVEYAPP_URL to the address that they use.", str)
        _settle_url(address, host, port)
        lines = self._welcome()
        if has_own_url:  # a proxy must be told where to send its requests
            lines.insert(1, f"It listens on {address}, port {port}")
        db.connections.close_all()

        multiprocessing.set_start_method("spawn", force=True)  # the same on every system, and safe beside threads
        server = Granian(
            "surveyapp.wsgi",
            address=str(address),
            port=port,
            interface=Interfaces.WSGI,
            workers=settings.WEB_PROCESSES,
            blocking_threads=THREADS,
            blocking_threads_idle_timeout=600,
            backlog=CONNECTIONS,
            backpressure=CONNECTIONS,
            respawn_failed_workers=True,
            respawn_interval=0,
            workers_kill_timeout=5,
            log_level=LogLevels.error,
            log_dictconfig={"handlers": {}, "loggers": {}},
        )
        threading.Thread(target=self._announce, args=(address, port, lines), daemon=True).start()
        with processes.JobProcess():
            server.serve(target_loader=processes.web_application, wrap_loader=False)

    def _welcome(self) -> list[str]:
        name = "The demo of Second Reader" if settings.DEMO else "Second Reader"
        lines = [f"{name} is running at {settings.BASE_URL}/", f"Its data folder is {settings.DATA_DIR}"]
        if settings.DEMO:
            from surveyapp.demo import surveys  # with all that it imports, this process would keep 30 MB more

            surveys.ensure_demo()
        elif link := links.first_account_link():
            lines.append(f"Make the first account with this one-time link:\n{settings.BASE_URL}{link}")
        else:
            lines.append(site.who_manages())
        return [*lines, "Press Ctrl-C to stop."]

    def _announce(self, address: Address, port: int, lines: list[str]) -> None:
        """Only once a page would load."""
        while True:
            probe = HTTPConnection(str(_reachable(address)), port, timeout=30)
            with contextlib.closing(probe), contextlib.suppress(OSError, HTTPException):
                probe.request("GET", "/healthz")
                probe.getresponse()
                break
            time.sleep(0.05)
        self.stdout.write("\n".join(lines))
        self.stdout.flush()


def _resolved(host: str) -> Address:
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refused(f"--host {host} names no address. Use one of this machine’s, such as 127.0.0.1.") from None
    return min((ipaddress.ip_address(entry[4][0]) for entry in found), key=lambda address: address.version)


def _reachable(address: Address) -> Address:
    if address.is_unspecified:
        return ipaddress.ip_address("127.0.0.1" if address.version == 4 else "::1")
    return address


def _free_port(address: Address, port: int) -> int:
    """Granian shares a port that another Granian holds, and two instances would then answer by turns."""
    if not 0 <= port <= 65535:
        raise Refused(f"--port must be from 0 to 65535, not {port}.")
    try:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        with socket.create_server((str(address), port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from None
        cause = os.strerror(error.errno or 0)
        raise Refused(f"Cannot listen on {address}, port {port}: {cause}. Check --host and --port.") from None


def _settle_url(address: Address, host: str, port: int) -> None:
    """Without SURVEYAPP_URL, links lead to where the server listens. Children and later commands are told."""
    if not environment.text("SURVEYAPP_URL"):
        name = str(_reachable(address)) if address.is_unspecified else host.strip("[]")
        settings.BASE_URL = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        os.environ["SURVEYAPP_URL"] = settings.BASE_URL
    with contextlib.suppress(OSError):  # on a full disk, people can still read
        Path(settings.DATA_DIR, environment.LAST_URL).write_text(settings.BASE_URL)
