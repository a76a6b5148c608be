"""Failures name their cause, and leave earlier outputs as they were."""

import gzip
import io
import os
import pty
import resource
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

GARDEN = "examples/garden.csv"


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


BAD_FILES = {
    "missing": (None, "bad: cannot be read: No such file"),
    "empty": (b"", "bad, line 1: the file is empty"),
    "ragged": (b"a,b\n1,2\n3\n5,6\n", "bad, line 3: 1 cell, but line 1 has 2"),
    "cut text": (b"a,b\n1,2\n3,4\n5", "bad, line 4: 1 cell, but line 1 has 2; the file seems to be cut off"),
    "all text": (b"who,says\nann,hi\nbo,oh\n", "bad, from line 2: no usable column holds numbers"),
    "not UTF-8": (b"a,b\n1,2\n\xe9,4\n", "bad, line 3: not UTF-8 text"),
    "NUL": (b"a,b\n1,2\n3,4\0\n", "bad, line 3: not UTF-8 text, since it has a NUL byte"),
    "infinite": (b"a,b\n1,2\n3,inf\n", "bad: data row 2 of column 'b' is infinite"),
    "cut gzip": (gzip.compress(b"a,b\n" + b"1,2\n" * 99)[:-9], "bad: the gzip data is cut off"),
    "cut npy": (npy(np.ones((9, 2)))[:-20], "promises 9 rows, but it holds data for 7"),
    "cut npy header": (npy(np.ones(3))[:30], "bad: the .npy header is cut off"),
    "complex npy": (npy(np.ones(3, complex)), "complex numbers"),
    "empty npy": (npy(np.ones((0, 3))), "the array is empty"),
    "huge idx": (struct.pack(">4B3I", 0, 0, 8, 3, *[2**32 - 1] * 3), "limit of 1000000 columns"),
}


@pytest.mark.parametrize(("command", "output"), [("map", "o.html"), ("tsne", "o.csv"), ("kmeans", "o.npy")])
@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_files(lanewise, command, output, case):
    content, message = BAD_FILES[case]
    if content is not None:
        Path("bad").write_bytes(content)
    Path(output).write_text("earlier")
    before = sorted(os.listdir())
    done = lanewise(command, "bad", "-o", output, "--json", status=2)
    assert message in done.stderr
    assert (done.stdout, Path(output).read_text(), sorted(os.listdir())) == ("", "earlier", before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 0", "-k takes 'auto' or a whole number"),
        ("--perplexity nan", "--perplexity takes a number"),
        ("--threads -1", "--threads takes a whole number"),
        ("--label colour", "but the columns are: plant_id, kind"),
        ("--device gpu", "use auto, cpu, cuda[:N], opencl[:N] or fpga-sim"),
        ("--encoding klingon", "--encoding klingon is unknown"),
        ("--metric manhattan", "euclidean|cosine"),
        ("-o map.pdf", "use .html"),
        ("-o nowhere/map.html", "cannot be written"),
        (f"--table {GARDEN}", "also an input"),
        ("--lable kind", "'--lable' was not expected; see `lanewise map --help`"),
        ("--checkpoint-every 5", "requires --checkpoint"),
        ("--checkpoint c.json --trace c.json", "also an input"),
    ],
)
def test_bad_options(lanewise, options, message):
    assert message in lanewise("map", GARDEN, *options.split(), status=2).stderr
    assert os.listdir() == ["examples"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mpa x", "'mpa' is no command"),
        (f"--quiet map {GARDEN}", "options follow a command"),
        ("help map", "'help' is no command"),
        (
            f"tree {GARDEN} --label kind",
            f"'tree {GARDEN}' is no command; name one first, as in `lanewise tree fit",
        ),
        (f"tree predict {GARDEN} examples/garden-tree.json", "not a tree model"),
        ("inspect examples/subjects.fa", "looks like FASTA"),
        ("sim examples/scenes/ising.toml --checkpoint c.json --trace c.json", "also an input"),
        (f"kmeans {GARDEN} --checkpoint examples/hadamard.csv", "not a safetensors file; check the path"),
    ],
)
def test_a_slip_is_named(lanewise, line, message):
    assert message in lanewise(*line.split(), status=2).stderr
    assert os.listdir() == ["examples"]


def test_a_column_that_drowns_the_others_gets_a_note(lanewise):
    job = ["kmeans", GARDEN, "-k", 4, "--ignore", "plant_id"]
    assert "'water_ml' spans 1.83e+03 and 'sun_hours' only 9.5" in lanewise(*job).stderr
    assert all("drowns" not in lanewise(*job, "--scale", scale).stderr for scale in ("none", "auto"))
    assert "drowns" not in lanewise(*job, "--log", "water_ml,height_cm").stderr


def test_a_scene_is_refused_at_once_in_little_memory(lanewise):
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))}
    job = ["sim", "examples/scenes/plummer.toml", "--set", "start.count=200000000", "--device", "cpu"]
    assert "needs at least 30.0 GB, and this process has 2.1" in lanewise(*job, status=2, **capped).stderr


def test_too_many_dimensions_are_refused_in_little_memory(lanewise):
    np.save("chain.npy", np.arange(800_000)[:, None] + [0, 1])
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))}
    job = ["graph", "embed", "chain.npy", "--dimensions", 200, "--threads", 2]
    assert "need at least 1.3 GB, and this process has 1.1" in lanewise(*job, status=2, **capped).stderr


MIB = 1 << 20


def packed(head, block, times):
    """Joined gzip files unpack as one, so a large one takes no time to make."""
    return gzip.compress(head) + gzip.compress(block) * times


PAST_A_LIMIT = {
    "columns": (
        lambda: packed(b"", b"1," * MIB, 100),
        "line 1: more cells than the limit of 1000000",
    ),
    "empty columns": (lambda: packed(b"", b"," * MIB, 100), "the limit of 1000000 columns"),
    "late columns": (lambda: packed(b"a,b\n" + b"1,2\n" * 999, b"1," * MIB, 9), "line 1001: 9437184 cells"),
    "cell": (
        lambda: packed(b"a,b\n1,", b"x" * MIB, 200),
        "line 2: a cell is longer than the limit",
    ),
    "late quoted cell": (
        lambda: packed(b"a,b\n" + b"1,x\n" * 999 + b'1,"', b"x\n" * MIB, 9) + gzip.compress(b'"\n2,y\n'),
        "line 1001: a cell is longer than the limit of 16 MiB",
    ),
    "20 GiB unpacked": (
        lambda: packed(b"a,b\n", b"1,2\n" * MIB, 5120),
        "250 times its packed size",
    ),
}


def limit_memory(size):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_limits_are_kept_in_little_memory(lanewise, case):
    make, message = PAST_A_LIMIT[case]
    Path("big").write_bytes(make())
    done = lanewise("map", "big", "--threads", 2, status=2, preexec_fn=limit_memory(10**9))
    assert message in done.stderr


def test_an_endless_pipe_is_refused_in_little_memory(lanewise):
    with subprocess.Popen(["yes", "1,2"], stdout=subprocess.PIPE) as endless:
        done = lanewise(
            "inspect", "-", "--threads", 2, stdin=endless.stdout, status=2, preexec_fn=limit_memory(400 * MIB)
        )
    assert "standard input: piped or gzipped input is too large for memory" in done.stderr


def test_a_redirected_input_is_not_overwritten(lanewise):
    with open(GARDEN) as file:
        assert "also an input" in lanewise("tsne", "-", "-o", GARDEN, stdin=file, status=2).stderr


def test_a_failed_write_changes_no_output(lanewise):
    Path("map.html").write_text("earlier")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = lanewise("map", GARDEN, "--table", "rows.csv", status=1, preexec_fn=limit_file_size)
    assert "writing failed" in done.stderr
    assert (Path("map.html").read_text(), sorted(os.listdir())) == ("earlier", ["examples", "map.html"])


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_ctrl_c_during_the_progress_bar(lanewise, device):
    Path("xy.csv").write_text("earlier")
    terminal, its_end = pty.openpty()
    with subprocess.Popen(
        [lanewise.path, "tsne", GARDEN, "--iterations", "1000000000", "--device", device], stderr=its_end
    ) as run:
        os.close(its_end)
        try:
            shown = b""
            while b"layout" not in shown:
                shown += os.read(terminal, 1000)
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 130
        finally:
            run.kill()
            os.close(terminal)
    assert (Path("xy.csv").read_text(), sorted(os.listdir())) == ("earlier", ["examples", "xy.csv"])
