"""Speaking from Chromium, whose fake microphone plays speech to the real recogniser."""

import ssl

import numpy as np
import pytest
from playwright.sync_api import expect

from bench.speech import save, say, silence
from disfl_stream.server.access import Access, Role
from disfl_stream.server.rooms import Limits
from tests.browser import (
    NETWORK_NAME,
    SPEECH,
    Relay,
    chromium,
    expect_the_speech_once,
    start_speaking,
    visit,
    wait_for_settled,
)
from tests.support import certificate, server, socket_to


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    samples = np.concatenate([silence(1.0), say(SPEECH), silence(0.5)])
    with chromium(microphone=save(tmp_path_factory.mktemp("speech") / "speech.wav", samples)) as opened:
        yield opened


@pytest.fixture(autouse=True)
def nothing_is_late(monkeypatch):
    """A busy machine would skip audio, which is not what these tests are about."""
    monkeypatch.setattr("disfl_stream.sources.MOST_LAG_S", float("inf"))


def test_the_microphone_is_captioned_under_its_name_until_it_is_stopped(browser):
    with server() as running, visit(browser, running.port) as page:
        start_speaking(page, "Zoë & <Ann>")
        expect(page.locator("#state")).to_have_text("Listening")
        wait_for_settled(page, "budget")
        expect(page.locator(".speaker")).to_have_text("Zoë & <Ann>")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#state")).to_have_text("Waiting")


def test_tls_gives_the_microphone_to_a_page_on_another_machine(browser, tmp_path):
    tls, access = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Access(b"secret")
    tls.load_cert_chain(*certificate(tmp_path))
    link = f"?token={access.token('main', Role.SPEAK)}"
    with (
        server(tls=tls, access=access) as running,
        visit(browser, running.port, link, NETWORK_NAME, "https", ignore_https_errors=True) as page,
    ):
        start_speaking(page, "Ann")
        wait_for_settled(page, "budget")


def test_speech_during_a_dropped_connection_is_captioned_once(browser):
    with server() as running, Relay(running.port) as relay, visit(browser, relay.port) as page:
        start_speaking(page, "Ann")
        wait_for_settled(page, "send")
        relay.cut()
        expect(page.locator("#microphone")).to_contain_text("Not connected")
        relay.target = running.port
        expect_the_speech_once(page)


def test_speech_that_a_dead_server_had_not_settled_goes_to_the_next(browser):
    with (
        server() as first,
        server() as second,
        Relay(first.port) as relay,
        visit(browser, relay.port) as page,
    ):
        start_speaking(page, "Ann")
        wait_for_settled(page, "send")
        relay.cut()
        expect(page.locator("#state")).to_have_text("Disconnected")
        relay.target = second.port
        expect_the_speech_once(page)
        expect(page.locator(".note")).to_have_text("Captions restarted")


def test_a_full_server_says_so_and_the_page_waits_its_turn(browser):
    with server(limits=Limits(sources=1)) as running, visit(browser, running.port) as page:
        with socket_to(running, "/rooms/other/words") as other:
            other.recv()
            start_speaking(page, "Ann")
            expect(page.get_by_role("alert")).to_contain_text("its limit")
        expect(page.locator("#microphone")).to_contain_text("Sending")
        expect(page.get_by_role("alert")).to_have_text("")
