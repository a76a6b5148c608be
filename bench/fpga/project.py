"""End-to-end times on a board, from simulated cycles, the routed clock and the host's measured share."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from bench import align, data, tree
from bench.fpga.route import RTL
from bench.tables import BUILD, WORK, print_header, print_row

PARTS = ("host", "core", "link", "seconds")


def parameter(core: str, name: str) -> int:
    source = (RTL / core / f"lw_{core}_core.sv").read_text()
    return int(re.findall(rf"parameter integer {name} = (\d+)", source)[0])


def lanewise(device: str, *arguments: object) -> Any:
    command = [*map(str, [BUILD / "release/lanewise", *arguments]), "--device", device, "--json", "--quiet"]
    # The default cores are the routed ones.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LANEWISE_FPGA")}
    return json.loads(subprocess.check_output(command, env=environment))


def best_on_cpu(*arguments: object) -> Any:
    return min((lanewise("cpu", *arguments) for _ in range(5)), key=lambda report: float(report["seconds"]))


@dataclass
class Board:
    megahertz: float
    link_gigabytes: float

    def seconds(self, report: Any) -> list[float]:
        """The host's, the core's and the link's, and their sum: nothing is taken to overlap."""
        parts = [
            report["seconds"] - report["simulator_seconds"],
            report["cycles"] / self.megahertz / 1e6,
            report["link_bytes"] / self.link_gigabytes / 1e9,
        ]
        return [*parts, sum(parts)]


def beside(seconds: float, projected: float) -> str:
    return f"{seconds:.3g} ({seconds / projected:.3g}x)"


def fit_tree(board: Board, name: str, rows: data.Array, labels: data.Array) -> None:
    table, model = WORK / "labelled.npy", WORK / "model.json"
    np.save(table, np.column_stack([labels, rows]).astype(np.float32))
    command = ["tree", "fit", table, "--label", "column_1", "--criterion", "gini", "-o", model]
    cpu = best_on_cpu(*command)
    expected = model.read_bytes()
    simulated = lanewise("fpga-sim", *command)
    if model.read_bytes() != expected:
        raise SystemExit(f"{name}: the core's tree is not the CPU's")
    start = time.perf_counter()
    DecisionTreeClassifier(random_state=0).fit(rows.astype(np.float32), labels)
    scalar, parts = time.perf_counter() - start, board.seconds(simulated)
    peers = beside(scalar, parts[-1]), beside(cpu["seconds"], parts[-1])
    print_row(name, f"{simulated['cycles']:,}", *(f"{part:.3g}" for part in parts), *peers)


def trees(board: Board) -> None:
    title = "A tree at full depth: projected seconds, and the software's with the board's lead"
    print_header(title, "data", "cycles", *PARTS, "scikit-learn", "lanewise's CPU")
    fit_tree(
        board, "Fashion-MNIST, 20,000 x 784", data.fashion_pixels()[:20_000], tree.fashion_classes()[:20_000]
    )
    fit_tree(board, "continuous, 300,000 x 40", *tree.continuous_rows(300_000))

    program = WORK / "scalar_sweep"
    subprocess.check_call(["c++", "-O2", Path(__file__).with_name("scalar_sweep.cpp"), "-o", program])
    scalar = float(subprocess.check_output([program]).split()[0])
    core = parameter("split", "UNITS") * board.megahertz
    print(
        f"\nSplit determination alone and at its peak, in million records a second: the core {core:.0f}, ",
        end="",
    )
    print(f"one scalar thread {scalar:.0f} ({core / scalar:.1f}x)")


def alignments(board: Board) -> None:
    align.build_peers()
    cells, proteins = parameter("align", "ARRAYS") * parameter("align", "CELLS"), align.read_proteins()
    title = f"Significance with {align.SHUFFLES:,} shuffles: projected seconds, and the software's likewise"
    print_header(
        title, "length", "pairs", "cycles", "cells busy", *PARTS, "GCUPS", "scalar", "lanewise's CPU"
    )
    for length, (queries, subjects) in {150: (8, 4), 400: (4, 2), 1000: (2, 1)}.items():
        pairs = align.draw_pairs(proteins, length, queries, subjects)
        cpu, simulated = best_on_cpu(*pairs.command()), lanewise("fpga-sim", *pairs.command())
        if simulated["pairs"] != cpu["pairs"]:
            raise SystemExit(f"length {length}: the core's results are not the CPU's")
        parts, gigacells = board.seconds(simulated), pairs.gigacells()
        print_row(
            f"{length:,}",
            queries * subjects,
            f"{simulated['cycles']:,}",
            f"{1e9 * gigacells / cells / simulated['cycles']:.1%}",
            *(f"{part:.3g}" for part in parts),
            f"{gigacells / parts[-1]:.1f}",
            beside(gigacells / max(pairs.peer("sw", 30) for _ in range(5)), parts[-1]),
            beside(cpu["seconds"], parts[-1]),
        )
