"""Hold `priced` against its rivals: python benchmarks/priced.py PART [--engines flow ns3].

Each rival gets the fixed setting that does best on flow, on seeds from 1000. The figures come from
30 seeds on flow and 10 on ns-3, from 101. A ratio is of two means, with a paired 95 % interval.
"""

import argparse
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from ideal_admission import ideal_outage
from scipy.stats import bootstrap

import hetlab

SEED_COUNTS = {"flow": 30, "ns3": 10}
SHARES = (0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75)
FIXED = (
    *((0, 0), (4, 0), (4, 0.125), (8, 0.125), (8, 0.25), (12, 0.25), (16, 0.25)),
    *((12, 0.375), (16, 0.375), (16, 0.5)),
)
"""Biases in dB, with their blank shares. Without blanking, no more than 4 dB can be decoded."""
NS3_LENGTH = {"duration_s": 8, "warmup_s": 2}
EVENTS = ("handovers", "handover_failures", "link_failures")
ABLATIONS = ("sets_share=false", "rebalances=false,chain=0", "call_worth=1000")


class Part(NamedTuple):
    preset: str
    keys: dict[str, Any]
    load_key: str
    loads: Sequence[float]
    tuning_seeds: int


CALLS = {"learning.pretrain_s": 30}
FILES = {"h2h.traffic": "file", "h2h.ftp_model": 1, "m2m.count": 0, "learning.pretrain_s": 0}
PARTS = {
    "default": Part("default", CALLS, "h2h.count", (20, 35, 50), 10),
    "4b": Part("tr36814-4b", CALLS, "h2h.rate_kbps", (800, 1100, 1400), 3),
    "files": Part("default", FILES, "h2h.files_per_s", (0.075, 0.175), 24),
}
"""The files offer 15 and 35 Mb/s."""

Entrant = tuple[str, dict[str, Any]]
"""A scheme, and the scenario's keys for it."""


def play(preset: str, entrant: Entrant, engine: str, seeds: Sequence[int]) -> pd.DataFrame:
    scheme, keys = entrant
    return pd.DataFrame(hetlab.run(preset, scheme, engine, seed, keys).summary for seed in seeds)


def best(part: Part, entrants: Mapping[str, Entrant], kpi: str, sign: int) -> dict[str, Entrant]:
    seeds = range(1000, 1000 + part.tuning_seeds)
    name = max(
        entrants, key=lambda it: sign * play(part.preset, entrants[it], "flow", seeds)[kpi].mean()
    )
    return {name: entrants[name]}


def rivals(part: Part, keys: dict[str, Any], shares: Sequence[float]) -> dict[str, Entrant]:
    if part.keys is FILES:
        schemes = (f"fixed-cre:bias_db={db},blank_share={share}" for db, share in FIXED)
        fixed = best(part, {scheme: (scheme, keys) for scheme in schemes}, "throughput_p5_kbps", 1)
        return {"max-rsrp": ("max-rsrp", keys)} | fixed
    shared = {
        f"cam-lb-ql at {share}": ("cam-lb-ql", keys | {"radio.protected_share": share})
        for share in shares
    }
    return best(part, shared, "outage", -1) if len(shared) > 1 else shared


def ratio(values: Sequence[float], others: Sequence[float]) -> str:
    def of_means(top: np.ndarray, bottom: np.ndarray, axis: int = -1) -> np.ndarray:
        return np.mean(top, axis) / np.mean(bottom, axis)

    pair = np.array([values, others])
    low, high = bootstrap(pair, of_means, paired=True, rng=0).confidence_interval
    return f"{of_means(*pair):.2f} ({low:.2f} to {high:.2f})"


def measure(
    part: Part, engine: str, first_seed: int, others: dict[str, Entrant], own: dict[str, Entrant]
) -> dict[str, pd.DataFrame]:
    kpis = ("throughput_p5_kbps", "throughput_p50_kbps") if part.keys is FILES else ("outage",)
    played, seeds = {}, range(first_seed, first_seed + SEED_COUNTS[engine])
    for name, (scheme, keys) in (others | own).items():
        entrant = scheme, keys | NS3_LENGTH if engine == "ns3" else keys
        played[name] = runs = play(part.preset, entrant, engine, seeds)
        print(f"  {name}:", *(f"{kpi} {runs[kpi].mean():.4g}" for kpi in (*kpis, *EVENTS)))
        for other in others if name in own else ():
            print(f"    over {other}:", *(ratio(runs[k], played[other][k]) for k in kpis))
    return played


def measure_ideal(scenario: hetlab.Scenario, rival: pd.DataFrame) -> None:
    for pico_load in (0, 0.25):
        fates = [ideal_outage(scenario, seed, pico_load) for seed in rival.seed]
        outage, unreached = np.transpose(fates)
        print(f"  ideal at {pico_load}: {outage.mean():.4g}, out of reach {unreached.mean():.4g}")
        print(f"    over the rival: {ratio(outage, rival.outage)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--engines", nargs="+", choices=SEED_COUNTS, default=["flow"])
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--loads", nargs="+", type=float, help="in place of the part's own")
    parser.add_argument("--shares", nargs="+", type=float, default=SHARES, help="for cam-lb-ql")
    parser.add_argument("--also", nargs="+", default=[], help="schemes to measure as priced is")
    parser.add_argument("--ablations", action="store_true", help="priced without each mechanism")
    parser.add_argument("--ideal", action="store_true", help="see ideal_admission.py")
    given = parser.parse_args()
    part = PARTS[given.part]
    schemes = ["priced", *(f"priced:{off}" for off in ABLATIONS if given.ablations), *given.also]
    for load in given.loads or part.loads:
        keys = part.keys | {part.load_key: load}
        others = rivals(part, keys, given.shares)
        for engine in given.engines:
            print(f"{part.preset}, {part.load_key} = {load}, on {engine}")
            own = {scheme: (scheme, keys) for scheme in schemes}
            played = measure(part, engine, given.first_seed, others, own)
            if given.ideal:
                measure_ideal(hetlab.load_scenario(part.preset, keys), played[next(iter(others))])
