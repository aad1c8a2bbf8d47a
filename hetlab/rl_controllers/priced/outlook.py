"""What each link would carry under another blank share, from the devices' RSRP reports."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from hetlab.rl_controllers.observations import Network

RB_HZ = 180e3
EFFICIENCY, MOST_BPS = 0.5, 700e3
"""An RB carries this share of Shannon's rate, up to what 64-QAM gives."""
LEAST_SINR = 10 ** (-4.4 / 10)
UNSHELTERED_SINR = 10 ** (-4 / 10)
"""Where its control channel is worse than this, a pico schedules in blank subframes only."""


class Outlook(NamedTuple):
    """Some devices' links, as (2, devices, cells): while the macros send, and while they are blank.

    A macro's own links are the same in both.
    """

    rb_bps: np.ndarray
    control_sinr: np.ndarray
    """Control channels meet every cell that is not blank at its full power."""

    def rate_bps(self, share: float) -> np.ndarray:
        """Of an RB, on average over the subframes that its cell sends in."""
        return (1 - share) * self.rb_bps[0] + share * self.rb_bps[1]


def outlook(network: Network, devices: np.ndarray, load: np.ndarray) -> Outlook:
    """The data channel meets the other cells at these loads."""
    snr = np.exp((network.rsrp_dbm[devices] - network.noise_dbm) * (math.log(10) / 10))
    return Outlook(*_links(snr, load, network.is_pico))


@njit(cache=True)
def _links(snr: np.ndarray, load: np.ndarray, is_pico: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rb_bps, control_sinr = np.zeros((2, *snr.shape)), np.zeros((2, *snr.shape))
    for device, blank in np.ndindex(len(snr), 2):
        data, control = 1.0, 1.0
        for cell, heard in enumerate(snr[device]):
            if is_pico[cell] or not blank:
                data += heard * load[cell]
                control += heard
        for cell, heard in enumerate(snr[device]):
            if blank and not is_pico[cell]:
                rb_bps[1, device, cell] = rb_bps[0, device, cell]
                control_sinr[1, device, cell] = control_sinr[0, device, cell]
                continue
            control_sinr[blank, device, cell] = heard / (control - heard)
            sinr = heard / (data - heard * load[cell])
            confined = is_pico[cell] and control_sinr[0, device, cell] < UNSHELTERED_SINR
            if sinr > LEAST_SINR and (blank or not confined):
                shannon_bps = RB_HZ * math.log2(1 + sinr)
                rb_bps[blank, device, cell] = min(EFFICIENCY * shannon_bps, MOST_BPS)
    return rb_bps, control_sinr
