"""The .deb and the source distribution of ./dev packages. tools/check_bare_debian.sh installs them."""

import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ROOT / "build" / "packages"


def test_the_deb_runs_the_main_job_and_names_its_libraries(run, tmp_path):
    [deb] = PACKAGES.glob("*.deb")
    run("dpkg-deb", "--extract", deb, "root")
    shared = tmp_path / "root/usr/share"
    run("root/usr/bin/lanewise", "map", shared / "doc/lanewise/examples/garden.csv")
    assert (tmp_path / "map.html").stat().st_size > 10_000
    assert (shared / "man/man1/lanewise.1").read_text() == run("root/usr/bin/lanewise", "manual")
    assert "complete " in (shared / "bash-completion/completions/lanewise").read_text()
    needs = run("dpkg-deb", "--field", deb, "Depends")
    assert all(name in needs for name in ("libtbb", "libhwy", "libfmt")) and "mpi" not in needs


def test_the_source_distribution_has_all_that_a_build_reads(run):
    [archive] = PACKAGES.glob("*.tar.gz")
    with tarfile.open(archive) as opened:
        held = {name.partition("/")[2] for name in opened.getnames()}
    folders = ("cmake", "include", "src", "python/lanewise")
    sources = {
        str(p.relative_to(ROOT)) for f in folders for p in (ROOT / f).rglob("*.*") if p.suffix != ".pyc"
    }
    assert sources | {"CMakeLists.txt", "pyproject.toml", "LICENSE", "README.md"} <= held
    assert not any(name.startswith(("build/", ".venv/")) for name in held)
