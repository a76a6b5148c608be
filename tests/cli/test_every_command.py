"""What all commands share: help, completions, the man page, and how they end when things go wrong."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from commands import NAMES, example_of, options_of, printed

PRINTERS = ("completions", "manual")
JOBS = [name for name in NAMES if name not in (*PRINTERS, "net repl")]


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def with_output(name):
    words = example_of(name)
    endings = {"net draw": "dot", "align": "tsv", "tree show": "txt", "graph coarsen": "mtx"}
    ending = endings.get(name, "csv" if name.startswith("graph") else "json")
    return words if "-o" in words else [*words, "-o", f"out.{ending}"]


def on_cpu(name):
    return [] if name in PRINTERS else ["--device", "auto" if name == "compare" else "cpu", "--quiet"]


@pytest.mark.parametrize("name", ["", *NAMES])
def test_help_starts_with_an_example_that_runs(lanewise, name):
    assert len(NAMES) > 20
    done = lanewise(*example_of(name), *([] if name in PRINTERS else ["--quiet"]), input=b"r~1; r;\n")
    assert done.stdout
    # Statistics that were asked for go there, even with --quiet.
    assert bool(done.stderr) == ("--stats" in example_of(name))


@pytest.mark.parametrize("name", JOBS)
def test_a_full_disk_leaves_earlier_outputs(lanewise, name):
    words = with_output(name)
    Path(words[words.index("-o") + 1]).write_text("earlier")
    before = files()
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))}
    assert "writing failed" in lanewise(*words, *on_cpu(name), status=1, **full).stderr
    assert files() == before


@pytest.mark.parametrize("name", NAMES)
def test_a_closed_pipe_ends_it_quietly(lanewise, name):
    reading, writing = os.pipe()
    os.close(reading)
    more = ["--plot", "plot.svg"] if name == "net run" else []
    words = [lanewise.path, *(w for w in example_of(name) if w != "--stats"), *more, *on_cpu(name)]
    done = subprocess.run(words, stdout=writing, stderr=subprocess.PIPE, input=b"r~1; r;\n")
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("name", ["inspect", "align", "net run", "manual"])
def test_a_full_standard_output_is_an_error(lanewise, name):
    with open("/dev/full", "w") as full:
        done = subprocess.run([lanewise.path, *example_of(name)], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"could not write to standard output" in done.stderr


@pytest.mark.parametrize("name", [name for name in JOBS if name not in ("devices", "butterfly plan")])
def test_ctrl_c_leaves_no_file(lanewise, name):
    """Each is caught at work: waiting for its input, or in a long measurement."""
    words = {"probe": ["probe", "-o", "a.json"], "npb": ["npb", "bt", "--class", "B", "-o", "a.json"]}.get(
        name
    )
    if words is None:
        words = with_output(name)
        source = Path(next(word for word in words if word.startswith("examples/")))
        source.unlink()
        os.mkfifo(source)
    with subprocess.Popen([lanewise.path, *words, *on_cpu(name)], stderr=subprocess.PIPE) as process:
        status = Path(f"/proc/{process.pid}/status")
        while not int(status.read_text().partition("SigCgt:")[2].split()[0], 16) >> (signal.SIGINT - 1) & 1:
            time.sleep(0.01)
        while process.poll() is None:
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
        assert (process.returncode, process.stderr.read()) == (130, b"lanewise: interrupted\n")
    assert files() == {}


def offered(shell, line):
    Path("script").write_text(printed("completions", shell))
    words = " ".join(f"'{word}'" for word in f"lanewise {line}".split(" "))
    count = line.count(" ") + 1
    script = {
        "bash": f"source ./script; COMP_WORDS=({words}); COMP_CWORD={count}; "
        f"_lanewise; echo ${{COMPREPLY[@]}}",
        "zsh": f"compadd() {{ echo ${{@:2}} }}; _files() {{ }}; "
        f"words=({words}); CURRENT={count + 1}; source ./script",
        "fish": f"source script; complete -C 'lanewise {line}' | cut -f 1",
    }[shell]
    found = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True).stdout
    return {word for word in found.split() if word.startswith(line.rpartition(" ")[2])} - {"--help"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_offer_what_help_lists(lanewise, shell):
    assert offered(shell, "") == {name.split()[0] for name in NAMES}
    assert offered(shell, "tree ") == {"fit", "predict", "show"}
    assert offered(shell, "map t.csv --scale ") == {"auto", "none", "standard", "counts"}
    assert offered(shell, "tsne --device c") == {"cpu", "cuda"}
    for name in NAMES:
        assert offered(shell, f"{name} -") == options_of(name).keys() - {"--help"}, name


def test_the_man_page_has_every_command_and_option():
    groff = ["groff", "-man", "-Tascii", "-ww", "-rLL=500n", "-P-cbou"]
    page = subprocess.run(groff, input=printed("manual"), capture_output=True, text=True, check=True)
    assert page.stderr == ""
    for name in NAMES:
        assert f"\n   {name}\n" in page.stdout
        assert [option for option in options_of(name) if option not in page.stdout] == ["--help"]
