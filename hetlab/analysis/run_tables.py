"""A run's tables, and the views of them that KPIs, digests and figures share.

Columns are read as NumPy arrays: pandas' own selections would cost more than a short flow run.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from hetlab.outage import failing_share

if TYPE_CHECKING:
    import pandas as pd

Tables = Mapping[str, "pd.DataFrame"]
"""A run's tables by name, such as `calls`; docs/results-format.md lists their columns."""
Scenario = Mapping[str, Any]
"""A resolved scenario, as a run's manifest holds it."""
Summary = dict[str, float | None]
"""KPIs by key. None stands for what a run cannot know."""


def numbers(table: "pd.DataFrame", column: str) -> np.ndarray:
    """A column as floats, with NaN for what is unknown."""
    return np.asarray(table[column].array, float)


def flags(table: "pd.DataFrame", column: str) -> np.ndarray:
    """Where a column is true."""
    return numbers(table, column) == 1


def equals(table: "pd.DataFrame", column: str, word: str) -> np.ndarray:
    """Where a text column holds `word`."""
    return np.asarray(table[column].array == word, bool)


def known(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def mean(values: np.ndarray) -> float | None:
    """The mean of the known values, if there are any."""
    values = known(values)
    return float(values.sum() / len(values)) if len(values) else None


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 and np.isfinite(part) else None


def percentiles(values: np.ndarray, *percents: float) -> list[float | None]:
    """As `np.percentile` of the known values, at a tenth of its cost."""
    ordered = np.sort(known(values))
    if not len(ordered):
        return [None] * len(percents)
    ranks = np.array(percents) / 100 * (len(ordered) - 1)
    return np.interp(ranks, np.arange(len(ordered)), ordered).tolist()


def means_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean of the known values in each of the groups 0 to `count` - 1; NaN if it has none."""
    use = np.isfinite(values)
    groups = groups[use].astype(int)
    with np.errstate(invalid="ignore"):
        return np.bincount(groups, values[use], count) / np.bincount(groups, minlength=count)


def is_pico(tables: Tables) -> np.ndarray:
    """Shape (cells,)."""
    return equals(tables["sites"], "tier", "pico")


def serving_cell(calls: "pd.DataFrame") -> np.ndarray:
    """The cell that RRC reported, or the chosen one for a call that never connected."""
    cell = numbers(calls, "cell")
    return np.where(cell >= 0, cell, numbers(calls, "chosen_cell")).astype(int)


def in_outage(calls: "pd.DataFrame") -> np.ndarray:
    return flags(calls, "blocked") | flags(calls, "unserved")


def judged(calls: "pd.DataFrame") -> np.ndarray:
    """Where a call is known to have been served or not. Format version 1 judged every call."""
    return flags(calls, "blocked") | (numbers(calls, "judged") != 0)


def expected_outage(calls: "pd.DataFrame") -> np.ndarray:
    """1 for a call in outage, and 0 for one that was served.

    An unjudged call has the mean of the other admitted calls, as in the KPI.
    """
    is_judged, failed = judged(calls), in_outage(calls)
    of_admitted = failing_share(flags(calls, "blocked"), is_judged, failed)
    return np.where(is_judged, failed, np.nan if of_admitted is None else of_admitted)


def is_elastic(calls: "pd.DataFrame") -> np.ndarray:
    """Where a call takes all the rate that it is given."""
    return equals(calls, "traffic", "file") | equals(calls, "traffic", "full-buffer")


def class_names(tables: Tables) -> list[str]:
    """The classes that have devices, in the scenario's order."""
    return [name for name in tables["devices"]["class"].unique() if isinstance(name, str)]


def share_after_warmup(calls: "pd.DataFrame", scenario: Scenario) -> np.ndarray:
    """How much of each call's time in the run lies after the warm-up, from 0 to 1."""
    start_s, warmup_s = numbers(calls, "time_s"), scenario["warmup_s"]
    end_s = np.minimum(start_s + numbers(calls, "duration_s"), scenario["duration_s"])
    share = (start_s >= warmup_s).astype(float)
    spans = (start_s < warmup_s) & (end_s > warmup_s)
    return np.divide(end_s - warmup_s, end_s - start_s, out=share, where=spans)


def by_cell(tables: Tables, column: str) -> np.ndarray:
    """A column of `cells`, shape (samples, cells)."""
    return numbers(tables["cells"], column).reshape(-1, len(tables["sites"]))
