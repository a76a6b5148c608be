"""Each kind's time and memory by its size, beside the faster of PyTorch's and OpenBLAS's dense product."""

import ctypes
from functools import partial
from pathlib import Path

import numpy as np
import torch

from bench.butterfly import plots
from bench.butterfly.kinds import KINDS, count_weights, training_step
from bench.butterfly.race import Call, microseconds, race
from bench.limits import Limits
from bench.tables import print_header, print_row
from bench.timing import resident_megabytes

SIDES = [128 << doublings for doublings in range(8)]
Layers = dict[str, torch.nn.Module]


def forward_seconds(layers: Layers, side: int, batch: int) -> dict[str, float]:
    rows = torch.randn(batch, side)
    calls: dict[str, Call] = {kind: partial(layer, rows) for kind, layer in layers.items()}
    calls["OpenBLAS"] = partial(np.matmul, rows.numpy(), layers["dense"].weight.detach().numpy().T)
    seconds = race(calls, ["OpenBLAS"])
    seconds["dense"] = min(seconds["dense"], seconds.pop("OpenBLAS"))
    return seconds


def step_seconds(layers: Layers, side: int) -> dict[str, float]:
    rows, pull = torch.randn(2, 256, side)
    return race({kind: partial(training_step, layer, rows, pull) for kind, layer in layers.items()})


def step_megabytes(layer: torch.nn.Module, side: int) -> float:
    """The weights, and the peak that a step adds to the process."""
    rows, pull = torch.randn(2, 256, side)
    ctypes.CDLL(None).malloc_trim(0)
    # This resets the peak.
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_megabytes("VmRSS")
    training_step(layer, rows, pull)
    return resident_megabytes("VmHWM") - before + 4 * count_weights(layer) / 1e6


def break_even(own: list[float], dense: list[float]) -> str:
    """The size from which on it is always faster."""
    slower = [side for side, a, b in zip(SIDES, own, dense, strict=True) if a >= b]
    return "never" if SIDES[-1] in slower else str(2 * slower[-1] if slower else SIDES[0])


@torch.no_grad()  # type: ignore[untyped-decorator]
def measure(side: int) -> dict[str, dict[str, float]]:
    layers = {kind: make(side, side, bias=False) for kind, make in KINDS.items()}
    return {
        "Forward, batch 256": forward_seconds(layers, side, 256),
        "Forward, batch 1": forward_seconds(layers, side, 1),
        "Forward and backward, batch 256": step_seconds(layers, side),
        "Memory of forward and backward": {
            kind: step_megabytes(layer, side) for kind, layer in layers.items()
        },
    }


def run(_limits: Limits) -> None:
    found, panels = [measure(side) for side in SIDES], []
    for title in found[0]:
        lines = {kind: [own[title][kind] for own in found] for kind in KINDS}
        if title.startswith("Memory"):
            print_header(f"{title}: MB", "N", *map(str, SIDES))
            for kind, sizes in lines.items():
                print_row(kind, *(f"{size:.1f}" for size in sizes))
            panels.append(plots.Panel(title, "N", "MB", SIDES, lines))
            continue
        print_header(f"{title}: µs of dense, and the others' lead", "N", *map(str, SIDES), "faster from")
        print_row("dense", *map(microseconds, lines["dense"]), "")
        for kind in list(KINDS)[1:]:
            leads = (f"{dense / own:.1f}x" for dense, own in zip(lines["dense"], lines[kind], strict=True))
            print_row(kind, *leads, break_even(lines[kind], lines["dense"]))
        panels.append(plots.Panel(title, "N", "seconds", SIDES, lines))
    plots.save("layers", panels, 2)
