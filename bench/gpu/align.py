"""Alignment significance on a device and on the CPU, for proteins drawn at random."""

import random
from pathlib import Path

from torch import Tensor

from bench.gpu import baselines
from bench.gpu.host import Host
from bench.tables import WORK, print_header, print_row

# For each length, how many sequences meet each other: 10¹² cells or more.
COUNTS = {150: 220, 400: 80, 1500: 32}


def random_proteins(count: int, length: int) -> Path:
    draw = random.Random(length)
    sizes = [draw.randint(length * 9 // 10, length * 11 // 10) for _ in range(count)]
    path = WORK / "proteins.fa"
    path.write_text("".join(f">p\n{''.join(draw.choices('ACDEFGHIKLMNPQRSTVWY', k=n))}\n" for n in sizes))
    return path


def run(host: Host, _fashion: Tensor, _limits: baselines.Limits) -> None:
    names = ["length", "pairs", "shuffling and scoring", "with alignment and fit", "CPU path", "same results"]
    print_header("align: GCUPS with 1,000 shuffles", *names)
    for length, count in COUNTS.items():
        proteins = random_proteins(max(2, count // host.shrink), length)
        ours, cpu = (
            host.lanewise("align", proteins, proteins),
            host.lanewise_once("cpu", "align", proteins, proteins),
        )
        cells = sum(
            pair["query_length"] * pair["subject_length"] * pair["shuffles"] for pair in ours["pairs"]
        )
        speeds = cells / ours["stages"]["shuffles"] / 1e9, ours["gcups"], cpu["gcups"]
        print_row(length, len(ours["pairs"]), *(f"{s:.1f}" for s in speeds), ours["pairs"] == cpu["pairs"])
