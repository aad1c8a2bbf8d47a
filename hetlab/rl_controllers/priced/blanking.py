"""Choose the one blank share that all macros take."""

import numpy as np

from hetlab.rl_controllers.observations import Network
from hetlab.rl_controllers.parameters import PricedParameters
from hetlab.rl_controllers.priced import cost
from hetlab.rl_controllers.priced.call_rates import CallRates
from hetlab.rl_controllers.priced.demands import UPLINK_SHARE, Survey
from hetlab.rl_controllers.priced.outlook import LEAST_SINR, outlook

SHARES = np.arange(0, 33, 4) / 40
CALLS_SHARE = 0.3
"""The least share while devices depend on blanking, if there are downlink calls. The recent callers
understate the calls that a smaller one would block."""


class Blanking:
    """Tries each share on the calls in progress, and on those that may come next."""

    def __init__(self, parameters: PricedParameters, survey: Survey, network: Network) -> None:
        self._survey = survey
        downlink_callers = np.count_nonzero(network.claims_room & ~network.is_uplink)
        self._change_cost = parameters.change_cost * downlink_callers
        self._least_share = CALLS_SHARE if downlink_callers else SHARES[1]
        self.rates = CallRates(len(network.is_m2m))
        self._lead = np.zeros(len(SHARES))
        """What each share would have saved lately, against the one in force."""
        # A call that is blocked is lost for good. A file suffers a share until the next report.
        self._horizon_s = np.where(network.claims_room, parameters.horizon_s, network.period_s / 2)
        self._wanted_bps = np.where(
            network.claims_room, network.rate_bps * ~network.is_uplink, cost.SLOW_BPS
        )

    def best_share(self, tariff: cost.Tariff, load: np.ndarray, network: Network) -> float:
        """Called once a period. Moves to a share once its lead has added up to the move's cost."""
        self.rates.age(network.period_s)
        totals, distance = (
            self._totals(tariff, load, network),
            abs(SHARES - network.blank_share.max()),
        )
        at = int(distance.argmin())
        if totals[at] == np.inf:
            return SHARES.item(totals.argmin())
        self._lead = np.maximum(self._lead + totals[at] - totals, 0)
        gain = self._lead - self._change_cost * distance
        if gain.max() > 0:
            at, self._lead[:] = int(gain.argmax()), 0
        return SHARES.item(at)

    def _totals(self, tariff: cost.Tariff, load: np.ndarray, network: Network) -> np.ndarray:
        """What each share would cost, with the handovers that it would bring."""
        # Calls are soon replaced by new ones, which need no margin to take their best cell.
        tariff = tariff._replace(margin=0.0)
        survey, is_macro = self._survey, ~network.is_pico
        in_call, callers = np.flatnonzero(network.serving_cell >= 0), self._callers(network)
        devices, serving = np.concatenate([in_call, callers]), network.serving_cell[in_call]
        expected_calls = self.rates.per_s()[callers] * self._horizon_s[callers]
        present, coming = slice(len(in_call)), slice(len(in_call), None)

        links, power_fee = outlook(network, devices, load), survey.power_fee(devices, network)
        fees = np.where(links.control_sinr > LEAST_SINR, power_fee, np.inf)
        for fee, control_sinr in zip(fees, links.control_sinr, strict=True):
            fee[present][survey.unsafe(control_sinr[present], serving)] = np.inf
        wanted_bps = self._wanted_bps[devices, None] / survey.band_rb
        uplink = network.needed_ul_rb[devices] / survey.band_rb
        is_elastic, grant_fee = ~network.claims_room[devices], survey.grant_fee(devices, network)

        def demands(share: float) -> list[cost.Demands]:
            downlink = wanted_bps / np.maximum(links.rate_bps(share), 1)
            fee = fees[int(share > 0)] + grant_fee * (share < UPLINK_SHARE)
            return [
                cost.Demands(downlink[rows], uplink[rows], is_elastic[rows], fee[rows])
                for rows in (present, coming)
            ]

        # What the estimates leave unexplained of the measured load stays, under every share.
        in_force, rest = network.blank_share.max(), survey.claimed(network)
        cost.put(tariff, rest, demands(in_force)[0], serving, -1)
        rest[:, cost.DOWNLINK] = np.maximum(rest[:, cost.DOWNLINK] - in_force * is_macro, 0)
        rest[:, cost.ELASTIC :] = 0

        def total(share: float) -> float:
            use, (now, later) = rest.copy(), demands(share)
            use[:, cost.DOWNLINK] += share * is_macro
            settled = cost.settle(tariff, use, now, serving)[2]
            return settled + cost.arrivals(tariff, use, later) @ expected_calls

        totals = np.array([total(share) for share in SHARES.tolist()])
        # A device that hears its pico in blank subframes only could not be told to leave.
        buried = links.control_sinr[0, np.arange(len(serving)), serving] <= LEAST_SINR
        if (buried & network.is_pico[serving]).any():
            totals[self._least_share > SHARES] = np.inf
        return totals

    def _callers(self, network: Network) -> np.ndarray:
        """The idle devices that often ask for downlink RBs. The cells keep their last reports."""
        idle = (network.serving_cell < 0) & (self._wanted_bps > 0)
        devices = np.flatnonzero(idle & self.rates.is_frequent())
        return devices[network.rsrp_dbm[devices].max(axis=1) > -np.inf]
