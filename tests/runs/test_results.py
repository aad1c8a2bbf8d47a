import dataclasses
import json
import pickle
import shlex
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import hetlab
from hetlab.cli import app
from hetlab.ns3_scenarios.config.loading import parse_overrides
from hetlab.runs.spec import prepare

SHORT = {"duration_s": 8, "learning.pretrain_s": 40}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "trained"
    return hetlab.run(engine="flow", overrides=SHORT, out=folder), folder


def test_a_saved_result_opens_whole(trained):
    result, folder = trained
    loaded = hetlab.load(folder)
    assert (loaded.summary, loaded.manifest) == (result.summary, result.manifest)
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(table, loaded.tables[name])
    assert (folder / "run.png").read_bytes().startswith(b"\x89PNG")
    assert hetlab.Scenario(**loaded.manifest["scenario"]) == hetlab.load_scenario("default", SHORT)


def test_learning_curves_cover_both_phases_and_learners(trained):
    curves = trained[0].learning.groupby(["phase", "learner"]).time_s.max()
    assert curves.to_dict() == {
        (phase, learner): last_s
        for phase, last_s in (("pretrain", 39), ("run", 7))
        for learner in ("cam-ql", "lb-ql")
    }


def test_overwriting_must_be_asked_for_and_spares_other_files(tmp_path):
    hetlab.run(engine="flow", overrides=SHORT, out=tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(hetlab.InputError, match="--overwrite"):
        hetlab.run(scheme="max-rsrp", engine="flow", out=tmp_path)
    hetlab.run(scheme="max-rsrp", engine="flow", out=tmp_path, overwrite=True)
    result = hetlab.load(tmp_path)
    assert (result.summary["scheme"], result.policy) == ("max-rsrp", None)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_overwriting_takes_no_orders_from_the_users_own_manifest(trained, tmp_path):
    (tmp_path / "manifest.json").write_text('{"files": ["thesis.tex"]}')
    (tmp_path / "thesis.tex").write_text("mine")
    trained[0].save(tmp_path, overwrite=True)
    assert (tmp_path / "thesis.tex").read_text() == "mine"


def test_a_device_is_drawn_by_its_name_or_number(line, tmp_path):
    devices = [("m2m", 100, 0, "twin"), ("m2m", 90, 0, "twin"), ("m2m", 280, 0, "0")]
    result = hetlab.run(line(m2m_m=[100], devices=devices), "max-rsrp", "flow", out=tmp_path)
    assert [result.device_number(device) for device in (0, "0", "1")] == [0, 2, 1]
    for device in ("twin", 3, -1):
        with pytest.raises(hetlab.InputError, match="a number from 0 to 2"):
            result.device_png(device)
    assert CliRunner().invoke(app, ["device", str(tmp_path), "0"]).exit_code == 0
    assert (tmp_path / "device-2.png").read_bytes().startswith(b"\x89PNG")

    (tmp_path / "device-2-kept.png").write_bytes((tmp_path / "device-2.png").read_bytes())
    (tmp_path / "device-1.png").write_text("mine")
    result.save(tmp_path, overwrite=True)
    assert {path.name for path in tmp_path.glob("device-*")} == {
        "device-1.png",
        "device-2-kept.png",
    }


def test_an_engines_files_are_saved_loaded_and_replaced(trained, tmp_path):
    traces = {"ns3/DlMacStats.txt": b"% time", "ns3/pcap/x2.pcap": bytes(range(256))}
    dataclasses.replace(trained[0], files=traces).save(tmp_path)
    assert (tmp_path / "ns3" / "DlMacStats.txt").read_bytes() == b"% time"
    (tmp_path / "ns3" / "notes.txt").write_text("mine")
    assert hetlab.load(tmp_path).files == traces
    trained[0].save(tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.glob("ns3/**/*.*")] == ["notes.txt"]


def test_a_result_from_a_newer_format_is_refused(trained):
    files = trained[0].to_files() | {"manifest.json": b'{"format_version": 99}'}
    with pytest.raises(hetlab.InputError, match="format version 99"):
        hetlab.Result.from_files(files)


def test_the_command_repeats_the_overrides():
    overrides = {"radio.protection": "abs", "failures": [{"time_s": 5, "cell": 1, "duration_s": 2}]}
    words = shlex.split(prepare(engine="flow", overrides=overrides).command)
    assert parse_overrides(b for a, b in pairwise(words) if a == "--set") == overrides


def test_a_frozen_policy_does_not_change_and_a_loaded_one_goes_on(trained):
    result, folder = trained
    keys = SHORT | {"layout_seed": 1}
    frozen = hetlab.run(engine="flow", seed=2, overrides=keys, policy=folder, freeze=True)
    going_on = hetlab.run(engine="flow", seed=2, overrides=keys, policy=folder / "policy.npz")
    assert set(frozen.learning.phase) == {"run"}
    for name in ("cam_q", "lb_q"):
        assert (frozen.policy.arrays[name] == result.policy.arrays[name]).all()
    assert (going_on.policy.arrays["lb_q"] != result.policy.arrays["lb_q"]).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scheme": "lb-ql"}, "learned by cam-lb-ql, not by lb-ql"),
        ({"overrides": {"pico.count": 4}}, "1 macro and 6 pico cells.*1 macro and 4 pico"),
        ({"overrides": {"m2m.count": 3}}, "and 3 m2m"),
        ({"scheme": "cam-lb-ql:lb_step_db=4"}, "lb_q has shape"),
        ({"seed": 2, "freeze": True}, "layout_seed=1"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused_with_the_reason(trained, arguments, message):
    with pytest.raises(hetlab.InputError, match=message):
        hetlab.run(engine="flow", policy=trained[1], **arguments)


def test_a_policy_is_plain_arrays_and_a_pickle_is_refused(trained, tmp_path):
    with np.load(trained[1] / "policy.npz", allow_pickle=False) as saved:
        assert json.loads(str(saved["about.json"]))["format_version"] == 2
    Path(tmp_path / "policy.npz").write_bytes(pickle.dumps({}))
    with pytest.raises(hetlab.InputError, match="not a hetlab policy"):
        hetlab.run(engine="flow", policy=tmp_path)
