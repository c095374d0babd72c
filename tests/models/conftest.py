import json

import pytest

from disfl_stream.models.training.corpora.ami import SPLITS

NITE = 'xmlns:nite="http://nite.sourceforge.net/"'
SPOKEN = "we we need the uh a T_V_ # it is um re- red is ? I think we should buy one more . Yes yes ."
# Types: 12 repeat, 13 replace, 7 mistake, 2 disrupt, 19 reparandum, 18 reparans.
DISFLUENCIES = [
    (12, [(19, 0, 0), (18, 1, 1)]),
    (13, [(19, 3, 3), (18, 5, 5)]),
    (7, [(19, 13, 13)]),
    (2, 8, 9),
]
ALIGNED = [
    *((0.0, 0.5, "Well"), (0.5, 0.5, "I"), (0.5, 1.0, "guess"), (1.0, 1.5, "[noise]"), (2.0, 2.5, "uh")),
    *((2.5, 3.0, "I"), (3.0, 4.0, "---"), (4.0, 4.5, "guess"), (4.5, 5.0, "so")),
]
CONLLU = """# text = We don't need plans.
1	We	we	PRON	PRP	_	4	nsubj	_	_
2-3	don't	_	_	_	_	_	_	_	_
2	do	do	AUX	VBP	_	4	aux	_	_
3	n't	not	PART	RB	_	4	advmod	_	_
4	need	need	VERB	VB	_	0	root	_	_
5	new	new	ADJ	JJ	_	6	amod	_	_
6	plans	plan	NOUN	NNS	_	4	obj	_	SpaceAfter=No
7	.	.	PUNCT	.	_	4	punct	_	_

"""


def word_element(index, text):
    times = f'nite:id="w{index}" starttime="{index / 4}" endtime="{(index + 1) / 4}"'
    if text == "#":
        return f"<disfmarker {times}/>"
    flag = 'punc="true"' if text in ".?" else 'trunc="true"' if text.endswith("-") else ""
    return f"<w {times} {flag}>{text.rstrip('-')}</w>"


def disfluency_element(kind, *content):
    pointer = f'<nite:pointer role="dsfl-type" href="dsfl-types.xml#id(ami_dsfl_{kind})"/>'
    if len(content) == 1:
        return f"<dsfl>{pointer}{''.join(disfluency_element(*part) for part in content[0])}</dsfl>"
    return f'<dsfl>{pointer}<nite:child href="words.xml#id(w{content[0]})..id(w{content[1]})"/></dsfl>'


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Every corpus in its published format, a few words long."""
    words = "".join(word_element(index, text) for index, text in enumerate(SPOKEN.split()))
    labels = "".join(disfluency_element(*entry) for entry in DISFLUENCIES)
    question = {"original": "Who is the new leader?", "disfluent": "When, no I mean who is the new leader?"}
    files = {
        "ud_english_ewt/sources/one.conllu": CONLLU * 40,
        "swda/sw00utt/sw_0001_4325.utt.csv": (
            'caller,text\nA,"{D Well, } [ I guess, + --"\nB,Uh-huh. /\n'
            'A,"-- {F uh, } I guess ] <noise> so. / *[[a note ]"\nA,"It i-, it -/ works. /"\n'
        ),
        # The callers are swapped, the first "I" was never aligned, and "really" is not in the transcript.
        "swbd_timings/alignments/4/sw4325A-ms98-a-penn.text": "s\tB.1\t2.0\t2.5\t\tUh-huh\tuh-huh\n",
        "swbd_timings/alignments/4/sw4325B-ms98-a-penn.text": "".join(
            f"s\tA.1\t{start}\t{end}\t\t{word}\t{word}\n" for start, end, word in ALIGNED
        ),
    }
    for series in (*(names[0] for names in SPLITS.values()), "IB4001", "EN2001"):
        files[f"ami/words/{series}a.A.words.xml"] = f"<nite:root {NITE}>{words}</nite:root>"
        files[f"ami/disfluency/{series}a.A.disfluency.xml"] = f"<nite:root {NITE}>{labels}</nite:root>"
    for split, listing in (("train", "train_1"), ("test", "test")):
        files[f"ud_english_ewt/file-lists/files.{split}"] = "one.conllu\n"
        files[f"disfl_qa/{split}.json"] = json.dumps({"1": question})
        files[f"swbd_timings/splits/swbd_disf_{listing}_ranges.text"] = "4325\n"
    files["swbd_timings/splits/swbd_disf_heldout_ranges.text"] = "4325\n"
    folder = tmp_path_factory.mktemp("data")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
