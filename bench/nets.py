"""Interaction nets beside Inpla, whose builds are given by their paths."""

import math
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bench.measure import Bench, Run, median
from bench.tables import WORK, print_header, print_row

PROGRAMS = sorted(Path(__file__).with_name("net_programs").glob("*.in"))
TUNINGS = [[], ["-foptimise-tail-calls"], ["-foptimise-tail-calls", "-Xms", "22", "-Xmt", "0"]]
PATIENCE_SECONDS = 60


def inpla_settings(builds: list[Path], threads: int) -> list[list[str]]:
    """Its threaded build is a program apart, and slower on one thread."""
    threaded = [
        " -t " in subprocess.run([build, "-h"], capture_output=True, text=True).stdout for build in builds
    ]
    return [
        [str(build), *(["-t", str(threads)] if has_threads else []), *tuning]
        for build, has_threads in zip(builds, threaded, strict=True)
        if has_threads == (threads > 1) or all(threaded)
        for tuning in TUNINGS
    ]


def run_inpla(setting: list[str], program: Path, expected: str) -> Run:
    """A run that crashes, outlasts our patience or prints something else counts as endless."""
    command = [
        "time",
        "-q",
        "-f",
        "%M",
        "-o",
        WORK / "peak.txt",
        "timeout",
        str(PATIENCE_SECONDS),
        *setting,
        "-f",
        program,
    ]
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    output = "".join(line for line in done.stdout.splitlines(True)[1:] if " interactions" not in line)
    return Run(
        seconds if output == expected else math.inf, int((WORK / "peak.txt").read_text()) * 1024 / 1e6, {}
    )


def median_of_sound(runs: tuple[Run, ...]) -> Run:
    """Inpla's threads sometimes lose a result. That is not held against its speed."""
    return median([run for run in runs if run.seconds < math.inf] or list(runs))


def compare(bench: Bench, program: Path, builds: list[Path]) -> list[float]:
    """Returns lanewise's lead on one thread and on two."""

    def ours(threads: int) -> Run:
        return replace(bench, threads=threads).lanewise_once("net", "run", program)

    def two_copies() -> Run:
        with ThreadPoolExecutor() as pool:
            return max(pool.map(ours, [1, 1]), key=lambda run: run.seconds)

    expected = ours(1).report["output"]
    best = [
        min(settings, key=lambda own: run_inpla(own, program, expected).seconds)
        for n in (1, 2)
        if (settings := inpla_settings(builds, n))
    ]
    # In turns, so that a change in the machine's speed meets them all.
    rounds = [
        [ours(1), ours(2), two_copies(), *(run_inpla(own, program, expected) for own in best)]
        for _ in range(bench.repeats)
    ]
    one, two, copies, *theirs = (median_of_sound(runs) for runs in zip(*rounds, strict=True))
    if two.report["output"] != expected or (theirs and theirs[0].seconds == math.inf):
        raise SystemExit(f"{program}: the outputs differ")
    rivals = [theirs[0], min(theirs, key=lambda run: run.seconds)] if theirs else []
    leads = [rival.seconds / own.seconds for rival, own in zip(rivals, (one, two), strict=False)]
    print_row(
        program.stem,
        f"{one.report['interactions'] / 1e6:.0f}",
        f"{one.seconds:.2f}, {two.seconds:.2f}",
        f"{one.seconds / two.seconds:.2f}x of {2 * one.seconds / copies.seconds:.2f}x",
        f"{one.megabytes:.0f}, {two.megabytes:.0f}",
        ", ".join(f"{run.seconds:.2f}" for run in rivals),
        ", ".join(f"{lead:.1f}x" for lead in leads),
        ", ".join(f"{run.megabytes:.0f}" for run in rivals),
    )
    return leads


def run(bench: Bench, builds: list[Path], programs: list[Path]) -> None:
    print_header(
        "Nets on one thread and on two" + ("" if builds else "; give --inpla to compare"),
        *(
            "program",
            "million interactions",
            "seconds",
            "second thread",
            "MB",
            "Inpla's best",
            "lead",
            "Inpla's MB",
        ),
    )
    leads = [compare(bench, program, builds) for program in programs]
    for name, own in zip(("one thread", "two threads"), zip(*leads, strict=True), strict=False):
        print(f"Geometric mean of the lead on {name}: {statistics.geometric_mean(own):.1f}x")
