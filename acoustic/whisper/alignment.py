"""From the decoder's attention to the frame where each token starts."""

from itertools import pairwise

import numpy as np

from disfl_stream.acoustic.samples import Floats

_ONSET_SHARE = 0.2


def align(attention: Floats) -> list[int]:
    """Attention peaks at a token's onset, not over its length, so a token starts where its peak rises."""
    starts = []
    for row, (begin, end) in zip(attention, pairwise([*_divide(attention), attention.shape[1]]), strict=True):
        rise = np.cumsum(row[begin:end] ** 2)
        starts.append(begin + int(np.searchsorted(rise, _ONSET_SHARE * rise[-1])) if end > begin else begin)
    return starts


def _divide(attention: Floats) -> list[int]:
    """Share the frames among the rows, in order, so that they cover the most attention."""
    rows, frames = attention.shape
    covered = np.zeros((rows, frames + 1))
    np.cumsum(attention, axis=1, out=covered[:, 1:])
    # gain[row, frame]: the best total of the rows before, less what this row misses by starting there.
    gain = np.full_like(covered, -np.inf)
    gain[0, 0] = 0.0
    for row in range(1, rows):
        gain[row] = np.maximum.accumulate(gain[row - 1]) + covered[row - 1] - covered[row]
    starts = [frames]
    for row in reversed(range(rows)):
        starts.append(int(gain[row, : starts[-1] + 1].argmax()))
    return starts[:0:-1]
