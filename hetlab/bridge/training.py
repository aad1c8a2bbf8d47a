"""Get a controller ready for a run: set it up, then load its policy or pre-train it."""

from collections.abc import Mapping

import numpy as np

from hetlab.bridge import decisions
from hetlab.bridge.logs.columns import Columns
from hetlab.bridge.loop import Loop
from hetlab.errors import InputError
from hetlab.ns3_scenarios.flow.engine import FlowEngine
from hetlab.ns3_scenarios.world.world import World
from hetlab.outage import outage_parts
from hetlab.rl_controllers.controller import Controller

TRAINING_EPISODE = 1


def make_ready(
    controller: Controller, world: World, policy: Mapping[str, np.ndarray] | None = None
) -> list[Columns]:
    """Returns the learning curves of the pre-training. A policy takes the place of that."""
    scenario, curves = world.scenario, []

    def rehearse(controller: Controller, share: float = 1.0) -> float:
        duration_s = share * scenario.learning.pretrain_s
        twin = World.for_training(scenario, world.seed, duration_s, TRAINING_EPISODE)
        loop = Loop(twin, FlowEngine(twin), controller, detailed=False)
        loop.advance()
        curves.append(loop.period_log.learning_table("pretrain"))
        return _cost(loop.tables()["calls"], twin.devices.is_elastic)

    pretrains = controller.learns and scenario.learning.pretrain_s > 0
    if policy is not None or pretrains:
        Loop(world, FlowEngine(world), controller, detailed=False)  # Sets the controller up.
    with decisions.blaming(controller):
        if policy is not None:
            _fill(decisions.policy(controller), policy)
        elif pretrains:
            controller.pretrain(rehearse)
        controller.frozen = scenario.learning.freeze
    return curves


def _cost(calls: Columns, is_elastic: np.ndarray) -> float:
    """See `Rehearsal`."""
    parts = outage_parts(calls["blocked"], calls["judged"], calls["unserved"])
    cost = sum(part or 0.0 for part in parts)
    kbps = calls["throughput_kbps"][is_elastic[calls["device"]]]
    kbps = kbps[np.isfinite(kbps)]
    return cost - float(np.log1p(np.quantile(kbps, 0.05))) if len(kbps) else cost


def _fill(live: Mapping[str, np.ndarray], saved: Mapping[str, np.ndarray]) -> None:
    if live.keys() != saved.keys():
        raise InputError(
            f"the policy does not fit: it holds {', '.join(saved)}, and the scheme needs "
            f"{', '.join(live) or 'nothing'}"
        )
    for name, array in live.items():
        if array.shape != saved[name].shape:
            raise InputError(
                f"the policy does not fit: its {name} has shape {saved[name].shape}, and the "
                f"scheme needs {array.shape}; use the parameters that it was learned with"
            )
        array[...] = saved[name]
