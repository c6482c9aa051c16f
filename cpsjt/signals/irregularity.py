"""How unevenly a heart beats."""

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.series import Intervals

WINDOW_INTERVALS = 40
_ADJACENT_WITHIN_S = 0.05


def irregularity(intervals: Intervals, longest_rr_s: float) -> Floats:
    """The median change from interval to interval, as a share, in each window, newest first.

    Each interval is compared with whichever of the two before it is nearer, so that bigeminy and
    single ectopic beats, which have a pattern, do not count. A window whose mean interval is
    over `longest_rr_s` gives 0.
    """
    end_s, rr_s = intervals
    adjacent = np.abs(end_s[1:] - rr_s[1:] - end_s[:-1]) < _ADJACENT_WITHIN_S
    change_s = np.minimum(np.abs(rr_s[2:] - rr_s[1:-1]), np.abs(rr_s[2:] - rr_s[:-2]))
    joined = np.flatnonzero(adjacent[1:] & adjacent[:-1])[::-1]
    count = len(joined) // WINDOW_INTERVALS
    windows = joined[: count * WINDOW_INTERVALS].reshape(count, WINDOW_INTERVALS)
    mean_rr_s = rr_s[windows + 2].mean(axis=1)
    median_change_s = np.sort(change_s[windows], axis=1)[:, WINDOW_INTERVALS // 2]
    return np.where(mean_rr_s <= longest_rr_s, median_change_s / mean_rr_s, 0)
