"""The NAS Parallel Benchmarks, in turns with NPB-CPP's OpenMP programs if their folder is given."""

import os
import re
import statistics
import subprocess
from pathlib import Path

from bench.measure import Bench
from bench.tables import print_header, print_row

NAMES = ["ep", "cg", "mg", "ft", "is", "bt", "sp", "lu"]


def their_rate(program: Path, threads: int) -> float:
    report = subprocess.check_output([program], text=True, env=os.environ | {"OMP_NUM_THREADS": str(threads)})
    if not re.search(r"Verification\s+=\s+SUCCESSFUL", report):
        raise RuntimeError(f"{program} did not verify")
    return float(re.findall(r"Mop/s total\s+=\s+(\S+)", report)[0])


def run(bench: Bench, folder: Path | None, size: str) -> None:
    print_header(f"NPB class {size}: Mop/s", "benchmark", "lanewise", "NPB-CPP", "lead", "MB")
    leads = {}
    for name in NAMES:
        runs, rates = [], []
        for turn in range(bench.repeats):
            runs.append(bench.lanewise_once("npb", name, "--class", size))
            if folder and (turn == 0 or name in ("cg", "mg", "ft", "is")):
                rates.append(their_rate(folder.resolve() / f"{name}.{size}", bench.threads))
        ours, theirs = statistics.median(own.report["mops"] for own in runs), ["", ""]
        if rates:
            leads[name] = ours / statistics.median(rates)
            theirs = [f"{statistics.median(rates):,.0f}", f"{leads[name]:.2f}x"]
        print_row(name.upper(), f"{ours:,.0f}", *theirs, f"{runs[0].megabytes:.0f}")
    if leads:
        mean = statistics.geometric_mean(leads[name] for name in NAMES[1:])
        print(f"\nWithout EP, the geometric mean is {mean:.2f}x")
