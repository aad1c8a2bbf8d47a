"""What the calls got: admission, throughput, delay, access and uplink power."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hetlab.analysis import run_tables
from hetlab.analysis.run_tables import (
    Scenario,
    Summary,
    Tables,
    equals,
    flags,
    known,
    mean,
    numbers,
    percentiles,
    ratio,
)
from hetlab.errors import InputError
from hetlab.outage import outage_parts

if TYPE_CHECKING:
    import pandas as pd


class Calls:
    """A run's calls. Each column is read once, for the whole network and for every class."""

    def __init__(self, tables: Tables, scenario: Scenario) -> None:
        self._tables, self._scenario = tables, scenario
        self._calls = calls = tables["calls"]
        self._counted, self._blocked = flags(calls, "counted"), flags(calls, "blocked")
        self._judged = self._counted & run_tables.judged(calls)
        self._admitted = self._judged & ~self._blocked
        self._is_m2m, self._is_file = equals(calls, "kind", "m2m"), equals(calls, "traffic", "file")
        self._elastic = run_tables.is_elastic(calls)
        self._columns: dict[str, np.ndarray] = {}

    def _column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = numbers(self._calls, name)
        return self._columns[name]

    def service(self, name: str | None = None, members: np.ndarray | bool = True) -> Summary:
        """The KPIs that the class of this name has too. Without a name, those of all calls."""
        counted, judged = self._counted & members, self._judged & members
        admitted = self._admitted & members
        rates_kbps = self._throughputs_kbps(judged, members if name else ~self._is_m2m)
        p5_kbps, p50_kbps = percentiles(rates_kbps, 5, 50)
        p50_ms, p95_ms, p99_ms = self._packet_delays_ms(name, 50, 95, 99)
        return {
            "calls": int(counted.sum()),
            "unjudged": int((counted & ~judged).sum()),
            "elastic_calls": int((counted & self._elastic).sum()),
            **self._outage(counted),
            "throughput_kbps": mean(rates_kbps),
            "throughput_p5_kbps": p5_kbps,
            "throughput_p50_kbps": p50_kbps,
            "unfinished": mean(self._column("finished")[counted & self._is_file] != 1),
            "loss": mean(self._column("lost_share")[admitted]),
            "delay_ms": mean(self._column("delay_ms")[admitted]),
            "delay_p50_ms": p50_ms,
            "delay_p95_ms": p95_ms,
            "delay_p99_ms": p99_ms,
        }

    def _outage(self, counted: np.ndarray) -> Summary:
        fates = self._blocked, self._judged, self._column("unserved") == 1
        blocking, unserved = outage_parts(*(column[counted] for column in fates))
        outage = None if blocking is None or unserved is None else blocking + unserved
        return {"blocking": blocking, "unserved": unserved, "outage": outage}

    def _throughputs_kbps(self, judged: np.ndarray, otherwise: np.ndarray | bool) -> np.ndarray:
        """Of the elastic calls, with 0 for one that got nothing; failing those, of the admitted."""
        rates_kbps = self._column("throughput_kbps")
        if (elastic := judged & self._elastic).any():
            return np.where(np.isfinite(rates_kbps), rates_kbps, 0)[elastic]
        return known(rates_kbps[self._admitted & otherwise])

    def _packet_delays_ms(self, name: str | None, *percents: float) -> list[float | None]:
        """Percentiles over packets, which are taken as spread evenly within each bin."""
        delays = self._tables["delays"]
        rows = equals(delays, "class", name) if name and len(delays) else np.ones(len(delays), bool)
        if not rows.any():
            return [None] * len(percents)
        from_ms, first, bins = np.unique(
            numbers(delays, "from_ms")[rows], return_index=True, return_inverse=True
        )
        width_ms = numbers(delays, "to_ms")[rows][first] - from_ms
        packets = np.bincount(bins, numbers(delays, "packets")[rows])
        total = packets.cumsum()
        wanted = np.array(percents) / 100 * total[-1]
        at = np.searchsorted(total, wanted)
        return (from_ms[at] + width_ms[at] * (1 - (total[at] - wanted) / packets[at])).tolist()

    def network_wide(self) -> Summary:
        """The KPIs that classes do not have."""
        delay_ms, is_m2m = self._column("delay_ms"), self._is_m2m
        connect_ms = self._column("connect_ms")[self._counted]
        preambles = self._column("preambles")[self._counted]
        asked = self._column("first_choice")[self._counted]
        return {
            "blocking_h2h": mean(self._blocked[self._counted & ~is_m2m]),
            "blocking_m2m": mean(self._blocked[self._counted & is_m2m]),
            "dropped": int(flags(self._calls, "dropped")[self._counted].sum()),
            "delay_h2h_ms": mean(delay_ms[self._admitted & ~is_m2m]),
            "delay_m2m_ms": mean(delay_ms[self._admitted & is_m2m]),
            "connect_ms": mean(connect_ms),
            "connect_p95_ms": percentiles(connect_ms, 95)[0],
            "access_retries": mean(preambles[preambles > 0] - 1),
            "pico_share": mean(run_tables.is_pico(self._tables)[asked[asked >= 0].astype(int)]),
            "m2m_tx_power_mw": mean(self._m2m_power_mw),
            "m2m_tx_power_dbm": mean(10 * np.log10(self._m2m_power_mw)),
        } | self._over_time()

    @cached_property
    def _m2m_power_mw(self) -> np.ndarray:
        return known(served_m2m_power_mw(self._calls))

    def _over_time(self) -> Summary:
        """KPIs to which a call adds the part of it that lies after the warm-up."""
        warmup_s, end_s = self._scenario["warmup_s"], self._scenario["duration_s"]
        share = run_tables.share_after_warmup(self._calls, self._scenario)
        length_s = np.minimum(self._column("duration_s"), end_s - self._column("time_s"))
        # A file or a report that is blocked has no length.
        offered_s = np.where(self._column("size_bytes") > 0, 0, share * length_s)
        carried_mbit = 8e-6 * known(self._column("received_bytes") * share).sum()
        bound = self._tables["bound"]
        least, offered = 0, 0
        if len(bound):
            sampled = numbers(bound, "time_s") >= warmup_s
            least, offered = (numbers(bound, c)[sampled].sum() for c in ("least_blocked", "calls"))
        return {
            "time_blocking": ratio(offered_s[self._blocked].sum(), offered_s.sum()),
            "blocking_bound": ratio(least, offered),
            "carried_mbps": ratio(carried_mbit, end_s - warmup_s),
        }

    def samples(self) -> dict[str, np.ndarray]:
        """The values, one for each call, behind the means and the CDFs."""
        return {
            "throughput_kbps": self._throughputs_kbps(self._judged, ~self._is_m2m),
            "delay_ms": known(self._column("delay_ms")[self._admitted]),
            "tx_power_dbm": 10 * np.log10(self._m2m_power_mw),
        }


def served_m2m_power_mw(calls: "pd.DataFrame") -> np.ndarray:
    """The uplink power of each counted M2M call, or NaN for one that was not served."""
    power_mw = numbers(calls, "tx_power_mw")
    served = run_tables.judged(calls) & ~run_tables.in_outage(calls) & (power_mw > 0)
    return np.where(served, power_mw, np.nan)[
        flags(calls, "counted") & equals(calls, "kind", "m2m")
    ]


def paired_m2m_power(calls: "pd.DataFrame", other: "pd.DataFrame") -> tuple[Summary, Summary]:
    """Two schemes' M2M power on the calls that both served, from their `calls` on one seed.

    Each summary has `m2m_tx_power_mw`, `m2m_tx_power_dbm` and the number of those `calls`.
    """
    both = []
    for table in (calls, other):
        m2m = table[flags(table, "counted") & equals(table, "kind", "m2m")]
        columns = m2m[["call", "device", "time_s"]].assign(power_mw=served_m2m_power_mw(m2m))
        both.append(columns)
    pairs = both[0].merge(both[1], on="call")
    if (pairs.device_x != pairs.device_y).any() or (pairs.time_s_x != pairs.time_s_y).any():
        raise InputError("the two runs met different calls; pair runs of one scenario and seed")
    return power_in_common(numbers(pairs, "power_mw_x"), numbers(pairs, "power_mw_y"))


def power_in_common(ours_mw: np.ndarray, theirs_mw: np.ndarray) -> tuple[Summary, Summary]:
    """The power KPIs of two arrays of the same calls, over those that are known in both."""
    common = np.isfinite(ours_mw) & np.isfinite(theirs_mw)
    ours, theirs = (
        {
            "calls": len(power_mw),
            "m2m_tx_power_mw": mean(power_mw),
            "m2m_tx_power_dbm": mean(10 * np.log10(power_mw)),
        }
        for power_mw in (ours_mw[common], theirs_mw[common])
    )
    return ours, theirs
