"""Timing lanewise and PyTorch on this host."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bench.tables import BUILD, WORK


@dataclass
class Host:
    device: str
    repeats: int
    shrink: int
    torch_device = "cuda" if torch.cuda.is_available() else "cpu"

    def lanewise_once(self, device: str, *arguments: object) -> dict[str, Any]:
        """Its report, with `seconds` for the whole process."""
        torch.cuda.empty_cache()
        command = [BUILD / "gpu/lanewise", *arguments, "--device", device, "--json", "--quiet"]
        start = time.perf_counter()
        report: dict[str, Any] = json.loads(subprocess.check_output(list(map(str, command))))
        return report | {"seconds": time.perf_counter() - start}

    def lanewise(self, *arguments: object) -> dict[str, Any]:
        """The median run. The first, which may compile kernels, is reported apart."""
        first, *runs = (self.lanewise_once(self.device, *arguments) for _ in range(self.repeats + 1))
        return sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2] | {"first": first["seconds"]}

    def seconds(self, work: Callable[..., object], *arguments: object) -> float:
        times = []
        for _ in range(self.repeats + 1):
            start = time.perf_counter()
            work(*arguments)
            if self.torch_device == "cuda":
                torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        return statistics.median(times[1:])


def saved(name: str, values: torch.Tensor) -> Path:
    path = WORK / f"{name}.npy"
    np.save(path, values.cpu().numpy())
    return path
