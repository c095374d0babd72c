"""Against local servers that behave as Zoom's and Microsoft's pages describe."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from bench.speech import save, say
from disfl_stream import calls
from disfl_stream.acoustic.errors import InputError
from disfl_stream.acoustic.words import Word
from disfl_stream.calls import sending_to
from disfl_stream.formats.writer import Style
from disfl_stream.levels import LabelledWord, Level
from disfl_stream.models.labels import Label
from disfl_stream.room import Room
from disfl_stream.updates import Line, State, Status
from tests.support import PATIENCE_S, SENTENCE, assert_one_line_error, keys, run, wait_until

SECRET = "s3cr3tS1gnature"
ZOOM = f"/closedcaption?id=2006&ns=GZHkEA==&expire=86400&spparams=id%2Cns%2Cexpire&signature={SECRET}"
TEAMS = f"/cartcaption?meetingid=%7b%22tId%22%3a%2272f2%22%7d&token={SECRET}"
BOTH = pytest.mark.parametrize("path", [ZOOM, TEAMS], ids=["zoom", "teams"])
HANG, HANG_UP = "hang", "hang up"


@dataclass
class Post:
    target: str
    text: str

    @property
    def seq(self):
        return int(parse_qs(urlsplit(self.target).query)["seq"][0])


class Service(ThreadingHTTPServer):
    """`faults` answer the next posts in turn, and `fault` all those after them."""

    def __init__(self, path, faults, last_seq):
        super().__init__(("127.0.0.1", 0), Handler)
        self.path, self.url = path, f"http://127.0.0.1:{self.server_port}{path}"
        self.faults, self.fault, self.last_seq = list(faults), None, last_seq
        self.posts, self.shown = [], []
        self.released = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.path == ZOOM.replace("?", "/seq?") and self.server.last_seq is not None
        self.answer(200 if is_known else 405, str(self.server.last_seq))

    def do_POST(self):
        service = self.server
        post = Post(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode())
        fault = service.faults.pop(0) if service.faults else service.fault
        service.posts.append(post)
        if fault == HANG:
            service.released.wait(PATIENCE_S)
        elif fault != HANG_UP:
            self.answer(fault or self.show(post))

    def show(self, post):
        service = self.server
        if self.headers.get_content_type() != "text/plain":
            return 400
        if service.path == TEAMS:
            if post.target != TEAMS:
                return 401
        elif not post.target.startswith(ZOOM + "&") or "&seq=" not in post.target:
            return 403
        elif post.seq <= (service.last_seq or 0):
            return 200
        else:
            service.last_seq = post.seq
        service.shown.append(post.text.strip())
        return 200

    def answer(self, status, body=""):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(path, faults=(), last_seq=0):
    with Service(path, faults, last_seq) as service:
        threading.Thread(target=service.serve_forever, args=[0.01]).start()
        try:
            yield service
        finally:
            service.released.set()
            service.shutdown()


@contextmanager
def call(service, style=None, language="en"):
    room = Room()
    with sending_to(service.url, room, style or Style(), language):
        yield room


def line(origin, text, number=None, settled=None):
    """Finished, unless only its first `settled` words are. "um" is a filler."""
    words = tuple(
        LabelledWord(Word(word), Label.FILLER, 1.0, removed_from=Level.LIGHT)
        if word.strip(",") == "um"
        else LabelledWord(Word(word), Label.FLUENT, 1.0)
        for word in text.split()
    )
    number = next(origin.line_numbers) if number is None else number
    return Line(origin, number, 0, words, len(words) if settled is None else settled, settled is None)


def speak(room, speaker, *sentences):
    origin = room.join(speaker)
    room.publish([line(origin, sentence) for sentence in sentences])


@pytest.fixture(autouse=True)
def patient_sender(monkeypatch, caplog):
    """A busy machine must not look like a failing service. And whatever fails, the address stays secret."""
    for limit in ("REQUEST_TIMEOUT_S", "RETRY_FOR_S", "STALE_S", "LAST_WORDS_S"):
        monkeypatch.setattr(calls, limit, PATIENCE_S)
    caplog.set_level("DEBUG")
    yield
    assert not [
        record for record in caplog.get_records("call") if SECRET in record.getMessage() or record.exc_info
    ]


@BOTH
def test_clean_lines_arrive_in_order_with_a_name_at_each_change_of_speaker(path):
    with serving(path) as service, call(service) as room:
        speak(room, "Zoë", "We need, um, 3 cafés & a <b>.", "um", "That is all.")
        speak(room, "Call", "Agreed.")
    assert service.shown == ["Zoë: We need 3 cafés & a <b>.", "That is all.", "Call: Agreed."]


def test_the_level_and_the_choice_of_names_are_followed():
    with serving(TEAMS) as service, call(service, Style(Level.VERBATIM, with_speakers=False)) as room:
        speak(room, "Ann", "Well, um, yes.")
    assert service.shown == ["Well, um, yes."]


@BOTH
def test_a_long_line_is_broken_between_words(path):
    text = " ".join(f"word{number}" for number in range(64))
    with serving(path) as service, call(service) as room:
        speak(room, "A" * 100, text)
    assert " ".join(service.shown) == f"{'A' * 100}: {text}"
    assert max(map(len, service.shown)) <= 120


@BOTH
def test_settled_words_go_before_their_line_ends_and_pending_ones_never(path):
    with serving(path) as service, call(service) as room:
        origin = room.join(None)
        room.publish([line(origin, "We can meet on Monday know chews", number=0, settled=5)])
        wait_until(lambda: service.shown)
        room.publish([line(origin, "We can meet on Monday— no, Tuesday.", number=0)])
    assert service.shown == ["We can meet on", "Monday— no, Tuesday."]


@pytest.mark.parametrize(("language", "tag"), [("en", "en-US"), ("fr", "fr-FR")])
def test_zoom_numbers_go_on_from_an_earlier_run(language, tag):
    with serving(ZOOM, last_seq=41) as service, call(service, language=language) as room:
        speak(room, None, "One.", "Two.")
    assert service.posts == [
        Post(f"{ZOOM}&seq=42&lang={tag}", "One.\n"),
        Post(f"{ZOOM}&seq=43&lang={tag}", "Two.\n"),
    ]


def test_zoom_is_told_the_language_that_was_detected():
    with serving(ZOOM) as service, call(service) as room:
        origin = room.join(None)
        for language, text in (("en,fr", "Hello."), ("fr", "Bonjour.")):
            room.publish([Status(origin, State.LISTENING, language, "crf", None, 0.0), line(origin, text)])
            wait_until(lambda text=text: text in service.shown)
    assert service.posts == [
        Post(f"{ZOOM}&seq=1&lang=en-US", "Hello.\n"),
        Post(f"{ZOOM}&seq=2&lang=fr-FR", "Bonjour.\n"),
    ]


def test_zoom_numbers_start_at_one_if_it_does_not_say():
    with serving(ZOOM, last_seq=None) as service, call(service) as room:
        speak(room, None, "One.", "Two.")
    assert [post.seq for post in service.posts] == [1, 2]


def test_zoom_gets_every_failure_again_under_the_same_number(caplog):
    with serving(ZOOM, faults=[400, HANG_UP, 503]) as service, call(service) as room:
        speak(room, None, "One.", "Two.")
    assert [post.seq for post in service.posts] == [1, 1, 1, 1, 2]
    assert service.shown == ["One.", "Two."]
    assert not caplog.records


def test_zoom_gets_a_caption_again_after_a_timeout(monkeypatch):
    monkeypatch.setattr(calls, "REQUEST_TIMEOUT_S", 0.5)
    with serving(ZOOM, faults=[HANG]) as service, call(service) as room:
        speak(room, None, "One.")
    assert service.shown == ["One."]


@pytest.mark.parametrize(
    ("fault", "shown"),
    [(500, ["One.", "Two."]), (429, ["One.", "Two."]), (HANG_UP, ["Two."]), (400, ["Two."]), (302, ["Two."])],
)
def test_teams_gets_a_caption_again_only_if_that_can_help_and_cannot_double_it(fault, shown, caplog):
    with serving(TEAMS, faults=[fault]) as service, call(service) as room:
        speak(room, None, "One.", "Two.")
    assert service.shown == shown
    assert ("It missed 1." in caplog.text) == (len(shown) == 1)


@pytest.mark.parametrize(
    ("path", "fault", "cause"),
    [(ZOOM, 400, "has not started"), (TEAMS, 401, "has expired"), (TEAMS, 404, "have not started")],
    ids=["zoom-400", "teams-401", "teams-404"],
)
def test_a_failing_service_is_reported_once_and_so_is_its_return(path, fault, cause, caplog, monkeypatch):
    monkeypatch.setattr(calls, "RETRY_FOR_S", 0)
    with serving(path, faults=[fault] * 3) as service, call(service) as room:
        speak(room, "Ann", "One.", "Two.", "Three.", "Four.")
    assert service.shown == ["Ann: Four."]
    failure, recovery = caplog.messages
    assert cause in failure
    assert "It missed 3." in recovery


@BOTH
def test_a_service_that_cannot_be_reached_is_reported(path, caplog, monkeypatch):
    monkeypatch.setattr(calls, "RETRY_FOR_S", 0.2)
    with serving(path) as service:
        pass
    with call(service) as room:
        speak(room, None, "One.")
    assert "cannot be reached" in caplog.text
    assert "did not get the last captions" in caplog.text


def test_a_service_that_hangs_holds_up_neither_the_room_nor_the_exit(caplog, monkeypatch):
    monkeypatch.setattr(calls, "LAST_WORDS_S", 0.2)
    with serving(ZOOM, faults=[HANG]) as service:
        with call(service) as room:
            speak(room, None, "One.")
            wait_until(lambda: service.posts)
            speak(room, None, *["More."] * 1000)
        assert len(service.posts) == 1
        assert not room.followers
    assert "did not get the last captions" in caplog.text


def test_captions_that_have_waited_too_long_are_dropped(caplog, monkeypatch):
    with serving(TEAMS, faults=[HANG]) as service, call(service) as room:
        speak(room, None, "One.", "Two.", "Three.")
        wait_until(lambda: service.posts)
        monkeypatch.setattr(calls, "STALE_S", 0)
        service.released.set()
    assert [post.text for post in service.posts] == ["One."]
    assert "not reaching Teams" in caplog.text


@pytest.mark.parametrize(
    "url",
    [
        SECRET,
        f"https://meeting.invalid/j/123?pwd={SECRET}",
        f"http://meeting.invalid{ZOOM}",
        f"ftp://127.0.0.1{ZOOM}",
        f"https://127.0.0.1:{SECRET}{TEAMS}",
        f"https://[{SECRET}{TEAMS}",
        f"https://127.0.0.1{TEAMS} é",
        f"https://127.0.0.1/closedcaption?id={SECRET}",
    ],
)
def test_an_unusable_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as refusal, sending_to(url, Room(), Style(), "en"):
        pass
    assert SECRET not in str(refusal.value)


def test_the_command_explains_an_address_that_the_shell_has_cut():
    done = run("--demo", "--port", 0, "--send", "https://127.0.0.1/closedcaption?id=2006")
    assert_one_line_error(done, "Zoom", "quotes")


def test_the_command_sends_what_it_prints_to_both_services(tmp_path):
    clip = save(tmp_path / "clip.wav", say(SENTENCE))
    with serving(ZOOM) as zoom, serving(TEAMS) as teams:
        done = run(clip, "--realtime", "--send", zoom.url, "--send", teams.url)
    assert "budget" in keys(done.stdout)
    assert " ".join(zoom.shown).split() == " ".join(teams.shown).split() == done.stdout.split()
    assert SECRET not in done.stderr
