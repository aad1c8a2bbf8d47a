"""Input is used or refused, and never ignored in silence."""

import json

import pytest

import hetlab
from hetlab.ns3_scenarios.config.loading import presets
from hetlab.ns3_scenarios.config.toml_text import toml_document

CELLS = {"cells": [("macro", 0, 0, "a", 43), ("pico", 200, 0)]}
DEVICES = {"devices": [("h2h", 100, 0)]}
MAP = CELLS | {"losses": [{"cell": it, "x_m": 0, "y_m": 0, "loss_db": 90} for it in (0, 1)]}
BRIEF = {"duration_s": 1, "warmup_s": 0}


@pytest.mark.parametrize(
    ("key", "value", "beside"),
    [
        ("h2h.count", 80, DEVICES),
        ("h2h.count", 50, DEVICES),
        ("h2h.count", 80, {"traces": [(0, "bus", 1, 1)]}),
        ("h2h.speed_kmh", 80, {"traces": [(0, "bus", 1, 1)]}),
        ("h2h.rate_kbps", 80, {"devices": [("h2h", 100, 0, None, None, 64)]}),
        ("h2h.speed_kmh", 80, DEVICES | {"traces": [(0, "0", 1, 1)]}),
        ("hotspots.count", 9, {}),
        ("hotspots.share", 0.9, DEVICES),
        ("hotspots.radius_m", 90, {"hotspots.share": 0}),
        ("macro.sites", 7, CELLS),
        ("macro.wrap_around", True, CELLS),
        ("macro.tx_power_dbm", 40, CELLS),
        ("macro.radius_m", 300, CELLS | DEVICES),
        ("macro.antenna", "tr38901", {}),
        ("pico.count", 4, CELLS),
        ("h2h.file_bytes", 1000, {}),
        ("m2m.report_every_s", 5, {}),
        ("h2h.activity", 0.1, {"h2h.traffic": "file"}),
        ("classes.tv.gbr_kbps", 500, {"classes.tv.count": 2}),
        ("h2h.acknowledged", True, {"h2h.transport": "tcp"}),
        ("radio.loss_at_1km_db", 120, {}),
        ("radio.indoor_share", 0.1, {}),
        ("radio.penetration_loss_db", 10, {"radio.propagation": "tr38901"}),
        ("pico.shadowing_db", 4, {"radio.shadowing": False}),
        ("radio.propagation", "tr38901", MAP),
        ("radio.protected_share", 0.5, {"radio.protection": "none"}),
        ("admission.max_load", 0.5, {"admission.rule": "ledger"}),
        ("link.t310_ms", 500, {"ns3.rrc": "ideal"}),
        ("files.area_deg", [1, 1, 2, 2], {}),
        ("files.origin_deg", [1, 1], {}),
        ("files.off_map", "model", {}),
        ("files.start_s", 9, {}),
    ],
)
def test_a_key_that_another_overrules_is_refused(key, value, beside):
    hetlab.load_scenario("default", beside)
    with pytest.raises(hetlab.InputError, match=f"{key} has no effect"):
        hetlab.load_scenario("default", beside | {key: value})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"failures": [{"time_s": 25, "cell": 1, "duration_s": 1}]}, "25 s is past the run's end"),
        ({"load_steps": [{"time_s": 20, "factor": 2}]}, "past the run's end"),
        ({"load_steps": [{"time_s": 5, "factor": it} for it in (2, 3)]}, "2 steps come at 5 s"),
        ({"hotspot_moves": [{"time_s": 40, "from_cell": 1, "to_cell": 2}]}, "past the run's end"),
        ({"bursts": [{"time_s": 30}]}, "past the run's end"),
        ({"bursts": [{"time_s": 5, "shape": "uniform"}]}, "raise duration_s to 65"),
        ({"bursts": [{"time_s": 5}], "m2m.count": 0}, "no M2M devices"),
        (DEVICES | {"traces": [(30, "0", 1, 1)]}, "times run from 30"),
    ],
)
def test_what_the_run_would_miss_is_refused(keys, message):
    with pytest.raises(hetlab.InputError, match=message):
        hetlab.load_scenario("default", keys)


def test_a_hotspot_move_that_moves_nobody_is_refused():
    keys = CELLS | DEVICES | {"hotspot_moves": [{"time_s": 5, "from_cell": 1, "to_cell": 0}]}
    with pytest.raises(hetlab.InputError, match="nobody without a trace is within"):
        hetlab.run("default", "max-rsrp", "flow", overrides=keys)


def test_a_files_key_is_refused_unless_an_override_made_it_idle(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("[h2h]\nactivity = 0.2\n[[failures]]\ntime_s = 8\ncell = 1\nduration_s = 1")
    assert hetlab.load_scenario(path, {"h2h.traffic": "file"}).h2h.traffic == "file"
    with pytest.raises(hetlab.InputError, match="past the run's end"):
        hetlab.load_scenario(path, {"duration_s": 6})
    path.write_text("[h2h]\nfile_bytes = 1000")
    with pytest.raises(hetlab.InputError, match="file_bytes has no effect"):
        hetlab.load_scenario(path, {"duration_s": 6})
    assert hetlab.load_scenario(path, {"h2h.traffic": "file"}).h2h.file_bytes == 1000


def test_the_keys_of_what_is_not_there_are_noted():
    scenario = hetlab.load_scenario("massive-m2m", {"h2h.rate_kbps": 100})
    assert scenario.notes == ["h2h.rate_kbps has no effect, as no device is of the class h2h"]


def test_a_scenario_that_is_built_directly_notes_its_idle_keys():
    scenario = hetlab.Scenario(h2h={"count": 80}, **DEVICES)
    assert scenario.notes == ["h2h.count: the devices come from a file"]


def test_a_presets_change_that_a_short_run_misses_is_noted():
    scenario = hetlab.load_scenario("moving-hotspot", {"duration_s": 10})
    assert scenario.hotspot_moves == ()
    assert "the one at 30 s is past the run's end" in scenario.notes[0]


@pytest.mark.parametrize("preset", presets())
def test_a_preset_can_be_overruled_and_what_results_loads_again(preset, tmp_path):
    assert hetlab.load_scenario(preset).notes == []
    cells = {"cells": [("macro", 0, 0), ("pico", 200, 0), ("pico", 0, 200)]}
    keys = cells | DEVICES | {"h2h.traffic": "file", "radio.propagation": "log-distance"}
    scenario = hetlab.load_scenario(preset, keys)
    stored = json.loads(scenario.model_dump_json())
    (tmp_path / "stored.toml").write_text(toml_document(stored))
    assert hetlab.load_scenario("default", stored) == scenario
    assert hetlab.load_scenario(tmp_path / "stored.toml") == scenario


def test_a_key_counts_if_any_point_of_a_sweep_uses_it():
    def compare(sweep, keys):
        return hetlab.compare("default", ["max-rsrp"], 1, sweep, "flow", BRIEF | keys, jobs=1)

    sweep = {"radio.protection": ["none", "abs"], "radio.protected_share": [0, 0.5]}
    blocking = compare(sweep, {"h2h.count": 100}).blocking.tolist()
    assert blocking[0] == blocking[1] == blocking[2] < blocking[3]
    with pytest.raises(hetlab.InputError, match=r"pico.count has no effect"):
        compare({"pico.count": [1, 4]}, CELLS)
    with pytest.raises(hetlab.InputError, match=r"sweeping 'm2m.rate_kbps' changes nothing"):
        compare({"m2m.rate_kbps": [1, 4]}, {"m2m.count": 0})
