"""Makes the clip that `--demo` plays: `python -m bench.demo stream/demo.ogg`."""

import sys
from pathlib import Path

import numpy as np

from bench.speech import save, say, silence

# A bar is a hesitation.
SENTENCES = (
    "Um, | I think, I think we should move the meeting to Monday, I mean, to Tuesday.",
    "Um, | the budget report is, is nearly finished.",
    "Please send it to Mark, sorry, to Maria.",
    "And we need, we need to tell the team that it was very, very good work.",
)

if __name__ == "__main__":
    parts = []
    for sentence in SENTENCES:
        parts.append(silence(0.6))
        for phrase in sentence.split("|"):
            parts += [say(phrase, "ljspeech"), silence(0.15)]
    save(Path(sys.argv[1]), np.concatenate([*parts, silence(1.0)]), "libopus")
