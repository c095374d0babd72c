"""Words that break off, in any language."""

import random


def cut_off(words: list[str], rng: random.Random) -> tuple[int, list[str], int] | None:
    """Where the speaker starts again, what was said up to the break, and how many words replace it."""
    target = rng.randrange(len(words))
    if len(words[target]) < 4 or not words[target].isalpha():
        return None
    at = max(target - rng.choice((0, 0, 0, 1, 2)), 0)
    stump = words[target][: rng.randint(1, min(len(words[target]) - 2, 6))] + "-"
    return at, [*words[at:target], stump], target - at + 1
