"""95% intervals for the figures that are reported."""

import math


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """The Wilson score interval for a share, which stays sensible near 0 and 1."""
    z = 1.959964
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)
