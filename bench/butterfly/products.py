"""The baseline: what PyTorch's dense and sparse products reach here."""

import warnings
from functools import partial

import torch

from bench.butterfly import plots
from bench.butterfly.race import race
from bench.limits import Limits
from bench.tables import print_header, print_row

SIDES = [128, 256, 512, 1024, 2048, 4096]
SKEWS = [1, 4, 16, 64, 256, 1024]
DENSITIES = [0.1, 0.01]


def gigaflops(shapes: dict[str, tuple[int, int, int]]) -> dict[str, float]:
    calls = {
        name: partial(torch.mm, torch.randn(m, k), torch.randn(k, n)) for name, (m, k, n) in shapes.items()
    }
    return {
        name: 2 * torch.Size(shapes[name]).numel() / seconds / 1e9 for name, seconds in race(calls).items()
    }


def square(side: int) -> dict[str, float]:
    return gigaflops({"square": (side, side, side)})


def skewed(skew: int) -> dict[str, float]:
    """Up to a skew of 32, as much work as a square product of 1,024."""
    long, short = 1024 * min(skew, 32), 1024 // skew
    return gigaflops({"few rows": (short, 1024, long), "few terms": (long, short, 1024)})


def sparse(side: int) -> dict[str, float]:
    """In the dense product's operations, so that the higher line is the faster way."""
    columns, matrices = torch.randn(side, 256), {"dense": torch.randn(side, side)}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for density in DENSITIES:
            kept = matrices["dense"] * (torch.rand(side, side) < density)
            matrices[f"CSR, {density:.0%} filled"] = kept.to_sparse_csr()
    seconds = race({name: partial(torch.mm, matrix, columns) for name, matrix in matrices.items()})
    return {name: 2 * 256 * side**2 / own / 1e9 for name, own in seconds.items()}


def run(_limits: Limits) -> None:
    panels = []
    for title, x_label, xs, measure in [
        ("Square products", "N", SIDES, square),
        ("Skewed products: one side is 1,024 / skew", "skew", SKEWS, skewed),
        ("N x N by 256 columns, counted as dense", "N", SIDES, sparse),
    ]:
        found = [measure(x) for x in xs]
        lines = {name: [own[name] for own in found] for name in found[0]}
        print_header(f"{title}: GFLOP/s", x_label, *map(str, xs))
        for name, values in lines.items():
            print_row(name, *(f"{value:.0f}" for value in values))
        panels.append(plots.Panel(title, x_label, "GFLOP/s", xs, lines))
    plots.save("products", panels, 3)
