"""Classes of words that a speaker may confuse, and the phrases that take a word back."""

import random


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.replace("_", " ") for word in text.split())


def _groups(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(_words(group) for group in text.split("|"))


CLASSES = {
    "name": _words(
        """Adam Ahmed Aisha Alex Alice Amir Amy Andrea Andrew Angela Ann Arjun Barbara Bill Bob Brian Bruno
        Carlos Carol Charles Chen Chloe Chris Claire Daniel David Diana Diego Ed Emily Emma Eric Eva Fatima
        Felix Fiona Frank Gary George Greg Hugo Ian Ingrid Irene Ivan Jack James Jane Jason Jeff Jennifer
        Jessica Jim Joe John Jorge Karen Kate Keiko Ken Kevin Kim Laura Leo Linda Lisa Luca Lucy Luis Maya
        Mei Michael Michelle Mike Mohammed Nancy Neil Nick Nina Noah Olga Oliver Olivia Paul Pedro Peter
        Rachel Ravi Rebecca Richard Robert Rosa Ruth Ryan Sam Sandra Sarah Scott Sean Simon Stefan Steve
        Susan Tariq Tim Tina Tony Wei Wendy Zoe Mary Marie Mario Marco Matt Maggie"""
    ),
    "surname": _words(
        """Adams Ali Baker Brown Clark Cohen Davis Evans Fischer Garcia Green Gupta Hall Harris Ito Jackson
        Johnson Jones Khan Kowalski Lee Lewis Lopez Miller Moore Murphy Nguyen Novak Rossi Schmidt Silva
        Smith Taylor Thompson Walker Wang Williams Wilson Wright"""
    ),
    "place": _words(
        """Amsterdam Athens Atlanta Australia Austria Bangalore Barcelona Beijing Brazil Bristol Brussels
        Cairo Canada Chicago China Dallas Delhi Detroit Dubai Edinburgh France Frankfurt Geneva Glasgow
        Hamburg Houston India Ireland Italy Japan London Madrid Manchester Mexico Miami Milan Montreal
        Nairobi Paris Phoenix Poland Portland Prague Rome Seattle Seoul Spain Stockholm Sweden Sydney Tokyo
        Vienna Warsaw"""
    ),
    "day": _words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    "month": _words("January February March April May June July August September October November December"),
    "when": _words("today tomorrow tonight yesterday"),
    "period": _words("week month year quarter"),
    "periods": _words("minutes hours days weeks months years seconds"),
    "daypart": _words("morning afternoon evening"),
    "ordinal": _words(
        """first second third fourth fifth sixth seventh eighth ninth tenth twelfth fifteenth twentieth last
        1st 2nd 3rd 8th 11th 14th 21st 30th"""
    ),
    "money": _words("dollars euros pounds cents"),
    "unit": _words("mm cm metres inches feet miles kilos grams litres percent degrees gigabytes milligrams"),
    "colour": _words("red blue green yellow black white grey orange purple brown silver"),
    "team": _words(
        "sales marketing finance legal support engineering HR IT design operations security billing"
    ),
    "role": _words(
        """manager client customer supplier vendor lawyer doctor nurse teacher driver engineer analyst
        director assistant intern consultant contractor recruiter editor owner partner tenant patient
        student"""
    ),
    "document": _words(
        """report invoice contract proposal budget agenda draft summary schedule estimate quote receipt form
        memo email letter link file spreadsheet presentation chart roadmap ticket order policy manual photo
        recording statement application certificate timeline brief plan list"""
    ),
    "event": _words(
        """meeting call review workshop interview demo launch release training audit conference lunch dinner
        webinar deadline appointment delivery flight inspection session migration party exam visit
        payment"""
    ),
    "room": _words(
        """office kitchen lobby lab warehouse library garage basement cafeteria studio shop factory clinic
        hotel airport station bank folder drawer cabinet hallway"""
    ),
    "thing": _words(
        """laptop printer server phone camera screen router database website app cable battery keyboard
        projector card key van car desk door window pump sensor account password network browser build
        dashboard charger"""
    ),
    "things": _words(
        """laptops tickets seats copies boxes units licences orders people users tables chairs samples pages
        slides bottles rooms parts items customers tests errors invoices pallets badges servers emails"""
    ),
    "verb": _words(
        """send print sign check review update cancel approve delete share upload download copy save fix
        move change read finish open close submit reject forward attach rewrite translate publish scan test
        return"""
    ),
    "verbed": _words(
        """sent printed signed checked reviewed updated cancelled approved deleted shared uploaded copied
        saved fixed moved changed finished opened closed submitted rejected received lost found wrote missed
        paid"""
    ),
    "contact": _words("call email text ask tell invite remind meet thank visit message phone pay"),
    "quality": _words(
        """ready late early wrong correct cheap expensive slow fast broken empty full busy free easy hard
        new old big small long short good bad urgent important optional public private open closed safe
        final useful"""
    ),
    "subject": _words("I we you they"),
    "one": _words("he she"),
    "modal": _words("can could should will would must might can't won't shouldn't couldn't"),
    "my": _words("my our your their his her the the the that this"),
}
_GRAMMAR_ONLY = ("subject", "one", "modal", "my")

# Small words are swapped all the time, mostly with no editing term.
SMALL_WORDS = _groups(
    """i we you they he she it | i i'm i've i'll i'd | we we're we've we'll we'd | you you're you've you'll
    | they they're they've they'll | he he's she she's | it it's that that's there's | it's that's they're
    there's | i'm we're they're you're | i've we've they've | i'll we'll they'll you'll | it that this there
    they | the a an | the this that these those some | the my our your their his her | a some any one
    another | in on at to for of with from by about | and but so or because | if when because as while that
    | what which how where when why who | is was are were has | have had has are | do did does are | can
    could will would should might must | don't didn't doesn't can't haven't won't | isn't wasn't aren't
    doesn't | me us them him her it | much many"""
)
OPPOSITES = _groups(
    """up down | left right | before after | more less fewer | most least | first last next | above below |
    on off | in out | inside outside | top bottom | front back | north south east west | higher lower | high
    low | increase decrease reduce raise | buy sell rent lease | start stop finish | add remove | push pull
    | win lose | import export | enable disable | lock unlock | accept decline | always never sometimes |
    true false | daily weekly monthly yearly | minimum maximum average | profit revenue loss cost | better
    worse | hot cold | rose fell dropped | bigger smaller | faster slower | earlier later | arrive leave |
    input output | am pm | passed failed | bus train taxi plane | tea coffee water | mother father sister
    brother | internal external"""
)
NEGATED = {
    verb: verb + "n't" for verb in _words("is are was were has have had do does did should would could")
} | {"can": "can't", "will": "won't"}

EDITING_TERMS = {
    "I mean": 22, "sorry": 18, "no": 14, "no wait": 5, "no, sorry": 4, "sorry, I mean": 3, "or rather": 4,
    "actually": 3, "actually no": 2, "no, actually": 2, "I'm sorry": 2, "excuse me": 2, "make that": 1.5,
    "no, make that": 1, "no, make it": 0.7, "scratch that": 1.5, "wait": 1.5, "wait, no": 2, "oh sorry": 1.5,
    "no, I mean": 2, "I meant": 1.5, "rather": 1, "correction": 0.7, "oops": 0.7, "no no": 1,
    "oh no": 0.7, "sorry, no": 1, "pardon me": 0.4, "I should say": 0.4, "my mistake": 0.3, "oh wait": 0.7,
    "hang on": 0.4, "I mean to say": 0.2, "or no": 0.5, "or actually": 1,
}  # fmt: skip
MARKERS = {"you know": 6, "I mean": 2, "like": 2, "well": 1}
FILLERS = {"uh": 6, "um": 4, "er": 0.5}

_DIGITS = _words("zero one two three four five six seven eight nine")
_TEENS = _words("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")

CLASS_OF = {
    word.lower(): words for name, words in CLASSES.items() if name not in _GRAMMAR_ONLY for word in words
}


def number(rng: random.Random, in_digits: bool) -> str:
    if in_digits:
        size = rng.choice((12, 12, 100, 100, 1000))
        return f"{rng.randint(2, size) * rng.choice((1, 1, 1, 10, 100)):,}"
    small = rng.choice(_DIGITS[2:])
    large = f"{small} {rng.choice(('hundred', 'thousand', 'million'))}"
    tens = rng.choice(_TENS)
    return rng.choice((small, small, small, rng.choice(_TEENS), tens, f"{tens} {small}", large))


def clock_time(rng: random.Random, in_digits: bool) -> str:
    hour = rng.randint(1, 12)
    if in_digits:
        return f"{hour}{rng.choice(('', '', ':30', ':15', ':45', ':00', '.30', ' pm', ' a.m.'))}"
    return (_DIGITS + _TEENS)[hour] + rng.choice(("", "", "", " thirty", " fifteen", " o'clock"))


def dictated_digits(rng: random.Random, in_digits: bool) -> str:
    """A code or telephone number, in which digits and pairs of digits often repeat."""
    digits: list[int] = []
    while len(digits) < rng.randint(3, 9):
        digits += digits[-rng.randint(1, 2) :] if digits and rng.random() < 0.4 else [rng.randrange(10)]
    return " ".join(str(digit) if in_digits else _DIGITS[digit] for digit in digits)
