import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from playwright.sync_api import expect, sync_playwright

# Playwright's event loop makes Django take the tests' own queries for asynchronous ones.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
expect.set_options(timeout=20_000)

ALSO_ON_A_SLOW_LINK = (
    "test_classifying",
    "test_reading",
    "test_saving",
    "test_reconciling",
    "test_accounts",
    "test_connections",
)
TIMELESS = (  # nothing in these races with the server
    "test_the_page_is_accessible",
    "test_the_page_is_a_plain_form_without_javascript",
    "test_tab_passes_through_every_row_and_out",
    "test_the_guidance_can_be_shortened_for_good",
    "test_the_keys_are_listed_and_can_be_turned_off",
    "test_the_list_of_keys_opens_at_its_top",
    "test_matching_ignores_how_a_pdf_spells",
    "test_the_split_is_resizable_and_remembered",
)


def pytest_generate_tests(metafunc):
    """The stories in those modules run twice, unless latency cannot bear on them."""
    is_timeless = metafunc.definition.name in TIMELESS or "start_server" in metafunc.fixturenames
    if metafunc.definition.path.stem in ALSO_ON_A_SLOW_LINK and not is_timeless:
        metafunc.parametrize("latency", [0, 0.3], ids=[pytest.HIDDEN_PARAM, "slow_link"])


@pytest.fixture
def latency():
    return 0


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("Chromium is not on PATH; install it or set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


def keys_wait_for_scripts(page):
    """A test can press a key between a page's text and its scripts, which no person is quick enough for."""

    def after_load(send):
        return lambda *args, **options: (page.wait_for_load_state(), send(*args, **options))

    keyboard = page.keyboard
    keyboard.press, keyboard.type = after_load(keyboard.press), after_load(keyboard.type)


@pytest.fixture
def open_as(browser, live_server, gate, latency):
    """`open_as(person, path)` gives a page in that person's own browser. A script error or a blocked style fails."""
    contexts, errors = [], []
    gate.latency = latency

    def open_page(person=None, path=None, **options):
        context = browser.new_context(
            **{"base_url": live_server.url, "viewport": {"width": 1440, "height": 900}, **options}
        )
        contexts.append(context)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        if person:
            context.add_cookies(
                [{"name": "sessionid", "value": person.client.session.session_key, "url": live_server.url}]
            )
        page = context.new_page()
        keys_wait_for_scripts(page)
        if path:
            page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def start_server(transactional_db):
    """Starts a server process on the tests' database, always on the same port.

    Unlike `live_server` it can be killed, and it serves static files as the product does.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    program = (
        "import sys; from django.conf import settings; from django.core import management;"
        "settings.DATABASES['default']['NAME'] = sys.argv.pop(); management.execute_from_command_line()"
    )
    command = [sys.executable, "-c", program, "runserver", "--noreload", "--nostatic", "--skip-checks", str(address[1])]
    command.append(connection.settings_dict["NAME"])
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "surveyapp.settings"}
    servers = []

    def start():
        servers.append(server := subprocess.Popen(command, env=environment))
        server.url = f"http://localhost:{address[1]}"
        for _ in range(600):
            with socket.socket() as client:
                if client.connect_ex(address) == 0 or server.poll() is not None:
                    break
            time.sleep(0.1)
        return server

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def violations():
    """`violations(page)` lists what axe finds serious or critical, in light and in dark."""

    def find(page):
        found = []
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            for rule in Axe().run(page).response["violations"]:
                if rule["impact"] in ("serious", "critical"):
                    found += [f"{page.url} {scheme} {rule['id']}: {node['html'][:200]}" for node in rule["nodes"]]
        return found

    return find
