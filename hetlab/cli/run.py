"""`hetlab list`, `init`, `run` and `device`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from hetlab.cli import options


def list_() -> None:
    """Show the presets and the schemes."""
    from hetlab.listing import offerings

    for kind, rows in groupby(offerings(), lambda row: row[0]):
        print(f"{kind.capitalize()}s")
        options.print_table([("", *row[1:]) for row in rows])


def init(file: Annotated[Path, typer.Argument(help="The TOML file to write.")]) -> None:
    """Write a commented scenario to edit."""
    from hetlab.runs import verbs

    print(f"Wrote {verbs.init(file)}")


def run(
    out: options.OutOption,
    scenario: options.ScenarioArgument = "default",
    scheme: Annotated[
        str, typer.Option(help="NAME, NAME:param=value,... or FILE.py:CLASS. See 'hetlab list'.")
    ] = "cam-lb-ql",
    engine: options.EngineOption = "ns3",
    seed: options.SeedOption = 1,
    assignments: options.SetOption = None,
    policy: Annotated[
        Path | None,
        typer.Option(help="Start from this policy file or run folder, without pre-training."),
    ] = None,
    freeze: Annotated[bool, typer.Option("--freeze", help="Do not learn during the run.")] = False,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Run one scheme on one seed."""
    from hetlab.analysis.kpis import brief
    from hetlab.ns3_scenarios.config.loading import parse_overrides
    from hetlab.runs import verbs

    overrides = parse_overrides(assignments or ())
    with options.progress_bar(f"{scheme} on {engine}") as progress:
        result = verbs.run(
            *(scenario, scheme, engine, seed, overrides),
            out=out,
            overwrite=overwrite,
            policy=policy,
            freeze=freeze,
            progress=progress,
        )
    print(result.title)
    options.print_table([("", *row) for row in brief(result.summary)])
    options.print_notes(result.manifest["notes"])
    print(f"Results: {out}")


def device(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    device: Annotated[str, typer.Argument(help="The device's name or number.")],
    overwrite: options.OverwriteOption = False,
) -> None:
    """Draw one device's RSRP, SINR, throughput and handovers over time."""
    from hetlab.runs.result import DEVICE_FIGURE, Result, write_files

    result = Result.load(folder, with_files=False)
    name = DEVICE_FIGURE.format(result.device_number(device))
    write_files(folder, {name: result.device_png(device)}, overwrite)
    print(f"Wrote {folder / name}")
