"""How often each device calls."""

import math

import numpy as np

MEMORY_S = 20
"""A device's rate of calls is its average over about this long."""
FIRST_FILL = 0.1
"""The memory starts this full, so that the first few calls do not pass for a high rate."""
RARE_PER_S = 0.02


class CallRates:
    def __init__(self, devices: int) -> None:
        self._averages_per_s = np.zeros(devices)
        self._fill = FIRST_FILL
        """The part of the true rates that the averages have risen to, from their start at 0."""

    def count(self, device: int) -> None:
        self._averages_per_s[device] += 1 / MEMORY_S

    def age(self, by_s: float) -> None:
        kept = math.exp(-by_s / MEMORY_S)
        self._averages_per_s *= kept
        self._fill = 1 - kept * (1 - self._fill)

    def is_frequent(self) -> np.ndarray:
        return self._averages_per_s > RARE_PER_S

    def per_s(self) -> np.ndarray:
        return self._averages_per_s / self._fill
