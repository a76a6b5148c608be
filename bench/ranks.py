"""`lanewise-mpi` on this machine, and a model of it on many, held against the bytes counted here."""

import json
import math
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.large_data import COLUMNS, large_table
from bench.measure import Bench
from bench.quality import Judge
from bench.tables import BUILD, WORK, print_header, print_row

FITTED_ROWS, CHECKED_ROWS, K = 250_000, 1_000_000, 256
NEIGHBORS = 90
# The modelled cluster has a rank on each node.
CORES_A_NODE, LINK_BYTES_A_SECOND = 64, 12.5e9
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


@dataclass
class Divided:
    report: dict[str, float]
    megabytes: float
    # By the first rank, in each stage.
    sent: Counter[str]


def sent_by_stage(trace: Path) -> Counter[str]:
    spans = [span for span in json.loads(trace.read_text())["traceEvents"] if "dur" in span]
    sent: Counter[str] = Counter()
    stage = ""
    for span in sorted(spans, key=lambda span: span["ts"]):
        if span["name"] == "exchange":
            sent[stage] += span["args"]["bytes"]
        else:
            stage = span["name"]
    return sent


def run_divided(ranks: int, *arguments: object) -> Divided:
    peaks, trace = WORK / "peaks.txt", WORK / "trace.json"
    peaks.unlink(missing_ok=True)
    command = [*MPIRUN, "-n", ranks, "time", "-f", "%M", "-a", "-o", peaks, BUILD / "release/lanewise-mpi"]
    command += [*arguments, "--threads", 1, "--trace", trace, "--json", "--quiet"]
    report = json.loads(subprocess.check_output(list(map(str, command))))
    return Divided(report, float(np.loadtxt(peaks).max()) * 1024 / 1e6, sent_by_stage(trace))


@dataclass
class Traffic:
    """What depends on the data. The first two are for each halving of the rows."""

    crossing_share: float = 1
    halo_share: float = 1
    grid_nodes: float = 1
    grid_power: float = 0

    def nodes(self, rows: float) -> float:
        return float(self.grid_nodes * (rows / FITTED_ROWS) ** self.grid_power)

    def sent(self, rows: float, ranks: int, iterations: float) -> dict[str, float]:
        """The bytes that a rank sends in each stage."""
        own, others, cuts = rows / ranks, (ranks - 1) / ranks, math.log2(ranks)
        return {
            "divide": 4 * COLUMNS * own * others,
            "neighbors": 4 * (COLUMNS + 1) * own * (ranks - 1),
            "affinities": 12 * NEIGHBORS * self.crossing_share * own * cuts,
            "attraction": 8 * self.halo_share * own * cuts * iterations,
            "repulsion": 2 * 4 * self.nodes(rows) * others * iterations,
        }


def kmeans_bytes(ranks: int) -> float:
    """For one iteration."""
    return 2 * (ranks - 1) / ranks * K * 8 * 8 * math.ceil((COLUMNS + 3) / 8)


def fit_traffic() -> Traffic:
    def factors(rows: int) -> list[float]:
        run = run_divided(2, "tsne", large_table("moved", rows), "-o", WORK / "xy.npy")
        plain = Traffic().sent(rows, 2, run.report["iterations"])
        return [run.sent[stage] / plain[stage] for stage in ("affinities", "attraction", "repulsion")]

    crossing, halo, nodes = factors(FITTED_ROWS)
    traffic = Traffic(crossing, halo, nodes, math.log2(factors(2 * FITTED_ROWS)[2] / nodes))
    print(f"\nFitted on 2 ranks, at {FITTED_ROWS:,} rows and twice that: {traffic}")
    return traffic


def check_tsne(bench: Bench, traffic: Traffic) -> tuple[float, float]:
    """Returns one process's core-seconds a row: in all, and for repulsion."""
    source, output = large_table("moved", CHECKED_ROWS), WORK / "xy.npy"
    judge = Judge(np.load(source, mmap_mode="r"), 4000)
    title = f"t-SNE of {CHECKED_ROWS:,} rows; the first rank's MB sent, counted / modelled"
    print_header(title, "ranks", "seconds", "most MB", "of one process's", "recall", *traffic.sent(1, 2, 1))
    alone = bench.lanewise_once("tsne", source, "-o", output)
    print_row(1, f"{alone.seconds:.1f}", f"{alone.megabytes:.0f}", "", f"{judge.recall(np.load(output)):.3f}")
    for ranks in (2, 4):
        run = run_divided(ranks, "tsne", source, "-o", output)
        terms = traffic.sent(CHECKED_ROWS, ranks, run.report["iterations"])
        sent = (f"{run.sent[s] / 1e6:.0f} / {terms[s] / 1e6:.0f}" for s in terms)
        memory = f"{run.megabytes:.0f}", f"{run.megabytes / alone.megabytes:.0%}"
        print_row(
            ranks, f"{run.report['seconds']:.1f}", *memory, f"{judge.recall(np.load(output)):.3f}", *sent
        )
    a_row = bench.threads / CHECKED_ROWS
    return alone.seconds * a_row, alone.report["stages"]["repulsion"] * a_row


def check_kmeans(bench: Bench) -> float:
    """Returns the core-seconds a row and iteration."""
    output = WORK / "labels.npy"
    job = ["kmeans", large_table("moved", CHECKED_ROWS), "-k", K, "-o", output, "--max-iter"]
    title = f"k-means of {CHECKED_ROWS:,} rows, k = {K}; bytes an iteration, counted / modelled"
    print_header(title, "ranks", "seconds", "most MB", "of one process's", "same labels", "bytes")
    alone, labels = bench.lanewise_once(*job, 50), np.load(output)
    print_row(1, f"{alone.seconds:.1f}", f"{alone.megabytes:.0f}")
    for ranks in (2, 4):
        short, run = run_divided(ranks, *job, 1), run_divided(ranks, *job, 50)
        each = (run.sent["lloyd"] - short.sent["lloyd"]) / (run.report["iterations"] - 1)
        memory = f"{run.megabytes:.0f}", f"{run.megabytes / alone.megabytes:.0%}"
        same = np.array_equal(np.load(output), labels)
        print_row(
            ranks, f"{run.report['seconds']:.1f}", *memory, same, f"{each:,.0f} / {kmeans_bytes(ranks):,.0f}"
        )
    return float(alone.seconds * bench.threads / CHECKED_ROWS / alone.report["iterations"])


def print_model(traffic: Traffic, tsne_seconds: float, grid_seconds: float, kmeans_seconds: float) -> None:
    # Ten times the rows take 15 times as long on one machine, from a million to ten.
    growth, iterations = math.log10(15), 550
    title = f"Modelled: nodes of {CORES_A_NODE} cores, at {8 * LINK_BYTES_A_SECOND / 1e9:.0f} Gbit/s"
    names = (
        "t-SNE: GB a rank sends",
        "s of divided work",
        "s of FFTs",
        "s of traffic",
        "k-means: ms an iteration",
    )
    print_header(title, "rows", "nodes", *names)
    for rows, ranks in [(1e7, 2), (1e8, 4), (1e8, 16), (1e9, 16), (1e9, 64), (1e9, 256)]:
        sent = sum(traffic.sent(rows, ranks, iterations).values())
        work = tsne_seconds * CHECKED_ROWS * (rows / CHECKED_ROWS) ** growth / ranks / CORES_A_NODE
        # Every rank transforms the whole grid. That is at most all of repulsion's time.
        transforms = (
            grid_seconds * CHECKED_ROWS * traffic.nodes(rows) / traffic.nodes(CHECKED_ROWS) / CORES_A_NODE
        )
        step = kmeans_seconds * rows / ranks / CORES_A_NODE + kmeans_bytes(ranks) / LINK_BYTES_A_SECOND
        figures = sent / 1e9, work, transforms, sent / LINK_BYTES_A_SECOND, 1e3 * step
        print_row(f"{rows:,.0f}", ranks, *(f"{figure:,.0f}" for figure in figures))


def run(bench: Bench) -> None:
    traffic = fit_traffic()
    print_model(traffic, *check_tsne(bench, traffic), check_kmeans(bench))
