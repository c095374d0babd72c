import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_stream.acoustic.words import Word
from disfl_stream.levels import Level
from disfl_stream.mending import mend
from disfl_stream.models.labels import Kind, Label, Tag
from disfl_stream.models.loading import load_tagger
from disfl_stream.settling import DEADLINE_S, Settler
from disfl_stream.text import clean

WORD_S = 0.3


class Stream:
    """Words said one at a time. It checks at every step that what has settled stays as it is."""

    def __init__(self, tagger):
        self.settler = Settler(tagger)
        self.words, self.settled, self.now = [], 0, 0.0

    def say(self, text, drafts=0):
        for word in text.split():
            self.now += WORD_S
            count = len(self.words)
            heard = [Word(word, self.now - WORD_S, self.now)]
            self.settler.revise(count, heard, max(count + 1 - drafts, self.settled))
            self.apply(self.settler.settle(self.now))
        return self

    def wait(self, seconds):
        self.settler.revise(len(self.words), [], len(self.words))
        for _ in range(round(seconds / 0.25)):
            self.now += 0.25
            self.apply(self.settler.settle(self.now))
        return self

    def finish(self, level=Level.STANDARD):
        self.apply(self.settler.settle(None))
        assert self.settled == len(self.words)
        return " ".join(map(str, mend(self.words, level)))

    def apply(self, revision):
        if revision is not None:
            assert self.settled - 1 <= revision.start <= len(self.words)
            assert revision.settled >= self.settled
            before = self.decisions()
            self.words[revision.start :] = revision.words
            assert self.decisions() == before
            self.settled = revision.settled

    def decisions(self):
        return [
            (entry.word.key, entry.label, entry.span, entry.removed_from)
            for entry in self.words[: self.settled]
        ]


class Scripted:
    """Finds all fluent, until the window holds the whole of a script such as "Mark/r sorry/e Maria/p"."""

    def __init__(self, script="", p=1.0, safe=True):
        labels = {"r": Label.REPARANDUM, "e": Label.EDIT, "p": Label.REPAIR, "f": Label.FILLER}
        self.keys = [part.split("/")[0].lower() for part in script.split()]
        self.labels = [labels[part[-1]] for part in script.split()]
        self.fluent = Tag(Label.FLUENT, p, safe=safe)
        self.longest_window = 0
        self.language = "en"

    def tag(self, words, silence=None):
        self.longest_window = max(self.longest_window, len(words))
        tags, keys = [self.fluent] * len(words), [word.key for word in words]
        for start in range(len(keys)):
            if keys[start : start + len(self.keys)] == self.keys:
                tags[start : start + len(self.keys)] = [
                    Tag(label, 1.0, safe=True)
                    if label is Label.FILLER
                    else Tag(label, 1.0, Kind.CORRECTION, start, True)
                    for label in self.labels
                ]
        return tags


def test_a_safe_word_settles_as_soon_as_it_is_committed():
    stream = Stream(Scripted()).say("one two three", drafts=1)
    assert (stream.settled, len(stream.words)) == (2, 3)


def test_an_unsafe_word_settles_at_the_deadline():
    stream = Stream(Scripted(safe=False)).say("hello")
    assert stream.wait(DEADLINE_S - 0.3).settled == 0
    assert stream.wait(0.5).settled == 1


def test_a_word_that_is_likely_to_be_taken_back_waits_longer():
    stream = Stream(Scripted("Mark/r sorry/e Maria/p", p=0.2, safe=False))
    assert stream.say("Mark, sorry,").wait(DEADLINE_S + 1).say("Maria").finish() == "Maria"
    assert stream.say("Mark, sorry,").wait(3 * DEADLINE_S).settled == 5


def test_a_doubtful_word_waits_no_longer_once_the_speaker_has_gone_on():
    tagger = Scripted(safe=False)
    tagger.tag = lambda words, silence: [
        Tag(Label.FLUENT, 0.2 if word.key == "stop" else 1.0) for word in words
    ]
    assert Stream(tagger).say("stop and go").wait(DEADLINE_S + 0.2).settled == 3


def test_a_removal_does_not_settle_on_the_strength_of_a_draft():
    stream = Stream(Scripted("to/r Mark/r to/p", safe=False)).say("to Mark to", drafts=1)
    assert stream.settled == 0
    assert stream.words[0].removed_from is Level.STANDARD
    stream.settler.revise(2, [Word("too", 0.6, 0.9)], 3)
    assert stream.finish() == "to Mark too"


@pytest.mark.parametrize(
    ("script", "text", "expected"),
    [
        ("Monday/r no/e Tuesday/p", "on Monday, no, Tuesday", "on Monday, no, Tuesday"),
        ("fifteen/r fifty/p", "pay fifteen fifty", "pay fifteen— fifty"),
        ("fifteen/r uh/f fifty/p", "pay fifteen, uh, fifty", "pay fifteen, uh, fifty"),
    ],
)
def test_a_correction_that_comes_too_late_is_kept_whole(script, text, expected):
    assert Stream(Scripted(script)).say(text).finish(Level.VERBATIM) == expected


def test_a_dash_marks_the_break_after_a_reparandum_that_had_settled():
    tagger = Scripted("Monday/r no/e Tuesday/p")
    stream = Stream(tagger).say("on Monday,")
    assert stream.say("no, Tuesday", drafts=2).finish() == "on Monday— no, Tuesday"


def test_the_dash_goes_again_if_the_draft_behind_it_does():
    stream = Stream(Scripted("fifteen/r fifty/p")).say("pay fifteen").say("fifty", drafts=1)
    assert stream.words[1].word.text == "fifteen—"
    stream.settler.revise(2, [Word("swiftly", 0.6, 0.9)], 3)
    assert stream.finish() == "pay fifteen swiftly"


def test_when_only_the_start_of_a_reparandum_has_settled_its_copy_goes_instead():
    stream = Stream(Scripted("to/r Mark/r sorry/e to/p Maria/p")).say("send it to")
    assert stream.say("Mark, sorry, to Maria", drafts=4).finish() == "send it to Maria"


@pytest.mark.parametrize("first", ["I think,", "I think."])
def test_a_settled_copy_takes_the_punctuation_of_the_one_that_goes(first):
    stream = Stream(Scripted("I/r think/r I/p think/p")).say(first)
    assert stream.say("I think we should.", drafts=4).finish() == "I think we should."


def test_the_last_settled_word_may_change_its_punctuation():
    stream = Stream(Scripted()).say("we agree.")
    stream.settler.revise(1, [Word("agree,", 0.3, 0.6), Word("mostly", 1, 1.3)], 3)
    assert stream.finish() == "we agree, mostly"


def test_nothing_is_sent_when_nothing_has_changed():
    stream = Stream(Scripted(safe=False)).say("hello")
    assert stream.settler.settle(stream.now + 0.1) is None


def test_the_window_does_not_grow_even_if_time_stands_still():
    tagger = Scripted(safe=False)
    settler = Settler(tagger)
    for index in range(500):
        settler.revise(index, [Word("word")], index + 1)
        settler.settle(0.0)
    assert tagger.longest_window < 50


@pytest.mark.parametrize("drafts", [0, 2])
@pytest.mark.parametrize(
    "text",
    [
        "call five five five one two one two",
        "very very slow",
        "she had had enough",
        "I I I think",
        "the spell the spelling checker",
        "on Monday, I mean Tuesday",
        "um so I I think it's, you know, fine",
        "Um, we need, uh, 3 iPhones.",
        "Uh.",
        "Send it to Mark, sorry, to Maria.",
    ],
)
def test_live_and_whole_text_are_cleaned_alike(text, drafts):
    stream = Stream(load_tagger("span-gcn")).say(text, drafts)
    assert [stream.finish(level) for level in Level] == [clean(text, level) for level in Level]


def test_removed_words_keep_their_labels_and_times():
    stream = Stream(load_tagger("span-gcn")).say("on Monday, I mean Tuesday", drafts=2)
    stream.finish()
    assert [entry.label for entry in stream.words] == ["fluent", "reparandum", "edit", "edit", "repair"]
    assert [entry.word.end for entry in stream.words] == pytest.approx([0.3, 0.6, 0.9, 1.2, 1.5])


def test_a_pause_does_not_end_a_correction():
    stream = Stream(load_tagger("span-gcn")).say("I want a flight to Boston,", drafts=2).wait(1.0)
    assert stream.say("uh, I mean to Denver.", drafts=2).finish() == "I want a flight to Denver."


PHRASES = [
    "I",
    "I think",
    "the",
    "to Mark,",
    "sorry,",
    "no",
    "to Maria.",
    "uh,",
    "five",
    "th-",
    "you know,",
    "--",
]


@pytest.mark.parametrize("tagger", ["span-gcn", "crf"])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from(PHRASES), st.integers(0, 3), st.sampled_from([0, 0, 1, 5])), max_size=20
    )
)
def test_settled_words_never_change_and_none_is_lost(tagger, steps):
    stream = Stream(load_tagger(tagger))
    for phrase, drafts, pause_s in steps:
        stream.say(phrase, drafts)
        if pause_s:
            stream.wait(pause_s)
    stream.finish()
    said = [Word(word).key for phrase, _, _ in steps for word in phrase.split()]
    assert [entry.word.key for entry in stream.words] == said
    for entry in stream.words:
        kept = [entry.is_kept(level) for level in Level]
        assert kept == sorted(kept, reverse=True)
        assert kept[0]
        assert kept[-1] or entry.label is not Label.FLUENT
