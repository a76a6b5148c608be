"""t-SNE on a device beside the CPU path, with two of its stages beside PyTorch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host, saved
from bench.tables import WORK, print_header, print_row

NEIGHBORS = 90
OUTPUT = WORK / "xy.npy"


def some_rows(points: Tensor, count: int) -> Tensor:
    return torch.arange(0, len(points), max(1, len(points) // count), device=points.device)


def recall(points: Tensor) -> str:
    """Of the last map's 10 nearest, for 2,000 rows."""
    positions = torch.from_numpy(np.load(OUTPUT)).to(points.device).double()
    truth, found = (baselines.neighbors(space, some_rows(points, 2000), 10) for space in (points, positions))
    return f"{float((truth[:, :, None] == found[:, None]).sum()) / truth.numel():.3f}"


def entries_per_row(points: Tensor) -> float:
    """In the symmetric matrix, from 50 rows: a mutual pair gives one entry, any other two."""
    rows = some_rows(points, 50)
    near = baselines.neighbors(points, rows, NEIGHBORS)
    theirs = baselines.neighbors(points, near.flatten(), NEIGHBORS).view(len(rows), -1)
    return 2 * NEIGHBORS - float((theirs == rows[:, None]).sum()) / len(rows)


def attraction_seconds(report: dict[str, Any]) -> float:
    return float(report["stages"]["attraction"] / report["iterations"])


def run(host: Host, fashion: Tensor, limits: baselines.Limits) -> None:
    many = baselines.blends(fashion, 1_000_000 // host.shrink)
    for data, points in [(fashion, baselines.components(fashion)), (many, many)]:
        command = ["tsne", saved("points", data), "-o", OUTPUT]
        ours = host.lanewise(*command)
        quality = recall(points)
        cpu = host.lanewise_once("cpu", *command)
        print_header("t-SNE of {:,} x {}".format(*data.shape), "figure", ours["device"], "CPU path")
        print_row("whole process, s", *(f"{report['seconds']:.2f}" for report in (ours, cpu)))
        print_row("its first run, s", f"{ours['first']:.2f}", "")
        for stage in ours["stages"]:
            print_row(f"{stage}, s", *(f"{report['stages'].get(stage, 0):.3f}" for report in (ours, cpu)))
        print_row("iterations", ours["iterations"], cpu["iterations"])
        print_row("recall", quality, recall(points))
        rate = len(points) * (8 * entries_per_row(points) + 20) / attraction_seconds(ours)
        print(f"\nAttraction moves {rate / 1e9:.1f} GB/s, {rate / limits.bytes_per_second:.0%} of a copy.")
        if data is fashion:
            compare_stages(host, points, ours)
            whole = host.lanewise("map", command[1], "-o", WORK / "map.html")
            print(f"The whole map takes {whole['seconds']:.2f} s.")


def compare_stages(host: Host, points: Tensor, ours: dict[str, Any]) -> None:
    rows = some_rows(points, len(points))
    search = host.seconds(baselines.neighbors, points, rows, NEIGHBORS) / ours["stages"]["neighbors"]
    columns = baselines.neighbors(points, rows, NEIGHBORS)
    pull = host.seconds(
        baselines.attraction, points[:, -2:].contiguous(), columns, torch.rand_like(columns.float())
    )
    print(f"PyTorch takes {search:.2f}x as long for exact neighbours,", end=" ")
    print(f"and {pull / attraction_seconds(ours):.2f}x for attraction over those alone.")


def run_reordering(host: Host, fashion: Tensor, limits: baselines.Limits) -> None:
    points = baselines.blends(fashion, 10_000_000 // host.shrink)
    command = ["tsne", saved("points", points), "-o", OUTPUT]
    matrix_bytes = len(points) * (8 * entries_per_row(points) + 20)
    host.lanewise_once(host.device, "tsne", saved("warm", points[:12_000]), "-o", OUTPUT, "--iterations", 2)
    title = f"Reordering at {len(points):,} rows, one run each (published, with the stop: 4.63x)"
    names = ["seconds", "against the default", "iterations", "ms each", "attraction, share of a copy"]
    print_header(title, "options", *names)
    default = 0.0
    for options in ["--reorder auto", "--reorder none", "--reorder none --iterations 1000"]:
        report = host.lanewise_once(host.device, *command, *options.split())
        default = default or report["seconds"]
        loop = sum(report["stages"][stage] for stage in ("attraction", "repulsion", "update"))
        print_row(
            options,
            f"{report['seconds']:.1f}",
            f"{report['seconds'] / default:.2f}x",
            report["iterations"],
            f"{1e3 * loop / report['iterations']:.2f}",
            f"{matrix_bytes / attraction_seconds(report) / limits.bytes_per_second:.0%}",
        )
