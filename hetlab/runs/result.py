"""A finished run, and its folder. docs/results-format.md describes the files."""

import contextlib
import io
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hetlab.errors import InputError, RunError, shown
from hetlab.folders import complete, inside, write_folder
from hetlab.runs import migrations
from hetlab.runs import policy as policy_file
from hetlab.runs.formats import checked_version
from hetlab.runs.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

TABLES = (
    *("calls", "handovers", "failures", "cells", "offsets", "links", "delays", "measurements"),
    *("sites", "devices", "learning", "changes", "bound"),
)
FIGURE = "run.png"
DEVICE_FIGURE = "device-{}.png"
FILE_NAMES = (
    *(f"{name}.parquet" for name in TABLES),
    *(policy_file.FILE_NAME, FIGURE, "manifest.json", "summary.json"),
)


@dataclass(frozen=True)
class Result:
    """Each table is also an attribute, such as `result.calls`."""

    summary: dict[str, Any]
    manifest: dict[str, Any] = field(repr=False)
    tables: dict[str, "pd.DataFrame"] = field(repr=False)
    policy: Policy | None = field(repr=False)
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What the engine wrote, by its path in the run's folder, such as `ns3/DlMacStats.txt`."""

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name not in TABLES:
            raise AttributeError(f"a result has no '{name}'; its tables are {', '.join(TABLES)}")
        return self.tables[name]

    @property
    def title(self) -> str:
        return "{scheme} on {engine}, seed {seed}".format(**self.summary)

    def figure_png(self) -> bytes:
        """The map with who was served where, and bias and load over time."""
        from hetlab.analysis.run_figure import run_figure_png

        return run_figure_png(self.tables, self.title, self.manifest["scenario"])

    _repr_png_ = figure_png

    def device_png(self, device: int | str) -> bytes:
        """One device's RSRP, SINR, throughput and handovers over time. Give its name or number."""
        from hetlab.analysis.device_figure import device_figure_png

        title = f"Device {device}: {self.title}"
        number = self.device_number(device)
        return device_figure_png(self.tables, number, title, self.manifest["scenario"])

    def device_number(self, device: int | str) -> int:
        """As in a file of movements, a name goes before a number."""
        names = list(self.devices["name"])
        if names.count(device) == 1:
            return names.index(device)
        if device not in names and str(device) in map(str, range(len(names))):
            return int(device)
        raise InputError(
            f"{names.count(device)} devices are named {shown(device)}; give a name that one "
            f"device has, or a number from 0 to {len(names) - 1}"
        )

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        path, files = Path(folder).expanduser(), {FIGURE: self.figure_png()} | self.to_files()
        outdated = [*_stored_names(path), *_device_pictures(path)] if overwrite else []
        write_files(path, files, overwrite, outdated)

    def to_files(self) -> dict[str, bytes]:
        """All but the figure. `summary.json`, which marks a whole result, comes last."""
        files = {f"{name}.parquet": _parquet(table) for name, table in self.tables.items()}
        files |= self.files
        if self.policy:
            files[policy_file.FILE_NAME] = self.policy.to_bytes()
        manifest = json_bytes(self.manifest | {"files": list(self.files)})
        return files | {"manifest.json": manifest, "summary.json": json_bytes(self.summary)}

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], where: str = "the result", with_files: bool = True
    ) -> Self:
        """Read the files of any format version up to today's."""
        import pandas as pd

        try:
            summary, manifest = (
                json.loads(files[f"{name}.json"]) for name in ("summary", "manifest")
            )
            is_old = checked_version(manifest["format_version"], where) == 1
            tables = {
                name: pd.read_parquet(io.BytesIO(files[f"{name}.parquet"]))
                for name in (migrations.VERSION_1_TABLES if is_old else TABLES)
            }
            if is_old:
                summary = migrations.summary_from_1(summary)
                manifest = migrations.manifest_from_1(manifest)
                tables = migrations.tables_from_1(tables)
            policy = files.get(policy_file.FILE_NAME)
            written = {name: files[name] for name in manifest.pop("files", ()) if with_files}
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"{where} is not a whole run: {error.args[0]} is missing") from None
        except (ValueError, TypeError, OSError) as error:
            raise InputError(f"{where} is damaged: {error}") from None
        return cls(
            summary, manifest, tables, Policy.from_bytes(policy) if policy else None, written
        )

    @classmethod
    def load(cls, folder: str | os.PathLike[str], with_files: bool = True) -> Self:
        """Open a run's folder. Traces can be large, and without `with_files` are left unread."""
        path = Path(folder).expanduser()
        try:
            complete(path)
            names = (with_files and _stored_names(path)) or FILE_NAMES
            paths = {name: inside(path, name) for name in names}
            files = {name: file.read_bytes() for name, file in paths.items() if file.is_file()}
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        return cls.from_files(files, os.fspath(folder), with_files)


def write_files(
    folder: Path, files: Mapping[str, bytes], overwrite: bool, remove: Iterable[str] = ()
) -> None:
    try:
        write_folder(folder, files, overwrite, remove)
    except OSError as error:
        raise RunError(f"cannot write to {folder}: {error.strerror}") from None


def json_bytes(content: Mapping[str, Any]) -> bytes:
    return json.dumps(content, indent=1, allow_nan=False).encode() + b"\n"


def _stored_names(folder: Path) -> list[str]:
    """The files that may belong to the result in a folder, if it holds one."""
    with contextlib.suppress(OSError, ValueError, AttributeError, TypeError):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest.keys() >= {"format_version", "scenario", "code_hash"}:
            return [*FILE_NAMES, *manifest.get("files", ())]
    return []


def _device_pictures(folder: Path) -> list[str]:
    """Those that hetlab drew, by the software that a PNG names."""
    with contextlib.suppress(OSError):
        return [
            path.name
            for path in folder.glob(DEVICE_FIGURE.format("*"))
            if path.stem.partition("-")[2].isdecimal() and b"Software\0hetlab" in path.read_bytes()
        ]
    return []


def _parquet(table: "pd.DataFrame") -> bytes:
    """As `to_parquet`, without the pandas metadata, which takes as long as the data."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    buffer = io.BytesIO()
    columns = {name: pa.array(values, from_pandas=True) for name, values in table.items()}
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()
