"""One story in a stock Firefox, which Playwright cannot drive."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.errors import JavascriptException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.cast import PASSWORD, outcome
from tests.review_page import FENCEPOST, give_pdf, stored

# Marionette's own profile turns off updates and telemetry. Without a resolver or a proxy, only loopback is left.
LOOPBACK_ONLY = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


class Tab:
    def __init__(self, driver):
        self.driver = driver

    @property
    def wait(self):
        """A new one each time, since its clock starts when it is made."""
        return Wait(self.driver, timeout=30, ignored_exceptions=JavascriptException)  # as when the page unloads

    def find(self, selector, text=""):
        """Waits for an element that holds this text."""

        script = "return [...document.querySelectorAll(arguments[0])].find((e) => e.innerText.includes(arguments[1]))"
        missing = f"No {selector} with “{text}”"
        return self.wait.until(lambda driver: driver.execute_script(script, [selector, text]), message=missing)

    def holds(self, expression):
        self.wait.until(lambda driver: driver.execute_script(f"return {expression}"), message=expression)

    def type(self, keys, *, holding=None):
        self.holds("document.readyState === 'complete'")
        keyboard = self.driver.actions.sequence("key", "keyboard")
        if holding:
            keyboard.key_down(holding).send_keys(keys).key_up(holding).perform()
        else:
            keyboard.send_keys(keys).perform()

    def triple_click(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.click(element).click().click().perform()


@pytest.fixture
def firefox(live_server, tmp_path, monkeypatch):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if executable is None:
        pytest.skip("Firefox is not on PATH")
    monkeypatch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"prefs": LOOPBACK_ONLY, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "firefox.log")}
    driver = Marionette("127.0.0.1", port, bin=executable, headless=True, **options)
    try:
        driver.start_session()
        driver.set_window_rect(width=1440, height=900)
        yield Tab(driver)
    finally:
        driver.cleanup()


def test_from_reviewing_to_reconciling(firefox, live_server, gate, first, second, paper):
    give_pdf(first, paper)
    second.submit(paper)
    firefox.driver.navigate(live_server.url + first.url("next-review"))
    firefox.find("[name=login]").send_keys(first.user.email)
    firefox.find("[name=password]").send_keys(PASSWORD + Keys.ENTER)

    firefox.triple_click(firefox.find(".pdf-text span", "representative"))
    firefox.type("e")
    firefox.find(".is-current .when label.flawed").click()
    firefox.type(Keys.ARROW_DOWN)
    scrolled = firefox.find("[data-scroller]").get_property("scrollTop")
    firefox.type(" ")
    firefox.holds(f"document.querySelector('[data-scroller]').scrollTop > {scrolled}")
    firefox.type(f"jnOne run only{Keys.ESCAPE}21")
    firefox.find("#save-status", "Saved")
    assert stored(first, paper) == {"A1": "flawed", "B4": "flawed", "F1": "correct"}
    assert stored(first, paper, "evidence")["A1"] == FENCEPOST.flaws[0].evidence
    firefox.type(Keys.ENTER, holding=Keys.CONTROL)

    firefox.find("a", "compare them").click()
    firefox.find("[data-code=B4]", "One run only")
    firefox.find("mark.quoted")
    gate.latency = 0.6
    firefox.type("21")
    firefox.find("[data-code=B4]", "You proposed")
    second.accept(paper, "A1")
    second.propose(paper, "B4", "flawed")
    firefox.find("[data-code=B4] button", "Accept Flawed")
    firefox.type("a")
    firefox.find("#status", "No dispute is left")
    assert [outcome(paper, code).final_label for code in ("A1", "B4")] == ["flawed", "flawed"]
