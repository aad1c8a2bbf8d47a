"""The keys that have no effect, given the others."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from hetlab.ns3_scenarios.config.keys import ScenarioKeys
from hetlab.ns3_scenarios.config.naming import ABSENT, devices_named
from hetlab.ns3_scenarios.config.section import Idle, Section
from hetlab.ns3_scenarios.config.sections.classes import Population

_KEYS_OF_TRAFFIC = {
    "constant": ("activity", "mean_call_s"),
    "file": ("file_bytes", "files_per_s", "ftp_model", "timeout_s"),
    "periodic": ("report_every_s", "timeout_s"),
    "full-buffer": (),
}
_KEYS_OF_PROPAGATION = {
    "log-distance": "radio.loss_at_1km_db radio.loss_per_decade_db",
    "tr38901": "radio.environment radio.indoor_share radio.high_loss_share",
}
_SHADOWING = "radio.shadowing_distance_m macro.shadowing_db pico.shadowing_db"


def idle_keys(scenario: ScenarioKeys) -> Iterator[Idle]:
    for rules in (_layout, _channel, _control, _classes, _files, _late_changes, _late_records):
        yield from rules(scenario)


def _overruled(keys: str, reason: str, when: object = True) -> list[Idle]:
    return [Idle(key, reason) for key in keys.split()] if when else []


def _unless_off(scenario: ScenarioKeys, keys: str, reason: str, when: object = True) -> list[Idle]:
    """A key that asks for none of what is not there has its wish."""
    return [it for it in _overruled(keys, reason, when) if scenario.value_of(it.key)]


def _unused(name: str, section: Section, reason: str) -> list[Idle]:
    """The keys of something that the scenario has none of. They contradict nothing."""
    keys = (key for key in type(section).model_fields if key not in ("count", "kind"))
    return [Idle(f"{name}.{key}", reason, "unused") for key in keys]


def _layout(scenario: ScenarioKeys) -> Iterator[Idle]:
    tiers, hotspots = scenario.tiers, scenario.hotspots
    if scenario.cells:
        reason = "the cells come from a file"
        yield from _overruled("macro.sites macro.sectors", reason)
        yield from _unless_off(scenario, "macro.wrap_around", reason)
        yield from _overruled("pico.count", reason, scenario.pico.count != tiers.count("pico"))
        for key in ("macro.tx_power_dbm", "pico.tx_power_dbm", "macro.height_m", "macro.tilt_deg"):
            tier, column = key.split(".")
            own = [getattr(row, column) is not None for row in scenario.cells if row.tier == tier]
            yield from _overruled(key, f"the cells file gives each {tier}'s", own and all(own))
    is_shaped = scenario.macro.tilt_deg is not None or (
        any(row.azimuth_deg is not None or row.tilt_deg is not None for row in scenario.cells)
        if scenario.cells
        else scenario.macro.sectors > 1
    )
    yield from _overruled("macro.antenna", "no cell has an azimuth or a tilt", not is_shaped)
    is_dropped = any(scenario.generated_counts.values())
    if not is_dropped or not hotspots.share:
        reason = "hotspots.share is 0" if is_dropped else "the devices come from a file"
        yield from _unless_off(scenario, "hotspots.share hotspots.count", reason)
        yield from _overruled("hotspots.radius_m", reason, not scenario.hotspot_moves)
    elif "pico" not in tiers and hotspots.share:
        yield from _unused("hotspots", hotspots, "there are no picos")
    elif (hotspots.count or 0) > (picos := tiers.count("pico")):
        yield Idle("hotspots.count", f"there are only {picos} picos")
    if scenario.cells and not is_dropped:
        walks = any(map(scenario.speed_kmh, scenario.populations.values()))
        yield from _overruled("macro.radius_m", "nothing is placed or walks at random", not walks)
    if "pico" not in tiers:
        yield from _unused("pico", scenario.pico, "there are no picos")


def _channel(scenario: ScenarioKeys) -> Iterator[Idle]:
    radio = scenario.radio
    shadowing = f"{_SHADOWING} radio.shadowing_correlation"
    if scenario.losses and scenario.files.off_map != "model":
        reason = "the losses come from a file, and hold all of that"
        yield from _overruled("radio.propagation macro.antenna", reason)
        yield from _overruled(" ".join(_KEYS_OF_PROPAGATION.values()), reason)
        gains = "macro.antenna_gain_db pico.antenna_gain_db macro.tilt_deg macro.height_m"
        yield from _unless_off(scenario, f"{shadowing} {gains} radio.penetration_loss_db", reason)
        return
    for model, keys in _KEYS_OF_PROPAGATION.items():
        yield from _overruled(
            keys, f'it needs radio.propagation = "{model}"', radio.propagation != model
        )
    yield from _unless_off(scenario, shadowing, "radio.shadowing is false", not radio.shadowing)
    if radio.propagation == "tr38901":
        reason = "TR 38.901 has values of its own"
        yield from _overruled(f"{_SHADOWING} radio.penetration_loss_db", reason)
        yield from _overruled("radio.high_loss_share", "nobody is indoors", not radio.indoor_share)
    if radio.propagation == "log-distance" and radio.fading == "none":
        yield Idle("radio.carrier_mhz", "radio.loss_at_1km_db alone sets the loss", "unused")


def _control(scenario: ScenarioKeys) -> Iterator[Idle]:
    if scenario.radio.protection == "none":
        yield from _unless_off(scenario, "radio.protected_share", 'radio.protection is "none"')
    if scenario.admission.rule != "measured":
        yield Idle("admission.max_load", 'it needs admission.rule = "measured"')
    if scenario.ns3.rrc == "ideal":
        for key in type(scenario.link).model_fields:
            yield Idle(f"link.{key}", 'no link fails under ns3.rrc = "ideal"')


def _classes(scenario: ScenarioKeys) -> Iterator[Idle]:
    members = Counter(scenario.device_classes)
    at_class_rate = {
        name
        for row, name in zip(scenario.devices or (), scenario.device_classes, strict=False)
        if row.rate_kbps is None
    }
    traced = devices_named(scenario, "traces", scenario.traces.names if scenario.traces else ())
    untraced = set(np.delete(scenario.device_classes, [it for it in traced if it != ABSENT]))
    for name, it in scenario.populations.items():
        table = f"classes.{name}" if name in scenario.classes else name
        is_traced = name == scenario.class_of_trace
        if (scenario.devices or is_traced) and it.count != members[name]:
            source = "the trace" if is_traced else "a file"
            yield Idle(f"{table}.count", f"the devices come from {source}")
        if not members[name]:
            yield from _unused(table, it, f"no device is of the class {name}")
            continue
        if scenario.devices and name not in at_class_rate:
            yield Idle(f"{table}.rate_kbps", "the devices file gives each device's rate")
        if name not in untraced and (is_traced or scenario.radio.fading == "none"):
            yield from _unless_off(scenario, f"{table}.speed_kmh", "the trace moves these devices")
        yield from _traffic(table, it)
        if scenario.ns3.scheduler not in ("pss", "cqa"):
            reason = "only the schedulers pss and cqa tell bearers apart"
            yield from (Idle(f"{table}.{key}", reason, "unused") for key in ("qci", "gbr_kbps"))


def _traffic(table: str, it: Population) -> Iterator[Idle]:
    for keys in _KEYS_OF_TRAFFIC.values():
        for key in keys:
            if key not in _KEYS_OF_TRAFFIC[it.traffic]:
                yield Idle(f"{table}.{key}", f'{table}.traffic is "{it.traffic}"')
    if it.transport == "tcp" and it.acknowledged:
        yield Idle(f"{table}.acknowledged", "TCP has acknowledgements of its own")
    if not it.has_guaranteed_rate:
        yield Idle(f"{table}.gbr_kbps", f"a QCI of {it.qci} has no guaranteed bit rate")


def _files(scenario: ScenarioKeys) -> Iterator[Idle]:
    yield from _unless_off(scenario, "files.area_deg files.operator", "no cells file is read")
    has_places = scenario.cells or scenario.devices or scenario.traces or scenario.losses
    yield from _overruled("files.origin_deg", "no file of positions is read", not has_places)
    yield from _overruled("files.off_map", "there is no file of losses", not scenario.losses)
    yield from _overruled("files.start_s", "there is no trace or log", not scenario.timed_records)
    yield from _overruled(
        "files.trace_class", "it needs a trace and no devices file", not scenario.class_of_trace
    )


def _late_changes(scenario: ScenarioKeys) -> Iterator[Idle]:
    end_s = scenario.duration_s
    for key in ("load_steps", "hotspot_moves", "bursts", "failures"):
        changes = getattr(scenario, key)
        kept = tuple(it for it in changes if it.time_s < end_s)
        for late in changes:
            if late not in kept:
                reason = f"the one at {late.time_s:g} s is past the run's end at {end_s:g} s"
                yield Idle(key, f"{reason}; raise duration_s, or leave it out", "lost", kept)
    in_use = [scenario.populations[name] for name in set(scenario.device_classes)]
    calling = [it for it in in_use if it.traffic != "full-buffer"]
    for burst in scenario.bursts:
        if not any(it.is_m2m for it in calling):
            yield Idle("bursts", "there are no M2M devices that could make a call", "lost", ())
        elif burst.time_s < end_s < (needed_s := burst.time_s + burst.span_s):
            reason = f"the run ends before the {burst.shape} burst at {burst.time_s:g} s does"
            yield Idle("bursts", f"{reason}; raise duration_s to {needed_s:g}", "lost", ())
    if scenario.load_steps and not calling:
        yield Idle("load_steps", "full buffers have no arrivals to scale", "lost", ())
    for time_s, count in Counter(step.time_s for step in scenario.load_steps).items():
        if count > 1:
            yield Idle("load_steps", f"{count} steps come at {time_s:g} s; keep one", "lost", ())
    if any(move.from_cell == move.to_cell for move in scenario.hotspot_moves):
        yield Idle("hotspot_moves", "from_cell and to_cell are the same", "lost", ())


def _late_records(scenario: ScenarioKeys) -> Iterator[Idle]:
    for key, records in scenario.timed_records.items():
        if reason := scenario.misses_the_run(records):
            yield Idle(key, reason, "lost")
