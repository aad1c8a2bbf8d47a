"""Find the ns-3 wheel, or fetch it.

Its newest build is labelled for Python 3.13, so pip refuses it as a dependency. The libraries that
hetlab loads from it are plain C++, and work under any Python that cppyy does.
"""

import contextlib
import platform
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from hetlab.caches import cache_home
from hetlab.errors import InputError

VERSION = "3.44.post0"
"""The glue is written against this build's classes, private members included."""

INSTALL = f"pip install --no-deps --only-binary :all: --python-version 3.13 ns3=={VERSION}"


def folder() -> Path:
    """The folder with ns-3's `include` and `lib64`: the environment's, or else the cache's."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise InputError("ns-3 runs on Linux x86-64 only; use --engine flow")
    fetched = Path(cache_home(), "hetlab", f"ns3-{VERSION}")
    installed = next(iter(metadata.distributions(name="ns3")), None)
    if installed is None:
        if not fetched.exists():
            _fetch(fetched)
        return fetched / "ns3"
    if installed.version != VERSION:
        raise InputError(
            f"the installed ns3 wheel is {installed.version}, but hetlab works with {VERSION} "
            "only. Run 'pip uninstall ns3', and hetlab fetches its own; or use --engine flow"
        )
    return Path(str(installed.locate_file("ns3")))  # Not a user's ns3/ folder.


def _fetch(target: Path) -> None:
    """The target appears whole or not at all, even if several processes fetch it at once."""
    print(f"Fetching ns-3 (69 MB) into {target}; this happens once.", file=sys.stderr)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        command = [sys.executable, "-P", "-m", *INSTALL.split(), "--target", str(draft)]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            raise InputError(
                f"pip could not fetch ns-3 ({pip.stderr.strip().rpartition('\n')[2]}). Where there "
                f"is a network, run '{INSTALL} --target {target}'; or use --engine flow"
            )
        with contextlib.suppress(OSError):  # Another process was first.
            draft.rename(target)
