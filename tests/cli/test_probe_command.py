import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

GROUPS = {
    "arithmetic",
    "memory",
    "reading",
    "latency",
    "strided",
    "random",
    "branches",
    "atomics",
    "overhead",
}


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_the_probe_measures_every_group(lanewise, device):
    report = lanewise.json("probe", "--quick", "--device", device)
    found = report["measurements"]
    assert {own["group"] for own in found} == GROUPS | {"intensity"} | (
        {"transfer"} if device != "cpu" else set()
    )
    assert all(own["value"] > 0 and own["spread"] >= 0 for own in found)
    assert report["gflops_fp64"] == max(own["value"] for own in found if own["name"] == "float64")
    assert report["bandwidth_gbs"] == max(own["value"] for own in found if own["group"] == "memory")
    assert report["noisy"] == any("noisy" in note for note in report["notes"])


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_a_profile_holds_stages_against_the_limits_and_writes_their_trace(lanewise, device):
    job = ["kmeans", "examples/garden.csv", "--scale", "auto", "-k", 4, "--device", device]
    report = lanewise.json(*job, "--profile")
    lloyd = next(own for own in report["profile"] if own["stage"] == "lloyd")
    assert (
        lloyd["device"].startswith(device)
        and lloyd["share"] > 0
        and lloyd["limit"] in ("float32", "memory", "cache")
    )
    assert report["inertia"] == lanewise.json(*job)["inertia"]
    events = json.loads(Path("lanewise-trace.json").read_text())["traceEvents"]
    spans = [own for own in events if own["name"] == "lloyd"]
    assert {own["ph"] for own in spans} == {"X"}
    assert sum(own["dur"] for own in spans) == pytest.approx(1e6 * lloyd["seconds"])
    # Perfetto wants the spans of one track nested or apart.
    for track in (1, 2):
        slices = [own for own in events if own["ph"] == "X" and own["tid"] == track]
        times = sorted((own["ts"], own["ts"] + own["dur"]) for own in slices)
        assert not any(a[0] < b[0] < a[1] - 1e-3 < b[1] - 2e-3 for a, b in combinations(times, 2))


GARDEN, SEQUENCES = "examples/garden.csv", "examples/query.fa examples/subjects.fa"
LAYOUT = "pca duplicates neighbors affinities start attraction repulsion update divergence"


@pytest.mark.parametrize(
    ("job", "stages"),
    [
        (f"map {GARDEN}", f"read prepare choose_k lloyd {LAYOUT} reorder stop rules trust write"),
        (f"tsne {GARDEN} --scale auto --iterations 5 -o xy.csv --device opencl", LAYOUT),
        (f"kmeans {GARDEN} --scale auto -k 4", "normalize seeding lloyd recount"),
        (f"tree fit {GARDEN} --label kind", "prepare check sort splits nodes"),
        (f"tree fit {GARDEN} --label kind --device opencl", "sort splits nodes"),
        (f"tree predict examples/garden-tree.json {GARDEN}", "predict"),
        (f"align {SEQUENCES}", "align shuffles fit"),
        (f"align {SEQUENCES} --shuffles 16 --device opencl", "shuffles"),
        ("net run examples/nets/fibonacci.in -d N=15", "reduce"),
        ("butterfly fit examples/hadamard.csv -o layer.safetensors", "fit low_rank"),
    ],
)
def test_a_profile_has_a_share_for_each_heavy_stage(lanewise, job, stages):
    profile = {own["stage"]: own for own in lanewise.json(*job.split(), "--profile")["profile"]}
    assert [stage for stage in stages.split() if not profile[stage]["share"]] == []
    assert {profile[stage]["device"] for stage in {"fit", "nodes"} & set(profile)} <= {"cpu"}
    assert "shuffles" not in profile or profile["shuffles"]["limit"] == "int16"


def traced_work(lanewise, stage, key, *job):
    report = lanewise.json(*job, "--profile")
    events = json.loads(Path("lanewise-trace.json").read_text())["traceEvents"]
    return sum(own["args"][key] for own in events if own["name"] == stage), report


@pytest.mark.parametrize("columns", [8, 128])
def test_k_means_counts_only_the_distances_that_it_takes(lanewise, columns):
    rows, k = 2000, 8
    np.save("rows.npy", np.random.default_rng(0).random((rows, columns)) * 0.8 ** np.arange(columns))
    key, job = "flops" if columns < 96 else "int16_operations", ["kmeans", "rows.npy", "-k", k, "--starts", 1]
    work, report = traced_work(lanewise, "lloyd", key, *job, "--threads", 2)
    assert 1 < work / (2 * rows * columns * k) < report["iterations"]
    assert work == traced_work(lanewise, "lloyd", key, *job, "--threads", 1)[0]


def test_a_profile_leaves_the_output_alone(lanewise):
    done = lanewise("inspect", "examples/garden.csv", "--profile", "--trace", "mine.json")
    assert done.stdout == lanewise("inspect", "examples/garden.csv").stdout
    assert "% of memory" in done.stderr and Path("mine.json").exists()
    assert not Path("lanewise-trace.json").exists()
