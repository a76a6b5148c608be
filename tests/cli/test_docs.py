"""The docs' examples. tests/install has those of C++, test_torch.py PyTorch's, and test_ranks.py MPI's."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commands import ROOT, quickly

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(pattern):
    pages = [page for page in PAGES if re.search(pattern, page.read_text(), re.M)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


COMMAND = r"^(?:build/release/)?lanewise ([^#\n]*)"


@pages_with(r"^```sh\n(?:[^`].*\n)*?(?:build/release/)?lanewise ")
def test_the_commands_run(lanewise, page):
    lines = [line for block in blocks(page, "sh") for line in re.findall(COMMAND, block, re.M)]
    for line in lines:
        own, pipe, rest = re.fullmatch(r"([^|>]*)([|>]?)(.*)", line).groups()
        words = quickly(shlex.split(own))
        script = f"set -o pipefail; {shlex.join([str(lanewise.path), *words])} {pipe}{rest}"
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        assert done.stdout or pipe
        assert all(Path(path).stat().st_size > 0 for path in re.findall(r" -o (\S+)", line))
    assert lines


def test_the_examples_give_what_the_docs_lead_one_to_expect(lanewise):
    examples = [
        line
        for page in PAGES
        for line in re.findall(
            r"^\S*lanewise ((?:\w+|net run|(?:tree|butterfly|graph) .*?) examples/.*|tree show .*)$",
            page.read_text(),
            re.M,
        )
    ]
    assert len(examples) >= 4
    for example in examples:
        report = lanewise.json(*shlex.split(example, comments=True))
        if example.startswith("align"):
            assert [pair["subject"] for pair in report["pairs"]] == ["close", "distant", "unrelated"]
        elif example.startswith("net"):
            assert report["output"] and report["interactions"] > 0
        elif "villages" in example:
            assert 60 in (report.get("nodes"), report.get("rows"))
        elif example.startswith("sim"):
            assert report["particles"] > 0 and report["final"]["time"] > 0
        elif example.startswith("compare"):
            assert len(report["devices"]) == 2 and len(report["explanations"]) == 14
        elif example.startswith("butterfly"):
            assert report["inputs"] == 32 and report.get("worth_it", True)
        else:
            assert report["rows"] == (3 if "new-plants" in example else 240)


@pages_with("^```python")
def test_the_python_runs(lanewise, page):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "build/release/python")}
    script = "".join(block for block in blocks(page, "python") if "import torch" not in block)
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert script and done.returncode == 0, done.stderr


def test_the_nets_run(lanewise):
    programs = [block for page in PAGES for block in blocks(page, "inpla")]
    outputs = [lanewise("net", "run", "-", input=program.encode()).stdout for program in programs]
    assert outputs == ["2\n", "S(S(S(Z)))\n", "55\n"]


def test_the_tree_is_as_shown(lanewise):
    lanewise("tree", "fit", "examples/garden.csv", "--label", "kind", "--max-depth", 3, "-o", "model.json")
    assert blocks(ROOT / "docs/trees.md", "text") == [lanewise("tree", "show", "model.json").stdout]


def test_the_kernel_is_one_that_runs():
    (kernel,) = blocks(ROOT / "docs/development.md", "c")
    assert kernel in (ROOT / "tests/gpu/runtime_test.cpp").read_text()


@pages_with("^```toml")
def test_the_scenes_run(lanewise, page):
    for scene in blocks(page, "toml"):
        assert lanewise.json("sim", "-", "--set", "steps=2", input=scene.encode())["steps"] == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], anchor
