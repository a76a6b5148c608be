"""The probe's limits, in turns with likwid-bench on the CPU and clpeak on OpenCL."""

import re
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from bench.measure import Bench
from bench.tables import BUILD, print_header, print_row

Figures = dict[str, float]


def probe(bench: Bench, device: str) -> Figures:
    report = bench.process(
        [
            BUILD / "release/lanewise",
            "probe",
            "--device",
            device,
            "--threads",
            bench.threads,
            "--json",
            "--quiet",
        ]
    ).report
    best: Figures = defaultdict(float)
    for own in report["measurements"]:
        test = own["name"].split()[0]
        best[test] = max(best[test], own["value"])
    return best


def likwid(threads: int) -> Figures:
    width = "avx512" if "avx512f" in Path("/proc/cpuinfo").read_text() else "avx"

    def rate(test: str, size: str, unit: str, repeats: int) -> float:
        command = ["likwid-bench", "-t", test, "-W", f"N:{size}:{threads}", "-i", str(repeats)]
        text = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        return float(re.findall(rf"{unit}/s:\s+(\S+)", text)[0]) / 1000

    return {
        "float32": rate(f"peakflops_sp_{width}_fma", f"{16 * threads}kB", "MFlops", 200_000),
        "float64": rate(f"peakflops_{width}_fma", f"{16 * threads}kB", "MFlops", 200_000),
        "read": rate(f"load_{width}", "800MB", "MByte", 20),
        "copy": rate(f"copy_{width}", "800MB", "MByte", 20),
        "triad": rate(f"stream_{width}_fma", "800MB", "MByte", 20),
        "update": rate(f"update_{width}", "800MB", "MByte", 20),
    }


def clpeak() -> Figures:
    def best(test: str) -> float:
        text = subprocess.check_output(["clpeak", "-p", "0", "-d", "0", f"--{test}"], text=True)
        return max(map(float, re.findall(r"(?:float|double)\d*\s+: (\S+)", text)))

    return {"float32": best("compute-sp"), "float64": best("compute-dp"), "read": best("global-bandwidth")}


def print_turns(title: str, peer: str, turns: list[tuple[Figures, Figures]]) -> None:
    print_header(f"{title}: GFLOP/s and GB/s", "test", "lanewise", peer, "ratio")
    for name in turns[0][1]:
        ours, theirs = (statistics.median(turn[side][name] for turn in turns) for side in (0, 1))
        print_row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")


def run(bench: Bench) -> None:
    print_turns(
        "The CPU",
        "likwid-bench",
        [(probe(bench, "cpu"), likwid(bench.threads)) for _ in range(bench.repeats)],
    )
    print_turns("OpenCL", "clpeak", [(probe(bench, "opencl"), clpeak()) for _ in range(bench.repeats)])
