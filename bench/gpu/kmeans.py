"""Lloyd's iterations from one start: a device, the CPU path, PyTorch and one scalar core."""

import ctypes
import subprocess
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host, saved
from bench.tables import WORK, print_header, print_row

ITERATIONS = 50


def scalar_seconds(points: Tensor, start: Tensor) -> float:
    library, source = WORK / "scalar_lloyd.so", Path(__file__).with_name("scalar_lloyd.cpp")
    if not library.exists():
        subprocess.check_call(
            ["c++", "-O2", "-fno-tree-vectorize", "-shared", "-fPIC", source, "-o", library]
        )
    rows, centers = points.cpu().contiguous(), start.cpu().clone()
    arguments = [rows.data_ptr(), *rows.shape, centers.data_ptr(), len(centers)]
    began = time.perf_counter()
    ctypes.CDLL(str(library)).scalar_lloyd(*map(ctypes.c_size_t, arguments))
    return time.perf_counter() - began


def iteration_seconds(long: dict[str, Any], short: dict[str, Any]) -> float:
    """The difference leaves out what is done once, such as loading kernels."""
    return float(
        (long["stages"]["lloyd"] - short["stages"]["lloyd"]) / (long["iterations"] - short["iterations"])
    )


def run(host: Host, fashion: Tensor, limits: baselines.Limits) -> None:
    names = [
        "data",
        "k",
        "ms",
        "share of float32 limit",
        "CPU path",
        "PyTorch",
        "scalar core",
        "whole run, s",
    ]
    print_header("k-means: one iteration, and the others' time against it", *names, "inertia / PyTorch's")
    many = baselines.blends(fashion, 1_000_000 // host.shrink)
    for points, k in [(fashion.float(), 10), (fashion.float(), 256), (many, 10), (many, 256)]:
        start = points[:k]
        command = ["kmeans", saved("points", points), "--init", saved("start", start), "--tol", 0]
        command += ["-o", WORK / "labels.npy", "--max-iter"]
        ours = host.lanewise(*command, ITERATIONS)
        count = ours["iterations"]
        seconds = iteration_seconds(ours, host.lanewise(*command, 1))
        others = [
            iteration_seconds(*(host.lanewise_once("cpu", *command, limit) for limit in (ITERATIONS, 1))),
            host.seconds(baselines.lloyd, points, start, count) / count,
            scalar_seconds(points, start),
        ]
        inertia = torch.cdist(points, baselines.lloyd(points, start, count)).amin(1).double().square().sum()
        print_row(
            "{:,} x {}".format(*points.shape),
            k,
            f"{1e3 * seconds:.2f}",
            f"{3 * points.numel() * k / seconds / limits.flops:.0%}",
            *(f"{other / seconds:.2f}x" for other in others),
            f"{ours['seconds']:.2f}",
            f"{ours['inertia'] / float(inertia):.4f}",
        )
