"""Makes the clip that `--demo` plays: `python -m bench.demo stream/demo.ogg`."""

import sys
from pathlib import Path

import numpy as np

from bench.speech import save, say, silence

SENTENCES = (
    "Um, so I, I think we should move the meeting to Monday, no wait, to Tuesday.",
    "The, the report is, uh, nearly finished.",
    "Please send it to Mark, sorry, to Maria.",
    "And we need, we need to tell the whole team that it was very, very good work.",
)

if __name__ == "__main__":
    parts = [part for sentence in SENTENCES for part in (silence(0.7), say(sentence))]
    save(Path(sys.argv[1]), np.concatenate([*parts, silence(1.0)]), "libopus")
