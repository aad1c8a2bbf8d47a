"""Replace the file names among a scenario's keys by what the files hold."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from hetlab.errors import InputError
from hetlab.ns3_scenarios.config.files.devices import read_devices
from hetlab.ns3_scenarios.config.files.losses import read_losses
from hetlab.ns3_scenarios.config.files.opening import (
    CSV,
    PARQUET,
    SETDEST,
    XML,
    DataFile,
    identify,
)
from hetlab.ns3_scenarios.config.files.places import onto_plane
from hetlab.ns3_scenarios.config.files.reading import Reading
from hetlab.ns3_scenarios.config.files.sites import read_sites
from hetlab.ns3_scenarios.config.files.traces import read_trace
from hetlab.ns3_scenarios.config.sections.files import Files

_READERS: dict[str, Callable[[DataFile, Files], Reading]] = {
    "cells": read_sites,
    "devices": read_devices,
    "traces": read_trace,
    "losses": read_losses,
}


def read_files(keys: dict[str, Any], named: list[str], options: Files) -> dict[str, list[str]]:
    """Change `keys` in place, and return the notes on each of the `named` keys."""
    readings = {key: _reading(key, keys[key], options) for key in named}
    places = {key: it.places for key, it in readings.items() if it.places}
    has_metres = any(keys.get(key) for key in ("cells", "devices", "traces") if key not in named)
    places_m, origin_deg = onto_plane(places, options.origin_deg, has_metres)
    for key, reading in readings.items():
        wanted, keys[key] = keys[key], reading.finish(places_m.get(key, np.zeros(0)))
        if isinstance(wanted, dict) and wanted.get("sha256") != keys[key].digest:
            raise InputError(
                f"{wanted['file']} has changed since this scenario was stored; "
                f'set {key} = "{wanted["file"]}" to use it as it is now'
            )
    used = {"origin_deg": origin_deg}
    if "cells" in readings:
        used |= {"area_deg": None, "operator": None}
        _set_carrier(keys, readings["cells"].carrier_mhz)
    keys["files"] = options.model_dump(exclude_unset=True) | used
    notes = {key: reading.notes for key, reading in readings.items()}
    if origin_deg and not has_metres and not any(it.in_degrees for it in places.values()):
        notes[named[0]] = [
            *notes[named[0]],
            "files.origin_deg has no effect, as no file has degrees",
        ]
    return notes


def _reading(key: str, value: Any, options: Files) -> Reading:
    name = value.get("file") if isinstance(value, dict) else os.fspath(value)
    if not isinstance(name, str):
        raise InputError(f"{key} should be the name of a file, not a table of keys")
    path = Path(name)
    formats = (CSV, PARQUET, XML, SETDEST) if key == "traces" else (CSV, PARQUET)
    shaping = ("ignore_columns", "area_deg", "operator")
    return _read(key, identify(path, formats), Files(**options.model_dump(include=set(shaping))))


@functools.lru_cache(len(_READERS))
def _read(key: str, file: DataFile, options: Files) -> Reading:
    """A study loads its scenario once for each scheme and point."""
    return _READERS[key](file, options)


def _set_carrier(keys: dict[str, Any], carrier_mhz: float | None) -> None:
    if carrier_mhz is None or not isinstance(radio := keys.get("radio", {}), dict):
        return
    if radio.get("carrier_mhz", carrier_mhz) != carrier_mhz:
        raise InputError(
            f"the cells file gives a carrier of {carrier_mhz:g} MHz, but radio.carrier_mhz is "
            f"{radio['carrier_mhz']}; make them agree"
        )
    keys["radio"] = radio | {"carrier_mhz": carrier_mhz}
