import json
from pathlib import Path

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
        lloyd["device"].startswith(device) and lloyd["share"] > 0 and lloyd["limit"] in ("float32", "memory")
    )
    assert report["inertia"] == lanewise.json(*job)["inertia"]
    events = json.loads(Path("lanewise-trace.json").read_text())["traceEvents"]
    spans = [own for own in events if own["name"] == "lloyd"]
    assert {own["ph"] for own in spans} == {"X"}
    assert sum(own["dur"] for own in spans) == pytest.approx(1e6 * lloyd["seconds"])


def test_a_profile_leaves_the_output_alone(lanewise):
    done = lanewise("inspect", "examples/garden.csv", "--profile", "--trace", "mine.json")
    assert done.stdout == lanewise("inspect", "examples/garden.csv").stdout
    assert "% of memory" in done.stderr and Path("mine.json").exists()
    assert not Path("lanewise-trace.json").exists()
