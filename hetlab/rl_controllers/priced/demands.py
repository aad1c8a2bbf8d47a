"""What devices would take of each cell, and how much of it is taken, under the share in force."""

import numpy as np

from hetlab.rl_controllers.observations import Network, Request
from hetlab.rl_controllers.parameters import PricedParameters
from hetlab.rl_controllers.priced import cost
from hetlab.rl_controllers.priced.outlook import LEAST_SINR

UPLINK_SHARE, SHORT_OF_GRANTS = 0.3, 0.5
"""Under a stronger macro, a pico's device hears uplink grants in blank subframes only. Below this
share it loses packets, which costs this much."""


class Survey:
    """Reads the `Network` in the terms of `cost`."""

    def __init__(self, parameters: PricedParameters, network: Network) -> None:
        self.band_rb = float(network.capacity_rb.max())
        self._safe_sinr = 10 ** (parameters.safe_sinr_db / 10)
        self._power_weight = parameters.power_weight * network.is_m2m[:, None]
        self._elastic = np.flatnonzero(~network.claims_room)

    def demands(self, devices: np.ndarray, network: Network) -> cost.Demands:
        needed_rb, is_elastic = network.needed_rb[devices], ~network.claims_room[devices]
        fee = np.where(needed_rb < np.inf, self.power_fee(devices, network), np.inf)
        if network.can_blank and network.blank_share.max() < UPLINK_SHARE:
            fee += self.grant_fee(devices, network)
        if len(self._elastic):
            rb_bps = np.maximum(network.rate_per_rb_bps[devices[is_elastic]], 1)
            needed_rb[is_elastic] = cost.SLOW_BPS / rb_bps
        uplink = network.needed_ul_rb[devices] / self.band_rb
        return cost.Demands(needed_rb / self.band_rb, uplink, is_elastic, fee)

    def handovers(self, devices: np.ndarray, network: Network) -> cost.Demands:
        """The demands of devices that are on a cell, without the links that are unsafe to take."""
        demands = self.demands(devices, network)
        demands.fee[self.unsafe(network.sinr[devices], network.serving_cell[devices])] = np.inf
        return demands

    def claimed(self, network: Network) -> np.ndarray:
        """(cells, 4) The use without the elastic devices. Blank subframes are load on a macro."""
        use = np.zeros((len(network.is_pico), 4))
        left_rb = network.room_rb if _has_limit(network) else network.free_rb
        use[:, cost.DOWNLINK], use[:, cost.UPLINK] = 1 - left_rb / self.band_rb, network.ul_load
        return use

    def use(self, tariff: cost.Tariff, network: Network) -> np.ndarray:
        use = self.claimed(network)
        if len(self._elastic):
            devices = self._elastic[network.serving_cell[self._elastic] >= 0]
            cost.put(tariff, use, self.demands(devices, network), network.serving_cell[devices], 1)
        return use

    def overfills(self, request: Request, network: Network) -> np.ndarray:
        """(cells,) Those that would take a downlink call without room, as they have no limit."""
        device = request.device
        takes_room = network.claims_room.item(device) and not network.is_uplink.item(device)
        if not takes_room or _has_limit(network):
            return np.zeros(len(request.needed_rb), bool)
        return request.needed_rb > network.free_rb

    def power_fee(self, devices: np.ndarray, network: Network) -> np.ndarray:
        """An M2M device pays for its uplink power. No device can use a cell beyond its cap."""
        of_cap = 10 ** ((network.uplink_power_dbm[devices] - network.max_power_dbm) / 10)
        return np.where(of_cap <= 1, self._power_weight[devices] * np.minimum(of_cap, 1), np.inf)

    def grant_fee(self, devices: np.ndarray, network: Network) -> np.ndarray:
        """(devices, cells) What a share below `UPLINK_SHARE` costs."""
        rsrp_dbm = network.rsrp_dbm[devices]
        macro_dbm = rsrp_dbm.max(axis=1, where=~network.is_pico, initial=-np.inf, keepdims=True)
        buried = network.is_pico & (rsrp_dbm < macro_dbm + 10 * np.log10(LEAST_SINR))
        return SHORT_OF_GRANTS * (buried & network.is_uplink[devices, None])

    def unsafe(self, control_sinr: np.ndarray, serving: np.ndarray) -> np.ndarray:
        """(devices, cells) The handovers that could fail."""
        unsafe = control_sinr < self._safe_sinr
        unsafe[np.arange(len(serving)), serving] = False
        return unsafe


def _has_limit(network: Network) -> bool:
    return network.room_rb.item(0) < np.inf
