"""95% intervals for the figures that are reported."""

import math
import statistics
from collections.abc import Sequence


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The ends of the 95% Wilson interval for a share, which stays sensible near 0 and 1.

    They are (k + z²/2 ± z √(k (n - k) / n + z²/4)) / (n + z²), with z = 1.96.

    Args:
        successes: k, which need not be whole.
        trials: n, at least 1.
    """
    z = 1.959964
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """The ends of Student's 95% interval for the mean: mean ± t times the standard error.

    Args:
        values: Independent values. With fewer than two, both ends are NaN.
    """
    from scipy.special import stdtrit

    if len(values) < 2:
        return math.nan, math.nan
    quantile = float(stdtrit(len(values) - 1, 0.975))
    half = quantile * statistics.stdev(map(float, values)) / math.sqrt(len(values))
    return statistics.fmean(values) - half, statistics.fmean(values) + half


def share_interval(values: Sequence[float]) -> tuple[float, float]:
    """The ends of a 95% interval for the mean: Student's, cut to [0, 1], or else Wilson's.

    Args:
        values: Each in [0, 1]. One value, or mostly 0s and 1s, gets Wilson's, as Student's would be too narrow.
    """
    extremes = [value for value in values if min(value, 1 - value) < 1e-9]
    if len(values) < 2 or 2 * len(extremes) > len(values):
        return wilson_interval(min(sum(values), len(values)), len(values))
    low, high = mean_interval(values)
    return max(low, 0.0), min(high, 1.0)
