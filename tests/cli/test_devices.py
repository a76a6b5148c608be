"""--device on PoCL, and the device tests under Oclgrind and against the CUDA double."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, datasets, decomposition
from test_results import recall

GARDEN = "examples/garden.csv"


@pytest.fixture
def no_opencl(tmp_path):
    (tmp_path / "vendors").mkdir()
    return os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}


@pytest.fixture
def oclgrind(no_opencl, tmp_path):
    (tmp_path / "vendors/oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    return no_opencl | {"OCLGRIND_DATA_RACES": "1"}


@pytest.fixture
def double(no_opencl, root):
    """The environment of a machine with a pretended NVIDIA GPU, shaped by keywords."""
    libraries = {"LD_LIBRARY_PATH": str(root / "build/release/tests/cuda_double")}
    return lambda **shape: (
        no_opencl | libraries | {f"CUDA_DOUBLE_{k.upper()}": str(v) for k, v in shape.items()}
    )


def run_device_tests(root, environment, *options):
    program = root / "build/release/tests/lanewise_device_tests"
    return subprocess.run([program, *options], env=environment, capture_output=True, text=True)


def oclgrind_complaints(done):
    """Oclgrind exits with 0 whatever it finds. Its compiler's counts are no complaints."""
    return re.sub(r"\d+ (warning|error)s? generated\.", "", done.stderr).strip()


def test_every_step_is_free_of_races_under_oclgrind(root, oclgrind):
    done = run_device_tests(root, oclgrind, "--gtest_filter=On/*/opencl0")
    assert (done.returncode, oclgrind_complaints(done)) == (0, ""), done.stdout
    assert done.stdout.count("[       OK ]") >= 30


def test_oclgrind_finds_a_planted_race(root, oclgrind):
    done = run_device_tests(
        root, oclgrind, "--gtest_filter=*PlantedRace/opencl0", "--gtest_also_run_disabled_tests"
    )
    assert "data race" in oclgrind_complaints(done)


def test_every_step_against_the_cuda_double(root, double):
    done = run_device_tests(root, double(), "--gtest_filter=On/*/cuda0")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("[       OK ]") >= 30


def test_fashion_mnist_on_opencl_matches_the_cpu_and_itself(lanewise, root):
    pixels = np.fromfile(root / "build/data/fashion-mnist.idx", np.uint8, 10_000 * 784, offset=16).reshape(
        -1, 784
    )
    np.save("pixels.npy", pixels)
    components = decomposition.PCA(50, svd_solver="covariance_eigh").fit_transform(pixels.astype(float))
    runs = {}
    for name, device in [("cpu", "cpu"), ("first", "opencl")]:
        report = lanewise.json(
            "map", "pixels.npy", "--device", device, "-o", f"{name}.html", "--table", f"{name}.csv"
        )
        rows = pd.read_csv(f"{name}.csv", usecols=["x", "y", "cluster"])
        means = pd.DataFrame(components).groupby(rows["cluster"]).transform("mean").to_numpy()
        assert report["inertia"] == pytest.approx(((components - means) ** 2).sum(), rel=1e-3)
        runs[name] = (report["device"], report["inertia"], recall(components, rows[["x", "y"]]))
    assert runs["first"] == (
        "opencl:0",
        pytest.approx(runs["cpu"][1], rel=1e-3),
        pytest.approx(runs["cpu"][2], abs=0.01),
    )
    # Enough rows for the grid and its atomics.
    np.save("some.npy", pixels[:4500])
    for name, device in [("once", "opencl"), ("again", "opencl:0")]:
        outputs = ["-o", f"{name}.html", "--table", f"{name}.csv"]
        lanewise("map", "some.npy", "--device", device, "--iterations", 60, *outputs)
    for ending in ("html", "csv"):
        assert Path(f"once.{ending}").read_bytes() == Path(f"again.{ending}").read_bytes()


def test_kmeans_on_opencl_gives_scikit_learns_labels(lanewise):
    data = datasets.load_digits().data + np.random.default_rng(0).random((1797, 64))
    np.save("digits.npy", data)
    np.save("start.npy", data[:10])
    report = lanewise.json(
        "kmeans", "digits.npy", "--init", "start.npy", "--tol", 0, "-o", "k.npy", "--device", "opencl"
    )
    theirs = cluster.KMeans(10, init=data[:10], tol=0).fit(data)
    assert np.array_equal(np.load("k.npy"), theirs.labels_)
    assert (report["device"], report["inertia"]) == ("opencl:0", pytest.approx(theirs.inertia_))


def test_devices_lists_what_is_usable_and_why_the_rest_is_not(lanewise, double):
    assert {"cpu", "opencl:0"} <= {device["id"] for device in lanewise.json("devices")["devices"]}
    report = lanewise.json("devices", env=double(devices=2))
    assert [(d["id"], d["kind"]) for d in report["devices"]] == [
        ("cpu", "cpu"),
        ("cuda:0", "gpu"),
        ("cuda:1", "gpu"),
        ("fpga-sim", "simulator"),
    ]
    assert [(d["id"], "pocl-opencl-icd" in d["problem"]) for d in report["unusable"]] == [("opencl", True)]
    assert (
        "cuda:0    test double: libnvrtc.so.12 was not found; install NVRTC 12"
        in lanewise("devices", env=double(capability=61)).stdout
    )


@pytest.mark.parametrize(
    ("device", "shape", "status", "message"),
    [
        ("opencl", {}, 2, "no OpenCL driver has a device; install"),
        ("cuda", {"devices": 0}, 2, "sees no GPU; check nvidia-smi"),
        ("cuda:1", {}, 2, "the last is cuda:0; `lanewise devices`"),
        ("cuda:x", {}, 2, "no device 'cuda:x'"),
        ("cuda", {"version": 11080}, 2, "update it to one for 12"),
        ("cuda", {"busy": 1}, 1, "could not open the device.*nvidia-smi"),
        ("cuda", {"free_mb": 0}, 2, "ran out of memory; use --device cpu"),
        ("cuda", {"broken_compiler": 1, "capability": 75}, 1, "did not build for cuda:0 .*--device cpu"),
        ("cuda", {"fault_at": 40}, 1, "illegal memory access .* --device cpu"),
    ],
)
def test_a_device_that_fails_names_a_remedy_and_loses_nothing(
    lanewise, double, device, shape, status, message
):
    Path("map.html").write_text("earlier")
    done = lanewise("map", GARDEN, "--device", device, env=double(**shape), status=status)
    assert re.search(message, done.stderr)
    assert Path("map.html").read_text() == "earlier"


def test_a_missing_driver_names_its_package(lanewise, tmp_path):
    for library in ("libcuda.so.1", "libOpenCL.so.1"):
        Path(library).touch()
    for device, remedy in [("cuda", "install NVIDIA's driver"), ("opencl", "ocl-icd-libopencl1")]:
        done = lanewise("tsne", GARDEN, "--device", device, env={"LD_LIBRARY_PATH": tmp_path}, status=2)
        assert remedy in done.stderr


def test_auto_takes_only_a_real_gpu_and_only_for_a_large_job_that_fits(lanewise, double, oclgrind):
    np.save("large.npy", np.random.default_rng(0).normal(size=(20_000, 2)))
    large = ["tsne", "large.npy", "--iterations", 1, "--perplexity", 2]
    assert lanewise.json(*large, env=double())["device"] == "cuda:0"
    assert lanewise.json("tsne", GARDEN, env=double())["device"] == "cpu"
    assert lanewise.json(*large, env=oclgrind)["device"] == "cpu"
    assert (
        lanewise.json(*large, env=os.environ | {"OCL_ICD_VENDORS": "pocl.icd", "CUDA_VISIBLE_DEVICES": ""})[
            "device"
        ]
        == "cpu"
    )
    on_cpu = Path("xy.csv").read_bytes()
    report = lanewise.json(*large, env=double(free_mb=3))
    assert (report["device"], report["notes"][-1]) == (
        "cpu",
        "Ran on the CPU, because the CUDA device ran out of memory.",
    )
    assert Path("xy.csv").read_bytes() == on_cpu
    for shape, cause in [({"busy": 1}, "could not open"), ({"capability": 61}, "install NVRTC 12")]:
        assert re.search(f"Ran on the CPU, because .*{cause}", lanewise(*large, env=double(**shape)).stderr)


def test_the_loop_reads_nothing_back(lanewise, double):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(8300, 2)))
    counts = []
    for iterations in (4, 12):
        options = ["--iterations", iterations, "--perplexity", 2, "--device", "cuda"]
        lanewise("tsne", "rows.npy", *options, env=double(counts="counts"))
        counts.append(np.loadtxt("counts"))
    launches, reads = (counts[1] - counts[0]) / 8
    assert (launches, reads) == (18, 0)
