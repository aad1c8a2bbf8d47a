"""The controller. It uses the cells' loads and prices, and what devices reported in their calls."""

import numpy as np

from hetlab.rl_controllers.controller import Controller
from hetlab.rl_controllers.meter import Meter
from hetlab.rl_controllers.observations import Network, Outcome, Request, Room
from hetlab.rl_controllers.parameters import PricedParameters
from hetlab.rl_controllers.priced import cost
from hetlab.rl_controllers.priced.blanking import Blanking
from hetlab.rl_controllers.priced.demands import Survey
from hetlab.rl_controllers.priced.room import Clearing, Moves
from hetlab.rl_controllers.settings import Settings

LEAST_PRICE = 0.02
"""What the last RB of a cell that never runs short costs, so that a full cell is still avoided."""
LOAD_WEIGHT = 0.4
"""Of the last period, in the loads from which interference is expected."""


class Priced(Controller):
    learns = True
    expands_range = True

    def __init__(self, parameters: PricedParameters) -> None:
        self._parameters = parameters
        self._meter = Meter("priced")

    def setup(self, network: Network) -> None:
        self.shortage = np.zeros(len(network.is_pico))
        """The recent share of blocked calls, per RB that they needed of their cheapest cell."""
        self._load = np.zeros(len(network.is_pico))
        self._survey = Survey(self._parameters, network)
        self._blanking = Blanking(self._parameters, self._survey, network)
        self._sets_share = self._parameters.sets_share and network.can_blank
        self._sets_share &= 0 < network.is_pico.sum() < len(network.is_pico)
        self._update_tariff()

    def choose_cells(self, request: Request, network: Network) -> list[int]:
        """Offer the cells that are worth their cost: the cheapest first, and full ones last."""
        self._blanking.rates.count(request.device)
        (costs,) = self._costs(self._survey.demands(np.array([request.device]), network), network)
        cells = np.argsort(costs, kind="stable")[: np.count_nonzero(costs < np.inf)]
        self._cheapest = cells[:1].tolist()
        self._offered, self._overfills = [], self._survey.overfills(request, network)
        if not len(cells):  # The estimate is for full load, so the best link may still work.
            heard = request.uplink_power_dbm <= network.max_power_dbm
            return [int((network.sinr[request.device] * heard).argmax())]
        if not network.claims_room[request.device]:
            return self._cheapest
        cells = cells[costs[cells] <= self._parameters.call_worth].tolist()
        self._offered = sorted(cells, key=self._overfills.item)
        return self._offered if self._parameters.retry else self._offered[:1]

    def make_room(self, request: Request, network: Network) -> Room | None:
        clearing = Clearing(
            network, lambda moved: self._costs(self._survey.handovers(moved, network), network)
        )
        for cell in self._offered if self._parameters.chain else ():
            wanted_rb, room_rb = request.needed_rb[cell], network.room_rb.copy()
            if moves := clearing.clear([cell], wanted_rb, room_rb, [], self._parameters.chain):
                return Room(cell, moves)
        return None

    def on_admission(self, outcome: Outcome, network: Network) -> None:
        """The cell that the call wanted most learns from its fate. A tiny call tells it little."""
        blocked = float(outcome.cell is None or self._overfills.item(outcome.cell))
        for cell in self._cheapest:
            needed_rb = outcome.request.needed_rb.item(cell)
            rate = 0 if self.frozen else self._parameters.price_rate * min(needed_rb, 1)
            change = rate * (blocked / max(needed_rb, 1) - self.shortage.item(cell))
            self.shortage[cell] += change
            self._meter.add(-blocked, abs(change))

    def configure(self, network: Network) -> Settings:
        self._update_tariff()
        self._load += LOAD_WEIGHT * (network.dl_load - self._load)
        settings = Settings(bias_db=self._biases_db(network))
        if not self._sets_share:
            return settings
        share = self._blanking.best_share(self._tariff, self._load, network)
        return settings | Settings(blank_share=share)

    def request_handovers(self, network: Network) -> Moves:
        """Move the devices that have become cheaper elsewhere, under the share just set."""
        if not self._parameters.rebalances:
            return []
        devices = np.flatnonzero(network.movable)
        serving, demands = network.serving_cell[devices], self._survey.handovers(devices, network)
        use = self._survey.use(self._tariff, network)
        cost.put(self._tariff, use, demands, serving, -1)
        cells, moved_at, _ = cost.settle(self._tariff, use, demands, serving)
        moved = sorted(np.flatnonzero(cells != serving), key=moved_at.item)
        return [(devices.item(row), cells.item(row)) for row in moved]

    def _biases_db(self, network: Network) -> np.ndarray:
        """Let A3 keep moving devices on cheap picos: a bias is the price below the dearest's."""
        price = self._tariff.worth * np.exp(self._tariff.steepness * self._load)
        saving_db = 10 * np.log10(price.max() / price)
        return np.minimum(saving_db, self._parameters.max_bias_db) * network.is_pico

    def _update_tariff(self) -> None:
        chosen = self._parameters
        last_rb_price = LEAST_PRICE + self.shortage / (self.shortage + chosen.half_price_at)
        rules = chosen.steepness, chosen.fairness, chosen.airtime_cost
        moves = chosen.handover_margin, chosen.handover_cost
        self._tariff = cost.Tariff(last_rb_price * self._survey.band_rb, *map(float, rules + moves))

    def _costs(self, demands: cost.Demands, network: Network) -> np.ndarray:
        return cost.joining(self._tariff, self._survey.use(self._tariff, network), demands)

    def learning_progress(self) -> dict[str, tuple[float, float]]:
        return self._meter.read()

    def policy(self) -> dict[str, np.ndarray]:
        return {"shortage": self.shortage}
