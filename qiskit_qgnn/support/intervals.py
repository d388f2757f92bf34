"""95% intervals for the figures that are reported."""

import math
import statistics
from collections.abc import Sequence


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The Wilson score interval for a share, which stays sensible near 0 and 1."""
    z = 1.959964
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Student's t interval for the mean of independent values. One value gives no interval."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return math.nan, math.nan
    quantile = float(stdtrit(len(values) - 1, 0.975))
    half = quantile * statistics.stdev(map(float, values)) / math.sqrt(len(values))
    return statistics.fmean(values) - half, statistics.fmean(values) + half


def share_interval(values: Sequence[float]) -> tuple[float, float]:
    """For values in [0, 1]: Student's interval, or Wilson's where most are 0 or 1 and Student's would be too narrow."""
    extremes = [value for value in values if min(value, 1 - value) < 1e-9]
    if len(values) < 2 or 2 * len(extremes) > len(values):
        return wilson_interval(min(sum(values), len(values)), len(values))
    low, high = mean_interval(values)
    return max(low, 0.0), min(high, 1.0)
