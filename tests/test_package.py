"""The package as it is installed: its public names, and its caches."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

import hetlab

PACKAGE = Path(hetlab.__file__).parent


def python(program, **options):
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_import_loads_no_heavy_library():
    python("import sys; sys.modules.update(numpy=None, pydantic=None); import hetlab")


def test_every_public_name_exists():
    assert {"run", "list", "parallel_env", "Controller"} <= set(dir(hetlab))
    assert all(callable(getattr(hetlab, name)) for name in hetlab.__all__)
    assert "list" not in hetlab.__all__
    assert not hasattr(hetlab, "catalogue")


def test_the_typer_whose_help_crashes_is_not_allowed():
    """Up to 0.15.3 it takes any Click, and calls `make_metavar` as Click 8.2 no longer allows."""
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["project"]
    (typer,) = (it for it in map(Requirement, project["dependencies"]) if it.name == "typer")
    assert not list(typer.specifier.filter(["0.15.0", "0.15.3"]))


def test_a_read_only_install_with_no_home_compiles_and_draws(tmp_path):
    # A file in a folder's place stops even root from writing there.
    copy = shutil.copytree(PACKAGE, tmp_path / "hetlab", ignore=shutil.ignore_patterns("__pyc*"))
    for module in copy.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    (temporary := tmp_path / "tmp").mkdir()
    compiled = [
        ".".join(path.relative_to(tmp_path).with_suffix("").parts)
        for path in copy.rglob("*.py")
        if "cache=True" in path.read_text()
    ]
    assert compiled
    # Numba looks for a cache when a function is declared. Compiling them all would add nothing.
    program = (
        "import hetlab, matplotlib, numba\n"
        "numba.core.dispatcher.Dispatcher.compile = lambda self, signature: None\n"
        "numba.core.dispatcher.Dispatcher.disable_compile = lambda self: None\n"
        f"import {', '.join(compiled)}\n"
        "print(hetlab.__file__, matplotlib.get_cachedir())"
    )
    env = {"HOME": str(home), "TMPDIR": str(temporary), "PATH": os.environ["PATH"]}
    assert python(program, cwd=tmp_path, env=env).startswith(str(copy))
    assert not any(temporary.iterdir())
