"""The page in Chromium."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from bench.speech import save, say
from disfl_stream.acoustic.words import Word
from disfl_stream.levels import LabelledWord
from disfl_stream.models.labels import Label
from disfl_stream.server.access import Access, Role
from disfl_stream.settling import Revision
from disfl_stream.updates import End, Gap, Line, State, Status, Words
from tests.browser import NETWORK_NAME, Relay, chromium, settled_text, start_speaking, visit
from tests.support import SENTENCE, server, socket_to, speak_words, timed, wait_until

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
AT_END = "() => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop < 2"
TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser():
    with chromium(flags=["--auto-select-tab-capture-source-by-title=Meeting"]) as opened:
        yield opened


@pytest.fixture(scope="module")
def running():
    with server() as started:
        yield started


@pytest.fixture
def room():
    return uuid4().hex


@pytest.fixture
def page(browser, running, room):
    with visit(browser, running.port, f"?room={room}", **PHONE) as opened:
        expect_state(opened, "Waiting")
        yield opened


class Speaker:
    """Puts exact lines in a room that has a viewer, whatever a tagger would make of them."""

    def __init__(self, running, room, name):
        self.room = wait_until(lambda: running.rooms.by_name.get(room))
        self.origin = self.room.join(name)
        self._number, self._first = None, 0

    def __enter__(self):
        self.report(State.LISTENING)
        return self

    def __exit__(self, *_):
        self.room.publish([End(self.origin)])

    def report(self, state, lag_s=0.0):
        self.room.publish([Status(self.origin, state, "en", "crf", None, lag_s)])

    def say(self, *lines):
        """A line with a `|` stays open, and the words after it are pending."""
        for line in map(self._line, lines):
            revision = Revision(line.first, line.first + line.settled, line.words)
            self.room.publish([Words(self.origin, revision), line])

    def _line(self, text):
        settled, is_open, pending = text.partition("|")
        timed_words = timed(f"{settled} {pending}", start=0.3 * self._first)
        words = tuple(LabelledWord(Word(**word), Label.FLUENT, 1.0) for word in timed_words)
        number = next(self.origin.line_numbers) if self._number is None else self._number
        line = Line(self.origin, number, self._first, words, len(settled.split()), not is_open)
        self._number, self._first = (number, self._first) if is_open else (None, self._first + len(words))
        return line


def expect_state(page, label):
    expect(page.locator("#state")).to_have_text(label)


def expect_paragraphs(page, *texts):
    expect(page.locator("#captions p")).to_have_text(list(texts))


def numbered(count):
    return [f"This is sentence number {number} of the meeting." for number in range(count)]


def download(page, label):
    if not page.get_by_role("button", name=label, exact=True).is_visible():
        page.get_by_text("Save", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return Path(started.value.path()).read_text(encoding="utf-8")


@contextmanager
def other_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        try:
            yield site.server_port
        finally:
            site.shutdown()


@pytest.mark.parametrize(
    ("path", "status"),
    [("/", 200), ("/viewer/main.js", 200), ("/viewer/none.js", 404), ("/viewer/..%2Fpage.py", 404)],
)
def test_only_the_pages_own_files_are_served_and_they_may_load_nothing_else(running, path, status):
    connection = HTTPConnection("127.0.0.1", running.port)
    connection.request("GET", path)
    with connection.getresponse() as response:
        assert response.status == status
        assert ("default-src 'none'" in response.getheader("Content-Security-Policy", "")) == (status == 200)


def test_a_late_joiner_reads_from_the_start_and_then_live(browser, running, room):
    speak_words(running, room, "Um, good morning. We can start.", "speaker=Ann")
    with socket_to(running, f"/rooms/{room}/words?speaker=Bob") as bob:
        bob.send(json.dumps({"type": "words", "words": timed("The budget is"), "committed": 0}))
        with visit(browser, running.port, f"?room={room}") as page:
            expect_paragraphs(page, "AnnGood morning. We can start.", "BobThe budget is")
            bob.send(json.dumps({"type": "words", "words": timed("The budget is ready.")}))
            expect_paragraphs(page, "AnnGood morning. We can start.", "BobThe budget is ready.")


def test_markup_in_a_name_or_a_caption_is_text(page, running, room):
    name, text = (
        "<script>window.ran=1</script>",
        "Type <script>window.ran=1</script> or <img/src=x> &amp; go.",
    )
    with Speaker(running, room, name) as speaker, Speaker(running, room, "Ann"):
        speaker.say(text)
        speaker.report(State.PAUSED)
        expect(page.locator("#detail")).to_have_text(f"{name}: paused")
        expect(page.locator("#announcer")).to_have_text(f"{name}: {text}")
        expect_paragraphs(page, name + text)
        page.keyboard.press("r")
        speaker.say("<b>Struck</b> view.")
        expect_paragraphs(page, f"{name}{text} <b>Struck</b> view.")
    assert page.locator("body :is(script, img, b)").count() == 0
    assert page.evaluate("window.ran") is None


def test_settled_words_stay_where_they_are_and_pending_ones_are_dim(page, running, room):
    def place_of(word):
        page.wait_for_function(AT_END)
        return page.evaluate(
            """(word) => {
              const spans = [...document.querySelectorAll(".settled, .pending")];
              const node = spans.map((span) => span.firstChild).findLast((node) => node?.data.includes(word));
              const range = new Range();
              range.setStart(node, node.data.indexOf(word));
              range.setEnd(node, node.data.indexOf(word) + word.length);
              const { x, y } = range.getBoundingClientRect();
              return [x, y];
            }""",
            word,
        )

    with Speaker(running, room, "Ann") as speaker:
        pending, settled = page.locator(".pending").last, page.locator(".settled").last
        speaker.say(*numbered(12), "We start today|Then a long guess that fills several more rows of a phone")
        expect(pending).to_contain_text("phone")
        colours = {span.evaluate("(span) => getComputedStyle(span).color") for span in (pending, settled)}
        assert len(colours) == 2
        today, then = place_of("today"), place_of("Then")
        speaker.say("We start today|Then")
        expect(pending).to_have_text("Then")
        assert place_of("today") == pytest.approx(today, abs=1)
        speaker.say("We start today", "Then|we")
        expect(settled).to_have_text("Then")
        assert place_of("today") + place_of("Then") == pytest.approx(today + then, abs=1)


def test_a_guess_that_comes_to_nothing_leaves_no_name_behind(page, running, room):
    with Speaker(running, room, "Ann") as ann, Speaker(running, room, "Bob") as bob:
        ann.say("One.")
        bob.say("|Hm")
        expect_paragraphs(page, "AnnOne.", "BobHm")
        bob.say("")
        ann.say("Two.")
        expect_paragraphs(page, "AnnOne. Two.")


def test_each_state_is_told_apart(page, running, room):
    with Speaker(running, room, "Room") as speaker:
        expect_state(page, "Listening")
        for state, label in [
            (State.NO_SOUND, "No sound"),
            (State.PAUSED, "Paused"),
            (State.BEHIND, "Behind"),
        ]:
            speaker.report(state, lag_s=3.2)
            expect_state(page, label)
        expect(page.locator("#detail")).to_have_text("by 3 s")
        with Speaker(running, room, "Call"):
            speaker.report(State.NO_SOUND)
            expect(page.locator("#status")).to_have_text("Listening Room: no sound")
    expect_state(page, "Waiting")


def test_a_screen_reader_hears_settled_text_once(page, running, room):
    with Speaker(running, room, "Ann") as speaker:
        speaker.say("We start|tomato")
        expect(page.locator(".pending")).to_have_text("tomato")
        heard = page.locator("body").aria_snapshot()
        assert "We start" in heard
        assert "tomato" not in heard
        speaker.say("We start tomorrow.")
        expect(page.get_by_role("log")).to_have_text("Ann: We start tomorrow.")
        page.keyboard.press("l")
        speaker.say("At nine.")
        expect(page.get_by_role("log").locator("p")).to_have_text(["Ann: We start tomorrow.", "At nine."])


def test_the_level_and_the_struck_view_apply_to_the_whole_meeting(page, running, room):
    speak_words(running, room, "Um.", "speaker=Bob")
    speak_words(running, room, "I I think we need, uh, three.", "speaker=Ann")
    expect_paragraphs(page, "AnnI think we need three.")
    page.get_by_text("Display").click()
    expect(page.get_by_label("Standard")).to_be_checked()
    page.get_by_label("Verbatim").check()
    expect_paragraphs(page, "BobUm.", "AnnI I think we need, uh, three.")
    page.get_by_label("Standard").check()
    expect_paragraphs(page, "AnnI think we need three.")
    page.get_by_label("Show what was removed").check()
    expect(page.locator("#captions del.filler")).to_have_text(["Um.", "uh,"])
    expect(page.locator("#captions del.reparandum")).to_have_text("I")
    colours = page.locator("#captions del").evaluate_all(
        "(all) => all.map((del) => getComputedStyle(del).color)"
    )
    assert len(set(colours)) == 2
    assert download(page, "Text") == "Ann: I think we need three.\n"


def test_a_line_that_ends_while_the_struck_view_is_off_is_whole_when_it_is_on_again(page, running, room):
    with Speaker(running, room, None) as speaker:
        page.keyboard.press("r")
        speaker.say("We start|to")
        expect_paragraphs(page, "We start to")
        page.keyboard.press("r")
        speaker.say("We start at nine.")
        expect_paragraphs(page, "We start at nine.")
        page.keyboard.press("r")
        speaker.say("Sharp.")
        expect_paragraphs(page, "We start at nine. Sharp.")


def test_the_keyboard_sets_the_look_which_is_remembered(page, running, room):
    def look():
        size = page.evaluate("parseFloat(getComputedStyle(scroller).fontSize)")
        return size, page.evaluate("getComputedStyle(document.body).backgroundColor")

    speak_words(running, room, f"{SENTENCE} {'x' * 100}")
    size, background = look()
    for key in "++++++c":
        page.keyboard.press(key)
    chosen = look()
    assert chosen[0] > 2 * size
    assert chosen[1] != background
    page.reload()
    expect(page.locator("#captions")).to_contain_text("xxx")
    assert look() == chosen
    assert page.evaluate("[scroller, bar].every((box) => box.scrollWidth <= box.clientWidth)")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("Carl")
    assert look() == chosen
    page.keyboard.press("Escape")
    expect(page.locator("details[open]")).to_have_count(0)


def test_scrolling_back_through_ninety_minutes_is_not_pulled_down(page, running, room):
    def top_of(text):
        return page.locator("#captions").get_by_text(text).bounding_box()["y"]

    with Speaker(running, room, "Ann") as speaker:
        speaker.say(*numbered(1800))
        page.reload()
        expect(page.locator(".line")).to_have_count(1800)
        page.wait_for_function(AT_END)
        page.evaluate("document.querySelectorAll('.line')[900].scrollIntoView()")
        expect(page.get_by_text("Back to live")).to_be_visible()
        top = top_of("number 900 ")
        page.evaluate(
            """new MutationObserver((changes) => (window.touched = (window.touched ?? 0) + changes.length))
                 .observe(captions, { childList: true, subtree: true })"""
        )
        speaker.say("One more.")
        expect(page.locator(".line")).to_have_count(1801)
        page.evaluate(TWO_FRAMES)
        assert top_of("number 900 ") == top
        assert page.evaluate("touched") < 10  # A new line costs the same however many came before.
        page.keyboard.press("+")
        assert top_of("number 900 ") == pytest.approx(top, abs=60)
        page.get_by_text("Back to live").click()
        speaker.say("And the last.")
        expect(page.locator("#captions").get_by_text("And the last.")).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("Back to live")).to_be_hidden()
        assert "number 900 " not in page.get_by_role("log").text_content()


def test_a_dropped_connection_loses_and_doubles_nothing(browser, running, room):
    with Relay(running.port) as relay, visit(browser, relay.port, f"?room={room}") as page:
        expect_state(page, "Waiting")
        with Speaker(running, room, "Ann") as ann, Speaker(running, room, "Bob") as bob:
            ann.say("One.", "Two|and")
            bob.say("Three.")
            bob.room.publish([Gap(bob.origin, 5.0, 8.0, "The machine could not keep up.")])
            expect_paragraphs(page, "AnnOne. Two and", "BobThree.", "3 s not captioned")
            relay.cut()
            expect_state(page, "Disconnected")
            ann.say("Two and a half.", "Four.")
            relay.target = running.port
            expect_state(page, "Listening")
            ann.say("Five.")
            expect_paragraphs(
                page, "AnnOne. Two and a half.", "BobThree.", "3 s not captioned", "AnnFour. Five."
            )


def test_a_network_that_goes_silent_is_noticed(browser, running, room):
    with Relay(running.port) as relay, visit(browser, relay.port, f"?room={room}") as page:

        def is_shown_a_second_later(selector, text):
            page.clock.run_for(1000)
            return text in page.locator(selector).text_content()

        page.clock.install()
        page.reload()
        expect_state(page, "Waiting")
        relay.is_frozen = True
        speak_words(running, room, SENTENCE)
        wait_until(lambda: is_shown_a_second_later("#state", "Disconnected"))
        assert settled_text(page) == ""
        relay.is_frozen = False
        wait_until(lambda: is_shown_a_second_later("#captions", SENTENCE))


def test_lines_outlast_a_restart_of_the_server_and_can_be_saved_without_it(browser):
    with Relay(None) as relay, server() as first:
        relay.target = first.port
        speak_words(first, "main", "Um, before the restart.", "speaker=Ann")
        with visit(browser, relay.port) as page:
            with Speaker(first, "main", "Bob") as bob:
                bob.say("Cut off|in the")
                expect(page.locator(".pending").last).to_have_text("in the")
                relay.cut()
            expect_state(page, "Disconnected")
            with server() as second:
                speak_words(second, "main", "Um, after it.", "speaker=Ann")
                relay.target = second.port
                before = "AnnBefore the restart.", "BobCut off", "Captions restarted"
                expect_paragraphs(page, *before, "AnnAfter it.")
                page.get_by_text("Display").click()
                page.get_by_label("Verbatim").check()
                expect_paragraphs(page, *before, "AnnUm, after it.")
                assert download(page, "WebVTT").startswith("WEBVTT")
                assert "Ann: Um, after it." in download(page, "SRT")
            expect_state(page, "Disconnected")
            assert download(page, "Text") == (
                "Ann: Before the restart.\n\nBob: Cut off\n\n[Captions restarted]\n\nAnn: Um, after it.\n"
            )
            page.get_by_role("button", name="SRT").click()
            expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_a_shared_link_reads_on_a_phone_and_a_wrong_one_says_why(browser):
    access = Access(b"secret")
    with server(access=access) as shared:
        speak_words(shared, "main", SENTENCE, f"token={access.token('main', Role.SPEAK)}")
        link = f"?token={access.token('main', Role.VIEW)}"
        with visit(browser, shared.port, link, NETWORK_NAME, **PHONE) as page:
            expect_paragraphs(page, SENTENCE)
            assert SENTENCE.split()[0] in download(page, "WebVTT")
            # Plain HTTP has no wake lock and no microphone.
            page.wait_for_function("() => document.querySelector('video').currentTime > 0")
            expect(page.locator("#microphone")).to_contain_text("only over HTTPS")
        with visit(browser, shared.port, link) as page:
            page.get_by_text("Speak", exact=True).click()
            page.locator("#microphone button").click()
            expect(page.locator("#microphone")).to_contain_text("but not speak")
        with visit(browser, shared.port, "?token=wrong") as page:
            expect(page.get_by_role("alert")).to_contain_text("needs its token")
            expect_state(page, "Disconnected")
            assert settled_text(page) == ""


def test_a_tab_is_captioned_until_it_is_closed(browser, running, room, tmp_path):
    save(tmp_path / "speech.wav", say(SENTENCE))
    (tmp_path / "index.html").write_text('<title>Meeting</title><audio src="speech.wav" loop></audio>')
    with other_site(tmp_path) as port, visit(browser, running.port, f"?room={room}") as page:
        meeting = page.context.new_page()
        meeting.goto(f"http://127.0.0.1:{port}/")
        page.bring_to_front()
        start_speaking(page, "Remote", "tab")
        expect(page.locator("#tab")).to_contain_text("Sending")
        meeting.evaluate("document.querySelector('audio').play()")
        expect(page.locator("#captions")).to_contain_text("budget")
        expect(page.locator(".speaker").first).to_have_text("Remote")
        meeting.close()
        expect(page.get_by_role("alert")).to_contain_text("no longer captioned")
        expect_state(page, "Waiting")


def test_the_page_asks_for_the_screen_to_stay_on(page):
    page.add_init_script(
        """const request = WakeLock.prototype.request;
           WakeLock.prototype.request = function (kind) {
             window.lock = kind;
             return request.call(this, kind);
           };"""
    )
    page.reload()
    expect_state(page, "Waiting")
    assert page.evaluate("window.lock") == "screen"


def test_the_overlay_is_two_rows_on_nothing(browser, running, room):
    speak_words(running, room, " ".join([*numbered(6), SENTENCE]), "speaker=Ann")
    with visit(browser, running.port, f"?room={room}&overlay=1") as page:
        expect(page.locator(".line").last).to_contain_text("Friday")
        expect(page.locator(".line").last).to_be_in_viewport()
        expect(page.locator(".line").first).not_to_be_in_viewport()
        expect(page.locator("#bar")).to_be_hidden()
        for selector in ("html", "body", "#scroller"):
            expect(page.locator(selector)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        rows = page.evaluate("scroller.clientHeight / parseFloat(getComputedStyle(scroller).lineHeight)")
        assert rows == pytest.approx(2, abs=0.05)


def test_the_example_subscriber_runs_on_another_local_port(browser, running):
    query = f"subscriber.html?server=127.0.0.1:{running.port}"
    with other_site(EXAMPLES) as port, visit(browser, port, query) as page:
        speak_words(running, "main", "Um, we need <b>three</b> chairs. That is all.")
        expect(page.locator("p")).to_have_text(["We need <b>three</b> chairs.", "That is all."])


def test_webvtt_loads_in_a_track(browser, running, room, tmp_path):
    first, second = "Is 3 < 4 & <b>bold</b> --> true?", " ".join(numbered(3))
    speak_words(running, room, first, "speaker=Zo%C3%AB%20%3CZ%3E")
    speak_words(running, room, second, "speaker=Bob")
    source = f"http://127.0.0.1:{running.port}/rooms/{room}/transcript.vtt?level=verbatim"
    (tmp_path / "index.html").write_text(f'<video crossorigin><track default src="{source}"></video>')
    with other_site(tmp_path) as port, visit(browser, port) as page:
        page.wait_for_function("() => document.querySelector('track').readyState >= HTMLTrackElement.LOADED")
        cues = page.evaluate(
            """[...document.querySelector("track").track.cues].map((cue) => ({
                 length: cue.endTime - cue.startTime,
                 speaker: cue.getCueAsHTML().firstChild.title,
                 text: cue.getCueAsHTML().textContent,
               }))"""
        )
    assert " ".join(cue["text"] for cue in cues).split() == f"{first} {second}".split()
    assert [cues[0]["speaker"], cues[-1]["speaker"]] == ["Zoë <Z>", "Bob"]
    assert all(cue["length"] > 0 for cue in cues)
