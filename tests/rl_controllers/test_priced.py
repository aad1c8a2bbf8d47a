"""`priced`, on arrays filled in by hand and on a line with a macro at 0 m and a pico at 300 m."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hetlab
from hetlab.rl_controllers.priced import cost
from hetlab.rl_controllers.priced.call_rates import CallRates
from hetlab.rl_controllers.priced.outlook import outlook

FILES = {"traffic": "file", "files_per_s": 0.5}


def chain_network(**changes):
    """Of three cells, the last has room. Device 0 reaches cell 0; device k, cells k-1 and k."""
    needed_rb = np.array([[1, np.inf, np.inf], [1, 1, np.inf], [np.inf, 1, 1]])
    arrays = {
        "is_pico": [False, True, True],
        "capacity_rb": [1, 1, 1],
        "room_rb": [0.0, 0, 1],
        "dl_load": [1, 1, 0],
        "ul_load": [0, 0, 0],
        "is_m2m": [False] * 3,
        "is_uplink": [False] * 3,
        "claims_room": [True] * 3,
        "rate_bps": [1e5] * 3,
        "serving_cell": [-1, 0, 1],
        "held_rb": [0, 1, 1],
        "needed_ul_rb": [0.0] * 3,
        "movable": [False, True, True],
        "needed_rb": needed_rb,
        "sinr": np.ones((3, 3)),
        "uplink_power_dbm": np.zeros((3, 3)),
    }
    return arrays | changes, hetlab.Request(0, False, None, None, None, needed_rb[0])


@pytest.mark.parametrize(
    ("scheme", "changes", "room"),
    [
        ("", {}, (0, [(2, 2), (1, 1)])),
        ("chain=1", {}, None),
        ("", {"movable": [False, True, False]}, None),
        ("safe_sinr_db=1", {}, None),
    ],
)
def test_it_makes_room_along_a_chain(set_up, scheme, changes, room):
    arrays, request = chain_network(**changes)
    controller, network = set_up(f"priced:call_worth=1000,{scheme}", **arrays)
    assert controller.choose_cells(request, network) == [0]
    assert controller.make_room(request, network) == room


def test_a_cell_that_blocks_raises_its_price_until_large_calls_are_refused(set_up):
    arrays, request = chain_network(capacity_rb=[50] * 3, room_rb=[11, 0, 0])
    controller, network = set_up("priced", **arrays)
    network.needed_rb[0, 0] = 10
    assert controller.choose_cells(request, network) == [0]
    for _ in range(100):
        controller.on_admission(hetlab.Outcome(request, None, [0]), network)
    controller.configure(network)
    assert controller.shortage == pytest.approx([1 - 0.98**100, 0, 0])
    assert controller.choose_cells(request, network) == []
    network.needed_rb[0, 0] = 1
    assert controller.choose_cells(request, network) == [0]


def test_without_admission_a_full_cell_comes_last_and_learns_that_it_is_short(set_up):
    """The call needs 2 RBs of cell 0, which has 1, or 10 of cell 1."""
    needed_rb = np.array([[2, 10, np.inf]] * 3)
    arrays, request = chain_network(
        capacity_rb=[50] * 3, room_rb=[np.inf] * 3, free_rb=[1, 50, 50], needed_rb=needed_rb
    )
    request = request._replace(needed_rb=needed_rb[0])
    controller, network = set_up("priced", **arrays)
    assert controller.choose_cells(request, network) == [1, 0]
    controller.on_admission(hetlab.Outcome(request, 1, []), network)
    assert not controller.shortage.any()
    network.free_rb[1] = 9
    assert controller.choose_cells(request, network) == [0, 1]
    controller.on_admission(hetlab.Outcome(request, 0, []), network)
    assert controller.shortage == pytest.approx([0.02 / 2, 0, 0])


@pytest.mark.parametrize(("weaker_db", "ordinary_bps"), [(3, 700e3), (5, 0)])
def test_a_pico_that_a_macros_control_channel_drowns_is_rated_on_blank_subframes(
    weaker_db, ordinary_bps
):
    """The macro has no load, so the data channel alone would allow the highest rate."""
    rsrp_dbm = np.array([[-70.0, -70 - weaker_db]])
    network = SimpleNamespace(rsrp_dbm=rsrp_dbm, noise_dbm=-123, is_pico=np.array([False, True]))
    rate_bps = outlook(network, np.array([0]), np.zeros(2)).rate_bps(0.25)[0, 1]
    assert rate_bps == pytest.approx(0.75 * ordinary_bps + 0.25 * 700e3)


def test_a_devices_rate_of_calls_is_known_long_before_the_memory_is_full():
    """Five calls a second for 8 s. The start counts as 2 s without a call."""
    rates = CallRates(2)
    for _ in range(40):
        rates.count(0)
        rates.age(0.2)
    assert rates.per_s() == pytest.approx([5 * 8 / (8 + 2), 0], rel=0.05)


def test_a_cheap_pico_gets_a_bias_by_its_price(set_up):
    arrays, _ = chain_network(dl_load=[1, 1, 0.5])
    controller, network = set_up("priced:steepness=4", **arrays)
    for _ in range(50):
        bias_db = controller.configure(network).bias_db
    assert bias_db == pytest.approx([0, 0, 10 * np.log10(np.exp(2))])


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_settling_never_raises_the_cost_or_overfills_a_cell(seed):
    def by_hand(cells):
        total = 0
        for cell in range(3):
            own = demands.downlink[cells == cell, cell]
            elastic = demands.is_elastic[cells == cell]
            load = own[~elastic].sum()
            assert load <= 1
            total += worth[cell] * (np.exp(4 * (load - 1)) + np.exp(-4)) / 4 + own.sum()
            total += elastic.sum() * own[elastic].sum() / max(1 - load, 0.05)
        return total

    rng = np.random.default_rng(seed)
    worth, serving = rng.uniform(1, 20, 3), rng.permutation(9) % 3
    demands = cost.Demands(
        rng.uniform(0.05, 0.33, (9, 3)), np.zeros(9), rng.random(9) < 0.3, np.zeros((9, 3))
    )
    tariff = cost.Tariff(worth, 4.0, 1.0, 1.0, 0.0, 0.0)
    cells, _, total = cost.settle(tariff, np.zeros((3, 4)), demands, serving)
    assert total == pytest.approx(by_hand(cells))
    assert total <= by_hand(serving) + 1e-9


@pytest.mark.parametrize("traffic", [{"activity": 0.8, "mean_call_s": 1, "rate_kbps": 2400}, FILES])
def test_it_blanks_for_devices_under_a_full_macro_and_not_otherwise(line, traffic):
    """At 255 m either pico is 8.8 dB the weaker, so it can serve in blank subframes only."""

    def play(scheme, edge_m, **keys):
        scenario = line(
            (300, -300), [100] * 4 + [edge_m, -edge_m] * 6, h2h=traffic, duration_s=12, **keys
        )
        result = hetlab.run(scenario, scheme, "flow", overrides={"warmup_s": 4})
        return result.summary, result.cells.query("cell == 0 and time_s > 4").blank_share.mean()

    assert play("priced", 100)[1] < 0.02
    (chosen, share), (bare, _) = play("priced", 255), play("priced", 255, radio__protection="none")
    assert share > 0.2
    if traffic is FILES:
        assert chosen["throughput_p5_kbps"] > 1.3 * bare["throughput_p5_kbps"]
    else:
        assert chosen["outage"] < 0.7 * bare["outage"]
    assert chosen["link_failures"] == 0


@pytest.mark.parametrize(("share", "cell"), [(0.1, 0), (0.4, 1)])
def test_a_meter_avoids_a_weak_pico_while_few_subframes_are_blank(set_up, share, cell):
    """The pico is 10 dB the weaker, and needs 6 dB less uplink power."""
    arrays, request = chain_network(
        is_m2m=[True] * 3,
        is_uplink=[True] * 3,
        room_rb=[1.0] * 3,
        needed_rb=[[0.01, 0.01, np.inf]] * 3,
        rsrp_dbm=[[-90.0, -100, -140]] * 3,
        uplink_power_dbm=[[20.0, 14, 40]] * 3,
        can_blank=True,
        blank_share=[share, 0, 0],
    )
    controller, network = set_up("priced", **arrays)
    assert controller.choose_cells(request, network)[0] == cell


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "keys",
    [
        {"admission.rule": "none"},
        {"radio.protection": "split"},
        {"pico.count": 0},
        {"failures": [{"time_s": 1, "cell": 0, "duration_s": 1}]},
        {"h2h.traffic": "full-buffer", "m2m.traffic": "periodic"},
        {"h2h.traffic": "file", "h2h.direction": "uplink", "h2h.speed_kmh": 60},
    ],
)
def test_it_serves_calls_in_any_kind_of_network(keys):
    short = {"duration_s": 3, "warmup_s": 0, "learning.pretrain_s": 0, "h2h.count": 12}
    summary = hetlab.run("default", "priced", "flow", overrides=short | keys).summary
    assert summary["outage"] < 0.5
