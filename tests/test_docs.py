"""The manual's quick examples run, its links hold, and its generated tables are current."""

import json
import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from reference import write_docs

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}
QUICK = re.compile(r"<!-- quick -->\n```(sh|python)\n(.*?)```", re.DOTALL)
SLOW = ("stack.md", "your-network.md", "scenarios.md")
"""The recipes run much the same features."""
WITH_EXAMPLES = [
    pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW))
    for name, page in PAGES.items()
    if QUICK.search(page.read_text())
]


def run(language, code, folder):
    program = ["bash", "-euc"] if language == "sh" else [sys.executable, "-c"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [*program, code],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_pages_quick_examples_run_in_order(name, tmp_path):
    for language, code in QUICK.findall(PAGES[name].read_text()):
        done = run(language, code, tmp_path)
        assert (done.returncode, done.stderr) == (0, ""), code
    for promised in re.findall(r"\{out/ns3/(.*?)\}", PAGES[name].read_text()):
        assert (tmp_path / "out" / "flow" / promised).is_file()


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    cells = json.loads((ROOT / "examples" / "tutorial.ipynb").read_text())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert run("python", code, tmp_path).stderr == ""
    assert "SmallestBite" in (tmp_path / "results" / "notebook-flow" / "report.html").read_text()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text()):
        path = PAGES[name].parent / (target or name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_manual_says_when_cppyys_header_is_built():
    assert any(".pch" in file.name for file in metadata.files("cppyy")), "pip did not install it"
    text = " ".join(" ".join(page.read_text() for page in PAGES.values()).split())
    sentences = [it for it in text.split(". ") if "precompiled header" in it]
    assert sentences
    assert all("install" in it and "CPU" in it for it in sentences)


def test_generated_tables_are_current():
    texts = write_docs.blocks()
    for page in PAGES.values():
        assert write_docs.filled(page.read_text(), texts) == page.read_text(), "run make docs"
