"""t-SNE of a million rows and more: time, memory and quality, and what its shortcuts gain."""

import json
from pathlib import Path

import numpy as np

from bench.large_data import large_table
from bench.measure import Bench, Run
from bench.quality import Judge
from bench.tables import WORK, print_header, print_row

JUDGED_ROWS = 4000
# The last is t-SNE as it was before the paper: rows as they come, and a fixed count.
VARIANTS = ["--preview", "--multilevel none", "--multilevel none --reorder none --iterations 1000"]
STAGES = ["neighbors", "affinities", "coarsen", "reorder", "attraction", "repulsion"]


def nanoseconds_an_entry(trace: Path) -> float:
    spans = [span for span in json.loads(trace.read_text())["traceEvents"] if span["name"] == "attraction"]
    # Those of a coarse map are smaller.
    spans = [span for span in spans if span["args"]["bytes"] == spans[-1]["args"]["bytes"]]
    return float(1e3 * sum(span["dur"] for span in spans) / sum(span["args"]["bytes"] / 4 for span in spans))


def measure(bench: Bench, kind: str, rows: int, has_variants: bool, peers: list[str]) -> None:
    source, output, trace = large_table(kind, rows), WORK / "xy.npy", WORK / "trace.json"
    judge = Judge(np.load(source, mmap_mode="r"), JUDGED_ROWS)

    def show(tool: str, run: Run, *more: object) -> None:
        positions = np.load(output)
        quality = [judge.recall(positions), judge.triplet_accuracy(positions), run.report["kl_divergence"]]
        figures = [f"{run.seconds:.1f}", f"{run.megabytes:.0f}", *(f"{value:.3f}" for value in quality)]
        print_row(kind, f"{rows:,}", tool, *figures, *more)

    for variant in ["", *(VARIANTS if has_variants else [])]:
        run = bench.lanewise_once("tsne", source, "-o", output, "--trace", trace, *variant.split())
        stages = (f"{run.report['stages'].get(stage, 0):.1f}" for stage in STAGES)
        show(
            f"lanewise {variant}",
            run,
            run.report["iterations"],
            f"{nanoseconds_an_entry(trace):.2f}",
            *stages,
        )
    for peer in peers:
        show(peer, bench.peer(peer, source, output))


def run(bench: Bench, kinds: list[str], sizes: list[int], has_variants: bool, peers: list[str]) -> None:
    """The variants and the peer run at a million rows."""
    names = ["data", "rows", "tool", "seconds", "MB", "recall", "triplets", "KL", "iterations", "ns an entry"]
    print_header(f"Rows x 50 in random order; recall of {JUDGED_ROWS:,} of them", *names, *STAGES)
    for kind in kinds:
        for rows in sizes:
            is_main = rows == 1_000_000
            measure(
                bench, kind, rows, has_variants and is_main, ["openTSNE"] * (is_main and "openTSNE" in peers)
            )
