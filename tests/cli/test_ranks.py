"""`lanewise-mpi` beside one process."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import io, sparse
from sequences import fasta, real_proteins
from sklearn import datasets, neighbors

ALWAYS = ["--checkpoint", "state", "--checkpoint-every", 0]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--quiet"]


class Mpi:
    def __init__(self, path):
        self.path = path

    def command(self, ranks, *arguments, wrapper=()):
        return list(map(str, [*MPIRUN, "-n", ranks, *wrapper, self.path, *arguments, "--threads", 1]))

    def __call__(self, ranks, *arguments, status=0, wrapper=()):
        command = self.command(ranks, *arguments, wrapper=wrapper)
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def mpi(lanewise):
    return Mpi(lanewise.path.with_name("lanewise-mpi"))


def save_blobs(rows, columns=8, spread=4.0, dtype=np.float64):
    table = datasets.make_blobs(rows, columns, centers=12, cluster_std=spread, random_state=0)[0].astype(
        dtype
    )
    np.save("t.npy", table)
    return table


def recall(table, positions):
    sample = slice(0, None, max(1, len(table) // 5000))
    near, found = (
        neighbors.NearestNeighbors(n_neighbors=11).fit(rows).kneighbors(rows[sample])[1][:, 1:]
        for rows in (table, positions)
    )
    return (near[:, :, None] == found[:, None]).sum() / near.size


def check_same_clusters(lanewise, mpi, counts, *job):
    job = ["kmeans", *job, "-o", "labels.npy", "--centers", "centers.npy"]
    alone, labels, centers = lanewise.json(*job), np.load("labels.npy"), np.load("centers.npy")
    for ranks in counts:
        report = mpi.json(ranks, *job)
        assert (report["ranks"], report["k"], report["iterations"]) == (
            ranks,
            alone["k"],
            alone["iterations"],
        )
        assert report["inertia"] == pytest.approx(alone["inertia"], rel=1e-12)
        assert np.array_equal(np.load("labels.npy"), labels)
        np.testing.assert_allclose(np.load("centers.npy"), centers, rtol=1e-12, atol=1e-12)
    return report


@pytest.mark.parametrize("options", [["-k", 40], [], ["-k", 7, "--metric", "cosine", "--starts", 2]])
def test_kmeans_gives_the_same_clusters(lanewise, mpi, options):
    table = save_blobs(20_011)
    table[-1] += 1e4
    np.save("t.npy", table)
    report = check_same_clusters(lanewise, mpi, [1, 2, 3], "t.npy", *options)
    assert not any("whole table" in note for note in report["notes"])


def test_kmeans_on_text_weights_sparse_rows_and_empty_clusters(lanewise, mpi):
    report = check_same_clusters(lanewise, mpi, [3], "examples/garden.csv", "--scale", "auto", "-k", 5)
    assert any("whole table" in note for note in report["notes"])
    Path("w.csv").write_text("x,y,w\n" + "".join(f"{i % 17},{i * i % 31 / 7},{i % 4}\n" for i in range(500)))
    check_same_clusters(lanewise, mpi, [3], "w.csv", "-k", 5, "--weights", "w")
    io.mmwrite("s.mtx", sparse.random(900, 300, 0.03, random_state=0))
    check_same_clusters(lanewise, mpi, [2], "s.mtx", "-k", 6)
    np.save("start.npy", np.vstack([save_blobs(5000)[:4], np.full((3, 8), 1e3)]))
    check_same_clusters(lanewise, mpi, [3], "t.npy", "--init", "start.npy")


def test_an_iteration_of_kmeans_sends_what_the_model_says(mpi):
    np.save("start.npy", save_blobs(6000, 13, spread=30)[:30])
    job = ["kmeans", "t.npy", "--init", "start.npy", "--tol", 0, "--max-iter"]
    fewer, more = (mpi.json(3, *job, limit)["bytes_sent"] for limit in (2, 7))
    assert (more - fewer) / 5 == pytest.approx(2 * (2 / 3) * 30 * (13 + 3) * 8, rel=0.01)


@pytest.mark.parametrize("options", [["--shuffles", 100, "--show"], ["--shuffles", "auto"]])
def test_align_gives_the_same_pairs(lanewise, mpi, options):
    proteins = [letters[:120] for letters in list(real_proteins().values())[:7]]
    job = ["align", fasta("a", *proteins[:2]), fasta("b", *proteins), *options]
    alone = lanewise(*job).stdout
    assert [mpi(ranks, *job).stdout for ranks in (1, 2, 3)] == [alone] * 3


def test_align_with_fewer_pairs_than_ranks_and_a_plot(lanewise, mpi):
    job = ["align", fasta("a", "MKTAYIAKQRQISFVKSHFSRQ"), fasta("b", "MKTAYIAKQISFVKSH", "ACDEFGHIKLMNPQ")]
    assert mpi(3, *job, "--plot", "a.svg").stdout == lanewise(*job, "--plot", "b.svg").stdout
    assert Path("a.svg").read_text() == Path("b.svg").read_text()


def test_tsne_keeps_as_many_neighbours(lanewise, mpi, root):
    pixels = np.fromfile(root / "build/data/fashion-mnist.idx", np.uint8, offset=16).reshape(-1, 784)[:12_000]
    np.save("t.npy", np.concatenate([pixels, pixels[:3]]))
    job = ["tsne", "t.npy", "-o", "xy.npy"]
    alone, positions = lanewise.json(*job), np.load("xy.npy")
    mpi(1, *job)
    assert np.array_equal(np.load("xy.npy"), positions)
    for ranks in (2, 3):
        report, divided = mpi.json(ranks, *job), np.load("xy.npy")
        assert np.array_equal(divided[-3:], divided[:3]) and report["notes"] == alone["notes"]
        assert report["neighbor_recall"] > 0.98
        assert report["kl_divergence"] == pytest.approx(alone["kl_divergence"], rel=0.02)
        assert recall(pixels, divided[:-3]) == pytest.approx(recall(pixels, positions[:-3]), abs=0.01)


def test_tsne_follows_one_process_from_a_given_start(lanewise, mpi):
    """Before rounding has grown, this holds the forces across ranks against the whole's."""
    np.save("start.npy", save_blobs(9000, 2)[:, ::-1] * 0.9)
    job = ["tsne", "t.npy", "--init", "start.npy", "--iterations", 4, "--exaggeration", 1, "-o", "xy.npy"]
    alone, positions = lanewise.json(*job), np.load("xy.npy")
    assert mpi.json(3, *job)["kl_divergence"] == pytest.approx(alone["kl_divergence"], rel=1e-3)
    moves = np.linalg.norm(positions - np.load("start.npy"), axis=1)
    assert np.quantile(np.linalg.norm(np.load("xy.npy") - positions, axis=1), 0.9) < 0.01 * np.median(moves)


def test_a_small_map_is_the_first_ranks(lanewise, mpi):
    job = ["tsne", "examples/garden.csv", "--scale", "auto", "-o"]
    lanewise(*job, "a.npy"), mpi(3, *job, "b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


def test_each_of_four_ranks_needs_under_two_fifths_of_the_memory(lanewise, mpi):
    """So many rows also start from a coarse map."""
    random = np.random.default_rng(0)
    np.save("t.npy", (random.random((400_000, 3)) @ random.normal(size=(3, 50))).astype(np.float32))
    np.save("kinds.npy", np.zeros(400_000, np.uint8))
    job = ["tsne", "t.npy", "--labels", "kinds.npy", "--iterations", "3", "-o", "xy.npy"]
    meter = ["time", "-f", "%M", "-a", "-o"]
    subprocess.run([*meter, "alone", lanewise.path, *job], check=True)
    assert "coarsen" in mpi.json(4, *job, wrapper=[*meter, "divided"])["stages"]
    assert np.loadtxt("divided").max() < 0.4 * np.loadtxt("alone")


@pytest.mark.parametrize("job", [["tsne", "--iterations", 300], ["kmeans", "-k", 90, "--starts", 6]])
def test_a_killed_rank_ends_the_job_and_any_number_go_on(lanewise, mpi, job):
    save_blobs(8000)
    job = [*job, "t.npy", "-o", "out.npy"]
    note_pid = ["sh", "-c", 'echo $$ > pid$OMPI_COMM_WORLD_RANK; exec "$0" "$@"']
    with subprocess.Popen(mpi.command(3, *job, *ALWAYS, wrapper=note_pid)) as process:
        while not Path("state").exists() and process.poll() is None:
            time.sleep(0.001)
        os.kill(int(Path("pid1").read_text()), signal.SIGKILL)
        assert process.wait(60) != 0
    assert not Path("out.npy").exists()
    assert "Went on" in mpi(2, *job, *ALWAYS).stderr
    last = np.load("out.npy")
    assert "Went on" in lanewise(*job, *ALWAYS).stderr
    assert np.array_equal(np.load("out.npy"), last)


def test_a_full_disk_ends_the_job_and_keeps_the_checkpoint(mpi):
    save_blobs(6000)
    job = ["kmeans", "t.npy", "-k", 300, "--starts", 1, *ALWAYS]
    mpi(2, *job, "-o", "first.npy")
    kept = Path("state").read_bytes()
    # MPI's shared memory is a file, too.
    small_files = ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]
    small_files += ["prlimit", "--fsize=2000"]
    assert "writing failed" in mpi(2, *job, wrapper=small_files, status=1).stderr
    assert "new: writing failed" in mpi(2, *job, "--checkpoint", "new", wrapper=small_files, status=1).stderr
    assert Path("state").read_bytes() == kept
    assert sorted(path.name for path in Path().iterdir()) == ["examples", "first.npy", "state", "t.npy"]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (["kmeans", "missing.npy"], "cannot be read"),
        (["kmeans", "t.npy", "-o", "nowhere/labels.csv"], "cannot be written"),
        (["kmeans", "two.npy"], "2 rows are too few for 3 ranks"),
        (["kmeans", "infinite.npy"], "data row 100 of column"),
        (["map", "t.npy"], "only tsne, kmeans and align"),
        (["tsne", "-"], "standard input"),
        (["tsne", "t.npy", "--preview"], "--preview is not divided"),
        (["tsne", "t.npy", "--device", "opencl"], "several ranks runs only on the CPU"),
    ],
)
def test_an_error_is_told_once(mpi, job, cause):
    table = save_blobs(100)
    np.save("two.npy", table[:2])
    table[-1, 0] = np.inf
    np.save("infinite.npy", table)
    assert mpi(3, *job, status=2).stderr.count(cause) == 1


def test_the_manuals_commands_run(mpi, root):
    """Slurm's too, with mpirun in place of srun."""
    save_blobs(100)
    Path("t.npy").rename("table.npy")
    lines = re.findall(r"lanewise-mpi (tsne .*)", (root / "docs/clusters.md").read_text())
    assert [mpi.json(2, *line.split())["rows"] for line in lines] == [240, 100]
