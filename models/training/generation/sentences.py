"""Fluent sentences from a small grammar: everyday ones, and ones that only look disfluent.

`{class}` is a word of that class, `{class=}` the same word as last time, and `(a|b)` a choice.
"""

# A pattern is one line, however long.
# ruff: noqa: E501

import random
import re

from disfl_stream.models.training.generation.vocabulary import CLASSES, clock_time, dictated_digits, number

_PHRASES = {
    "person": "({name}|{name}|{name}|{name} {surname}|(Mr.|Ms.|Dr.|Mrs.) {surname}|{my} {role}|the {team} team)",
    "object": "({my} {document}|{my} {document}|the {quality} {document}|it|{name}'s {document}|{my} {thing})",
    "time": """(on {day}|on {day}|by {day}|next {day}|{day} {daypart}|at {clock}|at {clock}|by {clock}|in {month}|on
        {month} {ordinal}|on {month} {small}|on the {ordinal}|(next|this|last) {period}|in {number} {periods}|{when}|this
        {daypart}|(before|after) the {event}|until {day}|in {year}|on {day} at {clock}|{when} {daypart})""",
    "amount": "({number} {money}|{number} {money}|{number} {things}|{number} {unit}|{number} percent)",
    "where": "(in {place}|in the {room}|at the {room}|in room {number}|on the {ordinal} floor|on page {number})",
    "lead": "(||||||so |and |but |okay, |yeah, |I think |I guess |maybe |also, |by the way, |{name}, |right, so )",
    "wish": "({modal}|need to|have to|want to|don't need to|didn't|are going to|would like to|still have to)",
    "act": """({verb} {object}|{verb} {object} {time}|{contact} {person}|{contact} {person} {time}|(send|give|show|pass|take)
        {object} to {person}|(order|buy|get|bring|book|add) {number} {things}|(fly|go|drive|move|ship it) to {place}|(move|push|change)
        the {event} to ({day}|{clock}|{month})|meet {time}|meet {where}|(talk|speak|write) to {person}|(use|try|take|pick) the
        {colour} (one|{thing})|(pay|charge|spend|save) {number} {money}|(put|leave|keep) {object} {where}|(book|schedule|plan) a
        {event} (for {day}|with {person}|{time})|turn (it|the {thing}) (on|off|up|down)|(start|stop|finish|leave|arrive) {time}|set
        the {thing} to {number}|(raise|lower|increase|reduce) the (price|limit|volume|dose|{document}) by {amount})""",
    "clause": """({subject} {wish} {act}|{subject} {wish} {act}|{one} (will|can|can't|won't|didn't|should|wants to) {act}|{person}
        {verbed} {object} {time}|{subject} {verbed} {object}|the {event} (is|was|starts|ends|will be|isn't) {time}|the {event} is
        {where}|{object} (is|isn't|was|wasn't|looks|is not) {quality}|(it|that|the {thing}|the {event}) (costs|was|is about|comes
        to) {number} {money}|it (takes|took|lasts) {number} {periods}|(we|they|I) (have|need|sold|got|ordered|only have|don't have)
        {amount}|there (are|were|aren't) {number} {things} {where}|{person} (is|works|lives|was) {where}|{subject} (have|haven't)
        {verbed} {object}|{one} (has|hasn't) {verbed} {object}|(I'll|we'll|she'll|they'll|I'd like to|I'm going to) {act}|(it's|that's|it's
        not) ({quality}|{time}|{where}|due {time})|I (want|need) a (flight|ticket|train|room) (to {place}|for {day}|from {place} to
        {place})|{person} is (our|the|my) (new |){role}|(prices|costs|orders|{things}) (went up|went down|rose|fell) {time}|{subject}
        (do|don't|did|didn't) (have|need|like|want|know) {object}|the {thing} (does|doesn't|did|didn't) work|the (total|price|rate|number)
        is {number}|{my} {role} (is|was) {name})""",
}

_EVERYDAY = """
{lead}{clause}.
{lead}{clause}.
{lead}{clause}.
{lead}{clause}, (and|but|so|because) {clause}.
{lead}(please |let's |just |don't ||){act}.
{lead}(please |let's |just |don't ||){act}.
(can|could|would|will|did|should|can't) (you|we|I|they|{name}) {act}?
(if|when|once|unless) {clause}, {clause}.
{person} (said|says|thinks|asked if|told me that|knows) {clause}.
(when|where|why|how) (do|did|should|can) {subject} {verb} {object}?
(is|was) the {event} {time}?
(what|how) about ({day}|{clock}|{person}|{place})?
(who|{name}) (is going to|will|wants to) {act}?
how (many {things}|much) (do|did) {subject} (need|have|order)?
({time}|{where}|{amount}|{person}|to {place}|for {person}).
({time}|{time}|{where}|{amount}|to {name}|the {colour} one).
"""

_LOOKS_DISFLUENT = """
{clause}, not ({time}|{where}|{name}|{day}|{number}).
(it's|it was|I said|I meant|I mean) ({day}, not {day}|{name}, not {name}|{number}, not {number}|{colour}, not {colour}).
(send|give) {object} to {name}, (not|and|or|then|and then|but not) (to |){name}.
{subject} {wish} {verb} it, not {verb} it.
(it's not|it isn't|that's not) (a {document}, it's a {document}|{quality}, it's {quality}|{time}, it's {time}).
{subject} didn't {verb} {object}, {subject=} {verbed} (it|{object}).
{subject} (don't|didn't) (need|want) a {thing}, {subject=} (need|want) a {thing}.
{subject} {verbed} {object}, {subject=} {verbed} {object}(|, and {subject=} {verbed} {object}).
the {thing} (is {quality}|works), the {thing} (is {quality}|isn't|doesn't|is not).
(some|half the|{number}) {things} (were|are) {quality}, (some|the other|{number}) {things=} (were|are|aren't) {quality}.
first {subject} {verb} it, then {subject=} {verb} it(|, then {subject=} {verb} it).
(if|when) {subject} {verb}(| it), {subject=} {verb=} (everything|it all|{object}).
{subject} {wish} (meet|come|start|leave) on {day}(,| or| and|, or maybe|, and on| or on) {day}(| or {day}| and {day}).
({contact}|please {contact}|I met|thanks to) {name}, {name}(|, {name}) (and|or) {name}.
(we need|bring|they sell|I ordered) {things}, {things}(|, {things}) (and|or) {things}.
(we need|I ordered|there are) {number} {things}, {number} {things} and {number} {things}.
{subject} (went|talked|wrote|sent it) to ({team}, to {team} and to {team}|{place}, to {place} and to {place}).
(we have offices|it's sold|I worked) in {place}, (in |){place}(,| and| and in) {place}.
{subject} {wish} {verb}, {verb} and {verb} {object}.
it's a {quality}, {quality}(|, {quality}) {document}.
it comes in {colour}, {colour}(,| and| or) {colour}.
(it takes|allow|we waited|about) {number} (or|to|maybe|or even) {number} {periods}.
(move|change|switch) (it|the {event}) from ({day} to {day}|{clock} to {clock}|{month} to {month}|{place} to {place}).
{amount} in {month}(,| and) {amount} in {month}.
the {event} is (on |){day}, {month} ({ordinal}|{small})(|, {year}|, at {clock}).
{name}, {my} {role}(| from {place}), {verbed} {object}.
{contact} {name}, the {role}(| in {place}), {time}.
the {document}, the (one|{quality} one) from {month}, is {where}.
(they're based|we met|it's) in {place}, {place}.
(call|dial|the code is|my number is|it's|the account is|the PIN is|extension|flight|the reference is) {digits}(| please|, {digits}).
(it's spelled|that's|the code is) {letter} {letter=} {letter}(| {letter}| {digits}).
(that was|it's|they were|{object} is|) (very|really|so|far|much|way)@ ({quality}|too {quality}).
(a long|a big|a tiny|many|lots and lots of|a very|a really)@ ({quality} |){things}.
(no|yes|yeah|okay|right|well|please|sorry|wait|hello|thanks|thank you|come on)@, {clause}.
(okay|thanks|see you), (bye|night)@.
it (was|is|felt) (a bit |just |)(so|fifty|hush|win|no)@(| really| for us).
{subject} (had|'d) had (enough|a {event}|no time|{object}|{number} {things})(| {time}| by then).
({name}|{one}|the {role}) had had (enough|a {event}|no luck|it|{object})(| {time}).
{person} (said|knows|thinks|agreed|realised|told me) that that ({document} (is|was)|was|is|would be) {quality}.
(what|all) (it|this|the {document}) (is|was) is (a {document}|{quality}|that {clause}).
(what|the things|everything) {subject} do (do is {act}|does (help|count|cost money)).
{subject} (really |)do do (that|the {document}|{things})(| {time}).
(I|we|{name}) (told|promised|warned|showed) you you (would|could|should|were going to) {act}.
(I|we) (gave|sent|showed|told) her her {document}(| {time}).
(you can|please|{subject} {wish}) (log|sign|check|come|hand it) in in (the {daypart}|{month}|{place}|{number} {periods}).
(what|the {document}) {subject} (worked|decided|agreed|turned it) on on {day} (is|was) {quality}.
the {role} (I|we) (talked|spoke|wrote) to to {verb} {object} (is|was) {quality}.
the {things} {subject} {verbed} {verbed=} (nothing|everything|{object}).
when (you|we) {verb} it, it (is|looks|will be) {quality}.
{subject} {wish} {verb} it (again and again|over and over|one by one|bit by bit|side by side|page by page|day to day).
it gets (better and better|worse and worse|more and more {quality}|less and less {quality}) ({period} after {period=}|{time}).
the more {subject} {verb}, the more {subject=} {verb}.
(I'm |we're |so |)sorry(,| but|, but| that) {clause}.
{clause}(,|.) sorry(| about that| for the (delay|trouble|confusion|noise)| to (bother|interrupt|keep) you).
(I'm |we are |)sorry (for|about) the ({quality} |){document}.
{person} (said|is|was|felt|says) sorry (to {name}|about the {event}|for {name}|and left|{time}).
(tell|please tell) {person} (I'm|we're|that I am) sorry(| {time}| about {object}).
(sorry|excuse me|pardon me|wait|hang on|oh|oops|actually), (can|could|did) (you|we|I) {act}?
(no|actually|well|wait|no, actually|oh no|no, sorry|I mean), {clause}.
{clause}. (no|actually|sorry|wait|I mean), {clause}.
(is it|was that|did you say|do you mean) ({day}? No, {day}|{name}? No, {name}|{number}? No, {number}|{place}? No, {place}).
({day}? No, {day}|at {clock}? No, at {clock}|{name}? No, {name}|in {month}? No, in {month}).
(is|was) the {event} {time}? (No|Sorry|Actually), it's {time}.
(there is|there's|we have|{one} has|I see|there was) no ({document}|{thing}|time|way|need|money|{event}) ({time}|{where}|for {person}).
{subject} (have|got|found|need|had) no {things}(| {time}|, no {things} and no {things}).
{person} (said|voted|answered|told me|will say) no(| {time}| to the {document}|, so {clause}| and {clause}).
(my|the|their) answer (is|was) (no|yes or no|still no)(|, {clause}| for now).
the {thing} (is no longer|is no more|is by no means) {quality}.
(no one|nobody|no {role}) {verbed} {object}(| {time}).
(I mean|we mean) (it|what I say|that|no harm|business|well|the {colour} one)(|, {clause}).
(that's|this is|you see|do you see|you know|that's not) what I mean(| by {quality}| about the {document}|, {clause}).
(by|when I say) {quality}, I mean ({quality}|{time}|that {clause}).
I meant to {act}(|, but {clause}).
(do|did|don't|would) you know ({name}|him|her|them|the {role}|if {clause}|where the {room} is|that {clause}|about the {event})?
(you know|as you know,|I know you know|if you know|now you know|let me know if you know) (that {clause}|the {role}|how to {act}|{name}).
({subject}|{subject} don't|{subject} really|would you|I'd) like (this|that|it|them|{object}|the {colour} one|to {act}).
(it|that|{object}) (looks|sounds|feels|is|seems|is just) like (a {document}|this|that|{clause}).
(things|{things}|people|cities) like (this|that|{name}|{place}|these) are {quality}.
(the {event} went|it works|they did|{name} is doing|it sells|I know {name}) (very |really |)well(| {time}|, and {clause}).
{subject} {wish} {verb} {object} as well(| as {object}).
{subject} (would|'d) rather ({act}|not {act}|{verb} it than {verb} it).
{subject} {wish} {act} rather than {act}.
(it's|the {thing} is|that was) (rather|actually) {quality}.
{person} actually {verbed} {object}(| {time}).
(please|{subject} {wish}|let's|just) wait (for {person}|until {day}|{number} {periods}|{where}|and see).
(can you|{subject} {wish}|let's|please) make (that|it) ({quality}|a {document}|happen|work|{document} {quality}).
(the|a|one) correction (to|of) the {document} (is|was) {quality}.
the (gap|screw|edge|hole|{thing}) is {number} mm(| wide| long| by {number} mm).
(both |the |)(pre- and post-|short- and long-|in- and out-|two- or three-|part- or full-|low- to mid-)(term|time|day|range|war|test) {things} are {quality}.
{contact} {name} {surname}(|, {time}| and {name} {surname}).
(tell|ask|remind) {name} {name} (is {where}|{verbed} {object}|will {act}).
{clause}, no (problem|luck|doubt|worries|rush|charge|questions asked|more|less|{things}|{document} needed|matter what).
no {things}, no {things}(|, no {things}| and no {things}) {where}.
{clause}, (actually|sorry|I'm afraid|I think|I mean it|honestly)(|, and {clause}|, but {clause}).
{subject} {verbed} {object} (rather|actually quite) (quickly|late|well|badly|carefully).
(when|if|before|after|once) {subject} {verb} the {thing}, the {thing=} (is|looks|will be|gets) {quality}.
(when|if|before|after|because) {subject} {verbed} (the {document}|it), {subject=} {verbed} (the {document}|it|{object}).
{subject} {verbed} the {document}(.|,| and| but| because) the {document=} (is|was|looks) {quality}.
{subject} {wish} {contact} {name}(.|,| because) {name=} (is {where}|{verbed} {object}|knows).
{clause} (on|by) {day}(.|,| and| but) on {day} {clause}.
(I|we|they) (like|need|want|know|have|love) (it|you|{object}), (I|we|they) (like|need|want|know|have|love) {object}(|, and {clause}).
{subject} {verb} the {document}, {subject} {verb} the {document}(|, and {subject} {verb} the {thing}).
{verb} (it|the {thing}), {verb} (it|the {thing})(,|, and| and|, then) {verb} (it|the {thing}).
(turn|switch|put|take) it (off|on|in|out|up|down), (turn|switch|put|take) it (off|on|in|out|up|down)(,| and|, and) {act}.
(it's|that's|the {thing} is) {quality}, (it's|that's) {quality}(,| and|, and|, but) it's {quality}.
(not|too|very|so|more) {quality}, (not|too|very|so|more) {quality}(|, and {quality}|, just {quality}).
a {document} is (still |just |)a {document=}(|, and {clause}).
(if|when|once) it's {quality}, it's {quality=}(|, and {clause}).
(what|whatever|everything) {subject} {verbed}, {subject=} {verbed=} (for {person}|{time}|twice).
(one|two|half|some) (is |are |)(in {place}|for {name}|on {day}), (one|two|half|some) (is |are |)(in {place}|for {name}|on {day})(|, and the rest {time}).
(you|{name} can|they) {verb} the {document}, (I'll|we'll|I can) {verb} the {document}.
{subject} {verbed} the (best|last|first|end|rest) of the (best|{things}|{document}).
(it's|that's) {object} (that's|it's) {quality}.
{name} and (his|her) {role} {verbed} (his|her|their) {document}.
(see|check|we use|it's in) (room {small}, room {small}|page {small}, page {small}|Q1, Q2|step one, step two|plan A, plan B)(|, and so on| and the rest).
(hi|hello|thanks) {name}, ({name} here|it's {name}|this is {name})(|, {clause}).
"""

_SLOT = re.compile(r"\{(\w+)(=?)\}")
_CHOICE = re.compile(r"\(([^()]*)\)(@?)")


def everyday_sentence(rng: random.Random) -> str:
    return _expand(rng.choice(_EVERYDAY.strip().split("\n")), rng)


def deceptive_sentence(rng: random.Random) -> str:
    """A fluent sentence with a meant repeat, a list, or an editing term in its plain sense."""
    return _expand(rng.choice(_LOOKS_DISFLUENT.strip().split("\n")), rng)


def _expand(pattern: str, rng: random.Random) -> str:
    in_digits = rng.random() < 0.5
    last: dict[str, str] = {}

    def choose(match: re.Match[str]) -> str:
        choice = rng.choice(match[1].split("|"))
        if not match[2]:
            return choice
        # `@` says the end of the choice twice, on purpose.
        again = choice if choice in ("thank you", "come on") else choice.split()[-1]
        return choice + rng.choice((", ", " ")) + again

    def fill(match: re.Match[str]) -> str:
        name = match[1]
        if name in _PHRASES:
            return expand(" ".join(_PHRASES[name].split()))
        if not (match[2] and name in last):
            last[name] = _word_of(name, in_digits, rng)
        return last[name]

    def expand(text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(choose, text)
        return _SLOT.sub(fill, text)

    text = " ".join(expand(pattern).split()).replace(" 'd", "'d").replace("I are", "I am").replace("..", ".")
    text = re.sub(r"\ba (?=[aeio])", "an ", text)
    return re.sub(r"(^|[.?] )([a-z])", lambda match: match[1] + match[2].upper(), text)


def _word_of(name: str, in_digits: bool, rng: random.Random) -> str:
    makers = {"number": number, "clock": clock_time, "digits": dictated_digits}
    if name in makers:
        return makers[name](rng, in_digits)
    ranges = {"small": (1, 28), "year": (1990, 2035)}
    if name in ranges:
        return str(rng.randint(*ranges[name]))
    return rng.choice("BCDEFGLMNPRST" if name == "letter" else CLASSES[name])
