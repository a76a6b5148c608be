"""The library as another CMake project uses it."""

import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "cpp"


def test_the_example_runs_against_an_installed_tree_that_was_moved(run, tmp_path):
    run("cmake", "--install", ROOT / "build" / "release", "--prefix", "first")
    prefix = (tmp_path / "first").rename(tmp_path / "prefix")
    assert not any(str(ROOT) in file.read_text() for file in prefix.rglob("*.cmake"))
    run("cmake", "-G", "Ninja", "-S", EXAMPLE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    garden = ROOT / "examples" / "garden.csv"
    assert run("build/example", garden).startswith("clusters: 0 0 0 0 1 1\nplaces: 6\nnew places: 1\n0: ")
    run(prefix / "bin" / "lanewise", "map", garden, "-o", "command.html")
    assert (tmp_path / "map.html").read_bytes() == (tmp_path / "command.html").read_bytes()


def test_the_example_compiles_with_add_subdirectory(run, tmp_path):
    script = shutil.copytree(EXAMPLE, tmp_path / "user") / "CMakeLists.txt"
    script.write_text(re.sub(r"find_package\(.*", f'add_subdirectory("{ROOT}" lanewise)', script.read_text()))
    run("cmake", "-G", "Ninja", "-S", "user", "-B", "build")
    run("cmake", "--build", "build", "--target", "CMakeFiles/example.dir/example.cpp.o")


def test_the_manual_shows_the_example():
    for file in EXAMPLE.iterdir():
        assert file.read_text() in (ROOT / "docs" / "cpp.md").read_text()


def test_with_no_compiler_the_error_gives_the_readmes_line(run):
    line = re.search(r"^sudo apt-get install .*", (ROOT / "README.md").read_text(), re.MULTILINE)[0]
    assert line in run("cmake", "-S", ROOT, "-B", "build", status=1, env={**os.environ, "CXX": "absent"})
