"""Checkpoints, previews and the estimate of memory."""

import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from scipy import spatial
from sklearn import datasets, neighbors

GARDEN = ["examples/garden.csv", "--scale", "auto"]
ALWAYS = ["--checkpoint", "state", "--checkpoint-every", 0]


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def kill_after_some_checkpoints(lanewise, *arguments):
    """Wherever the kill lands, or if the run ends first, a checkpoint is there."""
    with subprocess.Popen([lanewise.path, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        seen = set()
        while len(seen) < 4 and process.poll() is None:
            seen |= {Path("state").stat().st_mtime_ns} if Path("state").exists() else set()
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)


@pytest.mark.parametrize(
    "job",
    [
        ["tsne", "t.npy", "-o", "out.npy"],
        ["map", "t.npy", "--table", "out.csv", "-k", 3],
        ["kmeans", "t.npy", "-k", 30, "--tol", 0, "--starts", 3, "-o", "out.npy"],
    ],
)
def test_a_killed_run_goes_on_to_the_same_bytes(lanewise, job):
    np.save("t.npy", np.random.default_rng(0).normal(size=(3000, 5)))
    output = Path(next(word for word in job if str(word).startswith("out.")))
    whole, wanted = lanewise.json(*job), output.read_bytes()
    kill_after_some_checkpoints(lanewise, *job, *ALWAYS)
    # The second time it goes on from the last iterations.
    for every, threads in ((0, 3), (60, 1)):
        output.unlink()
        report = lanewise.json(
            *job, "--checkpoint", "state", "--checkpoint-every", every, "--threads", threads
        )
        assert any(note.startswith("Went on from iteration") for note in report["notes"])
        assert (report["iterations"], output.read_bytes()) == (whole["iterations"], wanted)


@pytest.mark.parametrize("job", [["tsne", "--iterations", 200], ["kmeans", "-k", 9]])
def test_a_checkpoint_moves_between_devices(lanewise, job):
    for first, second in (("opencl", "cpu"), ("cpu", "opencl")):
        lanewise(*job, *GARDEN, *ALWAYS, "--device", first, "-o", "a.npy")
        assert "Went on" in lanewise(*job, *GARDEN, *ALWAYS, "--device", second, "-o", "b.npy").stderr
        assert np.array_equal(np.load("a.npy"), np.load("b.npy"))
        Path("state").unlink()


@pytest.mark.parametrize(("command", "option"), [("tsne", "perplexity"), ("kmeans", "starts")])
def test_other_checkpoints_are_refused_and_a_full_disk_keeps_the_last(lanewise, command, option):
    run = [command, *GARDEN, *(["-k", 9] if command == "kmeans" else []), *ALWAYS]
    kill_after_some_checkpoints(lanewise, *run)
    kept = Path("state").read_bytes()
    for more, cause in [
        ([f"--{option}", 5], option),
        (["--seed", 1], "seed"),
        (["--ignore", "height_cm"], "data"),
    ]:
        assert f"another '{cause}'" in lanewise(*run, *more, status=2).stderr
    assert "also an input" in lanewise(*run, "--checkpoint", "a.npy", "-o", "a.npy", status=2).stderr
    other = "kmeans" if command == "tsne" else "tsne"
    assert f"not a checkpoint of `lanewise {other}`" in lanewise(other, *GARDEN, *ALWAYS, status=2).stderr
    lanewise(*run, status=1, **limited(resource.RLIMIT_FSIZE, 300))
    assert Path("state").read_bytes() == kept
    for damaged, cause in [
        (kept[:-1] + b"?", "damaged"),
        (kept.replace(b'checkpoint":"1', b'checkpoint":"2'), "upgrade"),
    ]:
        Path("state").write_bytes(damaged)
        assert cause in lanewise(*run, status=2).stderr


def test_the_checkpoints_of_version_1_open(lanewise, root):
    shutil.copytree(root / "tests/cli/checkpoints", ".", dirs_exist_ok=True)
    with safe_open("tsne-1.checkpoint", "numpy") as stored:
        positions = stored.get_tensor("positions").reshape(-1, 2)
    report = lanewise.json("tsne", "rows.csv", "--checkpoint", "tsne-1.checkpoint", "-o", "xy.npy")
    assert report["stop_reason"].startswith("settled") and np.array_equal(np.load("xy.npy"), positions)
    run = ["kmeans", "rows.csv", "-k", 6, "--starts", 3]
    report = lanewise.json(*run, "--checkpoint", "kmeans-1.checkpoint")
    assert "Went on" in report["notes"][-1] and report["inertia"] == pytest.approx(
        lanewise.json(*run)["inertia"]
    )


def test_a_preview_keeps_the_clusters_apart(lanewise):
    rows, labels = datasets.make_blobs(30_000, 20, centers=25, random_state=0)
    np.save("t.npy", np.concatenate([rows, rows[:5]]))
    report = lanewise.json("tsne", "t.npy", "--preview", "-o", "xy.npy")
    positions = np.load("xy.npy")
    assert report["stop_reason"] == "preview: the rows lie around 3000 means"
    assert np.array_equal(positions[-5:], positions[:5]) and len(np.unique(positions, axis=0)) == 30_000
    assert (
        neighbors.KNeighborsClassifier()
        .fit(positions[:9000], labels[:9000])
        .score(positions[9000:-5], labels[9000:])
        > 0.99
    )
    assert lanewise.json("map", "t.npy", "--preview", "-k", 25)["stop_reason"].startswith("preview")
    assert "full map" in lanewise("tsne", *GARDEN, "--preview").stderr


def test_a_coarse_start_keeps_as_many_neighbours(lanewise):
    rows = datasets.make_blobs(200_000, 4, centers=12, random_state=0)[0].astype(np.float32)
    np.save("t.npy", rows)

    def nearest(points):
        return spatial.KDTree(points).query(points[:3000], 11)[1][:, 1:]

    truth, recalls = nearest(rows), {}
    for start in ("auto", "none"):
        report = lanewise.json("tsne", "t.npy", "--multilevel", start, "-o", "xy.npy")
        assert ("coarsen" in report["stages"]) == (start == "auto")
        recalls[start] = (nearest(np.load("xy.npy"))[:, :, None] == truth[:, None]).sum() / truth.size
    assert recalls["auto"] > recalls["none"] - 0.01 > 0.2, recalls


def test_a_run_that_cannot_fit_is_refused_before_it_starts(lanewise):
    np.save("t.npy", np.arange(6_000_000, dtype=np.float32).reshape(-1, 2))
    error = lanewise("tsne", "t.npy", status=2, **limited(resource.RLIMIT_AS, 2_000_000_000)).stderr
    assert "3000000 rows needs about" in error and "may use 2.0" in error and "preview" in error
